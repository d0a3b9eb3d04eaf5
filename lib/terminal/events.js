'use strict';
// Gives one terminal's events to its listeners. What is kept, and in which order it comes, is the
// addon's business.

const { AsyncResource } = require('node:async_hooks');
const { setImmediate } = require('node:timers');
const check = require('../options/check');
const dispatcher = require('../addon/dispatcher');
const { toExitEvent } = require('./exit-event');
const { Listeners } = require('./listeners');

/** @import { AckWindow, ExitEvent } from '../../index' */
/** @import { Exit, Terminal, TerminalEvent } from '../addon/types' */
/** @import { Entry, Listener } from './listeners' */

class Feed {
  listeners = new Listeners();
  /** @type {ExitEvent | undefined} */
  exitEvent;
  /** Whether the terminal was destroyed, or its exit has been delivered. */
  isClosed = false;

  #id;
  #ackWindow;
  #context = new AsyncResource('FERROPTY');
  /** @type {import('node:string_decoder').StringDecoder | undefined} */
  #decoder;
  /** @type {Set<unknown> | undefined} Everyone who wants output held back. */
  #holders;
  /** @type {Promise<ExitEvent> | undefined} */
  #exited;
  #unacknowledged = 0;
  #hasHadDataListener = false;

  /**
   * @param {number} id
   * @param {Terminal} terminal
   * @param {BufferEncoding | null} encoding
   * @param {AckWindow | undefined} ackWindow
   */
  constructor(id, terminal, encoding, ackWindow) {
    this.terminal = terminal;
    this.encoding = encoding;
    this.#id = id;
    this.#ackWindow = ackWindow;
    this.#countUnacknowledged(0);
    if (encoding !== null && !check.isUtf8(encoding)) this.#decodeHere(encoding);
    dispatcher.register(id, this, true);
    // Reactive state stores leave sealed objects alone. A proxy would break the private fields.
    Object.seal(this);
  }

  /**
   * @param {string | symbol} event
   * @param {Listener} listener
   * @param {Partial<Entry>} [how]
   */
  subscribe(event, listener, { call = listener, once = false, isOurs = false } = {}) {
    check.type('listener', listener, 'function');
    const isEnding = event === 'exit' || event === 'close';
    const subscription = this.listeners.add({ event, listener, call, once: once || isEnding, isOurs });
    const endsBacklog = event === 'data' && !this.#hasHadDataListener;
    if (endsBacklog) {
      this.#hasHadDataListener = true;
      this.terminal.listen();
      // Whoever awaits the exit from here on should get the backlog first.
      if (this.exitEvent) this.#exited = undefined;
    }
    if (this.exitEvent && (isEnding || endsBacklog)) {
      dispatcher.register(this.#id, this, true);
      this.terminal.repeatExit();
    }
    return subscription;
  }

  /**
   * Subscribes a part of the package.
   * @param {'data' | 'drain' | 'exit'} event
   * @param {Listener} listener
   */
  watch(event, listener) {
    return this.subscribe(event, listener, { isOurs: true });
  }

  /** @param {(event: ExitEvent) => void} listener */
  onExit(listener) {
    // node-pty's `emit('exit', code, signal)` reaches these listeners too.
    /** @type {Listener} */
    const call = (exitCode, signal) =>
      listener(this.exitEvent ?? /** @type {ExitEvent} */ ({ exitCode, signal }));
    return this.subscribe('exit', listener, { call });
  }

  get exited() {
    return (this.#exited ??= new Promise((resolve) => {
      this.watch('exit', () => resolve(/** @type {ExitEvent} */ (this.exitEvent)));
    }));
  }

  /** @param {boolean} keepsAlive */
  setKeepsAlive(keepsAlive) {
    if (!this.exitEvent) dispatcher.register(this.#id, this, keepsAlive);
  }

  /**
   * Output flows while nobody holds it back.
   * @param {unknown} holder
   * @param {boolean} isHolding
   */
  hold(holder, isHolding) {
    if (isHolding) (this.#holders ??= new Set()).add(holder);
    else if (!this.#holders?.delete(holder)) return;
    this.terminal.setPaused(this.#holders.size > 0);
  }

  /** @param {number} length */
  acknowledge(length) {
    this.#countUnacknowledged(-length);
  }

  /** @param {number} change */
  #countUnacknowledged(change) {
    const window = this.#ackWindow;
    if (!window) return;
    this.#unacknowledged = Math.max(0, this.#unacknowledged + change);
    const room = window.high - this.#unacknowledged;
    // With no room, output comes only after the exit, and then all of it is due.
    this.terminal.limitChunks(room > 0 ? room : Infinity);
    if (change > 0 && room <= 0) this.hold(window, true);
    else if (this.#unacknowledged <= window.low) this.hold(window, false);
  }

  /** @param {BufferEncoding} encoding */
  setEncoding(encoding) {
    if (encoding === this.encoding) return;
    this.encoding = encoding;
    this.terminal.stopDecoding();
    this.#decodeHere(encoding);
  }

  /** @param {BufferEncoding} encoding */
  #decodeHere(encoding) {
    const { StringDecoder } = require('node:string_decoder');
    this.#decoder = new StringDecoder(encoding);
  }

  close() {
    this.terminal.close();
    if (!this.isClosed) this.#context.runInAsyncScope(() => setImmediate(() => this.#emitClose()));
    this.isClosed = true;
  }

  /**
   * The dispatcher's call.
   * @param {TerminalEvent | null} event
   */
  receive(event) {
    if (event !== null) this.#context.runInAsyncScope(this.#deliver, this, event);
  }

  /** @param {TerminalEvent} event */
  #deliver(event) {
    if (typeof event === 'string') this.#emitData(this.#decoder?.write(Buffer.from(event)) ?? event);
    else if (event === true) this.listeners.emit('drain');
    else if ('exitCode' in event) this.#finish(event);
    else this.#emitData(this.#decoder?.write(event) ?? event);
  }

  /** @param {string | Buffer} chunk */
  #emitData(chunk) {
    if (chunk.length === 0) return;
    this.#countUnacknowledged(chunk.length);
    this.listeners.emit('data', chunk);
  }

  #emitClose() {
    if (!check.isWindows) this.listeners.emit('close');
  }

  /**
   * Runs for the exit, and again for listeners that come after it.
   * @param {Exit} exit
   */
  #finish(exit) {
    dispatcher.unregister(this.#id);
    this.terminal.weighBacklog();
    if (this.#decoder) this.#emitData(this.#decoder.end());
    this.isClosed = true;
    const { exitCode, signal } = (this.exitEvent ??= toPtyExitEvent(exit));
    this.listeners.remove(({ event }) => event === 'data' || event === 'drain');
    this.#emitClose();
    this.listeners.emit('exit', exitCode, signal);
  }
}

/** @param {Exit} exit */
function toPtyExitEvent(exit) {
  const event = toExitEvent(exit);
  // As in node-pty.
  return check.isWindows ? Object.assign(event, { signal: undefined }) : event;
}

module.exports = { Feed };
