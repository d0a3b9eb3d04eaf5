'use strict';
// Drives xterm.js in a real browser.

const { execFileSync } = require('node:child_process');
const { until } = require('.');

async function launchChromium(t, chromium) {
  const executablePath =
    process.env.CHROMIUM ?? execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();
  const browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
  t.after(() => browser.close());
  return browser;
}

/** The terminal that is visible on `page`, and has the focus. */
function terminalIn(page) {
  const text = async () =>
    (await page.locator('.xterm-rows:visible > div').allTextContents()).join('\n').replaceAll('\u00a0', ' ');
  let lastText;
  const shows = (pattern) =>
    until(async () => (lastText = await text()).match(pattern), {
      toString: () => `${pattern} on\n${lastText}`,
    });
  const enter = (line) => page.keyboard.type(`${line}\n`);
  let questions = 0;
  async function size() {
    await enter(`echo "size${++questions} $(stty size)."`);
    const [, rows, cols] = (await shows(`size${questions} (\\d+) (\\d+)\\.`)).map(Number);
    return { rows, cols };
  }
  /** xterm.js pads a glyph to its cell by what it measured, which is nothing in a hidden pane. */
  async function isSpacedOut() {
    const spans = page.locator('.xterm-rows:visible span');
    return spans.evaluateAll((all) => all.some(({ style }) => parseFloat(style.letterSpacing) > 4));
  }
  return { text, shows, enter, size, isSpacedOut };
}

/** Drags one finger up or down. Playwright itself can only tap. */
async function swipe(page, { x, fromY, toY }) {
  const session = await page.context().newCDPSession(page);
  const touch = (type, ...touchPoints) => session.send('Input.dispatchTouchEvent', { type, touchPoints });
  await touch('touchStart', { x, y: fromY });
  for (let step = 1; step <= 10; step++)
    await touch('touchMove', { x, y: fromY + ((toY - fromY) * step) / 10 });
  await touch('touchEnd');
  await session.detach();
}

async function whileSlow(page, action) {
  const session = await page.context().newCDPSession(page);
  await session.send('Emulation.setCPUThrottlingRate', { rate: 20 });
  await action().finally(() => session.detach());
}

module.exports = { launchChromium, swipe, terminalIn, whileSlow };
