'use strict';
// The eight targets, and where their binaries go.

const fs = require('node:fs');
const path = require('node:path');

/** Rust's name for each target, by npm's. */
const TARGETS = {
  'linux-x64-gnu': 'x86_64-unknown-linux-gnu',
  'linux-x64-musl': 'x86_64-unknown-linux-musl',
  'linux-arm64-gnu': 'aarch64-unknown-linux-gnu',
  'linux-arm64-musl': 'aarch64-unknown-linux-musl',
  'darwin-x64': 'x86_64-apple-darwin',
  'darwin-arm64': 'aarch64-apple-darwin',
  'win32-x64-msvc': 'x86_64-pc-windows-msvc',
  'win32-arm64-msvc': 'aarch64-pc-windows-msvc',
};

function hostTarget() {
  const { platform, arch } = process;
  if (platform === 'win32') return `win32-${arch}-msvc`;
  if (platform !== 'linux') return `${platform}-${arch}`;
  const { header } = /** @type {{ header: { glibcVersionRuntime?: string } }} */ (process.report.getReport());
  return `linux-${arch}-${header.glibcVersionRuntime ? 'gnu' : 'musl'}`;
}

const CARGO_FLAGS = ['--release', '--locked', '--workspace'];

/**
 * Copies a target's binaries from cargo's output to where the loader looks for them.
 * @param {string} target
 * @param {string} from
 * @param {string} to
 */
function collect(target, from, to) {
  const platform = target.split('-')[0];
  const library = { win32: 'ferropty.dll', darwin: 'libferropty.dylib' }[platform] ?? 'libferropty.so';
  place(path.join(from, library), path.join(to, `ferropty.${target}.node`));
  for (const name of [holderName(target), ...(platform === 'win32' ? [] : ['spawn-helper'])])
    place(path.join(from, name), path.join(to, name));
}

/** @param {string} target */
const holderName = (target) => (target.startsWith('win32') ? 'ferropty-holder.exe' : 'ferropty-holder');

/**
 * Replaces the file rather than writing into it, which would crash a process that has it loaded.
 * @param {string} source
 * @param {string} destination
 */
function place(source, destination) {
  const content = fs.readFileSync(source);
  if (fs.existsSync(destination) && fs.readFileSync(destination).equals(content)) return;
  fs.mkdirSync(path.dirname(destination), { recursive: true });
  fs.writeFileSync(`${destination}.new`, content, { mode: 0o755 });
  fs.renameSync(`${destination}.new`, destination);
}

module.exports = { TARGETS, hostTarget, CARGO_FLAGS, collect, holderName, place };
