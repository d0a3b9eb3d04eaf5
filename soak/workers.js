'use strict';
// Workers that are ended in the middle of floods, with a run, an exit and a launch under way.

const { once } = require('node:events');
const { setTimeout } = require('node:timers/promises');
const { inWorker } = require('../__test__/support');
const { assertFlat, random, repeat, size, stage } = require('./harness');

async function flood(pty, exitsItself, require) {
  void pty.run('sleep', ['100']);
  await Promise.all([pty.spawn('yes').waitFor('y'), pty.spawn('yes', ['語']).waitFor('語')]);
  const bytes = pty.spawn('yes', [], { encoding: null });
  bytes.onData(() => exitsItself === 'in a listener' && process.exit());
  pty.spawn('true');
  void pty.spawnAsync('yes');
  require('node:worker_threads').parentPort.postMessage('flooding');
  if (exitsItself === 'at once') process.exit();
}

async function endOne() {
  const worker = inWorker(flood, ['at once', 'in a listener'][random(6)]);
  const exited = once(worker, 'exit');
  await once(worker, 'message');
  if (random(2)) await setTimeout(random(5));
  await Promise.all([exited, worker.terminate()]);
}

stage(async () => {
  await assertFlat((count) => repeat(count, 2, endOne), 64);
  console.log(`${size} workers ended`);
});
