'use strict';
// Persistent terminals from inside an asar archive, in a real Electron.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const asar = require('@electron/asar');
const { persistent, run } = require('ferropty');
const { copyOfPackage, scratch } = require('../../../__test__/support');

const electron = process.env.ELECTRON_BINARY ?? require('electron');

for (const unpack of [undefined, '*.node', '{*.node,ferropty-holder}']) {
  test(`a terminal outlives an archive with ${unpack ?? 'nothing'} unpacked`, async (t) => {
    const [folder, dir] = [scratch(), scratch()];
    const terminals = persistent('app', { dir });
    t.after(() => terminals.remove('one'));
    const archive = path.join(folder, 'app.asar');
    await asar.createPackageWithOptions(copyOfPackage(), archive, { unpack });
    const script = `require(process.argv[1] + '/lib').persistent('app', { dir: process.argv[2] })
      .spawn('one', 'cat').then((pty) => (pty.write('typed\\r'), pty.detach()))`;
    await run(electron, ['-e', script, archive, dir], {
      env: { ELECTRON_RUN_AS_NODE: '1' },
      envMode: 'merge',
      check: true,
    });
    fs.rmSync(folder, { recursive: true });
    const pty = await terminals.attach('one', { screen: true });
    assert.equal(await pty.screen.waitFor('typed\ntyped'), 'typed\ntyped');
  });
}
