'use strict';
// One connection to /terminal: a view of a shell, or of one of its jobs.

const { randomUUID } = require('node:crypto');
const { once } = require('node:events');
const os = require('node:os');
const path = require('node:path');
const { setTimeout } = require('node:timers/promises');
const { Jobs, portsOf } = require('./jobs');
const { EXPIRE_AFTER_MS, SHELL } = require('./settings');
const { openShell } = require('./terminals');

/** @import { TerminalSocket } from './frames' */

const REFRESH_MS = 500;
/** A named shell outlives its connections, and a slow tab skips ahead instead of stalling it. */
const NAMED = /** @type {const} */ ({
  lag: 'redraw',
  expireAfterMs: EXPIRE_AFTER_MS,
  shellIntegration: true,
});
/** An unnamed shell ends with its connection. It expires only if the server is killed. */
const UNNAMED = /** @type {const} */ ({ lag: 'block', expireAfterMs: 3000 });

/**
 * @param {TerminalSocket} socket
 * @param {URLSearchParams} query
 * @returns {Promise<void>} Resolves when the connection, and all that ends with it, is gone.
 */
async function serveTerminal(socket, query) {
  const connection = new AbortController();
  socket.on('error', () => connection.abort()).on('close', () => connection.abort());
  const closed = connection.signal;
  // Frames wait until there is a terminal for them.
  socket.pause();
  try {
    const name = query.get('name');
    if (name !== null && !/^[\w-]{1,64}$/.test(name))
      throw new Error('name must be 1 to 64 letters, digits, _ or -');
    const size = { cols: Number(query.get('cols')), rows: Number(query.get('rows')) };
    if (!query.has('job')) await serveShell(socket, closed, name, size);
    else if (name) await serveJob(socket, closed, name, Number(query.get('job')));
    else throw new Error('job needs the name of its shell');
  } catch (error) {
    socket.refuse(error);
  }
}

/**
 * @param {TerminalSocket} socket
 * @param {AbortSignal} closed
 * @param {string | null} name
 * @param {{ cols: number, rows: number }} size For a shell that has yet to start.
 */
async function serveShell(socket, closed, name, size) {
  const kind = name ? NAMED : UNNAMED;
  const pty = await openShell(name ?? `unnamed:${randomUUID()}`, { ...kind, ...size });
  const jobs = new Jobs(pty.id, kind.expireAfterMs);
  const { pid, cols, rows } = pty;
  socket.tell({ type: 'ready', pid, shell: SHELL, cwd: pty.shell?.cwd ?? process.cwd(), cols, rows });
  socket.relay(pty);
  if (name) pty.onResize((size) => socket.tell({ type: 'resize', ...size }));
  if (pty.shell?.lastCommand) socket.tell({ type: 'command', ...pty.shell.lastCommand });
  pty.shell?.onCommand((event) => socket.tell({ type: 'command', ...event }));

  // Not the folder that a program reports, which after `ssh` is another machine's.
  const folder = () => pty.shell?.cwd ?? pty.foreground()?.cwd;
  let lastStatus = '';
  async function sendStatus() {
    const [survey, ports] = await Promise.all([jobs.survey(), portsOf(pty).catch(() => [])]);
    const foreground = pty.foreground()?.name;
    const status = JSON.stringify({
      type: 'status',
      foreground,
      folder: shorten(folder() ?? survey.shell?.cwd),
      ports,
      jobs: survey.jobs,
    });
    if (status !== lastStatus) socket.send((lastStatus = status));
  }

  /** @param {Error} error */
  const decline = ({ message }) => socket.tell({ type: 'declined', reason: message });
  let isEnding = !name;
  socket.obey((bytes) => pty.write(bytes), {
    ack: ({ length }) => pty.ack(length),
    resize: ({ cols, rows }) => pty.resize(cols, rows),
    start({ command }) {
      if (typeof command !== 'string') throw new Error('command must be a string');
      return jobs.start(command, folder()).catch(decline);
    },
    stop: ({ id }) => jobs.stop(id).catch(decline),
    end() {
      isEnding = true;
      return pty.terminate();
    },
  });

  while (socket.readyState === socket.OPEN) {
    // A survey fails when the system is out of descriptors, and the next may succeed.
    await sendStatus().catch(() => {});
    await setTimeout(REFRESH_MS, null, { signal: closed }).catch(() => {});
  }
  try {
    if (isEnding || pty.exitEvent) await Promise.all([pty.terminate(), jobs.stopAll()]);
  } finally {
    await Promise.all([pty.detach(), jobs.release()]);
  }
}

/**
 * @param {TerminalSocket} socket
 * @param {AbortSignal} closed
 * @param {string} name
 * @param {number} number
 */
async function serveJob(socket, closed, name, number) {
  const jobs = new Jobs(name, EXPIRE_AFTER_MS);
  const pty = await jobs.view(number);
  socket.tell({ type: 'ready', pid: pty.pid, cols: pty.cols, rows: pty.rows });
  socket.relay(pty);
  pty.onResize((size) => socket.tell({ type: 'resize', ...size }));
  socket.obey((bytes) => pty.write(bytes), {
    ack: ({ length }) => pty.ack(length),
    resize: ({ cols, rows }) => pty.resize(cols, rows),
  });
  if (!closed.aborted) await once(closed, 'abort');
  await pty.detach();
}

/** Writes the home folder as `~`. */
function shorten(folder = '') {
  const home = os.homedir();
  return (folder + path.sep).startsWith(home + path.sep) ? `~${folder.slice(home.length)}` : folder;
}

module.exports = { serveTerminal };
