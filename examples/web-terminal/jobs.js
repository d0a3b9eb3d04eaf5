'use strict';
// Background commands, each on a terminal of its own, so that stopping one ends all that it started.

const { spawn } = require('ferropty');

const isWindows = process.platform === 'win32';
const SHELL = (isWindows ? process.env.COMSPEC : process.env.SHELL) || 'sh';
const MAX_JOBS = 50;

class Jobs {
  /** @type {Map<number, { command: string, pty: import('ferropty').Pty }>} */
  #jobs = new Map();
  #lastId = 0;

  /** @param {unknown} command A line for the shell, as the user typed it. */
  start(command) {
    if (typeof command !== 'string') throw new Error('command must be a string');
    if (this.#jobs.size >= MAX_JOBS) throw new Error(`There may be ${MAX_JOBS} jobs at most`);
    // Nobody reads their output, so none is kept.
    const pty = spawn(SHELL, isWindows ? `/c ${command}` : ['-c', command], { backlog: { bytes: 0 } });
    this.#jobs.set(++this.#lastId, { command, pty });
  }

  /** @param {number} id */
  stop(id) {
    void this.#jobs
      .get(id)
      ?.pty.terminate()
      .then(() => this.#jobs.delete(id));
  }

  stopAll() {
    return Promise.all([...this.#jobs.values()].map(({ pty }) => pty.terminate()));
  }

  list() {
    return Promise.all(
      [...this.#jobs].map(async ([id, { command, pty }]) => {
        // A scan fails only when the system is out of descriptors, and the next may succeed.
        const [processes, ports] = await Promise.all([pty.processes(), pty.ports()]).catch(() => [[], []]);
        return {
          id,
          command,
          pid: pty.pid,
          names: [...new Set(processes.map(({ name }) => name))],
          ports: [...new Set(ports.map(({ port }) => port))],
          shellStatus: pty.exitEvent?.shellStatus,
        };
      }),
    );
  }
}

module.exports = { Jobs, SHELL };
