'use strict';
// The public API, which `index.d.ts` documents. The build joins this file and all that it requires
// into `bundle.js`.

const { addonFolder } = require('./addon/load');
const { PtyError } = require('./errors/pty-error');
const { Handle } = require('./handle/handle');
const { native } = require('./node-pty/native');
const { OpenPty } = require('./node-pty/open');
const { run, runSync } = require('./run/run');
const { Pty } = require('./terminal/pty');
const { launchAsync } = require('./terminal/spawn');

/** @import * as api from '../index' */
/** @import { SpawnArguments } from './options/spawn' */

/** @param {SpawnArguments} given */
function spawn(...given) {
  return new Pty(...given);
}

/** @param {SpawnArguments} given */
async function spawnAsync(...given) {
  return new Pty(await launchAsync(...given));
}

/** @param {api.OpenOptions} [options] */
function open(options) {
  return new OpenPty(options);
}

/** @param {api.HandleOptions} options */
function createHandle(options) {
  return new Handle(options);
}

module.exports = {
  publicApi: {
    spawn,
    fork: spawn,
    createTerminal: spawn,
    spawnAsync,
    open,
    createHandle,
    run,
    runSync,
    native: process.platform === 'win32' ? null : native,
    PtyError,
  },
  // For node-pty's deep-import paths.
  Pty,
  addonFolder,
};
