'use strict';
// A `Pty` whose child a holder keeps. The addon's terminal has the same methods, so little differs.

const { runJob } = require('../addon/dispatcher');
const { PtyError, callAddon } = require('../errors/pty-error');
const check = require('../options/check');
const { Pty, asyncDispose } = require('../terminal/pty');
const { Launched } = require('../terminal/spawn');
const { flushAtExit } = require('./flush-at-exit');

/** @import * as api from '../../index' */

/** @implements {api.PersistentPty} */
class PersistentPty extends Pty {
  /**
   * @param {string} id
   * @param {import('../addon/types').OpenedValue} opened
   * @param {import('../options/spawn').Settings} settings
   * @param {{ isReadOnly: boolean, onResize: api.ViewOptions['onResize'] }} view
   */
  constructor(id, { spawned, holderPid }, settings, { isReadOnly, onResize }) {
    super(new Launched(spawned, settings));
    this._id = id;
    this._holderPid = holderPid;
    this._isReadOnly = isReadOnly;
    this._size = { cols: spawned.terminal.cols(), rows: spawned.terminal.rows() };
    /** @type {Promise<void> | undefined} */
    this._detached = undefined;
    follow(this);
    if (onResize) this.onResize(onResize);
  }

  get id() {
    return this._id;
  }

  get holderPid() {
    return this._holderPid;
  }

  get cols() {
    return this._size.cols;
  }

  get rows() {
    return this._size.rows;
  }

  /** @returns {api.PersistentPty['onResize']} */
  get onResize() {
    const events = this._output;
    return (listener) => events.subscribe('resize', listener);
  }

  /**
   * @param {number} cols
   * @param {number} rows
   * @param {{ width: number, height: number }} [pixelSize]
   */
  resize(cols, rows, pixelSize) {
    super.resize(cols, rows, pixelSize);
    const size = check.newSize(cols, rows);
    if (!this._output.isClosed) this._size = { cols: size[0], rows: size[1] };
  }

  /** @param {string | number} [signal] */
  kill(signal) {
    // A plain `kill` hides every error, and this one is the app's own mistake.
    if (this._isReadOnly) this.sendSignal('SIGHUP');
    super.kill(signal);
  }

  destroy() {
    if (this._isReadOnly) this.detach().catch(() => {});
    else super.destroy();
  }

  /**
   * @param {api.TerminateOptions} [options]
   * @returns {Promise<api.ExitEvent>}
   */
  terminate(options) {
    const events = this._output;
    return new Promise((resolve, reject) => {
      const refuse = () => events.isDetached && reject(detachedError());
      if (events.isDetached) return refuse();
      const watch = events.watch('exit', refuse);
      super.terminate(options).then(resolve, reject).finally(watch.dispose);
    });
  }

  detach() {
    const events = this._output;
    if (!events.exitEvent) events.detach();
    return (this._detached ??= runJob((doorbell, id) => events.terminal.detach(doorbell, id)).finally(
      flushAtExit(events.terminal),
    ));
  }

  async [asyncDispose]() {
    await (this._isReadOnly || this._output.isDetached ? this.detach() : this.terminate());
  }
}

const detachedError = () =>
  new PtyError('ERR_PTY_DETACHED', 'This client has detached. Attach again, or remove the terminal.');

/**
 * Apart from the constructor, whose closures would keep its arguments.
 * @param {PersistentPty} pty
 */
function follow(pty) {
  const events = pty._output;
  events.watch('resize', ({ cols, rows }) => (pty._size = { cols, rows }));
  events.watch('exit', () => events.exitEvent && callAddon(() => events.terminal.noteExitSeen()));
  events.watch('exit', flushAtExit(events.terminal));
  callAddon(() => events.terminal.follow());
}

module.exports = { PersistentPty };
