'use strict';
// The members that node-pty's terminals pass on to their socket, and its other private ones. They are
// in none of its typings, but programs use them.

/** @import { Listener } from '../terminal/listeners' */
/** @import { Socket } from './socket' */
/**
 * @typedef {object} Terminal What a subclass provides.
 * @property {Socket | import('node:tty').ReadStream} _socket
 * @property {boolean} _writable
 * @property {number} pid
 * @property {number} fd
 * @property {number} cols
 * @property {number} rows
 * @property {string | undefined} ptsName
 */

/** @param {object} self */
const terminal = (self) => /** @type {Terminal} */ (self);
/** @param {object} self */
const socketOf = (self) => /** @type {Socket} */ (terminal(self)._socket);

class SocketMembers {
  get _readable() {
    return terminal(this)._writable;
  }

  get _fd() {
    return terminal(this).fd;
  }

  get _pty() {
    return terminal(this).ptsName ?? terminal(this).pid;
  }

  get _cols() {
    return terminal(this).cols;
  }

  get _rows() {
    return terminal(this).rows;
  }

  /**
   * @param {string | symbol} event
   * @param {Listener} listener
   */
  on(event, listener) {
    socketOf(this).on(event, listener);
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
    socketOf(this).once(event, listener);
  }

  /**
   * @param {string | symbol} event
   * @param {Listener} listener
   */
  removeListener(event, listener) {
    socketOf(this).removeListener(event, listener);
  }

  /** @param {string | symbol} [event] */
  removeAllListeners(event) {
    socketOf(this).removeAllListeners(event);
  }

  /** @param {string | symbol} event */
  listeners(event) {
    return socketOf(this).listeners(event);
  }

  /**
   * @param {string | symbol} event
   * @param {unknown[]} args
   */
  emit(event, ...args) {
    return socketOf(this).emit(event, ...args);
  }

  /**
   * @template {NodeJS.WritableStream} T
   * @param {T} destination
   * @param {{ end?: boolean }} [options]
   */
  pipe(destination, options) {
    return socketOf(this).pipe(destination, options);
  }

  /** @param {string | null} name */
  setEncoding(name) {
    if (name) socketOf(this).setEncoding(name);
  }
}

/**
 * In node-pty these getters are plain properties, so assigning to one must not throw.
 * @param {Function} terminalClass
 * @param {string[]} names
 */
function allowOverwriting({ prototype }, names) {
  for (const name of names) {
    const own = Object.getOwnPropertyDescriptor(prototype, name);
    Object.defineProperty(prototype, name, {
      ...(own ?? Object.getOwnPropertyDescriptor(SocketMembers.prototype, name)),
      set(value) {
        Object.defineProperty(this, name, { value, writable: true, configurable: true });
      },
    });
  }
}

module.exports = { SocketMembers, allowOverwriting };
