'use strict';
// Loads the native addon from the first place that has a binary which fits this machine.

const { existsSync } = require('node:fs');
const path = require('node:path');
const { PtyError } = require('../errors/pty-error');
const { embeddedAddon, isBunExecutable } = require('./build-tools');
const { folders } = require('./folders');
const { isSupported, targets } = require('./targets');

/** @typedef {typeof import('./types')} Addon */

/** @returns {{ addon: Addon, folder: string }} */
function load() {
  /** @type {Map<string, unknown>} Each place that was tried, with its error if a binary was there. */
  const tried = new Map();
  for (const target of targets()) {
    if (isBunExecutable) {
      try {
        return { addon: embeddedAddon(target), folder: path.dirname(process.execPath) };
      } catch (error) {
        tried.set(`ferropty-${target} inside the executable`, error);
      }
    }
    for (const folder of folders(target)) {
      const file = path.join(folder, `ferropty.${target}.node`);
      if (tried.has(file)) continue;
      tried.set(file, undefined);
      if (!existsSync(file)) continue;
      try {
        return { addon: dlopen(file), folder };
      } catch (error) {
        tried.set(file, error);
      }
    }
  }
  throw new PtyError('ERR_PTY_NO_BINARY', explain(tried));
}

/** @param {string} file */
function dlopen(file) {
  const loaded = { exports: /** @type {Addon} */ ({}) };
  // Windows refuses an ordinary path of more than 260 characters.
  process.dlopen(loaded, path.toNamespacedPath(file));
  return loaded.exports;
}

/** @param {Map<string, unknown>} tried */
function explain(tried) {
  const machine = `${process.platform}-${process.arch}`;
  const places = [...tried]
    .filter(([, error]) => error || isSupported)
    .map(([place, error]) => `  ${place}: ${error ? /** @type {Error} */ (error).message : 'not found'}`);
  if (!isSupported) {
    const supported = 'It runs on Linux (glibc or musl), macOS and Windows, on x64 and arm64.';
    return [`ferropty does not support ${machine}. ${supported}`, ...places].join('\n');
  }
  const packages = targets().map((target) => `ferropty-${target}`);
  return [
    `ferropty has no binary that loads on ${machine}. It tried:`,
    ...places,
    `Reinstall on this machine without --omit=optional, to get the package ${packages.join(' or ')}. ` +
      "For a bundle, keep node_modules in reach or copy that package's files beside it.",
  ].join('\n');
}

const { addon, folder } = load();
/** Where the binary's companions are on disk: the OS cannot run a file inside an asar archive. */
const addonFolder = folder.replace(/\.asar(?=[\\/]|$)/, '.asar.unpacked');
addon.setAddonFolder(addonFolder);

module.exports = { addon, addonFolder, packedFolder: folder };
