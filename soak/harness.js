'use strict';
// What the stages share. Each is called as: STAGE SIZE SEED.

const { assert, collectGarbage, until, MiB } = require('../__test__/support');
const { children, fdCount, threadCount } = require('../__test__/support/os');

const [size, seed] = process.argv.slice(2).map(Number);
let state = seed || 1;

/** A seeded integer from 0 up to `limit`. */
function random(limit) {
  state = (state * 48271) % 2147483647;
  return state % limit;
}

/** Calls `task` `count` times, `width` at a time. */
async function repeat(count, width, task) {
  let started = 0;
  const lane = async () => {
    while (started < count) await task(started++);
  };
  await Promise.all(Array.from({ length: width }, lane));
}

async function resources() {
  await until(() => children().length === 0, 'no child and no zombie is left');
  await collectGarbage();
  return {
    descriptors: fdCount(),
    threads: threadCount(),
    rssMiB: Math.round(process.memoryUsage.rss() / MiB),
  };
}

/** Does a fifth of the work to warm up, and then checks that the rest leaves nothing behind. */
async function assertFlat(work, slackMiB) {
  const warmUp = Math.ceil(size / 5);
  await work(warmUp);
  const before = await resources();
  await work(size - warmUp);
  let after;
  const isFlat = async () =>
    (after = await resources()).descriptors <= before.descriptors && after.threads <= before.threads;
  await until(isFlat, { toString: () => JSON.stringify({ before, after }) });
  console.log('after the first fifth:', before, '\nat the end:           ', after);
  assert.ok(after.rssMiB <= before.rssMiB + slackMiB, 'memory grew');
}

/** A stage that ends with a promise still pending has not passed. */
function stage(body) {
  process.exitCode = 1;
  body().then(() => (process.exitCode = 0));
}

module.exports = { size, random, repeat, assertFlat, stage };
