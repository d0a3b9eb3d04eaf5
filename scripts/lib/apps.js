'use strict';
// The applications that the app tests drive.

const path = require('node:path');
const { exec, outputOf } = require('./shell');
const { cached, fromApt, fromConda } = require('./tools');

/** `ELECTRON_BINARY`, or else the stock Electron 41 inside conda-forge's pgAdmin, for tests only. */
function electron() {
  fromApt(['xvfb', 'xauth', 'libgtk-3-0', 'libnss3', 'libasound2', 'libgbm1']);
  if (process.env.ELECTRON_BINARY) return process.env.ELECTRON_BINARY;
  const folder = cached('electron-41', (folder) => {
    // Installing by URL skips pgAdmin's own dependencies.
    const found = outputOf('micromamba', ['search', '-c', 'conda-forge', 'pgadmin4-desktop=9.11']);
    exec('micromamba', ['create', '-q', '-y', '-p', folder, found.match(/URL\s+(\S+)/)?.[1] ?? '']);
  });
  return path.join(folder, 'usr/pgadmin4/bin/pgadmin4');
}

const codeServer = () => fromConda('code-server-4.114', ['code-server=4.114']);

module.exports = { electron, codeServer };
