'use strict';
// The packaged app in a real Electron, on Linux under Xvfb. SCREENSHOTS names a folder for pictures.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { test } = require('node:test');
const asar = require('@electron/asar');
const { spawn } = require('ferropty');
const { chromium } = require('playwright-core');
const { scratch, until } = require('../../../__test__/support');
const { terminalIn } = require('../../../__test__/support/browser');
const { isRunning } = require('../../../__test__/support/os');
const { FLAGS, stage } = require('../stage');

const { program, app } = stage(process.env.ELECTRON_BINARY ?? require('electron'), scratch());

async function packIntoAsar(options) {
  if (fs.existsSync(app)) fs.renameSync(app, `${app}-source`);
  fs.rmSync(`${app}.asar.unpacked`, { recursive: true, force: true });
  await asar.createPackageWithOptions(`${app}-source`, `${app}.asar`, options);
}

// With FERROPTY_LAUNCH, the archives are tried with macOS's way of launching.
for (const [where, { flags = [], archive, env }] of Object.entries({
  'the main process': {},
  'a utility process': { flags: ['--utility'] },
  'an asar archive': { archive: {}, env: { FERROPTY_LAUNCH: 'helper' } },
  'an asar archive with the binaries unpacked': {
    archive: { unpack: '{*.node,spawn-helper}' },
    flags: ['--utility'],
    env: { FERROPTY_LAUNCH: 'helper' },
  },
})) {
  test(`terminals from ${where}`, async (t) => {
    if (archive) await packIntoAsar(archive);
    const args = [
      '-a',
      program,
      ...FLAGS,
      ...flags,
      '--disable-gpu',
      '--disable-background-networking',
      '--remote-debugging-port=0',
    ];
    const electron = spawn('xvfb-run', args, {
      envMode: 'merge',
      env: { ...env, SHELL: '/bin/sh', PS1: 'first-prompt$ ', HOME: scratch() },
    });
    t.after(() => electron.terminate());
    let log = '';
    electron.onData((text) => (log += text));
    const browser = await chromium.connectOverCDP((await electron.waitFor(/ws:\S+\r/)).match(/ws:\S+/)[0]);
    const page = await until(() => browser.contexts()[0].pages()[0]);
    const { enter, shows } = terminalIn(page);
    const titlesAre = (...titles) =>
      until(async () => `${await page.getByRole('tab').allTextContents()}` === `${titles}`, titles);

    /** Floods the tab, with a job behind it that ignores the hang-up. Returns their pids. */
    async function makeBusy() {
      await shows(/first-prompt\$/);
      await enter('nohup sleep 600 >/dev/null 2>&1 & echo "<$$ $!>"');
      const pids = (await shows(/<(\d+) (\d+)>/)).slice(1);
      await enter('yes flood');
      await shows(/flood\s*\nflood/);
      return pids;
    }

    await shows(/first-prompt\$/);
    assert.deepEqual(await page.evaluate('[typeof require, typeof process]'), ['undefined', 'undefined']);
    await titlesAre('sh');
    await enter('echo "<$PPID>"');
    const host = fs.readFileSync(`/proc/${(await shows(/<(\d+)>/))[1]}/cmdline`, 'utf8');
    assert.equal(host.includes('--type=utility'), flags.includes('--utility'));

    await page.getByLabel('New tab').click();
    const inClosedTab = await makeBusy();
    await titlesAre('sh', 'yes');
    if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/electron.png` });
    await page.getByLabel('Close tab').last().click();
    await until(() => !inClosedTab.some(isRunning));

    const beforeReload = await makeBusy();
    await page.reload();
    await until(() => !beforeReload.some(isRunning));

    const atQuit = await makeBusy();
    await page.evaluate('setTimeout(window.close)');
    assert.deepEqual((await electron.exited).cause, { kind: 'exited', exitCode: 0 }, log);
    assert.deepEqual(atQuit.filter(isRunning), []);
    assert.doesNotMatch(log, /panicked|FATAL|Uncaught|Unhandled/);
  });
}
