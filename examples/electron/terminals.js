'use strict';
// The shells behind the tabs. Each load of the page has one port, and its shells end when that closes.

const os = require('node:os');
const { spawn } = require('ferropty');

/** @import { Pty } from 'ferropty' */
/** @typedef {ReturnType<typeof startTerminals>} Terminals */

const SHELL = process.platform === 'win32' ? 'powershell.exe' : process.env.SHELL || 'sh';
const TITLE_INTERVAL_MS = 200;

function startTerminals() {
  /** @type {Set<Pty>} Those that may still have processes. */
  const unfinished = new Set();
  /** @type {Pty | undefined} Waiting for the first tab. */
  let early = startShell();

  function startShell() {
    const pty = spawn(SHELL, [], {
      name: 'xterm-256color',
      cwd: os.homedir(),
      ackWindow: { high: 200_000, low: 50_000 },
    });
    unfinished.add(pty);
    return pty;
  }

  /** @param {Pty} pty */
  async function end(pty) {
    await pty.terminate();
    unfinished.delete(pty);
  }

  /** @param {Electron.MessagePortMain} port */
  function serve(port) {
    /** @type {Map<number, Pty>} */
    const tabs = new Map();

    /** @param {number} id */
    function open(id) {
      const pty = early ?? startShell();
      early = undefined;
      tabs.set(id, pty);
      const titles = setInterval(
        () => port.postMessage({ id, type: 'title', text: pty.foreground()?.name }),
        TITLE_INTERVAL_MS,
      );
      pty.onData((text) => port.postMessage({ id, type: 'output', text }));
      pty.onExit(() => {
        clearInterval(titles);
        tabs.delete(id);
        port.postMessage({ id, type: 'exit' });
        void end(pty);
      });
    }

    port.on('message', ({ data: { id, type, text, cols, rows, length } }) => {
      const pty = tabs.get(id);
      try {
        if (!pty) return type === 'open' && open(id);
        if (type === 'input') pty.write(text);
        if (type === 'resize') pty.resize(cols, rows);
        if (type === 'ack') pty.ack(length);
        if (type === 'close') void end(pty);
      } catch (error) {
        port.postMessage({ id, type: 'output', text: `\r\n${/** @type {Error} */ (error).message}\r\n` });
      }
    });
    port.on('close', () => tabs.forEach(end));
    port.start();
  }

  async function close() {
    await Promise.all([...unfinished].map(end));
  }

  return { serve, close };
}

module.exports = { startTerminals };
