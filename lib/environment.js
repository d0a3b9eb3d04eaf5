'use strict';
// The child's environment, by `envMode`.

const check = require('./check');

/** @typedef {Readonly<Record<string, unknown>>} Env */

const MODES = /** @type {const} */ (['replace', 'merge', 'essential', 'exact']);
const ESSENTIAL = [
  'PATH',
  'HOME',
  'USER',
  'TERM',
  'SHELL',
  'LANG',
  'XDG_RUNTIME_DIR',
  'DBUS_SESSION_BUS_ADDRESS',
];
/** These describe the host's terminal, and would mislead a program on another one. */
const HOST_TERMINAL = ['TMUX', 'TMUX_PANE', 'STY', 'WINDOW', 'WINDOWID', 'TERMCAP', 'COLUMNS', 'LINES'];

/**
 * @param {import('../index').SpawnOptions} options
 * @param {string} cwd
 * @param {boolean} hasTerminal
 * @returns {{ env: string[], name: string }} `env` holds names and values in turn.
 */
function childEnvironment(options, cwd, hasTerminal) {
  const mode = check.oneOf('envMode', options.envMode ?? 'replace', MODES);
  const given = options.env ? check.type('env', options.env, 'object') : undefined;
  if (Array.isArray(given)) throw check.refuse('env', 'an array', 'an object of names and values');
  const isHosts = mode === 'replace' && (given === undefined || given === process.env);

  /** @type {Map<string, string>} */
  const variables = new Map();
  if (isHosts || mode === 'merge') {
    assign(variables, process.env, Object.keys(process.env));
    if (hasTerminal && !check.isWindows) HOST_TERMINAL.forEach((name) => variables.delete(name));
  }
  if (mode === 'essential') assign(variables, process.env, ESSENTIAL);
  if (given && !isHosts) assign(variables, given, Object.keys(given));

  const chosenName = options.name && check.string('name', options.name);
  const name = chosenName || variables.get('TERM') || (check.isWindows ? 'Windows Shell' : 'xterm');
  if (mode !== 'exact' && !check.isWindows) {
    variables.set('PWD', cwd);
    if (hasTerminal || chosenName) variables.set('TERM', name);
  }

  /** @type {string[]} */
  const env = [];
  variables.forEach((value, key) => env.push(key, value));
  return { env, name };
}

/**
 * Later values win, and `undefined` removes.
 * @param {Map<string, string>} variables
 * @param {Env} source
 * @param {string[]} names
 */
function assign(variables, source, names) {
  for (const name of names) {
    const value = source[name];
    if (check.isWindows) {
      const twin = [...variables.keys()].find((key) => key.toUpperCase() === name.toUpperCase());
      variables.delete(twin ?? name);
    }
    if (value === undefined) variables.delete(name);
    else variables.set(name, String(value));
  }
}

module.exports = { childEnvironment };
