'use strict';
// Builds and checks any target on any machine. Zig does the linking, so no SDK is needed.

const fs = require('node:fs');
const path = require('node:path');
const { exec, isOnPath, outputOf, root } = require('./shell');
const { TARGETS, CARGO_FLAGS, collect } = require('./targets');
const { cached, fromConda, fromPypi } = require('./tools');

/** @typedef {keyof typeof TARGETS} Target */

const OLDEST_GLIBC = '2.17';
const CONDA_RUST = '1.94.0';
const CONDA_TRIPLES = [
  'aarch64-unknown-linux-gnu',
  'x86_64-apple-darwin',
  'aarch64-apple-darwin',
  'x86_64-pc-windows-msvc',
];
const output = path.join(root, 'target', 'cross');

function zig() {
  const folder = fromPypi('zig-0.15.2', ['ziglang==0.15.2', 'cargo-zigbuild']);
  return {
    program: path.join(folder, 'ziglang', 'zig'),
    folders: [path.join(folder, 'bin'), path.join(folder, 'ziglang')],
  };
}

/** With MinGW, napi-build insists on linking `node`, although `dyn-symbols` imports nothing from it. */
const emptyLibnode = () =>
  cached('empty-libnode', (folder) => {
    fs.mkdirSync(folder);
    for (const name of ['libnode.dll', 'libnode.a']) fs.writeFileSync(path.join(folder, name), '!<arch>\n');
  });

/**
 * A Rust that has the triple's standard library: rustup's, or else conda-forge's, which builds the
 * library from source for triples that it has none for.
 * @param {string} triple
 * @returns {{ folders: string[], flags: string[] }}
 */
function rustFor(triple) {
  const hasTarget = fs.existsSync(outputOf('rustc', ['--print', 'target-libdir', '--target', triple]));
  if (!hasTarget && isOnPath('micromamba')) {
    const libraries = CONDA_TRIPLES.map((name) => `rust-std-${name}`);
    const folder = fromConda(`rust-${CONDA_RUST}`, [
      `rust=${CONDA_RUST}`,
      `rust-src=${CONDA_RUST}`,
      ...libraries,
    ]);
    return {
      folders: [path.join(folder, 'bin')],
      flags: CONDA_TRIPLES.includes(triple) ? [] : ['-Zbuild-std'],
    };
  }
  if (!hasTarget) exec('rustup', ['target', 'add', triple]);
  return { folders: [], flags: [] };
}

/**
 * @param {'build' | 'zigbuild' | 'clippy' | 'test'} subcommand
 * @param {string} triple
 * @param {string[]} args
 * @param {Record<string, string>} [extraEnv]
 */
function cargo(subcommand, triple, args, extraEnv) {
  const { folders, flags } = rustFor(triple);
  const usesZig = subcommand === 'zigbuild' || subcommand === 'test';
  const env = {
    ...process.env,
    PATH: [...folders, ...(usesZig ? zig().folders : []), process.env.PATH].join(path.delimiter),
    CARGO_TARGET_DIR: output,
    MACOSX_DEPLOYMENT_TARGET: '11.0',
    ...(triple.endsWith('gnullvm') && { LIBNODE_PATH: emptyLibnode() }),
    ...(flags.length > 0 && { RUSTC_BOOTSTRAP: '1' }),
    ...extraEnv,
  };
  const suffix = usesZig && triple.endsWith('linux-gnu') ? `.${OLDEST_GLIBC}` : '';
  const program = usesZig ? 'cargo-zigbuild' : 'cargo';
  exec(program, [subcommand, '--target', triple + suffix, ...flags, ...args], { env });
}

/**
 * MSVC's libraries exist only on Windows. Elsewhere MinGW's serve, behind the same C interface.
 * @param {Target} target
 */
const zigTriple = (target) => TARGETS[target].replace('msvc', 'gnullvm');

/**
 * @param {Target} target
 * @param {string} folder Where the binaries go.
 */
function crossBuild(target, folder) {
  const isNative = process.platform !== 'linux' && target.startsWith(process.platform);
  const triple = isNative ? TARGETS[target] : zigTriple(target);
  cargo(isNative ? 'build' : 'zigbuild', triple, CARGO_FLAGS);
  collect(target, path.join(output, triple, 'release'), folder);
}

/** @param {Target} target */
function crossClippy(target) {
  cargo('clippy', TARGETS[target], ['--locked', '--all-targets', '--workspace', '--', '-D', 'warnings']);
}

/**
 * `cargo test` for another system.
 * @param {Target} target
 * @param {string} runner The program that runs that system's programs.
 * @param {Record<string, string>} env
 */
function crossTest(target, runner, env) {
  const triple = zigTriple(target);
  // The binding has no Rust tests.
  cargo('test', triple, ['--locked', '--workspace', '--exclude', 'ferropty', '--tests', '--quiet'], {
    ...env,
    [`CARGO_TARGET_${triple.toUpperCase().replaceAll('-', '_')}_RUNNER`]: runner,
    // Quicker to build.
    CARGO_PROFILE_DEV_DEBUG: 'false',
  });
}

module.exports = { crossBuild, crossClippy, crossTest, zig };
