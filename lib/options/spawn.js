'use strict';
// Checks the arguments of `spawn` and `spawnAsync`. The settings, which the `Pty` keeps, hold no part
// of the options, the arguments or the environment.

const { aborted } = require('../errors/pty-error');
const check = require('./check');
const { describeCommand, describeTerminal } = require('./command');

/** @import { SpawnOptions } from '../../index' */
/** @typedef {[file?: string, args?: readonly string[] | string, options?: SpawnOptions]} SpawnArguments */
/** @typedef {ReturnType<typeof describeSpawn>['settings']} Settings */

const MiB = 1024 * 1024;

/** @param {SpawnArguments} given */
function describeSpawn(...[givenFile, args, givenOptions]) {
  const options = check.type('options', givenOptions || {}, 'object');
  const file = givenFile || (check.isWindows ? 'cmd.exe' : 'sh');
  const { command, name } = describeCommand(file, args || [], options, true);
  const encoding = outputEncoding(options);
  const { backlog = {}, maxPendingInput = 256 * MiB } = options;
  const { bytes = 4 * MiB, overflow = 'drop-oldest' } = check.type('backlog', backlog, 'object');
  const { shellIntegration = false } = options;
  /** @type {import('../addon/types').SpawnArgument} */
  const terminal = {
    spec: describeTerminal(options, encoding === 'utf8'),
    isText: check.isUtf8(encoding),
    backlogBytes: check.amount('backlog.bytes', bytes),
    overflow: check.oneOf('backlog.overflow', overflow, ['drop-oldest', 'block']),
    ackWindow: check.ackWindow(options.ackWindow),
    screen: options.screen ? require('./screen').describeScreen(options.screen) : undefined,
    shellIntegration: check.type('shellIntegration', shellIntegration, 'boolean'),
    maxPendingInput: check.amount('maxPendingInput', maxPendingInput),
  };
  const settings = {
    fallbackTitle: check.isWindows ? name : file,
    encoding,
    hasAckWindow: terminal.ackWindow !== undefined,
    hasScreen: terminal.screen !== undefined || shellIntegration,
    hasShell: shellIntegration,
    handleFlowControl: Boolean(options.handleFlowControl),
    flowControlPause: options.flowControlPause || '\x13',
    flowControlResume: options.flowControlResume || '\x11',
    signal: check.abortSignal(options.signal),
  };
  if (settings.signal?.aborted)
    throw aborted('The signal was aborted, so nothing was started', settings.signal);
  return { command, terminal, settings };
}

/** @param {SpawnOptions} options */
function outputEncoding(options) {
  const encoding = check.encoding(options.encoding);
  if (!check.isWindows) return encoding;
  if (options.encoding) console.warn('Setting encoding on Windows is not supported');
  return 'utf8';
}

module.exports = { describeSpawn };
