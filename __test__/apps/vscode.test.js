'use strict';
// VS Code's terminal on ferropty: a copy of code-server, with node-pty swapped out, in Chromium.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { chromium } = require('playwright-core');
const { codeServer } = require('../../scripts/lib/apps');
const { root, scratch, spawn, until } = require('../support');
const { launchChromium, terminalIn } = require('../support/browser');
const { isRunning } = require('../support/os');

const SETTINGS = {
  'terminal.integrated.gpuAcceleration': 'off',
  'terminal.integrated.confirmOnKill': 'never',
  'terminal.integrated.localEchoEnabled': 'off',
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'chat.disableAIFeatures': true,
};

function swappedCopy() {
  const installed = codeServer();
  const copy = path.join(scratch(), 'code-server');
  fs.cpSync(path.join(installed, 'share/code-server'), copy, { recursive: true, verbatimSymlinks: true });
  const nodePty = path.join(copy, 'lib/vscode/node_modules/node-pty');
  fs.rmSync(nodePty, { recursive: true });
  for (const name of ['package.json', 'lib', 'build'])
    fs.cpSync(path.join(root, name), path.join(nodePty, name), { recursive: true });
  return { node: path.join(installed, 'bin/node'), copy };
}

test("VS Code's terminal types, resizes, floods and is killed", async (t) => {
  const { node, copy } = swappedCopy();
  const home = scratch();
  fs.mkdirSync(path.join(home, 'User'));
  fs.writeFileSync(path.join(home, 'User/settings.json'), JSON.stringify(SETTINGS));
  const quiet = ['telemetry', 'update-check', 'workspace-trust', 'getting-started-override'].map(
    (name) => `--disable-${name}`,
  );
  const args = [
    copy,
    '--bind-addr',
    '127.0.0.1:0',
    '--auth',
    'none',
    '--user-data-dir',
    home,
    ...quiet,
    scratch(),
  ];
  const server = spawn(node, args, {
    envMode: 'essential',
    env: { HOME: home, SHELL: '/bin/bash', EXTENSIONS_GALLERY: '{}' },
  });
  t.after(() => server.terminate());
  const [url] = (await server.waitFor(/listening on http\S+\r/)).match(/http:\S+/);

  const page = await (await launchChromium(t, chromium)).newPage({ viewport: { width: 1280, height: 800 } });
  await page.route(
    (address) => address.hostname !== '127.0.0.1',
    (route) => route.abort(),
  );
  await page.goto(url);
  await page.locator('.explorer-folders-view').waitFor({ timeout: 120_000 });
  // The workbench shows well before it can make terminals, and until then it ignores the key.
  await until(async () => {
    await page.keyboard.press('Control+Backquote');
    return page
      .locator('.xterm')
      .waitFor({ timeout: 5000 })
      .then(
        () => true,
        () => false,
      );
  });
  const { enter, shows, size } = terminalIn(page);
  await shows(/[$#] /);
  // The workbench may have moved the focus as it finished starting.
  await page.locator('.xterm-screen').click();

  await enter('echo "<$$ $PPID 語>"');
  const [, shell, ptyHost] = await shows(/<(\d+) (\d+) 語\s?>/);
  assert.match(fs.readFileSync(`/proc/${ptyHost}/maps`, 'utf8'), /node-pty.*ferropty\..*\.node/);

  const before = await size();
  await page.setViewportSize({ width: 1000, height: 800 });
  await until(async () => (await size()).cols < before.cols);

  await enter('seq 500000; echo "end $?"');
  await shows(/499999\s*\n500000\s*\nend 0/);
  await enter('yes flood');
  await shows(/flood\s*\nflood/);
  await page.locator('.single-terminal-tab', { hasText: 'yes' }).waitFor();
  await page.keyboard.press('Control+C');
  await shows(/[$#] /);
  await enter('echo "status $?"');
  await shows(/status 130/);
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/vscode.png` });

  await enter('yes again');
  await shows(/again\s*\nagain/);
  await page.getByRole('button', { name: /^Kill Terminal/ }).click();
  await until(() => !isRunning(shell));
  assert.ok(isRunning(ptyHost));
});
