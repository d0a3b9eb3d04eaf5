'use strict';
// `createHandle`: a guard around any object shaped like an `IPty`.
//
// It signals only through that object, never by pid: the object may stand for another machine.

const path = require('node:path');
const check = require('../options/check');
const { knownCause } = require('../terminal/exit-event');
const { Listeners } = require('../terminal/listeners');
const { Pty } = require('../terminal/pty');
const { Tail } = require('../terminal/tail');

/** @import * as api from '../../index' */
/** @import { Listener } from '../terminal/listeners' */

const REPLAY_LENGTH = 4 * 1024 * 1024;

/** @implements {api.Handle} */
class Handle {
  /** @type {api.HandleProcess | undefined} Forgotten by `dispose`. */
  #process;
  #listeners = new Listeners();
  /** @type {Tail<string> | undefined} Until the first data listener. */
  #early = new Tail(REPLAY_LENGTH);
  /** @type {[code: number, cause: api.ExitCause] | undefined} */
  #exit;
  /** @type {api.IDisposable[]} */
  #subscriptions = [];
  #pid;
  #isReplaying = false;

  /**
   * It makes no closure, which would share a scope with `options` and keep them alive.
   * @param {api.HandleOptions} options
   */
  constructor(options) {
    const { process, env } = check.type('options', options, 'object');
    check.type('process.onData', check.type('process', process, 'object').onData, 'function');
    check.type('process.onExit', process.onExit, 'function');
    this.#process = process;
    this.#pid = process.pid;
    this.shellPath = options.shellPath;
    this.shellPathEnv = env?.PATH ?? (check.isWindows ? env?.Path : undefined);
    this.spawnCwd = options.spawnCwd;
    this.requestedCwd = options.requestedCwd;
    this.sessionId = options.sessionId;
    this.startupCommandDeliveredInShellArgs = Boolean(options.startupCommandDeliveredInShellArgs);
    this.#follow(process, options.reportsChildExitStatus !== false);
  }

  /**
   * @param {api.HandleProcess} process
   * @param {boolean} isStatusTrue
   */
  #follow(process, isStatusTrue) {
    this.#subscriptions = [
      process.onData((chunk) =>
        this.#early ? this.#early.push(chunk) : this.#listeners.emit('data', chunk),
      ),
      process.onExit((event) => {
        this.#exit ??= [event.exitCode, causeOf(event, isStatusTrue)];
        this.#listeners.emit('exit', ...this.#exit);
      }),
    ];
  }

  /** Some terminals learn their pid only after they start. */
  get pid() {
    return (this.#pid = this.#process?.pid ?? this.#pid);
  }

  get #live() {
    return this.#exit ? undefined : this.#process;
  }

  /** To the OS, a pid of 0 or less means a whole group, or everyone. */
  get #signalable() {
    return this.pid > 0 ? this.#live : undefined;
  }

  /** @param {(data: string) => void} listener */
  onData(listener) {
    const subscription = this.#subscribe('data', listener);
    // A listener that is added during the replay gets the rest of it.
    if (this.#isReplaying) return subscription;
    this.#isReplaying = true;
    const early = this.#early?.takeAll() ?? [];
    // Output that a listener provokes during the replay joins the end of it.
    for (const chunk of early) {
      this.#listeners.emit('data', chunk);
      early.push(...(this.#early?.takeAll() ?? []));
    }
    this.#early = undefined;
    this.#isReplaying = false;
    return subscription;
  }

  /** @param {(code: number, cause: api.ExitCause) => void} listener */
  onExit(listener) {
    const subscription = this.#subscribe('exit', listener);
    if (this.#exit) this.#listeners.emit('exit', ...this.#exit);
    return subscription;
  }

  /**
   * @param {'data' | 'exit'} event
   * @param {Listener} listener
   */
  #subscribe(event, listener) {
    check.type('listener', listener, 'function');
    const subscription = this.#listeners.add({ event, listener, call: listener, once: event === 'exit' });
    if (!this.#process) subscription.dispose();
    return subscription;
  }

  /** @param {string | Buffer} data */
  write(data) {
    this.#live?.write(data);
  }

  /**
   * @param {number} cols
   * @param {number} rows
   */
  resize(cols, rows) {
    check.newSize(cols, rows);
    this.#live?.resize(cols, rows);
  }

  pause() {
    this.#live?.pause?.();
  }

  resume() {
    this.#live?.resume?.();
  }

  clear() {
    this.#live?.clear?.();
  }

  kill() {
    this.#signalable?.kill();
  }

  forceKill() {
    const process = this.#signalable;
    // Nobody is there to hear of a process that would not die.
    if (process instanceof Pty) process.terminate({ killSignal: 'SIGKILL', graceMs: 0 }).catch(() => {});
    else process?.kill(check.isWindows ? undefined : 'SIGKILL');
  }

  /** @param {string} signal */
  signal(signal) {
    check.signalNumber('signal', signal);
    const process = this.#signalable;
    if (process instanceof Pty) process.sendSignal(signal, signal === 'SIGWINCH' ? 'foreground' : 'process');
    else process?.kill(signal);
  }

  /** @param {{ rawFallback?: boolean }} [options] */
  getForegroundProcess({ rawFallback = false } = {}) {
    const process = this.#live;
    const name = process instanceof Pty ? process.foreground()?.name : undefined;
    if (name !== undefined) return name;
    const title = process?.process;
    if (!title) return undefined;
    return rawFallback ? title : path.basename(title.replace(/^-/, ''));
  }

  dispose() {
    const process = this.#process;
    if (!process) return;
    const maySignal = this.#signalable !== undefined;
    this.#process = this.#early = undefined;
    this.#listeners.removeWhere(() => true);
    this.#subscriptions.splice(0).forEach((subscription) => subscription?.dispose());
    // node-pty's `destroy` ends by calling `kill`, whoever has the pid by then.
    if (!maySignal && !check.isWindows) Reflect.set(process, 'kill', doNothing);
    if (process.destroy) process.destroy();
    else if (maySignal) process.kill();
  }
}

function doNothing() {}

/**
 * @param {{ exitCode: number, signal?: number, cause?: api.ExitCause }} event
 * @param {boolean} isStatusTrue
 * @returns {api.ExitCause}
 */
function causeOf(event, isStatusTrue) {
  if (!isStatusTrue) return { kind: 'unknown', reason: 'host_status_unavailable' };
  if (event.cause) return event.cause;
  return event.exitCode === -1 && !event.signal
    ? { kind: 'unknown', reason: 'stop_unverified' }
    : knownCause(event);
}

module.exports = { Handle };
