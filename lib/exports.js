'use strict';
// The public API, which `index.d.ts` documents.
//
// The addon loads now, so that a missing binary fails the `require`, where programs look for it.
// Each feature's code loads on first use: many hosts start without ever opening a terminal.

require('./addon/load');
const { PtyError } = require('./errors/pty-error');

/** @import * as api from '../index' */
/** @import { SpawnArguments } from './terminal/spawn' */
/** @import { RunArguments } from './options/run' */

/** @type {typeof import('./terminal/pty').Pty | undefined} */
let Pty;
const loadPty = () => (Pty ??= require('./terminal/pty').Pty);

/** @param {SpawnArguments} given */
function spawn(...given) {
  return new (loadPty())(...given);
}

/** @param {SpawnArguments} given */
async function spawnAsync(...given) {
  return new (loadPty())(await require('./terminal/spawn').launchAsync(...given));
}

/** @param {api.OpenOptions} [options] */
function open(options) {
  const { OpenPty } = require('./node-pty/open');
  return new OpenPty(options);
}

/** @param {api.HandleOptions} options */
function createHandle(options) {
  const { Handle } = require('./handle/handle');
  return new Handle(options);
}

/** @param {RunArguments} given */
function run(...given) {
  return require('./run/run').run(...given);
}

/** @param {RunArguments} given */
function runSync(...given) {
  return require('./run/run').runSync(...given);
}

/** @type {api.NativeAddon | null} */
const native =
  process.platform === 'win32'
    ? null
    : {
        fork: (...given) => require('./node-pty/native').native.fork(...given),
        open: (...given) => require('./node-pty/native').native.open(...given),
        resize: (...given) => require('./node-pty/native').native.resize(...given),
        process: (...given) => require('./node-pty/native').native.process(...given),
      };

module.exports = {
  spawn,
  fork: spawn,
  createTerminal: spawn,
  spawnAsync,
  open,
  createHandle,
  run,
  runSync,
  native,
  PtyError,
};
