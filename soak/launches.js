'use strict';
// Launches with random kills, resizes, pauses and late listeners. Every output is checked.

const { createHash } = require('node:crypto');
const { setImmediate, setTimeout } = require('node:timers/promises');
const { assert, ferropty, finish, scratchFile } = require('../__test__/support');
const { assertFlat, random, repeat, size, stage } = require('./harness');

const hash = (data) => createHash('sha1').update(data).digest('hex');
const content = Buffer.from(
  Array.from({ length: 30_000 }, (_, at) => `${at}${['.', 'é', '語', '🦀'][random(4)]}`).join(''),
);
const file = scratchFile('content', content);
const tally = { whole: 0, killed: 0, megabytes: 0 };

async function launch() {
  const length = random(20) === 0 ? random(content.length) : random(6000);
  const encoding = random(4) === 0 ? null : 'utf8';
  const pty = await ferropty[random(4) === 0 ? 'spawnAsync' : 'spawn'](
    '/usr/bin/head',
    ['-c', `${length}`, file],
    { encoding, env: {} },
  );
  let finished;
  let wasKilled = false;
  const listen = () => void (finished ??= finish(pty));
  const kill = () => (wasKilled = pty.sendSignal('SIGKILL') || wasKilled);
  const actions = [
    listen,
    listen,
    kill,
    () => pty.resize(1 + random(200), 1 + random(60)),
    () => pty.pause(),
    () => pty.resume(),
    setImmediate,
    () => setTimeout(1),
  ];
  for (let count = random(6); count > 0; count--) await actions[random(actions.length)]();
  pty.resume();
  if (random(4) === 0) await pty.exited;
  listen();

  const { output, cause } = await finished;
  if (cause.kind === 'exited') {
    const expected = content.subarray(0, length);
    assert.deepEqual([cause.exitCode, hash(output)], [0, hash(encoding ? expected.toString() : expected)]);
    tally.whole++;
  } else {
    // The kill may have cut a character in half.
    const start = Buffer.from(typeof output === 'string' ? output.replace(/\uFFFD$/, '') : output);
    assert.deepEqual(
      [wasKilled, cause.signal, hash(start)],
      [true, 9, hash(content.subarray(0, start.length))],
    );
    tally.killed++;
  }
  tally.megabytes += Buffer.byteLength(output) / 1e6;
  if ((tally.whole + tally.killed) % 10_000 === 0) console.log(`${tally.whole + tally.killed} of ${size}`);
}

stage(async () => {
  await assertFlat((count) => repeat(count, 16, launch), 32);
  console.log(
    `${tally.whole} outputs whole, ${tally.killed} cut by our own kill, ${Math.round(tally.megabytes)} MB checked`,
  );
});
