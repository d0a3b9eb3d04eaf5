'use strict';

const fs = require('node:fs');
const path = require('node:path');
const { exec, root } = require('./shell');

/** @param {string[]} folders Folders of `__test__`. */
const testFiles = (folders) =>
  folders.flatMap((folder) =>
    fs
      .readdirSync(path.join(root, '__test__', folder))
      .filter((name) => name.endsWith('.test.js'))
      .map((name) => `__test__/${folder}/${name}`),
  );

/**
 * @param {string[]} folders
 * @param {Record<string, string>} [env]
 */
function runSuite(folders, env) {
  const args = ['--test', '--test-reporter=spec', ...testFiles(folders)];
  exec(process.execPath, args, { env: { ...process.env, ...env } });
}

module.exports = { testFiles, runSuite };
