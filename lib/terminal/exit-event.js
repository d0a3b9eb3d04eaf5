'use strict';

const { fromAddon } = require('../errors/pty-error');
const { isWindows } = require('../options/check');

/** @import { ExitCause, ExitEvent } from '../../index' */

/**
 * @param {{ exitCode: number, signal?: number }} status
 * @returns {ExitCause}
 */
const knownCause = ({ exitCode, signal }) =>
  signal ? { kind: 'signaled', signal } : { kind: 'exited', exitCode };

/**
 * @param {import('../addon/types').ExitValue} exit
 * @returns {ExitEvent}
 */
function toExitEvent(exit) {
  const { exitCode, signal, shellStatus, reason, error } = exit;
  /** @type {ExitEvent} */
  const event = {
    exitCode,
    signal,
    cause: reason ? { kind: 'unknown', reason } : knownCause(exit),
    shellStatus,
  };
  if (error) event.error = fromAddon(error);
  return event;
}

/** @param {import('../addon/types').ExitValue} exit */
function toPtyExitEvent(exit) {
  const event = toExitEvent(exit);
  // As in node-pty.
  return isWindows ? Object.assign(event, { signal: undefined }) : event;
}

module.exports = { knownCause, toExitEvent, toPtyExitEvent };
