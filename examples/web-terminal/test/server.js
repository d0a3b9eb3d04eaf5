'use strict';

const { spawn } = require('ferropty');

/** Starts the server, which ends with the test. */
async function startServer(t) {
  const env = { SHELL: '/bin/sh', PS1: '$ ', PORT: '0' };
  const server = spawn(process.execPath, [require.resolve('../server')], {
    envMode: 'merge',
    env,
    cwd: '/tmp',
  });
  t.after(() => server.terminate({ killSignal: 'SIGTERM', graceMs: 10_000 }));
  const url = new URL((await server.waitFor(/http\S+\r/)).match(/http\S+/)[0]);
  const descendants = async () => (await server.processes()).slice(1).map(({ pid }) => pid);
  return { server, url, token: url.searchParams.get('token'), descendants };
}

module.exports = { startServer };
