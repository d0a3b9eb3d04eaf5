'use strict';
// Input arrives whole and in order, in its own terminal, and never blocks the host.

const fs = require('node:fs');
const {
  assert,
  test,
  needs,
  spawn,
  sh,
  rawSh,
  finish,
  once,
  until,
  scratchFile,
  counting,
  refuses,
  MiB,
} = require('../support');
const { ioTicks, ioWakeUps, settled } = require('../support/os');

test('a large paste and the writes after it arrive in order, as they were when written', async () => {
  const reused = Buffer.from([0, 1, 255]);
  const pieces = [counting(3 * MiB), reused, '', ...Array.from({ length: 1000 }, (_, at) => `<${at}é🦀>`)];
  const expected = Buffer.concat(pieces.map((piece) => Buffer.from(piece)));
  const file = scratchFile('received');
  const pty = await rawSh(`head -c ${expected.length} >${file}`);
  pieces.forEach((piece) => pty.write(piece));
  reused.fill(7);
  await pty.exited;
  assert.ok(fs.readFileSync(file).equals(expected));
});

test('no character of a long text is split, wherever it falls', async () => {
  const texts = ['', 'a'].map((start) => `${start}${'🦀'.repeat(MiB)}\udc00\ud83e`);
  const expected = Buffer.concat(texts.map((text) => Buffer.from(text)));
  const file = scratchFile('received');
  const pty = await rawSh(`head -c ${expected.length} >${file}`);
  texts.forEach((text) => pty.write(text));
  await pty.exited;
  assert.ok(fs.readFileSync(file).equals(expected));
});

test('write returns false while input piles up, and onDrain fires when it has gone', async () => {
  const pty = await rawSh('exec cat >/dev/null');
  assert.equal(pty.write('a'), true);
  for (let round = 0; round < 3; round++) {
    assert.equal(pty.write('x'.repeat(4 * MiB)), false);
    await once(pty.onDrain);
  }
});

test('a write past maxPendingInput throws and queues nothing', async () => {
  const pty = await rawSh('head -c 2', { maxPendingInput: 100 });
  assert.throws(() => pty.write('x'.repeat(101)), { code: 'ERR_PTY_INPUT_FULL' });
  pty.write('ok');
  assert.equal((await finish(pty)).output, 'ok');
});

test('a long write is refused whole, and is weighed in bytes', async () => {
  const pty = await rawSh(`head -c ${2 * MiB} | tr -d x`, { maxPendingInput: 2 * MiB });
  for (const data of ['語'.repeat(MiB), Buffer.alloc(2 * MiB + 1, 'y')])
    assert.throws(() => pty.write(data), { code: 'ERR_PTY_INPUT_FULL' });
  pty.write('ok'.padStart(2 * MiB, 'x'));
  assert.equal((await finish(pty)).output, 'ok');
});

test(
  'blocked writes cost no wake-up, no CPU and no thread of the pool',
  needs.linux,
  needs.realKernel,
  async () => {
    const deaf = await Promise.all(Array.from({ length: 8 }, () => rawSh('exec sleep 100')));
    deaf.forEach((pty) => assert.equal(pty.write('x'.repeat(MiB)), false));
    await fs.promises.stat(__filename);
    await until(settled(() => `${ioWakeUps()} ${ioTicks()}`));
  },
);

test('input still queued at the exit never reaches the terminal that gets its descriptor', async () => {
  for (let round = 0; round < 10; round++) {
    const deaf = await rawSh('exec sleep 100');
    deaf.write('x'.repeat(MiB));
    deaf.kill();
    await deaf.exited;
    const next = await rawSh('head -c 1');
    deaf.write('y');
    next.write('!');
    assert.equal((await finish(next)).output, '!');
  }
});

test('Ctrl-C right after the launch finds its target', async () => {
  const pty = spawn('sleep', ['100']);
  pty.write('\x03');
  assert.equal((await pty.exited).signal, 2);
});

test('/dev/tty is the terminal', async () => {
  const pty = sh('read word </dev/tty; echo "got $word" >/dev/tty');
  pty.write('swordfish\r');
  assert.match((await finish(pty)).output, /got swordfish/);
});

test('write refuses what is neither text nor bytes', async () => {
  const pty = spawn('cat');
  for (const data of [1, null, undefined, {}]) await refuses(() => pty.write(data), 'data');
});
