'use strict';

const { fromAddon } = require('../errors/pty-error');

/** @import { ExitCause, ExitEvent } from '../../index' */

/**
 * @param {{ exitCode: number, signal?: number }} status
 * @returns {ExitCause}
 */
const knownCause = ({ exitCode, signal }) =>
  signal ? { kind: 'signaled', signal } : { kind: 'exited', exitCode };

/**
 * @param {import('../addon/types').Exit} exit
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

module.exports = { knownCause, toExitEvent };
