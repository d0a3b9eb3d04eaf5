'use strict';

class PtyError extends Error {
  /**
   * @param {string} code
   * @param {string} message
   * @param {Partial<import('../../index').PtyError>} [details]
   */
  constructor(code, message, { cause, ...details } = {}) {
    super(message, cause === undefined ? undefined : { cause });
    this.code = code;
    Object.assign(this, details);
  }
}
PtyError.prototype.name = 'PtyError';

/**
 * Makes a `PtyError` of what the addon threw or reported.
 * @param {unknown} failure
 */
function fromAddon(failure) {
  if (failure instanceof PtyError) return failure;
  const { code, message, ...details } = /** @type {import('../addon/types').Failure} */ (failure);
  // Our own failures are plain objects. An Error comes from napi: a caught panic, say.
  if (failure instanceof Error) return new PtyError('ERR_PTY_INTERNAL', message, { cause: failure });
  return new PtyError(code, message, details);
}

/**
 * @template T
 * @param {() => T} call
 * @returns {T}
 */
function callAddon(call) {
  try {
    return call();
  } catch (failure) {
    throw fromAddon(failure);
  }
}

/** @param {string} message */
const invalidArgument = (message) => new PtyError('ERR_PTY_INVALID_ARGUMENT', message);

/** @param {string} message */
const unsupported = (message) => new PtyError('ERR_PTY_UNSUPPORTED', message);

/**
 * @param {string} message
 * @param {AbortSignal | undefined} signal
 * @param {Partial<import('../../index').PtyError>} [details]
 */
const aborted = (message, signal, details) =>
  new PtyError('ABORT_ERR', message, { ...details, name: 'AbortError', cause: signal?.reason });

module.exports = { PtyError, fromAddon, callAddon, invalidArgument, unsupported, aborted };
