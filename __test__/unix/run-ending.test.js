'use strict';
// A run can ask before it kills, and can stop waiting for what the child left behind.

const { once } = require('node:events');
const { setTimeout } = require('node:timers/promises');
const { assert, ferropty, test, until, inWorker, refuses } = require('../support');
const { isRunning } = require('../support/os');

const sh = (script, options) => ferropty.run('sh', ['-c', script], options);
const failureOf = (action) =>
  (async () => action())().then(
    () => assert.fail('it succeeded'),
    (error) => error,
  );
const FOREVER = 'while :; do sleep 0.02 & wait; done';
const ASK = { killSignal: 'SIGTERM', graceMs: Infinity };

/** Aborts the run at its first output. */
function abortWhenReady(script, options) {
  const controller = new AbortController();
  const onOutput = () => controller.abort();
  return failureOf(() => sh(script, { ...options, onOutput, signal: controller.signal }));
}

for (const pty of [false, true]) {
  test(`a trap runs, and its output and status are kept (pty: ${pty})`, async () => {
    const trap = `trap 'head -c 300000 /dev/zero; printf bye; exit 7' TERM; printf up; ${FOREVER}`;
    const { code, result } = await abortWhenReady(trap, { ...ASK, pty });
    assert.deepEqual([code, result.exitCode], ['ABORT_ERR', 7]);
    assert.ok(result.stdout === `up${'\0'.repeat(300_000)}bye`);
  });
}

test('runSync sends killSignal at the deadline', async () => {
  const args = ['-c', `trap 'printf bye; exit 7' USR1; ${FOREVER}`];
  const options = { timeout: 500, killSignal: 'SIGUSR1' };
  const { code, result } = await failureOf(() => ferropty.runSync('sh', args, options));
  assert.deepEqual([code, result.stdout, result.exitCode], ['ERR_PTY_TIMEOUT', 'bye', 7]);
});

test('past the cap, a trap that writes is not held up', async () => {
  const script = `trap 'head -c 300000 /dev/zero; exit 7' TERM; printf 123456; ${FOREVER}`;
  const { code, result } = await failureOf(() => sh(script, { ...ASK, maxOutput: 5 }));
  assert.deepEqual([code, result.stdout, result.exitCode], ['ERR_PTY_OUTPUT_LIMIT', '12345', 7]);
});

test('a job gets its grace even after the child has gone', async () => {
  const job = `trap 'sleep 0.1; printf bye; exit' TERM; printf up; ${FOREVER}`;
  const { result } = await abortWhenReady(`(${job}) & wait`, ASK);
  assert.deepEqual([result.stdout, result.signal], ['upbye', 15]);
});

test('whoever ignores killSignal is killed after graceMs', async () => {
  const { result } = await abortWhenReady('trap "" TERM; echo up; sleep 60', { ...ASK, graceMs: 150 });
  assert.equal(result.signal, 9);
  assert.ok(result.durationMs >= 150);
});

test('the end of its worker cuts the grace of a run short', async () => {
  const worker = inWorker((pty, _, require) => {
    const controller = new AbortController();
    const onOutput = (pid) => {
      controller.abort();
      require('node:worker_threads').parentPort.postMessage(Number(pid));
    };
    const options = { killSignal: 'SIGTERM', graceMs: Infinity, onOutput, signal: controller.signal };
    pty.run('sh', ['-c', 'trap "" TERM; echo $$; exec sleep 60'], options);
  });
  const [pid] = await once(worker, 'message');
  assert.ok(isRunning(pid));
  await worker.terminate();
  await until(() => !isRunning(pid));
});

test('after lingerMs a job that holds the pipes is killed, and the run is a success', async () => {
  const { stdout, exitCode } = await sh('sleep 600 & echo $!; exit 3', { lingerMs: 0 });
  assert.deepEqual([exitCode, isRunning(Number(stdout))], [3, false]);
  assert.equal((await sh('(sleep 0.1; printf late) &', { lingerMs: 60_000 })).stdout, 'late');
});

test("lingerMs never cuts the child's own output, however slow onOutput is", async () => {
  let length = 0;
  const onOutput = (chunk) => setTimeout(20, (length += chunk.length));
  const { stdout } = await sh('sleep 600 & head -c 400000 /dev/zero', { lingerMs: 0, onOutput });
  assert.deepEqual([stdout.length, length], [400_000, 400_000]);
});

test('a bad killSignal, graceMs or lingerMs names itself', async () => {
  await refuses(() => sh('true', { killSignal: 'SIGNOPE' }), 'killSignal');
  await refuses(() => sh('true', { graceMs: -1 }), 'graceMs');
  await refuses(() => sh('true', { lingerMs: '1' }), 'lingerMs');
});
