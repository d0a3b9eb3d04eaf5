'use strict';
// Published programs that were written for node-pty, unchanged.

const fs = require('node:fs');
const path = require('node:path');
const { assert, NODE, test, needs, spawn, until } = require('../support');
const { packed, project } = require('../support/install');
const { freePort } = require('../support/net');
const { isRunning } = require('../support/os');
const { screenOf } = require('../support/screen');

async function install(name, version, replaced) {
  const cwd = await project({
    dependencies: { [name]: version, [replaced]: `file:${await packed()}` },
    overrides: { [replaced]: `$${replaced}` },
  });
  return { cwd, program: path.join(cwd, 'node_modules/.bin', name) };
}

const assertUsesOurAddon = ({ pid }) =>
  assert.match(fs.readFileSync(`/proc/${pid}/maps`, 'utf8'), /node_modules.*ferropty\..*\.node/);

test('run-pty shows, feeds and stops its commands', needs.linux, async () => {
  const { cwd, program } = await install('run-pty', '6.0.2', '@lydell/node-pty');
  const pty = spawn(
    NODE,
    [program, '%', 'sh', '-c', 'read a; echo "got $a"; sleep 100', '%', 'sh', '-c', 'exit 3'],
    { cwd, cols: 120 },
  );
  const screen = screenOf(pty);
  await screen.shows(/exit 3.*exit 3/);
  // run-pty starts itself again, in a child.
  assertUsesOurAddon((await pty.processes())[1]);
  pty.write('1');
  await screen.shows(/pid \d+/);
  pty.write('語\r');
  await screen.shows(/got 語/);
  pty.write('\x03');
  await screen.shows(/exit (0|130)/);
  pty.write('\x03');
  assert.equal((await pty.exited).exitCode, 0);
});

// As anyone but root, wetty goes through ssh.
test('wetty serves a shell, resizes it, and ends it with the connection', needs.root, async () => {
  const { cwd, program } = await install('wetty', '3.2.0', 'node-pty');
  const port = await freePort();
  const server = spawn(
    NODE,
    [program, '--host', '127.0.0.1', '--port', `${port}`, '--base', '/wetty', '--command', 'sh'],
    { cwd },
  );
  await server.waitFor(/Server started/);
  const { io } = require(path.join(cwd, 'node_modules/socket.io-client'));
  const socket = io(`http://127.0.0.1:${port}`, { path: '/wetty/socket.io', transports: ['websocket'] });
  try {
    let output = '';
    socket.on('data', (chunk) => (output += chunk));
    await until(() => output);
    assertUsesOurAddon(server);
    socket.emit('resize', { cols: 99, rows: 33 });
    socket.emit('input', 'echo "<$$ $(stty size) 語>"\r');
    const [, shell] = await until(() => output.match(/<(\d+) 33 99 語>/));
    socket.disconnect();
    await until(() => !isRunning(shell));
  } finally {
    socket.disconnect();
  }
});
