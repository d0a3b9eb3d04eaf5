'use strict';
// A terminal with a child on it. `index.d.ts` documents the members.
//
// State is in underscored properties, not private fields, so that it works through a Proxy as
// node-pty's does.

const check = require('../options/check');
const { runJob } = require('../addon/dispatcher');
const { callAddon, unsupported } = require('../errors/pty-error');
const { Feed } = require('./events');
const { SocketSurface } = require('../node-pty/socket-members');
const { Launched, launch } = require('./spawn');

/** @import * as api from '../../index' */

const DEFAULT_GRACE_MS = 2000;
const PASTE_LENGTH = 1024 * 1024;
const TARGETS = /** @type {const} */ (['process', 'foreground', 'all']);
/** @type {typeof Symbol.asyncDispose} */
const asyncDispose = Symbol.asyncDispose ?? Symbol.for('nodejs.asyncDispose');

/** @implements {api.Pty} */
class Pty extends SocketSurface {
  /**
   * @param {string | Launched} [file]
   * @param {readonly string[] | string} [args]
   * @param {api.SpawnOptions} [options]
   */
  constructor(file, args, options) {
    const { terminal, settings } = file instanceof Launched ? file : launch(file, args, options);
    super(new Feed(settings.id, terminal, settings.encoding, settings.ackWindow));
    this._pid = terminal.pid();
    this._file = settings.fallbackTitle;
    this._cols = settings.cols;
    this._rows = settings.rows;
    this._inputEncoding = settings.encoding ?? 'utf8';
    this._flowControlPause = settings.flowControlPause;
    this._flowControlResume = settings.flowControlResume;
    this.handleFlowControl = settings.handleFlowControl;
    /** @type {import('./wait-for').Transcript | undefined} */
    this._transcript = undefined;
    /** @type {ReturnType<typeof eventsOf> | undefined} */
    this._subscribers = undefined;
    if (settings.signal) terminateOnAbort(this, settings.signal);
  }

  get pid() {
    return this._pid;
  }

  get cols() {
    return this._cols;
  }

  get rows() {
    return this._rows;
  }

  get process() {
    return this._feed.terminal.title() ?? this._file;
  }

  get onData() {
    return (this._subscribers ??= eventsOf(this._feed)).onData;
  }

  get onExit() {
    return (this._subscribers ??= eventsOf(this._feed)).onExit;
  }

  get onDrain() {
    return (this._subscribers ??= eventsOf(this._feed)).onDrain;
  }

  get exited() {
    return this._feed.exited;
  }

  get exitEvent() {
    return this._feed.exitEvent;
  }

  get droppedBytes() {
    return this._feed.terminal.droppedBytes();
  }

  /** @param {string | Uint8Array} data */
  write(data) {
    if (this.handleFlowControl && (data === this._flowControlPause || data === this._flowControlResume)) {
      if (data === this._flowControlPause) this.pause();
      else this.resume();
      return this._writable;
    }
    const { terminal } = this._feed;
    const input = toInput(data, this._inputEncoding);
    return callAddon(() => {
      if (input.length >= PASTE_LENGTH) return require('./sliced-write').paste(terminal, input);
      return typeof input === 'string' ? terminal.writeText(input) : terminal.writeBytes(input);
    });
  }

  /**
   * As in node-pty, this gives the child no end of file.
   * @param {string | Uint8Array} [data]
   */
  end(data) {
    if (data) this.write(data);
  }

  /**
   * @param {number} cols
   * @param {number} rows
   * @param {{ width: number, height: number }} [pixelSize]
   */
  resize(cols, rows, pixelSize) {
    const size = check.newSize(cols, rows, pixelSize);
    if (this._feed.isClosed) return;
    callAddon(() => this._feed.terminal.resize(...size));
    this._cols = cols;
    this._rows = rows;
  }

  clear() {
    this._feed.terminal.clear();
  }

  pause() {
    this._feed.hold('pause', true);
  }

  resume() {
    this._feed.hold('pause', false);
  }

  /** @param {number} length */
  ack(length) {
    this._feed.acknowledge(check.amount('length', length));
  }

  /** @param {string | number} [signal] */
  kill(signal) {
    if (check.isWindows && signal) throw unsupported('Signals not supported on windows.');
    try {
      this.sendSignal(signal || 'SIGHUP');
    } catch {
      // node-pty's `kill` never throws, not even for an unknown name.
    }
  }

  destroy() {
    // Closing a Windows console is what `kill` does there, and its last output still arrives.
    if (!check.isWindows) this._feed.close();
    this.kill(check.isWindows ? undefined : 'SIGHUP');
  }

  /**
   * @param {string | number} signal
   * @param {api.SignalTarget} [target]
   */
  sendSignal(signal, target = 'process') {
    const number = check.signalNumber('signal', signal);
    check.oneOf('target', target, TARGETS);
    return callAddon(() => this._feed.terminal.signal(number, target));
  }

  /** @param {api.TerminateOptions} [options] */
  async terminate(options = {}) {
    const { killSignal = 'SIGHUP', graceMs = DEFAULT_GRACE_MS } = check.type('options', options, 'object');
    const signal = check.signalNumber('killSignal', killSignal);
    check.amount('graceMs', graceMs);
    // Someone is about to wait for the exit.
    this.ref();
    await runJob((doorbell, id) => this._feed.terminal.terminate(doorbell, id, signal, graceMs));
    return this.exited;
  }

  foreground() {
    return this._feed.terminal.foreground() ?? undefined;
  }

  async processes() {
    return runJob((doorbell, id) => this._feed.terminal.processes(doorbell, id));
  }

  async ports() {
    return runJob((doorbell, id) => this._feed.terminal.ports(doorbell, id));
  }

  modes() {
    return callAddon(() => this._feed.terminal.modes()) ?? undefined;
  }

  /**
   * @param {string | RegExp} pattern
   * @param {api.WaitForOptions} [options]
   */
  async waitFor(pattern, options = {}) {
    const { Transcript, describeWait } = require('./wait-for');
    const wait = describeWait(pattern, options);
    return (this._transcript ??= new Transcript(this._feed)).waitFor(wait);
  }

  stream() {
    return require('./streams').duplexOf(this._feed, (data) => this.write(data));
  }

  ref() {
    this._feed.setKeepsAlive(true);
  }

  unref() {
    this._feed.setKeepsAlive(false);
  }

  [Symbol.asyncIterator]() {
    return require('./streams').readableOf(this._feed)[Symbol.asyncIterator]();
  }

  async [asyncDispose]() {
    await this.terminate();
  }
}

/**
 * @param {string | Uint8Array} data
 * @param {BufferEncoding} encoding
 * @returns {string | Uint8Array} A string is for the addon to encode as UTF-8.
 */
function toInput(data, encoding) {
  if (typeof data !== 'string') return check.bytes('data', data);
  return encoding === 'utf8' ? data : Buffer.from(data, encoding);
}

/**
 * These work detached from the terminal, as node-pty's do.
 * @param {Feed} feed
 * @returns {Pick<api.Pty, 'onData' | 'onExit' | 'onDrain'>}
 */
function eventsOf(feed) {
  return {
    onData: (listener) => feed.subscribe('data', listener),
    onExit: (listener) => feed.onExit(listener),
    onDrain: (listener) => feed.subscribe('drain', listener),
  };
}

/**
 * @param {Pty} pty
 * @param {AbortSignal} signal
 */
function terminateOnAbort(pty, signal) {
  const terminate = () => void pty.terminate();
  signal.addEventListener('abort', terminate, { once: true });
  // The signal may live far longer than the terminal, and must not keep it.
  pty._feed.watch('exit', () => signal.removeEventListener('abort', terminate));
  if (signal.aborted) terminate();
}

module.exports = { Pty };
