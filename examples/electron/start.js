'use strict';
// `npm start`: runs the app in the `electron` package, or in the one that ELECTRON_BINARY names.

const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { FLAGS, stage } = require('./stage');

const other = process.env.ELECTRON_BINARY;
const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'ferropty-electron-'));
// Ctrl-C reaches Electron too. This process stays, to clean up after it.
process.on('SIGINT', () => {});
try {
  const [program, ...args] = other
    ? [stage(other, folder).program]
    : [String(require('electron')), __dirname];
  process.exitCode =
    spawnSync(program, [...args, ...FLAGS, ...process.argv.slice(2)], { stdio: 'inherit' }).status ?? 1;
} finally {
  fs.rmSync(folder, { recursive: true, force: true });
}
