'use strict';

const { pathToFileURL } = require('node:url');
const { assert, ferropty, test } = require('../support');

test('every export can be imported by name and from the default', async () => {
  const {
    default: whole,
    'module.exports': _,
    ...named
  } = await import(pathToFileURL(require.resolve('../..')));
  assert.equal(whole, ferropty);
  assert.deepEqual(named, { ...ferropty });
  assert.deepEqual(Object.keys(named).sort(), [
    'PtyError',
    'createHandle',
    'createTerminal',
    'fork',
    'native',
    'open',
    'persistent',
    'run',
    'runSync',
    'spawn',
    'spawnAsync',
  ]);
});

test("node-pty's deep imports resolve", async () => {
  const { UnixTerminal } = await import(pathToFileURL(require.resolve('../../lib/unixTerminal')));
  const pty = new UnixTerminal(process.platform === 'win32' ? 'cmd.exe' : 'sh');
  assert.ok(pty instanceof require('../../lib/windowsTerminal').WindowsTerminal && pty.pid > 0);
  await pty.terminate();
  const { dir, module } = require('../../lib/utils').loadNativeModule('pty');
  assert.ok(require('node:fs').existsSync(dir) && typeof module === 'object');
});
