'use strict';
// What a terminal shows as `_socket`, and as `this` to the listeners of `on`. In node-pty that is a
// real socket. This has the members that programs use, and shares the terminal's listeners.

const { afterLoopTurn } = require('../addon/loop-turn');
const check = require('../options/check');
const { pipeTo } = require('../terminal/streams');
const { write } = require('../terminal/write');

/** @import { Listener } from '../terminal/listeners' */
/** @typedef {string | symbol} EventName */

class Socket {
  /** @param {import('../terminal/pty').Pty} pty */
  constructor(pty) {
    this._pty = pty;
    this._output = pty._output;
    /** @type {Map<import('node:stream').Readable, NodeJS.WritableStream>} */
    this._pipes = new Map();
  }

  get destroyed() {
    return this._output.isClosed;
  }

  get readable() {
    return !this.destroyed;
  }

  get writable() {
    return !this.destroyed;
  }

  /**
   * @param {EventName} event
   * @param {Listener} listener
   */
  on(event, listener) {
    return this._subscribe(event, listener, false);
  }

  /**
   * @param {EventName} event
   * @param {Listener} listener
   */
  once(event, listener) {
    return this._subscribe(event, listener, true);
  }

  /**
   * @param {EventName} event
   * @param {Listener} listener
   * @param {boolean} once
   */
  _subscribe(event, listener, once) {
    /** @type {Listener} */
    const call = (...args) => listener.apply(this, args);
    this._output.subscribe(event, listener, { call, once, owner: 'emitter' });
    return this;
  }

  /**
   * @param {EventName} event
   * @param {Listener} listener
   */
  removeListener(event, listener) {
    this._output.listeners.removeNewest(event, listener);
    return this;
  }

  /**
   * As in node-pty, `onData` and `onExit` lose their listeners only if their event is named.
   * @param {EventName} [event]
   */
  removeAllListeners(event) {
    this._output.listeners.removeWhere((entry) =>
      event === undefined ? entry.owner === 'emitter' : entry.owner !== 'package' && entry.event === event,
    );
    return this;
  }

  /** @param {EventName} event */
  listeners(event) {
    return this._output.listeners
      .of(event)
      .flatMap((entry) => (entry.owner === 'package' ? [] : [entry.listener]));
  }

  /** @param {EventName} event */
  listenerCount(event) {
    return this.listeners(event).length;
  }

  /** There is no limit to raise. */
  setMaxListeners() {
    return this;
  }

  /**
   * @param {EventName} event
   * @param {unknown[]} args
   */
  emit(event, ...args) {
    const { listeners } = this._output;
    // Made-up output is output. But `exited`, streams and `waitFor` believe only the real exit.
    const entries = listeners.of(event).filter((entry) => entry.owner !== 'package' || event === 'data');
    if (event === 'error' && entries.length === 0) throw args[0];
    listeners.callEach(entries, args);
    return entries.length > 0;
  }

  /**
   * @param {string | Uint8Array} data
   * @param {BufferEncoding | (() => void)} [encoding]
   * @param {() => void} [done]
   */
  write(data, encoding, done = typeof encoding === 'function' ? encoding : undefined) {
    const name = typeof encoding === 'string' ? check.encoding(encoding) : undefined;
    const isMoreWelcome = write(this._output.terminal, data, name ?? 'utf8');
    if (done) afterLoopTurn(() => process.nextTick(done));
    return isMoreWelcome;
  }

  /** @param {string | Uint8Array} [data] */
  end(data) {
    if (data && typeof data !== 'function') this.write(data);
    return this;
  }

  pause() {
    this._output.setPaused(true);
    return this;
  }

  resume() {
    this._output.setPaused(false);
    return this;
  }

  ref() {
    this._output.setKeepsAlive(true);
    return this;
  }

  unref() {
    this._output.setKeepsAlive(false);
    return this;
  }

  /** @param {string} name */
  setEncoding(name) {
    const encoding = check.encoding(name);
    if (encoding) this._output.setEncoding(encoding);
    return this;
  }

  /**
   * @template {NodeJS.WritableStream} T
   * @param {T} destination
   * @param {{ end?: boolean }} [options]
   */
  pipe(destination, options) {
    const source = pipeTo(this._output, destination, options);
    this._pipes.set(source, destination);
    source.once('close', () => this._pipes.delete(source));
    return destination;
  }

  /** @param {NodeJS.WritableStream} [destination] By default, all. */
  unpipe(destination) {
    for (const [source, other] of this._pipes) if ((destination ?? other) === other) source.unpipe(other);
    return this;
  }

  /** Closes the terminal, upon which the OS hangs up on the child. */
  destroy() {
    this._pty._closeMaster();
    return this;
  }
}
Object.assign(Socket.prototype, { addListener: Socket.prototype.on, off: Socket.prototype.removeListener });

module.exports = { Socket };
