'use strict';
// Installs the package the way users do, in projects outside the checkout.

const fs = require('node:fs');
const path = require('node:path');
const { hostTarget } = require('../../scripts/lib/targets');
const { assert, ferropty, root, NODE, scratch } = require('.');

async function succeed(file, args, options) {
  const { stdout, stderr, exitCode } = await ferropty.run(file, args, options);
  assert.equal(exitCode, 0, stdout + stderr);
  return stdout.trim();
}

/** The settings of the `npm run` that started the tests must not reach these projects. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(config_local_prefix|package|lifecycle)/.test(name)),
);
const npm = (cwd, args, extraEnv) => succeed('npm', args, { cwd, env: { ...env, ...extraEnv } });

let packing;
/** The tarball of a plain `npm pack`. */
function packed() {
  const folder = scratch();
  return (packing ??= npm(root, ['pack', '--pack-destination', folder]).then(() =>
    path.join(folder, fs.readdirSync(folder)[0]),
  ));
}

async function project(manifest, flags = ['--ignore-scripts'], extraEnv) {
  const folder = scratch();
  fs.writeFileSync(path.join(folder, 'package.json'), JSON.stringify({ name: 'app', ...manifest }));
  await npm(folder, ['install', ...flags], extraEnv);
  return folder;
}

const PLATFORM_PACKAGE = `ferropty-${hostTarget()}`;
const BINARY = `ferropty.${hostTarget()}.node`;

/** Creates `file` in `folder`, with any folders on the way, and returns its path. */
function write(folder, file, content) {
  const whole = path.join(folder, file);
  fs.mkdirSync(path.dirname(whole), { recursive: true });
  fs.writeFileSync(whole, content);
  return whole;
}

const copyBinaries = (folder) => fs.cpSync(path.join(root, 'build/Release'), folder, { recursive: true });

/**
 * A project with the files that an install from a registry leaves, made without the wait for one.
 * `main` and `binaries` are the two packages' folders in it.
 */
function laidOut({ main = 'node_modules/ferropty', binaries = `node_modules/${PLATFORM_PACKAGE}` } = {}) {
  const folder = scratch();
  for (const name of ['lib', 'package.json'])
    fs.cpSync(path.join(root, name), path.join(folder, main, name), { recursive: true });
  copyBinaries(path.join(folder, binaries));
  if (binaries.endsWith(PLATFORM_PACKAGE))
    fs.cpSync(path.join(root, 'npm', hostTarget()), path.join(folder, binaries), { recursive: true });
  return folder;
}

const USE = `spawn('echo', ['works']).waitFor('works').then(() => run('echo', ['works'])).then(({ stdout }) => console.log(stdout));`;

/** Prints nothing, and fails unless a holder can be run. */
const usePersistent = () =>
  `persistent('app', { dir: ${JSON.stringify(scratch())} }).spawn('one', 'true').then((pty) => pty.exited);`;

async function assertWorks(cwd, name) {
  for (const [type, preamble] of [
    [
      'commonjs',
      `const { spawn, run, persistent } = require('${name}'); require('${name}/package.json'); require('${name}/lib/unixTerminal');`,
    ],
    [
      'module',
      `import { spawn, persistent } from '${name}'; import pty from '${name}'; import '${name}/lib/utils.js'; const { run } = pty;`,
    ],
  ]) {
    assert.equal(
      await succeed(NODE, [`--input-type=${type}`, '-e', preamble + USE + usePersistent()], { cwd }),
      'works',
    );
  }
}

module.exports = {
  BINARY,
  PLATFORM_PACKAGE,
  USE,
  usePersistent,
  env,
  succeed,
  npm,
  packed,
  project,
  write,
  copyBinaries,
  laidOut,
  assertWorks,
};
