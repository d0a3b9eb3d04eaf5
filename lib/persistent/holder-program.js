'use strict';
// Says where the holder program is. The addon decides whether to run it there or to copy it.

const { existsSync, readFileSync } = require('node:fs');
const path = require('node:path');
const { addonFolder, packedFolder } = require('../addon/load');
const { isWindows } = require('../options/check');

const NAME = isWindows ? 'ferropty-holder.exe' : 'ferropty-holder';

/** @returns {import('../addon/types').HolderArgument} */
function shippedHolder() {
  const [onDisk, packed] = [addonFolder, packedFolder].map((folder) => path.join(folder, NAME));
  // Only Electron's `fs` can read inside an asar archive.
  if (packed !== onDisk && !existsSync(onDisk) && existsSync(packed))
    return { path: packed, isShipped: true, content: readFileSync(packed) };
  return { path: onDisk, isShipped: true };
}

module.exports = { shippedHolder };
