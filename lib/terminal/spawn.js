'use strict';
// Checks the arguments of `spawn` and `spawnAsync`, and launches. What it returns for the `Pty` to
// keep holds no part of the options, the arguments or the environment.

const { addon } = require('../addon/load');
const check = require('../options/check');
const dispatcher = require('../addon/dispatcher');
const { aborted, callAddon } = require('../errors/pty-error');
const { DEFAULT_COLS, DEFAULT_ROWS, describeCommand, describeTerminal } = require('../options/command');

/** @import { AckWindow, SpawnOptions } from '../../index' */
/** @import { Flow, Terminal } from '../addon/types' */
/** @typedef {[file?: string, args?: readonly string[] | string, options?: SpawnOptions]} SpawnArguments */
/** @typedef {ReturnType<typeof prepare>['settings']} Settings */

const MiB = 1024 * 1024;

/** A child that is running, and the settings of its `Pty`. */
class Launched {
  /**
   * @param {Terminal} terminal
   * @param {Settings} settings
   */
  constructor(terminal, settings) {
    this.terminal = terminal;
    this.settings = settings;
  }
}

/** @param {SpawnArguments} given */
function launch(...given) {
  const { command, spec, flow, settings } = prepare(...given);
  return new Launched(
    callAddon(() => addon.spawn(dispatcher.doorbell(), settings.id, command, spec, flow)),
    settings,
  );
}

/** @param {SpawnArguments} given */
async function launchAsync(...given) {
  const { command, spec, flow, settings } = prepare(...given);
  const terminal = await dispatcher.runJob((doorbell, id) =>
    addon.spawnAsync(doorbell, id, settings.id, command, spec, flow),
  );
  // The child may have exited while nobody answered to the terminal's id.
  terminal.repeatExit();
  return new Launched(terminal, settings);
}

/** @param {SpawnArguments} given */
function prepare(...[givenFile, args, givenOptions]) {
  const options = check.type('options', givenOptions || {}, 'object');
  const file = givenFile || (check.isWindows ? 'cmd.exe' : 'sh');
  const { command, name } = describeCommand(file, args || [], options, true);
  const encoding = outputEncoding(options);
  const spec = describeTerminal(options, encoding === 'utf8');
  const flow = describeFlow(options, encoding);
  const settings = {
    id: dispatcher.newId(),
    fallbackTitle: check.isWindows ? name : file,
    cols: options.cols || DEFAULT_COLS,
    rows: options.rows || DEFAULT_ROWS,
    encoding,
    handleFlowControl: Boolean(options.handleFlowControl),
    flowControlPause: options.flowControlPause || '\x13',
    flowControlResume: options.flowControlResume || '\x11',
    ackWindow: options.ackWindow === undefined ? undefined : ackWindow(options.ackWindow),
    signal: check.abortSignal(options.signal),
  };
  if (settings.signal?.aborted)
    throw aborted('The signal was aborted, so nothing was started', settings.signal);
  return { command, spec, flow, settings };
}

/** @param {SpawnOptions} options */
function outputEncoding(options) {
  const encoding = check.encoding(options.encoding);
  if (!check.isWindows) return encoding;
  if (options.encoding) console.warn('Setting encoding on Windows is not supported');
  return 'utf8';
}

/**
 * @param {SpawnOptions} options
 * @param {BufferEncoding | null} encoding
 * @returns {Flow}
 */
function describeFlow({ backlog = {}, maxPendingInput = 256 * MiB }, encoding) {
  const { bytes = 4 * MiB, overflow = 'drop-oldest' } = check.type('backlog', backlog, 'object');
  return {
    isText: check.isUtf8(encoding),
    backlogBytes: check.amount('backlog.bytes', bytes),
    backlogBlocks: check.oneOf('backlog.overflow', overflow, ['drop-oldest', 'block']) === 'block',
    maxPendingInput: check.amount('maxPendingInput', maxPendingInput),
  };
}

/** @param {AckWindow} window */
function ackWindow(window) {
  const high = check.amount('ackWindow.high', check.type('ackWindow', window, 'object').high, 1);
  const low = check.amount('ackWindow.low', window.low);
  if (low > high) throw check.refuse('ackWindow.low', low, 'at most ackWindow.high');
  return { high, low };
}

module.exports = { Launched, launch, launchAsync };
