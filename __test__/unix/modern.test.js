'use strict';
// Promises, abort signals, streams and iterators.

const { getEventListeners, once } = require('node:events');
const fs = require('node:fs');
const { Readable } = require('node:stream');
const { text } = require('node:stream/consumers');
const {
  assert,
  ferropty,
  test,
  needs,
  spawn,
  sh,
  rawSh,
  finish,
  until,
  scratchFile,
  counting,
  refuses,
  MiB,
} = require('../support');
const { bytesWrittenBy, isRunning, settled } = require('../support/os');

test('spawnAsync misses neither the output nor the exit of a quick child', async () => {
  const all = Array.from(
    { length: 50 },
    async (_, at) => (await finish(await ferropty.spawnAsync('printf', [`${at}`]))).output,
  );
  assert.deepEqual(
    await Promise.all(all),
    all.map((_, at) => `${at}`),
  );
  await refuses(() => ferropty.spawnAsync('true', [1]), 'args[0]');
});

test('the signal option terminates, also during the launch, and is let go of at the exit', async () => {
  for (const start of [spawn, ferropty.spawnAsync]) {
    const controller = new AbortController();
    const starting = start('sleep', ['100'], { signal: controller.signal });
    controller.abort();
    assert.equal((await (await starting).exited).signal, 1);
    await assert.rejects(async () => start('true', [], { signal: controller.signal }), {
      code: 'ABORT_ERR',
      name: 'AbortError',
    });
  }
  const { signal } = new AbortController();
  await spawn('true', [], { signal }).exited;
  assert.deepEqual(getEventListeners(signal, 'abort'), []);
});

test('waitFor matches across chunks, consumes its match, and misses nothing between calls', async () => {
  const pty = await rawSh('exec cat');
  const pattern = /語\d/gy;
  const waiting = pty.waitFor(pattern);
  for (const piece of ['a語', '1b語2c']) {
    const echoed = new Promise((resolve) => pty.onData(resolve));
    pty.write(piece);
    await echoed;
  }
  assert.deepEqual([await waiting, await pty.waitFor(pattern)], ['a語1', 'b語2']);
  const both = Promise.all([pty.waitFor('.*'), pty.waitFor('.*')]);
  pty.write('.*d.*');
  assert.deepEqual(await both, ['c.*', 'd.*']);
});

test('waitFor keeps only the newest 1 MiB', async () => {
  const content = counting(5 * MiB);
  const pty = spawn('cat', [scratchFile('text', content)], { encoding: null });
  await assert.rejects(
    pty.waitFor('never'),
    (error) => error.output === content.slice(-MiB) && error.message.length < 1000,
  );
});

test('waitFor rejects on timeout, abort and exit, with the last output, and loses none of it', async () => {
  const pty = await rawSh('printf "so far"; head -c 1');
  await pty.waitFor('so');
  await until(() =>
    pty
      .waitFor('never', { timeout: 1 })
      .catch((error) => error.code === 'ERR_PTY_TIMEOUT' && error.output === ' far'),
  );
  const controller = new AbortController();
  const waiting = pty.waitFor('never', { signal: controller.signal });
  controller.abort('why');
  await assert.rejects(waiting, { code: 'ABORT_ERR', cause: 'why', output: ' far' });
  pty.write('!');
  await assert.rejects(pty.waitFor('never'), { code: 'ERR_PTY_EXITED', message: /"never".*" far!"/ });
  assert.equal(await pty.waitFor('!'), ' far!');
  await refuses(() => pty.waitFor(1), 'pattern');
  await refuses(() => pty.waitFor('', { timeout: '1' }), 'timeout');
});

test('waitFor, stream and the iterator each count as a late first listener', async () => {
  for (const read of [(pty) => pty.waitFor('early'), (pty) => text(pty.stream()), text]) {
    const pty = sh('printf early');
    await pty.exited;
    assert.equal(await read(pty), 'early');
  }
});

test('a stream carries megabytes both ways', async () => {
  const content = counting(3 * MiB);
  const stream = (await rawSh(`head -c ${content.length}`)).stream();
  Readable.from(content.match(/.{1,100000}/g)).pipe(stream);
  assert.ok((await text(stream)) === content);
});

test('an unread stream stalls the child until it is destroyed', needs.linux, async () => {
  const pty = sh('exec head -c 20000000 /dev/zero');
  const stream = pty.stream();
  await until(settled(() => bytesWrittenBy(pty.pid)));
  assert.ok(bytesWrittenBy(pty.pid) < 3 * MiB);
  stream.destroy();
  assert.equal((await pty.exited).exitCode, 0);
});

test("a stream's writes wait for a child that does not read, until it exits", async () => {
  const pty = await rawSh('exec sleep 100');
  const stream = pty.stream().resume();
  let isWritten = false;
  assert.equal(
    stream.write(Buffer.alloc(MiB), () => (isWritten = true)),
    false,
  );
  await finish(sh('echo'));
  assert.equal(isWritten, false);
  pty.kill();
  await once(stream, 'close');
  assert.equal(isWritten, true);
});

test('leaving a for-await loop leaves the child running and unblocked', async () => {
  const done = scratchFile('done');
  const pty = sh(`head -c 5000000 /dev/zero; : >${done}; exec sleep 100`);
  for await (const chunk of pty) if (typeof chunk === 'string') break;
  await until(() => fs.existsSync(done));
  assert.ok(isRunning(pty.pid));
});

test('disposal terminates', async () => {
  const pty = spawn('sleep', ['100']);
  await pty[Symbol.asyncDispose]();
  assert.equal(pty.exitEvent.signal, 1);
});
