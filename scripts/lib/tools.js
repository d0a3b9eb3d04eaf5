'use strict';
// Installs the tools that cross builds and the test matrix need, once, into the user's cache.

const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { exec, isOnPath, npm, outputOf } = require('./shell');

const cache = path.join(process.env.XDG_CACHE_HOME ?? path.join(os.homedir(), '.cache'), 'ferropty');

/**
 * @param {string} name
 * @param {(folder: string) => void} install Must create the folder.
 * @returns {string} The tool's folder.
 */
function cached(name, install) {
  const folder = path.join(cache, name);
  const receipt = path.join(folder, '.installed');
  if (!fs.existsSync(receipt)) {
    console.error(`Installing ${name} in ${folder}`);
    fs.rmSync(folder, { recursive: true, force: true });
    fs.mkdirSync(cache, { recursive: true });
    install(folder);
    fs.writeFileSync(receipt, '');
  }
  return folder;
}

/**
 * @param {string} name
 * @param {string[]} specs Packages, and flags for `micromamba create`.
 */
const fromConda = (name, specs) =>
  cached(name, (folder) =>
    exec('micromamba', ['create', '-q', '-y', '-p', folder, '-c', 'conda-forge', ...specs]),
  );

/**
 * @param {string} name
 * @param {string[]} specs Packages, and flags for `npm install`.
 * @returns {string} The `node_modules` that holds them.
 */
function fromNpm(name, specs) {
  const folder = cached(name, (folder) => {
    fs.mkdirSync(folder);
    fs.writeFileSync(path.join(folder, 'package.json'), '{}');
    npm(['install', '--ignore-scripts', '--loglevel=error', ...specs], { cwd: folder });
  });
  return path.join(folder, 'node_modules');
}

/**
 * @param {string} name
 * @param {string[]} specs Packages, and flags for `pip install`.
 */
const fromPypi = (name, specs) =>
  cached(name, (folder) =>
    exec('python3', ['-m', 'pip', 'install', '--quiet', '--target', folder, ...specs]),
  );

/**
 * Installs the Debian packages that are missing. Only root can; others are told what to install.
 * @param {string[]} names
 */
function fromApt(names) {
  if (!isOnPath('apt-get'))
    return console.error(`This needs your system's equivalents of: ${names.join(' ')}`);
  const listing = outputOf('dpkg-query', ['--show', '--showformat=${Package} ${db:Status-Status}\n']).split(
    '\n',
  );
  const missing = names.filter((name) => !listing.includes(`${name} installed`));
  if (missing.length === 0) return;
  if (process.getuid?.() !== 0) throw new Error(`First run: sudo apt-get install ${missing.join(' ')}`);
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  exec('apt-get', ['update', '-qq'], { env });
  exec('apt-get', ['install', '-qq', '-y', '--no-install-recommends', ...missing], { env });
}

module.exports = { cache, cached, fromConda, fromNpm, fromPypi, fromApt };
