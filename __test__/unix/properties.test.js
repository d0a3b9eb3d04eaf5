'use strict';
// Seeded, so that a failure repeats.

const fs = require('node:fs');
const { setImmediate } = require('node:timers/promises');
const fc = require('fast-check');
const { assert, test, sh, finish, until, scratchFile } = require('../support');
const { stateOf } = require('../support/os');

const seeded = { seed: 1, numRuns: 60 };

test('any bytes, split anywhere, decode as Node decodes them whole', async () => {
  const edges = [
    0x41, 0, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbb, 0xbf, 0xc0, 0xc2, 0xe0, 0xe2, 0xed, 0xef, 0xf0, 0xf4, 0xff,
  ];
  const piece = fc.oneof(
    fc.constantFrom(...edges).map((byte) => [byte]),
    fc.constantFrom('é', '語', '🦀', '\uFEFF').map((text) => [...Buffer.from(text)]),
  );
  const property = fc.asyncProperty(
    fc.array(piece, { maxLength: 10 }),
    fc.infiniteStream(fc.boolean()),
    async (pieces, cuts) => {
      const bytes = pieces.flat();
      const octal = bytes
        .map((byte) => `\\${byte.toString(8).padStart(3, '0')}${cuts.next().value ? ' ' : ''}`)
        .join('');
      // The child's pauses are what put each piece in a read of its own.
      const pty = sh('for piece in $PIECES; do printf "$piece"; sleep 0.003; done', {
        envMode: 'merge',
        env: { PIECES: octal },
      });
      assert.equal((await finish(pty)).output, Buffer.from(bytes).toString());
    },
  );
  await fc.assert(property, seeded);
});

test('any order of subscribe, pause, resume, write, kill and exit keeps the promises', async () => {
  const action = fc.constantFrom(
    'onData',
    'onExit',
    'pause',
    'resume',
    'write',
    'write',
    'resize',
    'kill',
    'exit',
    'tick',
    'reaped',
  );
  const property = fc.asyncProperty(fc.array(action, { maxLength: 16, size: 'max' }), async (actions) => {
    const [ready, log] = [scratchFile('ready'), scratchFile('log', '')];
    const script = `stty -echo; : >${ready}; while read line && [ $line != q ]; do printf $line; printf $line >>${log}; done; exit 7`;
    const pty = sh(script);
    await until(() => fs.existsSync(ready));
    const state = { written: '', isPaused: false, isEnding: false, isKilled: false, isSubscribing: false };
    const outputs = [];
    const exits = [];
    const violations = [];
    const subscribe = (on, listener) => {
      state.isSubscribing = true;
      on((value) => (state.isSubscribing ? violations.push('called while subscribing') : listener(value)));
      state.isSubscribing = false;
    };
    const steps = {
      onData() {
        const index = outputs.push('') - 1;
        subscribe(pty.onData, (chunk) => {
          outputs[index] += chunk;
          if (state.isPaused && !state.isEnding) violations.push('data while paused');
          if (exits.some((exit) => exit.calls > 0 && exit.dataListeners > index))
            violations.push('data after exit');
        });
      },
      onExit() {
        const exit = { calls: 0 };
        exits.push(exit);
        subscribe(pty.onExit, () =>
          Object.assign(exit, { calls: exit.calls + 1, dataListeners: outputs.length }),
        );
      },
      pause() {
        state.isPaused = true;
        pty.pause();
      },
      resume() {
        state.isPaused = false;
        pty.resume();
      },
      write() {
        const word = `é${state.written.length}.`;
        if (!state.isEnding) state.written += word;
        pty.write(`${word}\n`);
      },
      resize: () => pty.resize(100, 30),
      kill() {
        state.isEnding = state.isKilled = true;
        pty.kill('SIGKILL');
      },
      exit() {
        state.isEnding = true;
        pty.write('q\n');
      },
      tick: setImmediate,
      reaped: () => state.isEnding && until(() => stateOf(pty.pid) === ''),
    };
    for (const name of [...actions, 'exit', 'onData', 'onExit']) await steps[name]();
    const { cause } = await pty.exited;
    await until(() => exits.every((exit) => exit.calls > 0));

    assert.deepEqual(violations, []);
    assert.ok(exits.every((exit) => exit.calls === 1));
    assert.ok(outputs.every((output) => outputs[0].endsWith(output)));
    assert.ok(outputs[0].startsWith(fs.readFileSync(log, 'utf8')), 'all that the child wrote arrived');
    if (!state.isKilled)
      assert.deepEqual([outputs[0], cause], [state.written, { kind: 'exited', exitCode: 7 }]);
  });
  await fc.assert(property, { ...seeded, numRuns: 200 });
});
