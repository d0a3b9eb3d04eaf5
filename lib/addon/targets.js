'use strict';
// The platforms that have a binary.

const { existsSync } = require('node:fs');

const { platform, arch } = process;

const isSupported = ['linux', 'darwin', 'win32'].includes(platform) && ['x64', 'arm64'].includes(arch);

/** The targets that may fit this machine, likeliest first. A binary for the wrong C library fails to load. */
function targets() {
  if (platform === 'win32') return [`win32-${arch}-msvc`];
  if (platform !== 'linux') return [`${platform}-${arch}`];
  const hasMusl = existsSync(`/lib/ld-musl-${arch === 'x64' ? 'x86_64' : 'aarch64'}.so.1`);
  return (hasMusl ? ['musl', 'gnu'] : ['gnu', 'musl']).map((libc) => `linux-${arch}-${libc}`);
}

module.exports = { isSupported, targets };
