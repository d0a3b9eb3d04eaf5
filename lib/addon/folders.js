'use strict';
// Where the binary may be. Every start pays for this search, so the usual places come first, and
// are named without Node's resolver, which is slow the first time.

const { existsSync } = require('node:fs');
const path = require('node:path');
const { isBunExecutable } = require('./build-tools');

/** The names that this package is installed under. */
const PACKAGE_NAMES = ['ferropty', 'node-pty', '@lydell/node-pty'];
/** Turbopack writes this in `__dirname` in place of the project's folder. */
const TURBOPACK_ROOT = '/ROOT/';

/** Our `lib`, or the folder of an app's bundle. A bundle that is an ES module has none. */
const moduleFolder = typeof __dirname === 'string' && path.isAbsolute(__dirname) ? __dirname : undefined;

/**
 * The folders in which `target`'s binary may be, likeliest first.
 * @param {string} target
 * @returns {Generator<string>}
 */
function* folders(target) {
  const name = `ferropty-${target}`;
  for (const origin of origins()) {
    yield path.join(origin, '..', 'build', 'Release');
    yield* packageFolders(name, origin);
    // The rest is for bundles: a copy beside the bundle, then the package that it was made from.
    yield origin;
    for (const root of PACKAGE_NAMES.flatMap((name) => resolvePackage(name, origin))) {
      yield path.join(root, 'build', 'Release');
      yield* resolvePackage(name, root);
    }
  }
}

/**
 * The folders that this code may be running from. Bundlers keep, drop or rewrite `__dirname`.
 * @returns {Generator<string>}
 */
function* origins() {
  if (isBunExecutable) return yield path.dirname(process.execPath);
  const isUnderTurbopack = moduleFolder?.startsWith(TURBOPACK_ROOT);
  if (moduleFolder && !isUnderTurbopack) yield moduleFolder;
  const running = runningFolder();
  if (running && moduleFolder && isUnderTurbopack) {
    for (const project of ancestors(running)) {
      const lib = path.join(project, moduleFolder.slice(TURBOPACK_ROOT.length));
      if (existsSync(path.dirname(lib))) yield lib;
    }
  }
  if (running) yield running;
  // With code splitting, this code is in a chunk that need not be beside the app's entry point.
  if (!moduleFolder && process.argv[1]) yield path.dirname(process.argv[1]);
}

/** The real folder of the file that holds this code. CommonJS source cannot name `import.meta`, so ask V8. */
function runningFolder() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  try {
    // Unlike an assignment, these do not throw in a host that has frozen `Error`.
    Reflect.set(Error, 'stackTraceLimit', 1);
    Reflect.set(Error, 'prepareStackTrace', firstFileName);
    const file = String(new Error().stack);
    const absolute = file.startsWith('file:') ? require('node:url').fileURLToPath(file) : file;
    return path.isAbsolute(absolute) ? path.dirname(absolute) : undefined;
  } finally {
    Reflect.set(Error, 'prepareStackTrace', prepareStackTrace);
    Reflect.set(Error, 'stackTraceLimit', stackTraceLimit);
  }
}

/**
 * @param {Error} _error
 * @param {NodeJS.CallSite[]} callSites
 */
function firstFileName(_error, callSites) {
  return callSites[0]?.getFileName();
}

/**
 * @param {string} name
 * @param {string} from
 * @returns {Generator<string>}
 */
function* packageFolders(name, from) {
  // Yarn's Plug'n'Play has no `node_modules`, so any that is found belongs to another project.
  if (!process.versions.pnp) {
    for (const folder of ancestors(from)) {
      if (path.basename(folder) !== 'node_modules') yield path.join(folder, 'node_modules', name);
    }
  }
  yield* resolvePackage(name, from);
  // Turbopack's tracing keeps the package in pnpm's store, but drops the link that leads to it.
  const [, store, version] = from.match(/^(.*[\\/]\.pnpm)[\\/]ferropty@([^\\/_]+)/) ?? [];
  if (store) yield path.join(store, `${name}@${version}`, 'node_modules', name);
}

/**
 * @param {string} folder
 * @returns {Generator<string>} The folder itself, and each one above it.
 */
function* ancestors(folder) {
  for (let below; folder !== below; below = folder, folder = path.dirname(folder)) yield folder;
}

/**
 * @param {string} name
 * @param {string} from
 * @returns {string[]} The package's folder, if Node's resolver finds it.
 */
function resolvePackage(name, from) {
  try {
    const { resolve } = require('node:module').createRequire(path.join(from, '_'));
    return [path.dirname(resolve(`${name}/package.json`))];
  } catch {
    return [];
  }
}

module.exports = { folders };
