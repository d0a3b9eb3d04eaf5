'use strict';
// A terminal's shell. `index.d.ts` documents the members, and the addon holds the state.
//
// Results are copied, since the addon's objects belong to another realm than a test's sandbox.

const { MAX_STRING_LENGTH } = require('node:buffer').constants;
const { doorbell, newId, resultOf } = require('../addon/dispatcher');
const { PtyError, aborted, callAddon, unexpected } = require('../errors/pty-error');
const check = require('../options/check');
const { Listeners } = require('../terminal/listeners');
const { last } = require('../terminal/tail');
const { checkWaitOptions } = require('../terminal/wait');

/** @import * as api from '../../index' */
/** @import { ExecValue } from '../addon/types' */

const MiB = 1024 * 1024;
const QUOTED_LENGTH = 500;

/** @implements {api.Shell} */
class Shell {
  #native;
  #events;
  #listeners = new Listeners();

  /**
   * @param {import('../addon/types').Shell} native
   * @param {import('../terminal/events').TerminalEvents} events The terminal's.
   */
  constructor(native, events) {
    this.#native = native;
    this.#events = events;
    events.onShellNews = (news) => {
      if (news.type === 'exit') this.#listeners.removeWhere(() => true);
      else if (news.command) this.#listeners.emit('command', toCommandEvent(news.command));
    };
    // Reactive state stores leave sealed objects alone. A proxy would break the private fields.
    Object.seal(this);
  }

  get state() {
    return this.#native.state();
  }

  get cwd() {
    return this.#native.cwd() ?? undefined;
  }

  get lastCommand() {
    const event = this.#native.lastCommand();
    return event ? toCommandEvent(event) : undefined;
  }

  /** @type {api.IEvent<api.CommandEvent>} */
  onCommand = (listener) => {
    check.type('listener', listener, 'function');
    return this.#listeners.add({ event: 'command', listener, call: listener, once: false });
  };

  /**
   * @param {string} command
   * @param {api.ExecOptions} [options]
   */
  async exec(command, options = {}) {
    check.string('command', command);
    const { timeout, signal } = checkWaitOptions(options);
    const { keep = { head: MiB, tail: MiB } } = options;
    const head = check.integer('keep.head', check.type('keep', keep, 'object').head, 0, MAX_STRING_LENGTH);
    const tail = check.integer('keep.tail', keep.tail, 0, MAX_STRING_LENGTH - head);
    if (signal?.aborted) throw aborted('The signal was aborted, so nothing was run', signal, { output: '' });

    const id = newId();
    const call = callAddon(() =>
      this.#native.exec(doorbell, id, { command, timeoutMs: timeout, head, tail }),
    );
    const abort = () => call.abort();
    signal?.addEventListener('abort', abort);
    try {
      const outcome = await resultOf(id, call);
      this.#events.flushShellEvents();
      return resultOrThrow(outcome, timeout, signal);
    } finally {
      signal?.removeEventListener('abort', abort);
    }
  }
}

/**
 * @param {import('../addon/types').CommandEventValue} event
 * @returns {api.CommandEvent}
 */
const toCommandEvent = (event) => ({ ...event, cwd: event.cwd });

/**
 * @param {ExecValue} outcome
 * @param {number} timeout
 * @param {AbortSignal | undefined} signal
 * @returns {api.ExecResult}
 */
function resultOrThrow({ ending, output, omitted }, timeout, signal) {
  if (ending.type === 'finished')
    return { output, status: ending.status, cwd: ending.cwd, durationMs: ending.durationMs, omitted };
  const details = { output, omitted };
  const quote = output && ` The last output was ${JSON.stringify(last(output, QUOTED_LENGTH))}`;
  switch (ending.type) {
    case 'timedOut':
      throw new PtyError('ERR_PTY_TIMEOUT', `The command timed out after ${timeout} ms.${quote}`, details);
    case 'aborted':
      throw aborted(`The command was aborted.${quote}`, signal, details);
    case 'failed': {
      const { code, message, ...cause } = ending.error;
      throw new PtyError(code, message + quote, { ...cause, ...details });
    }
    default:
      throw unexpected(ending);
  }
}

module.exports = { Shell };
