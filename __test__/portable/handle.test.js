'use strict';
// `createHandle` over terminals that are not ours.

const { EventEmitter2 } = require('../../lib/eventEmitter2');
const { assert, ferropty, test, refuses, MiB } = require('../support');

function guarded(pid, options) {
  const [data, exit, calls] = [new EventEmitter2(), new EventEmitter2(), []];
  const process = { pid, process: '-/bin/zsh', onData: data.event, onExit: exit.event };
  for (const name of ['write', 'resize', 'pause', 'resume', 'clear', 'kill'])
    process[name] = () => calls.push(name);
  process.destroy = () => {
    calls.push('destroy');
    if (globalThis.process.platform !== 'win32') process.kill('SIGHUP');
  };
  return { handle: ferropty.createHandle({ process, ...options }), data, exit, calls };
}

function useFully(handle) {
  handle.write('a');
  handle.resize(1, 1);
  handle.pause();
  handle.resume();
  handle.clear();
  handle.kill();
  handle.forceKill();
  handle.signal('SIGINT');
}

test('calls reach a live terminal, and none reaches one that has exited', () => {
  const { handle, exit, calls } = guarded(123);
  useFully(handle);
  assert.deepEqual(calls.splice(0), ['write', 'resize', 'pause', 'resume', 'clear', 'kill', 'kill', 'kill']);
  exit.fire({ exitCode: 0 });
  useFully(handle);
  handle.dispose();
  handle.dispose();
  assert.deepEqual([calls, handle.pid], [['destroy'], 123]);
});

test('a pid of 0 or less is never signalled, not even by way of destroy', () => {
  for (const pid of [0, -1, undefined]) {
    const { handle, calls } = guarded(pid);
    useFully(handle);
    handle.dispose();
    assert.deepEqual(calls, ['write', 'resize', 'pause', 'resume', 'clear', 'destroy']);
  }
});

test('early output and the exit are replayed synchronously, in order, once', () => {
  const { handle, data, exit } = guarded(1);
  const events = [];
  ['a', 'b'].forEach((chunk) => data.fire(chunk));
  handle.onData((chunk) => events.push(chunk) === 1 && data.fire('c'));
  handle.onData((chunk) => events.push(`second ${chunk}`));
  [7, 8].forEach((exitCode) => exit.fire({ exitCode }));
  [1, 2].forEach(() => handle.onExit((code) => events.push(code)));
  assert.deepEqual(events, ['a', 'b', 'c', 7, 7]);
});

test('the replay is bounded, and starts with a whole character', () => {
  const { handle, data } = guarded(1);
  for (let round = 0; round < 3000; round++) data.fire('🦀'.repeat(2000));
  data.fire('!');
  let output = '';
  handle.onData((chunk) => (output += chunk));
  assert.ok(output === `${'🦀'.repeat(2 * MiB - 1)}!`);
});

test('the cause is never more certain than the terminal is', () => {
  for (const [event, reportsChildExitStatus, cause] of [
    [{ exitCode: 3, signal: 0 }, undefined, { kind: 'exited', exitCode: 3 }],
    [{ exitCode: -1073741510 }, true, { kind: 'exited', exitCode: -1073741510 }],
    [{ exitCode: 0, signal: 9 }, true, { kind: 'signaled', signal: 9 }],
    [{ exitCode: 0, signal: 9 }, false, { kind: 'unknown', reason: 'host_status_unavailable' }],
    [{ exitCode: -1 }, true, { kind: 'unknown', reason: 'stop_unverified' }],
  ]) {
    const { handle, exit } = guarded(1, { reportsChildExitStatus });
    const seen = [];
    handle.onExit((...args) => seen.push(args));
    exit.fire(event);
    assert.deepEqual(seen, [[event.exitCode, cause]]);
  }
});

test('the handle copies its strings, and names the foreground', async () => {
  const { handle } = guarded(1, { env: { PATH: '/p' }, shellPath: '/s', sessionId: 'id', other: 1 });
  assert.deepEqual(
    [handle.shellPathEnv, handle.shellPath, handle.sessionId, handle.other],
    ['/p', '/s', 'id', undefined],
  );
  assert.deepEqual(
    [handle.getForegroundProcess(), handle.getForegroundProcess({ rawFallback: true })],
    ['zsh', '-/bin/zsh'],
  );
  await refuses(() => ferropty.createHandle({}), 'process');
  await refuses(() => handle.signal('nope'), 'signal');
});
