'use strict';
// The host that faults.js traces. It stops itself around each launch, so that strace sees only that.

const fs = require('node:fs');
const { ferropty, finish, scratchFile, until } = require('../__test__/support');
const { children, fdCount } = require('../__test__/support/os');

const stop = () => process.kill(process.pid, 'SIGSTOP');
const redirects = [{ fd: 3, path: scratchFile('log', ''), mode: 'write' }];

function isUntraced() {
  try {
    return /TracerPid:\s+0/.test(fs.readFileSync('/proc/self/status', 'utf8'));
  } catch {
    return false;
  }
}

const LAUNCHES = {
  spawn() {
    const pty = ferropty.spawn('/bin/echo', ['ok'], { redirects, cwd: '/' });
    return async () => {
      const { error, output } = await finish(pty);
      return error ? { code: error.code } : { output: output.trim() };
    };
  },
  run() {
    const { stdout } = ferropty.runSync('/bin/echo', ['ok'], {
      redirects,
      cwd: '/',
      input: '',
      timeout: 10_000,
    });
    return () => ({ output: stdout.trim() });
  },
};

process.on('message', async ({ launch, isTraced }) => {
  const before = fdCount();
  let outcome;
  if (isTraced) stop();
  try {
    outcome = LAUNCHES[launch]();
  } catch ({ code }) {
    outcome = () => ({ code });
  }
  if (isTraced) stop();
  // The stop may take hold a little late, and what follows must not meet a fault.
  while (!isUntraced());
  const result = await outcome();
  if (isTraced) await until(() => fdCount() === before && children().length === 0, 'nothing is left');
  process.send(result);
});
