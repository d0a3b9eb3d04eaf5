'use strict';
// A short tour of the API, for runtimes that cannot run the suite.

const assert = require('node:assert/strict');
const { run, runSync, spawn, spawnAsync } = require('../../lib/index.js');

async function main() {
  const pty = spawn('sh', ['-c', 'read word; echo "got $word"; stty size; yes | head -c 1000000; exit 3']);
  let length = 0;
  pty.onData((chunk) => (length += chunk.length));
  pty.resize(100, 30);
  pty.write('語\r');
  await pty.waitFor('got 語\r\n30 100');
  assert.equal((await pty.exited).exitCode, 3);
  assert.equal(length, '語\r\ngot 語\r\n30 100\r\n'.length + 1_500_000);

  const sleeper = await spawnAsync('sleep', ['100']);
  assert.equal((await sleeper.processes())[0].pid, sleeper.pid);
  assert.equal((await sleeper.terminate()).signal, 1);

  assert.equal((await run('cat', [], { input: Buffer.from('é'), encoding: null })).stdout.toString(), 'é');
  assert.throws(() => runSync('yes', [], { maxOutput: 10 }), { code: 'ERR_PTY_OUTPUT_LIMIT' });
  console.log('smoke test passed');
}

main();
