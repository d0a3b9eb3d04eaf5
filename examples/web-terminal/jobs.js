'use strict';
// A shell's background commands, each on a persistent terminal of its own.

const { SHELL } = require('./settings');
const { LAUNCH, VIEW, terminals } = require('./terminals');

/** @import { PersistentEntry, PersistentPty } from 'ferropty' */

const MAX_JOBS = 50;
const STOP = { killSignal: 'SIGTERM', graceMs: 3000 };
/** @satisfies {import('ferropty').AttachOptions} */
const WATCH = { readOnly: true, lag: 'redraw' };

/** The ids of the terminals that are being stopped, which every tab shows. @type {Set<string>} */
const stopping = new Set();
/** @type {Promise<unknown>} */
let lastTurn = Promise.resolve();

/**
 * Runs actions one at a time, so that two jobs never take one number.
 * @template T
 * @param {() => Promise<T>} action
 */
function inTurn(action) {
  const turn = lastTurn.then(action);
  lastTurn = turn.catch(() => {});
  return turn;
}

class Jobs {
  #shellId;
  #expireAfterMs;
  #lastNumber = 0;
  /** A client of each job, which tells its processes and keeps it from expiring. @type {Map<string, PersistentPty>} */
  #watchers = new Map();

  /** @param {string} shellId @param {number} expireAfterMs */
  constructor(shellId, expireAfterMs) {
    this.#shellId = shellId;
    this.#expireAfterMs = expireAfterMs;
  }

  /**
   * @param {string} command A line for the shell, as the user typed it.
   * @param {string} [folder]
   */
  start(command, folder) {
    return inTurn(async () => {
      const { shell, jobs } = await this.#entries();
      if (shell?.state !== 'running') throw new Error('The shell has exited.');
      if (jobs.length >= MAX_JOBS)
        throw new Error(`There may be ${MAX_JOBS} jobs at most. Stop or clear one.`);
      const number = (this.#lastNumber =
        Math.max(this.#lastNumber, ...jobs.map(({ meta }) => meta.number)) + 1);
      const args = process.platform === 'win32' ? `/c ${command}` : ['-c', command];
      const job = await terminals.spawn(this.#idOf(number), SHELL, args, {
        ...LAUNCH,
        ...WATCH,
        cwd: folder ?? shell.cwd,
        cols: shell.cols,
        rows: shell.rows,
        expireAfterMs: this.#expireAfterMs,
        keepAfterExit: true,
        meta: { shellId: this.#shellId, number, command },
      });
      await job.detach();
    });
  }

  /** Ends all that the job started, and forgets it. @param {number} number */
  async stop(number) {
    const id = this.#idOf(number);
    if (stopping.has(id)) return;
    stopping.add(id);
    await terminals.remove(id, STOP).finally(() => stopping.delete(id));
  }

  async stopAll() {
    const { jobs } = await inTurn(() => this.#entries());
    await Promise.all(jobs.map(({ meta }) => this.stop(meta.number)));
  }

  /** A client for a page. @param {number} number */
  view(number) {
    return terminals.attach(this.#idOf(number), { ...VIEW, lag: 'redraw' });
  }

  /** The shell's entry, and what a page shows of each job. Await one call before the next. */
  async survey() {
    const { shell, jobs } = await this.#entries();
    await this.release(jobs);
    return { shell, jobs: await Promise.all(jobs.map((job) => this.#describe(job))) };
  }

  /** Stops watching jobs, which then start to expire. @param {PersistentEntry[]} except */
  async release(except = []) {
    for (const [id, watcher] of this.#watchers) {
      if (except.some((job) => job.id === id && job.pid === watcher.pid)) continue;
      this.#watchers.delete(id);
      await watcher.detach();
    }
  }

  /** @param {PersistentEntry} job */
  async #describe({ id, pid, meta, state, exit }) {
    // A job that is lost, or has just been removed, has no processes to tell of.
    const { names, ports } = await this.#scan(id).catch(() => ({ names: [], ports: [] }));
    return {
      id: /** @type {number} */ (meta.number),
      command: /** @type {string} */ (meta.command),
      pid,
      names,
      ports,
      shellStatus: exit?.shellStatus,
      lost: state === 'lost',
      stopping: stopping.has(id),
    };
  }

  /** @param {string} id */
  async #scan(id) {
    const watcher = this.#watchers.get(id) ?? (await terminals.attach(id, WATCH));
    this.#watchers.set(id, watcher);
    // Nobody reads its output here, so none need be sent.
    watcher.pause();
    const [processes, ports] = await Promise.all([watcher.processes(), portsOf(watcher)]);
    return { names: [...new Set(processes.map(({ name }) => name))], ports };
  }

  async #entries() {
    const all = await terminals.list();
    return {
      shell: all.find(({ id }) => id === this.#shellId),
      jobs: all.filter(({ meta }) => meta?.shellId === this.#shellId),
    };
  }

  /** @param {number} number */
  #idOf(number) {
    return `${this.#shellId}/${number}`;
  }
}

/** @param {PersistentPty} pty */
const portsOf = async (pty) => [...new Set((await pty.ports()).map(({ port }) => port))];

module.exports = { Jobs, portsOf };
