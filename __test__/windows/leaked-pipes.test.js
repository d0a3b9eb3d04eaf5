'use strict';
// A process that Node starts while a run is being launched inherits that run's pipes.

const childProcess = require('node:child_process');
const { setImmediate } = require('node:timers/promises');
const { assert, ferropty, test } = require('../support');

test("runs end although Node's own children have inherited their pipes", async (t) => {
  const bystanders = [];
  t.after(() => bystanders.forEach((bystander) => bystander.kill()));
  const words = Array.from({ length: 8 }, (_, at) => `word${at}`);
  const runs = [];
  for (const word of words) {
    runs.push(ferropty.run('cmd.exe', ['/c', 'echo', word], { timeout: 30_000 }));
    await setImmediate();
    // It waits for input until the test is over.
    bystanders.push(childProcess.spawn('cmd.exe', { stdio: ['pipe', 'ignore', 'ignore'] }));
  }
  const outputs = (await Promise.all(runs)).map(({ stdout }) => stdout.trim());
  assert.deepEqual(outputs, words);
  assert.ok(bystanders.every(({ exitCode }) => exitCode === null));
});
