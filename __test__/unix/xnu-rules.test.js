'use strict';
// Promises that are easy to keep on Linux, and that macOS's kernel makes hard. The matrix entry
// `xnu` runs them under its rules.

const fs = require('node:fs');
const { assert, ferropty, test, sh, spawn, finish, until, scratchFile, inHost, MiB } = require('../support');

/** Leaves output behind a Ctrl-S, where macOS queues it. On Linux the writer waits instead. */
async function stoppedWithOutput(ending) {
  const [go, written] = ['go', 'written'].map((name) => scratchFile(name));
  // Any key would start the output again, so the child waits for a file.
  const pty = sh(
    `echo up; until [ -e ${go} ]; do sleep 0.01; done; printf held & sleep 0.1; : >${written}; ${ending}`,
  );
  await pty.waitFor('up\r\n');
  pty.write('\x13');
  fs.writeFileSync(go, '');
  await until(() => fs.existsSync(written));
  return pty;
}

/** Fails, rather than hangs, if the exit does not come. */
const exitOf = (pty) => until(() => pty.exitEvent, 'the exit').finally(() => pty.destroy());

test('terminate resolves after Ctrl-S', async () => {
  const pty = await stoppedWithOutput('exec sleep 100');
  const ending = pty.terminate();
  assert.deepEqual([(await exitOf(pty)).signal, (await ending).signal], [1, 1]);
});

test('a child that is killed after Ctrl-S, or that exits by itself, is heard of', async () => {
  const [killed, leaving] = await Promise.all(['exec sleep 100', 'exit 4'].map(stoppedWithOutput));
  killed.kill('SIGKILL');
  const exits = await Promise.all([killed, leaving].map(exitOf));
  assert.deepEqual(
    exits.map(({ shellStatus }) => shellStatus),
    [137, 4],
  );
});

test("a failed launch's line reaches the terminal, and no file that has the terminal's number", async () => {
  const file = scratchFile('redirected', '');
  const copies = Array.from({ length: 100 }, (_, at) => ({ fd: 2 + at, dup: 1 }));
  for (const redirects of [[], [{ fd: 1, path: file, mode: 'write' }, ...copies]]) {
    const { output } = await finish(spawn('no-such-program', [], { redirects }));
    assert.deepEqual(
      [output, fs.readFileSync(file, 'utf8')],
      ['execvp(3) failed.: No such file or directory\r\n', ''],
    );
  }
});

test('terminals that open while others close never run into a limit', async () => {
  const churn = async () => {
    for (let count = 0; count < 16; count++)
      assert.equal((await (await ferropty.spawnAsync('true')).exited).exitCode, 0);
  };
  await Promise.all([churn(), churn(), churn(), churn()]);
});

test("input that a run's child does not read sends the host no SIGPIPE", () => {
  const body = async (pty, length) => {
    let signals = 0;
    process.on('SIGPIPE', () => signals++);
    await pty.run('sh', ['-c', 'exec <&-; sleep 0.2'], { input: Buffer.alloc(length) });
    await new Promise(setImmediate);
    return signals;
  };
  assert.equal(inHost(body, { data: MiB }), 0);
});
