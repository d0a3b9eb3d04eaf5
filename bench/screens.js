'use strict';
// A terminal with a screen: ours, or what apps build today, which is node-pty into xterm.js.

const assert = require('node:assert/strict');

const SIZE = { cols: 120, rows: 40 };
const SERIALIZER = '@xterm/addon-serialize';
const END = 'that was all';

/** @typedef {{ snapshot(): string }} Played */

/**
 * Plays a file with a data listener attached, and resolves when the screen shows its end.
 * @param {string} contender
 * @param {typeof import('..')} pty
 * @param {string} file
 * @param {number} scrollback
 * @returns {Promise<Played>}
 */
async function play(contender, pty, file, scrollback) {
  const args = ['-c', `stty raw; cat '${file}'; printf '\\033[H${END}'; exec sleep 60`];
  let recent = '';
  /** @param {string} chunk */
  const isLast = (chunk) => (recent = (recent + chunk.slice(-END.length)).slice(-END.length)) === END;

  if (contender === 'ferropty') {
    const { onData, screen } = pty.spawn('sh', args, { ...SIZE, screen: { scrollback } });
    await new Promise((resolve) => onData((chunk) => isLast(chunk) && resolve(undefined)));
    assert.ok(screen.text().startsWith(END));
    return screen;
  }
  const { Terminal } = require('@xterm/headless');
  const xterm = new Terminal({ ...SIZE, scrollback, allowProposedApi: true });
  const serializer = new (require(SERIALIZER).SerializeAddon)();
  xterm.loadAddon(serializer);
  await new Promise((resolve) => {
    const finish = () => resolve(undefined);
    pty.spawn('sh', args, SIZE).onData((chunk) => xterm.write(chunk, isLast(chunk) ? finish : undefined));
  });
  const { active } = xterm.buffer;
  assert.ok(active.getLine(active.baseY)?.translateToString().startsWith(END));
  return { snapshot: () => serializer.serialize() };
}

/** Loads what `play` needs, so that no measurement includes it. */
function prepare(/** @type {string} */ contender) {
  if (contender !== 'ferropty') ['@xterm/headless', SERIALIZER].forEach((name) => require(name));
}

module.exports = { play, prepare };
