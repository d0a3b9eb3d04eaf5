'use strict';
// Listeners that subscribe, dispose and emit from inside an event, and very many of them.

const { assert, ferropty, test, sh, once, inHost } = require('../support');
const { EventEmitter2 } = require('../../lib/eventEmitter2');

test('an exit listener that is added inside close or exit is called once, after the backlog', async () => {
  const pty = sh('printf early');
  const calls = [];
  await new Promise((done) => {
    pty.on('close', () => {
      pty.onData((chunk) => calls.push(chunk));
      pty.onExit(() => {
        calls.push('exit');
        pty.onExit(done);
      });
    });
  });
  assert.deepEqual(calls, ['early', 'exit']);
});

test('an exit that is emitted by hand does not settle exited, nor call a listener twice', async () => {
  const pty = sh('printf a; exit 3');
  const [exited, codes] = [pty.exited, []];
  pty.onData(() => pty.emit('exit', 9, 0));
  pty.on('exit', () => pty.emit('exit', 8, 0));
  pty.onExit(({ exitCode }) => codes.push(exitCode));
  assert.deepEqual([(await exited).exitCode, codes], [3, [8]]);
});

test("a handle's listeners may subscribe from inside the replay and the exit", () => {
  const [data, exit, calls] = [new EventEmitter2(), new EventEmitter2(), []];
  const handle = ferropty.createHandle({ process: { pid: 0, onData: data.event, onExit: exit.event } });
  ['a', 'b'].forEach((chunk) => data.fire(chunk));
  handle.onData((chunk) => {
    calls.push(chunk);
    if (chunk !== 'a') return;
    data.fire('c');
    handle.onData((chunk) => calls.push(chunk.toUpperCase()));
  });
  handle.onExit(() => handle.onExit(() => calls.push('inner')));
  handle.onExit(() => calls.push('outer'));
  exit.fire({ exitCode: 0 });
  assert.deepEqual(calls, ['a', 'b', 'B', 'c', 'C', 'outer', 'inner']);
});

test('removeListener removes the newest of equal listeners', async () => {
  const pty = sh('read go');
  const calls = [];
  const [twice, other] = [() => calls.push('twice'), () => calls.push('other')];
  [twice, other, twice].forEach((listener) => pty.on('x', listener));
  pty.removeListener('x', twice);
  pty.on('x', other);
  pty.removeListener('x', other);
  pty.emit('x');
  assert.deepEqual(calls, ['twice', 'other']);
  pty.write('\r');
  await once(pty.onExit);
});

// With a cost that grew by the square, this would take hours.
test('300,000 listeners can be added, removed and called', () => {
  const body = async (pty, count) => {
    const terminal = pty.spawn('printf', ['a'], { ackWindow: { high: 1, low: 0 } });
    let calls = 0;
    const listeners = Array.from({ length: count }, () => () => calls++);
    listeners.map((listener) => terminal.onData(listener)).forEach((one) => one.dispose());
    listeners.forEach((listener) => terminal.on('data', listener));
    listeners.forEach((listener) => terminal.removeListener('data', listener));
    listeners.forEach((listener) => terminal.onExit(listener));
    await terminal.exited;
    return calls;
  };
  assert.equal(inHost(body, { data: 300_000 }), 300_000);
});
