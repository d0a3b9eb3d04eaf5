'use strict';
// The child's environment by `envMode`, as entries for the addon to apply in order.

const check = require('./check');
const { invalidArgument } = require('./errors');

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
/** What Windows programs need besides. */
const ESSENTIAL_ON_WINDOWS = [
  'PATHEXT',
  'COMSPEC',
  'SYSTEMDRIVE',
  'WINDIR',
  'TEMP',
  'TMP',
  'USERNAME',
  'USERPROFILE',
];
const ESSENTIAL_HERE = check.isWindows ? [...ESSENTIAL, ...ESSENTIAL_ON_WINDOWS] : ESSENTIAL;
/** These describe the host's terminal, and would mislead a program on another one. */
const HOST_TERMINAL = ['TMUX', 'TMUX_PANE', 'STY', 'WINDOW', 'WINDOWID', 'TERMCAP', 'COLUMNS', 'LINES'];
/** @type {[string, undefined][]} */
const WITHOUT_HOST_TERMINAL = HOST_TERMINAL.map((name) => [name, undefined]);

/**
 * @param {import('../index').SpawnOptions} options
 * @param {string} cwd
 * @param {boolean} hasTerminal
 * @returns {{ env: [string, unknown][], name: string }} `name` is the terminal's type.
 */
function childEnvironment({ env: given, envMode, name: chosenName }, cwd, hasTerminal) {
  const mode = envMode === undefined ? 'replace' : check.oneOf('envMode', envMode, MODES);
  if (given && Array.isArray(check.type('env', given, 'object'))) {
    throw invalidArgument('env must be an object of names and values (not an array)');
  }
  if (chosenName && check.string('name', chosenName).includes('\0')) {
    throw invalidArgument('name must not contain a NUL byte');
  }

  const isHosts = mode === 'replace' && (!given || given === process.env);
  const own = given && !isHosts ? given : {};
  const inherited = inheritedEntries(isHosts ? 'merge' : mode, hasTerminal);
  const term = Object.hasOwn(own, 'TERM') ? own.TERM : inherited.length > 0 && process.env.TERM;
  const name = chosenName || String(term || (check.isWindows ? 'Windows Shell' : 'xterm'));

  const env = inherited.concat(Object.entries(own));
  if (mode !== 'exact' && !check.isWindows) {
    env.push(['PWD', cwd]);
    if (hasTerminal || chosenName) env.push(['TERM', name]);
  }
  return { env, name };
}

/**
 * @param {(typeof MODES)[number]} mode
 * @param {boolean} hasTerminal
 * @returns {[string, unknown][]}
 */
function inheritedEntries(mode, hasTerminal) {
  if (mode === 'essential') return ESSENTIAL_HERE.map((name) => [name, process.env[name]]);
  if (mode !== 'merge') return [];
  return Object.entries(process.env).concat(hasTerminal && !check.isWindows ? WITHOUT_HOST_TERMINAL : []);
}

module.exports = { childEnvironment };
