'use strict';
// The screen on every platform. A Windows console redraws the output, so this looks only at results.

const { assert, test, spawn, refuses, NODE } = require('../support');
const { spawnNode } = require('../support/node-child');
const { xterm, write, textOf } = require('../support/xterm');

test('the screen shows what a person would see, keys reach the child, and a view draws the same', async () => {
  const pty = spawnNode(
    () => {
      process.stdout.write('loading\rname?  \b');
      process.stdin.once('data', (line) => {
        process.stdout.write(`hello ${`${line}`.trim()}!\n`, () => process.exit(0));
      });
    },
    { screen: true },
  );
  await pty.screen.waitFor(/^name\?$/m);
  const [reference, chunks] = [xterm({ cols: 80, rows: 24, scrollback: 1000 }), []];
  pty.screen.view((chunk) => chunks.push(chunk), { readOnly: true });
  pty.paste('Ad');
  pty.press('a', 'Enter');
  await pty.exited;
  assert.match(pty.screen.text(), /^name\? Ada\nhello Ada!$/m);
  await write(reference, chunks.join(''));
  assert.equal(textOf(reference), pty.screen.text());
});

test('a terminal has no screen unless it is asked for', () => {
  for (const screen of [undefined, false]) assert.equal(spawnNode(() => {}, { screen }).screen, undefined);
});

test('a bad option is refused by name, and so is a size that a screen cannot have', async () => {
  for (const [options, name] of [
    [{ screen: 'yes' }, 'screen'],
    [{ screen: { scrollback: -1 } }, 'screen.scrollback'],
    [{ screen: { scrollback: 100_001 } }, 'screen.scrollback'],
    [{ screen: { answer: 1 } }, 'screen.answer'],
    [{ screen: { colors: { background: 'red' } } }, 'screen.colors.background'],
    [{ screen: true, cols: 65535, rows: 65535 }, 'at most 1024'],
  ])
    await refuses(() => spawn(NODE, [], options), name);

  const pty = spawnNode(() => setInterval(() => {}, 1000), { screen: true });
  const { screen } = pty;
  for (const [action, name] of [
    [() => pty.resize(80, 1025), 'at most 1024'],
    [() => pty.press('Enter', 'Ctrl+Nope'), '"Ctrl+Nope"'],
    [() => pty.press(1), 'keys[0]'],
    [() => pty.paste(Buffer.from('a')), 'text'],
    [() => screen.text({ scrollback: 1 }), 'scrollback'],
    [() => screen.cell(0.5, 0), 'x'],
    [() => screen.waitFor(1), 'pattern'],
    [() => screen.settled({ quietMs: -1 }), 'quietMs'],
    [() => screen.onEvent(), 'listener'],
    [() => screen.view(), 'listener'],
    [() => screen.view(() => {}, { lag: 'drop' }), 'lag'],
    [() => screen.view(() => {}, { ackWindow: { high: 1, low: 2 } }), 'ackWindow.low'],
    [() => screen.view(() => {}).ack(-1), 'length'],
  ])
    await refuses(action, name);
  assert.deepEqual([pty.cols, pty.rows], [80, 24]);
});
