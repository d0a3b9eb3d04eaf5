'use strict';
// What the server takes from its environment, and what it passes on to the user's programs.

const os = require('node:os');
const path = require('node:path');

const SERVER_VARIABLE = /^(PORT$|WEB_TERMINAL_|npm_)/;
const NPM_VARIABLE = /^(INIT_CWD|NODE|COLOR)$/;

/** @param {string} name @param {number} min @param {number} max */
function wholeNumber(name, min, max) {
  const text = process.env[name];
  if (!text) return undefined;
  if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
  console.error(`${name} must be a whole number from ${min} to ${max}, but it is "${text}".`);
  process.exit(1);
}

/** The environment as it was before `PORT=… npm start` added to it. */
function userEnvironment() {
  const isUnderNpm = 'npm_lifecycle_event' in process.env;
  /** @type {NodeJS.ProcessEnv} */
  const env = {};
  for (const [name, value = ''] of Object.entries(process.env)) {
    if (SERVER_VARIABLE.test(name) || (isUnderNpm && NPM_VARIABLE.test(name))) continue;
    // npm puts its folders at the front of PATH, and node-gyp-bin is the last of them.
    env[name] = isUnderNpm && /^path$/i.test(name) ? value.replace(/^.*node-gyp-bin[:;]/, '') : value;
  }
  // With no locale, line editors take each byte for a character.
  env.LANG ||= process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8';
  return env;
}

module.exports = {
  PORT: wholeNumber('PORT', 0, 65535),
  STATE_DIR: path.resolve(process.env.WEB_TERMINAL_DIR || path.join(os.homedir(), '.ferropty-web-terminal')),
  EXPIRE_AFTER_MS: (wholeNumber('WEB_TERMINAL_EXPIRE_SECONDS', 1, 14 * 86_400) ?? 86_400) * 1000,
  SHELL: (process.platform === 'win32' ? process.env.COMSPEC : process.env.SHELL) || 'sh',
  USER_ENV: userEnvironment(),
};
