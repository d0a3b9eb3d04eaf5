'use strict';
// Clients attach to a flood, and detach or are killed at random points of it.

const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const { NODE, assert, ferropty, hostArgs, scratch, until } = require('../__test__/support');
const { filesIn, holderGone } = require('../__test__/support/persistent');
const { assertFlat, random, repeat, size, stage } = require('./harness');

const dir = scratch();
const terminals = ferropty.persistent('soak', { dir });

/**
 * Reads `length` characters after the snapshot, and checks that the client's own screen, which the
 * snapshot started, and the stream both count on without a gap. It travels to other processes as text.
 */
async function follow({ persistent }, { dir, length, readOnly }, require) {
  const assert = require('node:assert/strict');
  const assertCounts = (lines) => {
    assert.ok(lines.length > 1);
    lines.forEach((line, at) => assert.ok(+line === +lines[0] + at, `${lines[at - 1]} and then ${line}`));
  };
  const pty = await persistent('soak', { dir }).attach('flood', {
    readOnly,
    screen: { scrollback: 100_000 },
  });
  const painted = pty.screen.snapshot().length;
  let stream = '';
  await new Promise((resolve) =>
    pty.onData((text) => (stream += text).length > 2 * painted + length && resolve()),
  );
  assertCounts(pty.screen.text({ scrollback: true }).split('\n').slice(0, -1));
  assertCounts(stream.slice(stream.lastIndexOf('\x1b')).split('\r\n').slice(2, -1));
  assert.equal(pty.droppedBytes, 0);
  return pty;
}

async function visit() {
  const plan = { dir, length: 100 + random(200_000), readOnly: random(2) === 0 };
  const fate = random(6);
  if (fate > 1) return (await follow(ferropty, plan, require)).detach();
  const body = `(...args) => (${follow})(...args).then(() => console.log('checked'))`;
  const client = spawn(NODE, hostArgs(body, plan), { stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(client, 'exit');
  // After its check, or at any time from its start on.
  const due =
    fate === 0 ? once(client.stdout, 'data') : new Promise((resolve) => setTimeout(resolve, random(150)));
  await Promise.race([due, exited]);
  client.kill('SIGKILL');
  assert.equal((await exited)[1], 'SIGKILL');
}

stage(async () => {
  const witness = await terminals.spawn('flood', 'seq', ['999999999999'], { scrollback: 200 });
  try {
    let [next, rest] = [1, ''];
    witness.onData((text) => {
      const lines = (rest + text).split('\r\n');
      rest = lines.pop();
      for (const line of lines) if (+line !== next++) assert.fail(`${line} came for ${next - 1}`);
    });
    const holderKiB = () =>
      Number(fs.readFileSync(`/proc/${witness.holderPid}/status`, 'utf8').match(/RssAnon:\s+(\d+)/)[1]);
    const memory = [];
    await assertFlat(async (count) => {
      // A client's screen stays readable after the detach, so only a collection frees it.
      await repeat(count, 3, (at) => visit().then(() => at % 25 === 0 && globalThis.gc()));
      await until(async () => (await terminals.list())[0].clients === 1);
      memory.push(holderKiB());
    }, 32);
    console.log(`${size} clients came and went. One that stayed got ${next - 1} lines in order.`);
    console.log(`The holder had ${memory[0]} KiB after the first fifth, and ${memory[1]} KiB at the end`);
    assert.ok(memory[1] <= memory[0] + 2048, "the holder's memory grew");
  } finally {
    await terminals.remove('flood');
  }
  await holderGone(witness);
  assert.deepEqual(filesIn(dir), []);
});
