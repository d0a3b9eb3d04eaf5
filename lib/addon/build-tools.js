'use strict';
// Names the binary for the tools that choose an app's files by reading its code. A plain `require` of
// the platform package would do that, but esbuild, webpack and Turbopack fail on a `.node` file. So
// each name here is spelled in a way that only the tool it is meant for can work out.

/* global __non_webpack_require__ */

/** Whether this is a program made by `bun build --compile`, whose files are in a virtual folder. */
const isBunExecutable =
  process.versions.bun !== undefined &&
  /^(\/\$bunfs|B:[\\/]~BUN)[\\/]/.test(Reflect.get(globalThis, 'Bun')?.main);

/**
 * The addon that Bun put inside the executable. Bun replaces all three `process` values as it
 * compiles; other bundlers cannot know `versions.bun`, and leave these calls alone.
 * @param {string} target
 */
function embeddedAddon(target) {
  // Outside a `try`, a package that is not installed would fail the build.
  try {
    if (target.endsWith('-gnu'))
      return require(
        /* turbopackIgnore: true */ `ferropty-${process.platform}-${process.arch}${process.versions.bun ? '-gnu' : '?'}`,
      );
    if (target.endsWith('-musl'))
      return require(
        /* turbopackIgnore: true */ `ferropty-${process.platform}-${process.arch}${process.versions.bun ? '-musl' : '?'}`,
      );
    if (target.endsWith('-msvc'))
      return require(
        /* turbopackIgnore: true */ `ferropty-${process.platform}-${process.arch}${process.versions.bun ? '-msvc' : '?'}`,
      );
    return require(
      /* turbopackIgnore: true */ `ferropty-${process.platform}-${process.arch}${process.versions.bun ? '' : '?'}`,
    );
  } catch (cause) {
    throw new Error(/** @type {Error} */ (cause).message.split('\n')[0], { cause });
  }
}

/**
 * Never called. File tracers (@vercel/nft, Turbopack) keep the files that these expressions could
 * name, and take a parameter for a wildcard. Whole packages are named, for the binary's companions.
 * @param {string} any
 */
function filesToTrace(any) {
  // With no `node:`, the build leaves these as the plain calls that tracers recognize.
  const os = require('os');
  const path = require('path');
  return [
    path.join(__dirname, '../package.json'),
    path.join(__dirname, `../build/Release/${any}`),
    // Inside this package, beside it, beside its scope, and beside a package that holds it.
    path.join(__dirname, `../node_modules/ferropty-${any}-${any}/${any}`),
    path.join(__dirname, `../../ferropty-${any}-${any}/${any}`),
    path.join(__dirname, `../../../ferropty-${any}-${any}/${any}`),
    path.join(__dirname, `../../../../ferropty-${any}-${any}/${any}`),
    // Wherever else Node would find it, such as the root of a monorepo. Only nft works these out.
    require.resolve(/* turbopackIgnore: true */ `ferropty-linux-${os.arch()}-gnu`),
    require.resolve(/* turbopackIgnore: true */ `ferropty-linux-${os.arch()}-musl`),
    require.resolve(/* turbopackIgnore: true */ `ferropty-darwin-${os.arch()}`),
    require.resolve(/* turbopackIgnore: true */ `ferropty-darwin-${os.arch()}/spawn-helper`),
    require.resolve(/* turbopackIgnore: true */ `ferropty-win32-${os.arch()}-msvc`),
    require.resolve(/* turbopackIgnore: true */ `ferropty-linux-${os.arch()}-gnu/ferropty-holder`),
    require.resolve(/* turbopackIgnore: true */ `ferropty-linux-${os.arch()}-musl/ferropty-holder`),
    require.resolve(/* turbopackIgnore: true */ `ferropty-darwin-${os.arch()}/ferropty-holder`),
    require.resolve(/* turbopackIgnore: true */ `ferropty-win32-${os.arch()}-msvc/ferropty-holder.exe`),
    // Next.js traces webpack's output, where the paths above lead nowhere. webpack writes this as a
    // plain `require.resolve`, which leads the tracer back to the installed copy of this function.
    // @ts-expect-error Only webpack defines it.
    __non_webpack_require__.resolve('ferropty'),
  ];
}

module.exports = { isBunExecutable, embeddedAddon, filesToTrace };
