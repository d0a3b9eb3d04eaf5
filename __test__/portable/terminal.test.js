'use strict';
// What holds on every platform.

const { once } = require('node:events');
const { assert, ferropty, NODE, test, finish, until, scratch, inWorker, MiB } = require('../support');
const { isWine, nodeArgs, onConsole, plain, spawnNode } = require('../support/node-child');
const { isRunning } = require('../support/os');

const realConsole = { 'a real console': !isWine };
const idle = () => {
  console.log('up');
  setInterval(() => {}, 1000);
};

test('the child is on a terminal of the right size, in its cwd, with its environment', async () => {
  const cwd = scratch();
  const body = () =>
    console.log(`<${process.stdout.columns},${process.env.WORD},${require('path').basename(process.cwd())}>`);
  const { output, cause } = await finish(
    spawnNode(body, { cols: 101, cwd, envMode: 'merge', env: { WORD: 'żółć' } }),
  );
  assert.ok(plain(output).includes(`<101,żółć,${require('node:path').basename(cwd)}>`), output);
  assert.deepEqual(cause, { kind: 'exited', exitCode: 0 });
});

test('all output comes before the exit, paused or late', async () => {
  const body = () => {
    for (let line = 0; line < 300; line++) console.log(`line${line}.`);
    process.exitCode = 42;
  };
  for (const delay of [() => {}, (pty) => pty.pause(), (pty) => pty.exited]) {
    const pty = spawnNode(body);
    await delay(pty);
    const { output, exitCode } = await finish(pty);
    assert.deepEqual([new Set(plain(output).match(/line\d+\./g)).size, exitCode], [300, 42]);
  }
});

test('input reaches the child', async () => {
  const pty = spawnNode(() => {
    process.stdin.once('data', (line) => process.exit(Number(line)));
    console.log('up');
  });
  await pty.waitFor('up');
  pty.write('37\r');
  assert.equal((await pty.exited).exitCode, 37);
});

test('a resize reaches the child', realConsole, async () => {
  const pty = spawnNode(() => {
    process.stdout.on('resize', () => console.log(`cols${process.stdout.columns}`));
    process.stdin.setRawMode(true).resume();
    console.log('up');
  });
  await pty.waitFor('up');
  pty.resize(77, 20);
  assert.match(await pty.waitFor(/cols\d\d/), /cols77$/);
});

test('SIGINT reaches the foreground', realConsole, async () => {
  const pty = spawnNode(() => {
    process.on('SIGINT', () => process.exit(9));
    console.log('up');
    setInterval(() => {}, 1000);
  });
  await pty.waitFor('up');
  assert.equal(pty.sendSignal('SIGINT', 'foreground'), true);
  assert.equal((await pty.exited).exitCode, 9);
});

for (const end of ['kill', 'destroy']) {
  test(`${end} ends a child that is starting, idle, or flooding while paused`, async () => {
    const flood = () => {
      for (;;) require('fs').writeSync(1, 'up and up\n'.repeat(100));
    };
    for (const [body, isStarted] of [
      [idle, false],
      [idle, true],
      [flood, true],
    ]) {
      const pty = spawnNode(body);
      if (isStarted) await pty.waitFor('up');
      pty.pause();
      pty.resize(90, 30);
      pty[end]();
      await pty.exited;
      assert.deepEqual(
        [isRunning(pty.pid), pty.write('x'), pty.resize(9, 9), pty[end]()],
        [false, false, undefined, undefined],
      );
    }
  });
}

test('processes and ports see a descendant, and terminate ends it', async () => {
  const pty = spawnNode(() => {
    const server = `process.on('SIGHUP', () => {}); const s = require('net').createServer().listen(0, '127.0.0.1', () =>
      process.send([process.pid, s.address().port]))`;
    const node = process.env.FERROPTY_TEST_NODE ?? process.execPath;
    const child = require('child_process').spawn(node, ['-e', server], {
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    child.on('message', (pair) => console.log(`<${pair}>`));
  });
  const [pid, port] = plain(await pty.waitFor('>'))
    .match(/<(\d+),(\d+)>/)
    .slice(1)
    .map(Number);
  const processes = await pty.processes();
  assert.equal(processes[0].pid, pty.pid);
  assert.ok(
    processes.some(
      (process) =>
        process.pid === pid && process.rssBytes > 0 && processes.some(({ pid }) => pid === process.ppid),
    ),
  );
  assert.ok(processes.some((process) => process.pid === pty.foreground().pid));
  // Wine gives every socket's owner as 0.
  if (!isWine) assert.deepEqual(await pty.ports(), [{ pid, address: '127.0.0.1', port }]);
  await pty.terminate({ graceMs: 100 });
  assert.deepEqual(
    processes.filter(({ pid }) => isRunning(pid)),
    [],
  );
});

test('the end of a worker ends its terminal', async () => {
  const body = async (pty, command, require) => {
    const terminal = await pty.spawnAsync(...command);
    await terminal.waitFor('up');
    require('node:worker_threads').parentPort.postMessage(terminal.pid);
  };
  const worker = inWorker(body, onConsole(NODE, nodeArgs(idle)));
  const [pid] = await once(worker, 'message');
  await worker.terminate();
  await until(() => !isRunning(pid));
});

for (const run of [ferropty.run, ferropty.runSync]) {
  test(`${run.name} passes arguments and bytes through exactly`, async () => {
    const args = ['', 'a b', '"', '"a b"', 'a\\', 'a b\\', '\\"', ' ', '%PATH%', '語'];
    const input = require('node:crypto').randomBytes(2 * MiB);
    const body = () => {
      process.stderr.write(JSON.stringify(process.argv.slice(1)));
      process.stdin.pipe(process.stdout);
      process.exitCode = 3;
    };
    const { stdout, stderr, exitCode } = await run(NODE, [...nodeArgs(body), ...args], {
      input,
      encoding: null,
    });
    assert.deepEqual([JSON.parse(stderr), stdout.equals(input), exitCode], [args, true, 3]);
  });

  test(`${run.name} keeps its cap, its deadline and its list`, async () => {
    const flood = () => setInterval(() => console.log(`${process.pid} `.repeat(1000)));
    await assert.rejects(
      async () => run(NODE, nodeArgs(flood), { maxOutput: 100_000, allow: [NODE] }),
      ({ code, result }) =>
        code === 'ERR_PTY_OUTPUT_LIMIT' &&
        result.stdout.length === 100_000 &&
        !isRunning(parseInt(result.stdout)),
    );
    await assert.rejects(async () => run(NODE, nodeArgs(idle), { timeout: 100 }), {
      code: 'ERR_PTY_TIMEOUT',
    });
    await assert.rejects(async () => run(NODE, [], { allow: [] }), { code: 'ERR_PTY_NOT_ALLOWED' });
    await assert.rejects(async () => run('no-such-program'), { code: 'ENOENT' });
  });

  test(`${run.name} runs on a terminal`, async () => {
    const { stdout } = await run(
      ...onConsole(
        NODE,
        nodeArgs(() => console.log(`tty:${process.stdout.isTTY}`)),
      ),
      { pty: true },
    );
    assert.match(plain(stdout), /tty:true/);
  });
}
