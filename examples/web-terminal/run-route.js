'use strict';
// POST /run takes { file, args?, input? }. It involves no shell and no terminal.

const { PtyError, run } = require('ferropty');
const { USER_ENV } = require('./settings');

const MAX_BODY_BYTES = 1024 * 1024;
const LIMITS = { timeout: 10_000, maxOutput: 1024 * 1024 };

/**
 * @param {import('node:http').IncomingMessage} request
 * @param {AbortSignal} signal
 * @returns {Promise<[status: number, body: object]>}
 */
async function runCommand(request, signal) {
  try {
    const chunks = [];
    let length = 0;
    for await (const chunk of request) if ((length += chunk.length) <= MAX_BODY_BYTES) chunks.push(chunk);
    if (length > MAX_BODY_BYTES) return [413, { error: `The body must be at most ${MAX_BODY_BYTES} bytes` }];

    const { file, args, input } = JSON.parse(Buffer.concat(chunks).toString()) ?? {};
    return [200, summary(await run(file, args, { ...LIMITS, env: USER_ENV, input, signal }))];
  } catch (error) {
    const { message, code, result } = /** @type {PtyError} */ (error);
    return error instanceof PtyError && result
      ? [422, { error: message, code, ...summary(result) }]
      : [400, { error: message, code }];
  }
}

/** @param {import('ferropty').RunResult<string | Buffer>} result */
const summary = ({ stdout, stderr, exitCode, signal }) => ({ stdout, stderr, exitCode, signal });

module.exports = { runCommand };
