'use strict';
// In Chromium, from CHROMIUM or the PATH. SCREENSHOTS names a folder to save pictures in.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { chromium } = require('playwright-core');
const { until } = require('../../../__test__/support');
const { launchChromium, terminalIn } = require('../../../__test__/support/browser');
const { isRunning } = require('../../../__test__/support/os');
const { startServer } = require('./server');

const PALETTE = String.raw`for c in $(seq 16 231); do printf "\033[48;5;%dm   \033[m" $c; [ $((c % 36)) = 15 ] && echo; done`;

for (const [width, height] of [
  [1440, 800],
  [390, 800],
]) {
  test(`the page, ${width} pixels wide`, async (t) => {
    const site = await startServer(t);
    const page = await (await launchChromium(t, chromium)).newPage({ viewport: { width, height } });
    const problems = [];
    const frames = [];
    page.on('pageerror', (error) => problems.push(error.message));
    page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
    page.on('websocket', (socket) => socket.on('framereceived', ({ payload }) => frames.push(payload)));
    await page.goto(site.url.href);
    const { enter, shows, text, size } = terminalIn(page);
    const startJob = async (command) => {
      await page.getByLabel('Command').fill(command);
      await page.getByRole('button', { name: 'Start' }).click();
    };
    await shows(/\$/);

    await t.test('stty size follows the window', async () => {
      const before = await size();
      assert.equal(before.rows, await page.locator('.xterm-rows > div').count());
      await page.setViewportSize({ width: width - 60, height: height - 100 });
      await until(async () => {
        const { rows, cols } = await size();
        return rows < before.rows && cols < before.cols;
      });
      await page.setViewportSize({ width, height });
      assert.ok(await page.evaluate('document.documentElement.scrollWidth <= innerWidth'));
    });

    await t.test('a marker and a character that are split across frames come out whole', async () => {
      await enter("clear; printf 'MAR'; sleep 0.1; printf 'KER\\350'; sleep 0.1; printf '\\252\\236\\n'");
      await shows(/MARKER語/);
      assert.ok(frames.some((frame) => frame.at(-1) === 0xe8));
      assert.doesNotMatch(await text(), /\uFFFD/);
    });

    await t.test('Ctrl-C stops a flood', async () => {
      await enter('yes flood');
      await until(() => frames.reduce((sum, frame) => sum + frame.length, 0) > 1e6);
      await page.keyboard.press('Control+C');
      await shows(/^\$\s*$/m);
      await enter('echo "status $?"');
      await shows(/status 130/);
    });

    await t.test('the panel starts, lists and stops a job, with its port, as text', async () => {
      const markup = '<img src=x onerror=alert(1)>';
      await startJob(
        `node -e "process.title='<b>bold</b>'; net.createServer().listen(0, '127.0.0.1')" # ${markup}`,
      );
      const [port, pid] = await Promise.all(
        [/listening on (\d+)/, /pid (\d+)/].map((pattern) =>
          until(async () => (await page.innerText('#jobs')).match(pattern)?.[1]),
        ),
      );
      assert.ok(Number(port) > 0 && isRunning(pid));
      const shown = await page.innerText('#jobs');
      assert.ok(shown.includes(markup) && shown.includes('<b>bold</b>'), shown);
      assert.equal(await page.locator('#jobs img, #jobs b').count(), 0);
      await page.getByRole('button', { name: 'Stop' }).click();
      await page.locator('#jobs li').waitFor({ state: 'detached' });
      assert.equal(isRunning(pid), false);
    });

    await t.test('leaving the page leaves no process', async () => {
      await startJob('python3 -m http.server -b 127.0.0.1 0');
      await startJob('sleep 600');
      await page.click('#terminal');
      await enter('clear');
      await until(async () => (await text()).trim() === '$');
      await enter(`nohup sleep 600 >/dev/null 2>&1 & stty size; ${PALETTE}; echo "héllo 世界"`);
      await Promise.all([
        shows(/^héllo/m),
        page.getByText('listening on').waitFor(),
        page.locator('#jobs li').nth(1).waitFor(),
      ]);
      if (process.env.SCREENSHOTS)
        await page.screenshot({ path: `${process.env.SCREENSHOTS}/web-terminal-${width}.png` });
      const pids = await site.descendants();
      assert.ok(pids.length >= 4);
      await page.goto('about:blank');
      await until(() => !pids.some(isRunning));
    });

    assert.deepEqual(problems, []);
  });
}
