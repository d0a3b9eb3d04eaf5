'use strict';
// Installs the package the way users do, in projects outside the checkout.

const fs = require('node:fs');
const path = require('node:path');
const { assert, ferropty, root, NODE, scratch } = require('.');

async function succeed(file, args, options) {
  const { stdout, stderr, exitCode } = await ferropty.run(file, args, options);
  assert.equal(exitCode, 0, stdout + stderr);
  return stdout.trim();
}

/** The settings of the `npm run` that started the tests must not reach these projects. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(config_local_prefix|package|lifecycle)/.test(name)),
);
const npm = (cwd, args, extraEnv) => succeed('npm', args, { cwd, env: { ...env, ...extraEnv } });

let packing;
/** The tarball of a plain `npm pack`. */
function packed() {
  const folder = scratch();
  return (packing ??= npm(root, ['pack', '--pack-destination', folder]).then(() =>
    path.join(folder, fs.readdirSync(folder)[0]),
  ));
}

async function project(manifest, flags = ['--ignore-scripts'], extraEnv) {
  const folder = scratch();
  fs.writeFileSync(path.join(folder, 'package.json'), JSON.stringify({ name: 'app', ...manifest }));
  await npm(folder, ['install', ...flags], extraEnv);
  return folder;
}

const USE = `spawn('echo', ['works']).waitFor('works').then(() => run('echo', ['works'])).then(({ stdout }) => console.log(stdout));`;

async function assertWorks(cwd, name) {
  for (const [type, preamble] of [
    [
      'commonjs',
      `const { spawn, run } = require('${name}'); require('${name}/package.json'); require('${name}/lib/unixTerminal');`,
    ],
    [
      'module',
      `import { spawn } from '${name}'; import pty from '${name}'; import '${name}/lib/utils.js'; const { run } = pty;`,
    ],
  ]) {
    assert.equal(await succeed(NODE, [`--input-type=${type}`, '-e', preamble + USE], { cwd }), 'works');
  }
}

module.exports = { USE, succeed, npm, packed, project, assertWorks };
