'use strict';
// The output that the flood cases print: a unit, repeated.

const { createHash } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');

const BUILD_LOG =
  '\x1b[1;32m   Compiling\x1b[0m some-dependency v1.42.0 (packages/some-dependency) in 0.37s\n';
const MIXED_LOG = '├── сборка 完了しました ✔ naïve café 🦀 ━━━━━━━━━━ 한국어 and some plain words\n';
/** A full-screen program's repaint: every row is placed, coloured in parts, and erased to its end. */
const FRAME = Array.from({ length: 40 }, (_, row) => {
  const fields = [`${1000 + row * 37}`, 'worker', `${row}.5%`, `/usr/bin/some-program --shard=${row}`];
  return `\x1b[${row + 1};1H${fields.map((field, at) => `\x1b[38;5;${row + at * 50}m${field}\x1b[m  `).join('')}\x1b[K`;
}).join('');
const UNITS = {
  ascii: Buffer.from(BUILD_LOG),
  mixed: Buffer.from(MIXED_LOG),
  asciiRows: Buffer.from(BUILD_LOG.replace('\n', '\r\n')),
  mixedRows: Buffer.from(MIXED_LOG.replace('\n', '\r\n')),
  frames: Buffer.from(FRAME),
  binary: createHash('shake256', { outputLength: 65_521 }).update('ferropty').digest(),
};

/** @typedef {{ unit: keyof typeof UNITS, megabytes: number, isCooked?: boolean }} Flood */

/**
 * @param {Flood} flood
 * @param {string} folder Where the input files are kept.
 */
function prepareFlood({ unit, megabytes, isCooked }, folder) {
  const repeats = Math.round((megabytes * 1e6) / UNITS[unit].length);
  const file = path.join(folder, `${unit}-${megabytes}`);
  if (!fs.existsSync(file)) fs.writeFileSync(file, Buffer.alloc(repeats * UNITS[unit].length, UNITS[unit]));
  const received = isCooked ? Buffer.from(UNITS[unit].toString().replace('\n', '\r\n')) : UNITS[unit];
  // The child lingers, so that a package that loses output at the exit can still be compared.
  return { script: `${isCooked ? '' : 'stty raw; '}cat '${file}'; exec sleep 60`, file, received, repeats };
}

module.exports = { BUILD_LOG, prepareFlood };
