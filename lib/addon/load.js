'use strict';
// Finds and loads the native addon. The search happens at run time, so bundlers leave it alone.

const { existsSync } = require('node:fs');
const { createRequire } = require('node:module');
const path = require('node:path');
const { PtyError } = require('../errors/pty-error');

const { platform, arch } = process;
const PACKAGE_NAMES = ['ferropty', 'node-pty', '@lydell/node-pty'];

/** The folder of the file that this code was built into: our `lib`, or an app's own bundle. */
const here = typeof __dirname === 'string' ? __dirname : path.dirname(process.argv[1] ?? '.');

/** The targets that may fit, likeliest first. A binary for the wrong C library fails to load. */
function targets() {
  if (platform === 'win32') return [`win32-${arch}-msvc`];
  if (platform !== 'linux') return [`${platform}-${arch}`];
  const hasMusl = existsSync(`/lib/ld-musl-${arch === 'x64' ? 'x86_64' : 'aarch64'}.so.1`);
  return (hasMusl ? ['musl', 'gnu'] : ['gnu', 'musl']).map((libc) => `linux-${arch}-${libc}`);
}

/**
 * @param {string} name
 * @param {string} from
 * @returns {string | undefined}
 */
function packageFolder(name, from) {
  try {
    return path.dirname(createRequire(path.resolve(from, '_')).resolve(`${name}/package.json`));
  } catch {
    return undefined;
  }
}

/**
 * The folders in which `target`'s binary may be.
 * @param {string} target
 * @returns {Generator<string | undefined>}
 */
function* folders(target) {
  yield path.join(here, '..', 'build', 'Release');
  yield packageFolder(`ferropty-${target}`, here);
  // The rest is for bundles: a copy beside the bundle, then the package that it was made from.
  yield here;
  for (const root of PACKAGE_NAMES.map((name) => packageFolder(name, here))) {
    if (root === undefined) continue;
    yield path.join(root, 'build', 'Release');
    yield packageFolder(`ferropty-${target}`, root);
  }
}

function load() {
  const tried = new Set();
  for (const target of targets()) {
    tried.add(`the package ferropty-${target}`);
    for (const folder of folders(target)) {
      if (folder === undefined) continue;
      const file = path.resolve(folder, `ferropty.${target}.node`);
      try {
        const loaded = { exports: /** @type {typeof import('./types')} */ ({}) };
        process.dlopen(loaded, file);
        return { addon: loaded.exports, folder };
      } catch (error) {
        tried.add(`${file}: ${existsSync(file) ? /** @type {Error} */ (error).message : 'not found'}`);
      }
    }
  }
  throw new PtyError(
    'ERR_PTY_NO_BINARY',
    `ferropty has no binary that loads on ${platform}-${arch}. It tried:\n  ${[...tried].join('\n  ')}\n` +
      'Reinstall on this machine without --omit=optional. For a bundle, keep node_modules in reach ' +
      'or copy the .node file beside it. On other platforms, build from source: npm run build.',
  );
}

const { addon, folder } = load();
/** Where the binary's companions are on disk: the OS cannot run a file inside an asar archive. */
const addonFolder = folder.replace(/\.asar(?=[\\/]|$)/, '.asar.unpacked');
addon.setAddonFolder(addonFolder);

module.exports = { addon, addonFolder };
