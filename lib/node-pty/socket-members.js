'use strict';
// The members that node-pty's terminals inherit from a socket. They are in none of its typings,
// but programs use them.

const check = require('../options/check');

/** @import { Feed } from '../terminal/events' */
/** @import { Listener } from '../terminal/listeners' */

class SocketSurface {
  /** @param {Feed} feed */
  constructor(feed) {
    this._feed = feed;
    Object.defineProperty(this, '_feed', { enumerable: false });
  }

  get _writable() {
    return !this._feed.isClosed;
  }

  get _readable() {
    return !this._feed.isClosed;
  }

  get fd() {
    return this._feed.terminal.fd();
  }

  get ptsName() {
    return this._feed.terminal.name() ?? undefined;
  }

  get _pty() {
    return this.ptsName ?? this._feed.terminal.pid();
  }

  /** Only `open` makes terminals that have one. */
  get master() {
    return undefined;
  }

  get slave() {
    return undefined;
  }

  /**
   * @param {string | symbol} event
   * @param {Listener} listener
   */
  on(event, listener) {
    this._feed.subscribe(event, listener);
  }

  /**
   * @param {string | symbol} event
   * @param {Listener} listener
   */
  addListener(event, listener) {
    this.on(event, listener);
  }

  /**
   * @param {string | symbol} event
   * @param {Listener} listener
   */
  once(event, listener) {
    this._feed.subscribe(event, listener, { once: true });
  }

  /**
   * @param {string | symbol} event
   * @param {Listener} listener
   */
  removeListener(event, listener) {
    const newest = this._feed.listeners.of(event).findLast((entry) => entry.listener === listener);
    this._feed.listeners.remove((entry) => entry === newest);
  }

  /** @param {string | symbol} [event] */
  removeAllListeners(event) {
    this._feed.listeners.remove((entry) => !entry.isOurs && (event === undefined || entry.event === event));
  }

  /** @param {string | symbol} event */
  listeners(event) {
    return this._feed.listeners.of(event).flatMap((entry) => (entry.isOurs ? [] : [entry.listener]));
  }

  /**
   * @param {string | symbol} event
   * @param {unknown[]} args
   */
  emit(event, ...args) {
    const isHeard = this._feed.listeners.of(event).length > 0;
    if (event === 'error' && !isHeard) throw args[0];
    this._feed.listeners.emit(event, ...args);
    return isHeard;
  }

  /**
   * @template {NodeJS.WritableStream} T
   * @param {T} destination
   * @param {{ end?: boolean }} [options]
   */
  pipe(destination, options) {
    return require('../terminal/streams').readableOf(this._feed).pipe(destination, options);
  }

  /** @param {string | null} name */
  setEncoding(name) {
    const encoding = name && check.encoding(name);
    if (encoding) this._feed.setEncoding(encoding);
  }
}

module.exports = { SocketSurface };
