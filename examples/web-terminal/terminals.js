'use strict';
// The shells and jobs. ferropty keeps them, so the server may stop and start again at any time.

const { persistent } = require('ferropty');
const { SHELL, STATE_DIR, USER_ENV } = require('./settings');

const terminals = persistent('web-terminal', { dir: STATE_DIR });

/** @satisfies {import('ferropty').PersistentSpawnOptions} */
const LAUNCH = {
  name: 'xterm-256color',
  env: USER_ENV,
  scope: 'tree',
  modes: { utf8: true },
  scrollback: 5000,
};

/**
 * A page gets bytes, and is never sent much more than it has drawn.
 * @satisfies {import('ferropty').AttachOptions}
 */
const VIEW = {
  encoding: null,
  ackWindow: { high: 256 * 1024, low: 64 * 1024 },
  maxPendingInput: 16 * 1024 * 1024,
};

/**
 * Attaches to the shell `id`, or starts it.
 * @param {string} id
 * @param {import('ferropty').PersistentSpawnOptions} options
 * @returns {Promise<import('ferropty').PersistentPty>}
 */
async function openShell(id, options) {
  try {
    return await terminals.attach(id, { ...VIEW, lag: options.lag });
  } catch (error) {
    if (/** @type {import('ferropty').PtyError} */ (error).code !== 'ERR_PTY_NOT_FOUND') throw error;
  }
  // The page's emulator answers the shell's queries.
  const screen = options.shellIntegration && { answer: false };
  return terminals.spawn(id, SHELL, [], { ...LAUNCH, ...VIEW, ...options, screen }).catch((error) => {
    // Another tab was quicker.
    if (error.code === 'ERR_PTY_EXISTS') return openShell(id, options);
    throw error;
  });
}

module.exports = { LAUNCH, VIEW, openShell, terminals };
