'use strict';

const { isNativeError } = require('node:util').types;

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
  const { code, message, ...details } = /** @type {import('../addon/types').ErrorValue} */ (failure);
  if (code === 'ERR_MEMORY_ALLOCATION_FAILED' || message === 'Array buffer allocation failed')
    return new PtyError('ENOMEM', `ENOMEM: ${message}`, { cause: failure });
  // Our own failures are plain objects. An Error comes from napi: a caught panic, say.
  if (isNativeError(failure)) return new PtyError('ERR_PTY_INTERNAL', message, { cause: failure });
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

/**
 * For the `default` of a `switch`. The type checker refuses it if a case is missing.
 * @param {never} value
 */
const unexpected = (value) => new PtyError('ERR_PTY_INTERNAL', `Unexpected: ${JSON.stringify(value)}`);

module.exports = { unexpected, PtyError, fromAddon, callAddon, invalidArgument, unsupported, aborted };
