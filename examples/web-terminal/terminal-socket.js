'use strict';
// One connection: a shell and its background jobs, which all end with it. README.md lists the frames.

const { spawn } = require('ferropty');
const { WebSocket } = require('ws');
const { Jobs, SHELL } = require('./jobs');

const MAX_FRAME_BYTES = 64 * 1024;
const REFRESH_MS = 500;
const POLICY_VIOLATION = 1008;
const MESSAGE_TOO_BIG = 1009;

/** ws closes on a broken or oversized frame by itself, with a code but no reason. */
class ExplainingSocket extends WebSocket {
  /** @param {number} [code] @param {string | Buffer} [reason] */
  close(code, reason) {
    const fallback =
      code === MESSAGE_TOO_BIG ? `A frame may have ${MAX_FRAME_BYTES} bytes at most` : 'Malformed frame';
    super.close(code, reason ?? fallback);
  }
}

/**
 * @param {WebSocket} socket
 * @param {{ cols: number, rows: number }} size
 * @returns {Promise<void>} Resolves when the connection and all of its processes are gone.
 */
async function serveTerminal(socket, size) {
  const closed = new Promise((resolve) => socket.on('error', resolve).on('close', resolve));
  /** @param {object} message */
  const send = (message) => socket.send(JSON.stringify(message));
  /** A reason has room for 123 bytes. @param {unknown} error */
  const refuse = (error) =>
    socket.close(
      POLICY_VIOLATION,
      /** @type {Error} */ (error).message.replace(/[^ -~]/g, '?').slice(0, 123),
    );

  let pty;
  try {
    const flow = { ackWindow: { high: 256 * 1024, low: 64 * 1024 }, maxPendingInput: 16 * 1024 * 1024 };
    pty = spawn(SHELL, [], { ...size, ...flow, name: 'xterm-256color', encoding: null });
  } catch (error) {
    return refuse(error);
  }
  const shell = pty;
  const jobs = new Jobs();

  send({
    type: 'ready',
    pid: shell.pid,
    shell: SHELL,
    cwd: process.cwd(),
    cols: shell.cols,
    rows: shell.rows,
  });
  shell.onData((bytes) => socket.send(bytes, { binary: true }));
  shell.onExit(({ cause, shellStatus }) => {
    send({ type: 'exit', cause, shellStatus });
    socket.close(1000, 'The shell has exited');
  });

  socket.on('message', (/** @type {Buffer} */ data, isBinary) => {
    if (socket.readyState !== WebSocket.OPEN) return;
    try {
      if (isBinary) shell.write(data);
      else obey(JSON.parse(data.toString()), shell, jobs);
    } catch (error) {
      refuse(error);
    }
  });

  let lastStatus = '';
  const refresher = setInterval(async () => {
    const status = JSON.stringify({
      type: 'status',
      foreground: shell.foreground()?.name,
      jobs: await jobs.list(),
    });
    if (status !== lastStatus) socket.send((lastStatus = status));
  }, REFRESH_MS);

  await closed;
  clearInterval(refresher);
  await Promise.all([shell.terminate(), jobs.stopAll()]);
}

/**
 * ferropty checks the values, and its errors name them.
 * @param {any} message
 * @param {import('ferropty').Pty} shell
 * @param {Jobs} jobs
 */
function obey(message, shell, jobs) {
  switch (message?.type) {
    case 'ack':
      return shell.ack(message.length);
    case 'resize':
      return shell.resize(message.cols, message.rows);
    case 'start':
      return jobs.start(message.command);
    case 'stop':
      return jobs.stop(message.id);
    default:
      throw new Error('type must be ack, resize, start or stop');
  }
}

module.exports = { MAX_FRAME_BYTES, ExplainingSocket, serveTerminal };
