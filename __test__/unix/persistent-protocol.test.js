'use strict';
// Clients that break the protocol, or that are newer than the holder.

const { assert, test, until } = require('../support');
const { filesIn, frame, holderGone, rawClient, terminalsFor } = require('../support/persistent');

const ATTACH = { type: 'attach', is_read_only: false, lag: 'block' };

async function assertEchoes(pty) {
  pty.write('still here\r');
  assert.equal(await pty.waitFor('here\r\nstill here\r\n'), 'still here\r\nstill here\r\n');
}

test('a malformed or oversized message closes that one connection', async (t) => {
  const { dir, sh } = terminalsFor(t);
  const pty = await sh('one', 'exec cat');
  for (const bytes of [
    Buffer.from([0xff, 0xff, 0xff, 0xff]),
    Buffer.from([0, 0, 0, 0]),
    frame(0, '{"type":'),
    frame(0, '{"type":"ack","length":-1}'),
    frame(0, '['.repeat(100_000)),
  ]) {
    for (const isAttached of [false, true]) {
      const client = await rawClient(t, dir);
      if (isAttached) client.send(ATTACH);
      client.socket.write(bytes);
      await client.closed();
    }
  }
  await assertEchoes(pty);
});

test('unknown frames, messages and fields are ignored, and an unknown call is refused', async (t) => {
  const { dir, sh } = terminalsFor(t);
  await sh('one', 'exec cat');
  const client = await rawClient(t, dir);
  assert.equal((await client.next('greeting')).version, 1);
  client.socket.write(frame(200, 'of the future'));
  client.send({ type: 'future', with: [1] });
  client.send({ ...ATTACH, future: true });
  for (const call of [
    { name: 'future', with: 1 },
    { name: 'signal', signal: 0, target: 'future' },
  ]) {
    client.send({ type: 'request', id: 7, call });
    const { id, error } = await client.next('reply');
    assert.deepEqual([id, error.code], [7, 'ERR_PTY_UNSUPPORTED']);
  }
});

test('the holder itself keeps a read-only client from acting, and drops half of a write', async (t) => {
  const { dir, sh } = terminalsFor(t);
  const pty = await sh('one', 'exec cat');
  const reader = await rawClient(t, dir);
  reader.send({ ...ATTACH, is_read_only: true });
  reader.send({ type: 'request', id: 1, call: { name: 'signal', signal: 9, target: 'all' } });
  assert.equal((await reader.next('reply')).error.code, 'ERR_PTY_NOT_ALLOWED');
  reader.socket.write(frame(1, 'typed'));
  await reader.closed();

  const stalled = await rawClient(t, dir);
  stalled.send(ATTACH);
  stalled.socket.write(frame(2, 'half'));
  stalled.send({ type: 'request', id: 1, call: { name: 'ping' } });
  await stalled.next('reply');
  await assertEchoes(pty);
  stalled.socket.end();
  await stalled.closed();
  await assertEchoes(pty);
});

test('clients that say nothing or never read hold up no greeting, list or remove', async (t) => {
  const { terminals, dir, sh, entry } = terminalsFor(t);
  const pty = await sh('one', 'exec yes');
  await pty.detach();
  const deaf = await rawClient(t, dir);
  deaf.send(ATTACH);
  for (let id = 0; id < 50_000; id++) deaf.send({ type: 'request', id, call: { name: 'foreground' } });
  await until(async () => (await entry('one')).clients === 1);
  for (let count = 0; count < 200; count++) await rawClient(t, dir);
  await (await terminals.attach('one')).waitFor('y');
  assert.equal(await terminals.remove('one'), true);
  assert.deepEqual(filesIn(dir), []);
  await holderGone(pty);
});

test('a terminal takes 64 clients, and another when one has left', async (t) => {
  const { terminals, sh } = terminalsFor(t);
  const first = await sh('one', 'exec cat');
  await Promise.all(Array.from({ length: 63 }, () => terminals.attach('one')));
  await assert.rejects(terminals.attach('one'), { code: 'ERR_PTY_NOT_ALLOWED', message: /64 clients/ });
  await first.detach();
  await terminals.attach('one');
});
