'use strict';
// The frames and routes as a client that names no terminal sees them.

const assert = require('node:assert/strict');
const { once } = require('node:events');
const fs = require('node:fs');
const net = require('node:net');
const { test } = require('node:test');
const { until } = require('../../../__test__/support');
const { isRunning } = require('../../../__test__/support/os');
const { connect, open, startServer: startWith } = require('./server');

const startServer = (t) => startWith(t, { SHELL: '/bin/sh' });

function post({ url, token }, body, headers = { origin: url.origin, authorization: `Bearer ${token}` }) {
  return fetch(`${url.origin}/run`, {
    method: 'POST',
    headers,
    body: typeof body === 'string' ? body : JSON.stringify(body),
  });
}

test('ready describes the shell, and exit gives its cause', async (t) => {
  const site = await startServer(t);
  const client = connect(site);
  const { pid, ...ready } = await client.message('ready');
  assert.deepEqual(ready, { type: 'ready', shell: '/bin/sh', cwd: site.home, cols: 100, rows: 30 });
  assert.ok(isRunning(pid));
  client.type('kill -9 $$\r');
  assert.deepEqual(await client.message('exit'), {
    type: 'exit',
    cause: { kind: 'signaled', signal: 9 },
    shellStatus: 137,
  });
});

test('nothing works without both the token and the origin', async (t) => {
  const site = await startServer(t);
  for (const [query, options] of [
    [{}, { origin: 'http://localhost:1' }],
    [{}, { origin: `http://localhost:${site.url.port}` }],
    [{}, {}],
    [{}, { origin: site.url.origin, headers: { host: 'example.test' } }],
    [{ token: '' }],
    [{ token: 'é'.repeat(32) }],
  ]) {
    assert.match((await once(connect(site, query, options).socket, 'error'))[0].message, /403/);
  }
  for (const headers of [{ origin: site.url.origin }, { authorization: `Bearer ${site.token}` }]) {
    assert.equal((await post(site, { file: 'true' }, headers)).status, 403);
  }
  assert.equal((await fetch(site.url.origin)).status, 403);
  assert.equal((await fetch(`${site.url.origin}/index.html`)).status, 404);
  assert.deepEqual(await site.terminals.list(), []);
});

test('a bad frame closes its own connection, with a reason, and ends its shell', async (t) => {
  const site = await startServer(t);
  const bystander = connect(site);
  for (const [frame, code, reason] of [
    ['{', 1008, /JSON/],
    ['null', 1008, /type must be/],
    ['{"type":"resize","cols":0,"rows":1}', 1008, /positive cols and rows/],
    [JSON.stringify({ type: 'ack', length: '語'.repeat(200) }), 1008, /length must be/],
    ['{"type":"start","command":1}', 1008, /command/],
    [Buffer.alloc(100_000), 1009, /65536 bytes/],
    [Buffer.from([0xff]), 1007, /Malformed/],
  ]) {
    const client = connect(site);
    const { pid } = await client.message('ready');
    client.socket.send(frame, { binary: code === 1009 });
    const [actualCode, actualReason] = await once(client.socket, 'close');
    assert.equal(actualCode, code);
    assert.match(String(actualReason), reason);
    await until(() => !isRunning(pid));
  }
  assert.match(String((await once(connect(site, { cols: -1 }).socket, 'close'))[1]), /cols/);
  bystander.type('echo still-$((1 + 1))\r');
  await until(() => bystander.output.includes('still-2'));
});

test('a flood stops at the window until it is acknowledged', async (t) => {
  const client = connect(await startServer(t));
  await client.message('ready');
  client.type('yes\r');
  await until(
    () =>
      client.output.length >= 256 * 1024 && client.messages.some(({ foreground }) => foreground === 'yes'),
  );
  assert.equal(client.output.length, 256 * 1024);
  client.socket.send(JSON.stringify({ type: 'ack', length: client.output.length }));
  await until(() => client.output.length === 512 * 1024);
});

test('stopping the server ends an unnamed shell, and even jobs that ignore the hang-up', async (t) => {
  const site = await startServer(t);
  const client = await open(site);
  client.send({ type: 'start', command: 'sleep 100' });
  client.type('trap "" HUP; sleep 100 & echo "child $!"\r');
  const pids = [client.pid, (await client.prints(/child (\d+)\r/))[1], (await client.job(1)).pid];
  assert.ok(pids.every(isRunning));
  site.server.write('\x03');
  await site.server.exited;
  assert.deepEqual([pids.filter(isRunning), await site.terminals.list()], [[], []]);
});

test(
  'a download that is cut short leaves no file open',
  { skip: process.platform !== 'linux' },
  async (t) => {
    const site = await startServer(t);
    const folder = `/proc/${site.server.pid}/fd`;
    const isServedFile = (fd) => {
      try {
        return fs.readlinkSync(`${folder}/${fd}`).endsWith('xterm.mjs');
      } catch {
        return false;
      }
    };
    for (let count = 0; count < 10; count++) {
      const connection = net.connect(site.url.port, '127.0.0.1');
      connection.write(`GET /xterm.mjs HTTP/1.1\r\nHost: ${site.url.host}\r\n\r\n`, () =>
        connection.destroy(),
      );
      await once(connection, 'close');
    }
    assert.match(await (await fetch(`${site.url.origin}/xterm.mjs`)).text(), /Terminal/);
    await until(() => !fs.readdirSync(folder).some(isServedFile), 'the files to be closed');
  },
);

test('POST /run gives both streams and the code, within bounds', async (t) => {
  const site = await startServer(t);
  const ask = async (body) => {
    const response = await post(site, body);
    return { status: response.status, ...(await response.json()) };
  };
  const result = await ask({
    file: 'sh',
    args: ['-c', 'cat; echo "$0" >&2; test -t 1 || exit 3', '$(id)'],
    input: 'in',
  });
  assert.deepEqual(result, { status: 200, stdout: 'in', stderr: '$(id)\n', exitCode: 3, signal: 0 });
  const flood = await ask({ file: 'yes' });
  assert.deepEqual(
    [flood.status, flood.code, flood.stdout.length],
    [422, 'ERR_PTY_OUTPUT_LIMIT', 1024 * 1024],
  );
  for (const [body, status] of [
    ['{', 400],
    ['null', 400],
    [{ file: 'ls', args: 'a' }, 400],
    [{ file: 'no-such' }, 422],
    [' '.repeat(2e6), 413],
  ]) {
    assert.equal((await ask(body)).status, status);
  }
});
