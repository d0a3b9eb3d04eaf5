'use strict';
// Being a good guest: the event loop, workers, exceptions, and never the wrong target.

const { AsyncLocalStorage } = require('node:async_hooks');
const { spawnSync } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const {
  assert,
  ferropty,
  NODE,
  test,
  needs,
  spawn,
  sh,
  rawSh,
  finish,
  outputOf,
  until,
  scratchFile,
  inHost,
  inWorker,
  hostArgs,
} = require('../support');
const os = require('../support/os');

const runHost = (body, data) => spawnSync(NODE, hostArgs(body, data), { encoding: 'utf8', timeout: 60_000 });

test('a live child keeps the host running, even when nothing refers to its terminal', () => {
  const { stdout, status } = runHost((pty) => {
    pty.spawn('sh', ['-c', 'sleep 0.3; exit 6']).onExit(({ exitCode }) => console.log(exitCode));
    setImmediate(globalThis.gc);
  });
  assert.deepEqual([stdout, status], ['6\n', 0]);
});

test('unref lets the host end, even mid-flood, which hangs up the terminal; ref undoes it', async () => {
  const { stdout, status } = runHost((pty) => {
    const flood = pty.spawn('yes');
    flood.onData(() => {});
    flood.unref();
    const kept = pty.spawn('sleep', ['0.2']);
    kept.unref();
    kept.ref();
    kept.onExit(() => console.log(flood.pid));
  });
  assert.equal(status, 0);
  assert.match(stdout, /^\d+\n$/);
  await until(() => !os.isRunning(Number(stdout)));
});

test('process.exit with idle, flooding and blocked terminals ends the host and hangs them up', async () => {
  const { stdout, status } = runHost(async (pty) => {
    const all = ['exec sleep 100', 'exec yes', 'stty raw; echo up; exec sleep 100'].map((script) =>
      pty.spawn('sh', ['-c', script]),
    );
    await Promise.all([all[1].waitFor('y'), all[2].waitFor('up')]);
    all[2].write('x'.repeat(1e6));
    console.log(JSON.stringify(all.map(({ pid }) => pid)));
    process.exit(7);
  });
  assert.equal(status, 7);
  await until(() => !JSON.parse(stdout).some(os.isRunning));
});

test('a listener that throws raises uncaughtException, and all listeners go on', () => {
  const seen = inHost(async (pty) => {
    const seen = [];
    process.on('uncaughtException', (error) => seen.push(error.message));
    const thrower = pty.spawn('sh', ['-c', 'stty -echo; printf a; read go; printf b']);
    const fail = (what) => {
      throw new Error(`threw ${what.exitCode ?? what}`);
    };
    thrower.onData(fail);
    thrower.onExit(fail);
    await thrower.waitFor('a');
    thrower.write('\r');
    await Promise.all([thrower.waitFor('b'), thrower.exited, pty.spawn('true').exited]);
    await new Promise(setImmediate);
    return seen;
  });
  assert.deepEqual(seen, ['threw a', 'threw b', 'threw 0']);
});

test('listeners run in the async context of the spawn call', async () => {
  const storage = new AsyncLocalStorage();
  const stores = [];
  for (const start of [ferropty.spawn, ferropty.spawnAsync]) {
    const pty = await storage.run(start.name, () => start('printf', ['a']));
    storage.run('subscriber', () =>
      [pty.onData, pty.onExit].forEach((on) => on(() => stores.push(storage.getStore()))),
    );
    await finish(pty);
  }
  assert.deepEqual(stores, ['spawn', 'spawn', 'spawnAsync', 'spawnAsync']);
});

test('each worker hears only its own terminal', async () => {
  const body = async (pty, id, require) => {
    const { stdout } = await pty.run('echo', [await pty.spawn('echo', [id]).waitFor(/\d/)]);
    require('node:worker_threads').parentPort.postMessage(stdout);
  };
  const messages = await Promise.all(['1', '2', '3', '4'].map((id) => once(inWorker(body, id), 'message')));
  assert.deepEqual(messages.flat(), ['1\n', '2\n', '3\n', '4\n']);
});

test('the end of a worker hangs up its terminals and reaps them, even mid-flood or mid-launch', async () => {
  const body = async (pty, _, require) => {
    const all = [
      pty.spawn('yes'),
      pty.spawn('sleep', ['100']),
      pty.spawn('sh', ['-c', 'trap "" HUP; echo up; cat']),
    ];
    await Promise.all([all[0].waitFor('y'), all[2].waitFor('up')]);
    void pty.spawnAsync('sleep', ['100']);
    require('node:worker_threads').parentPort.postMessage(all.map(({ pid }) => pid));
  };
  for (let round = 0; round < 5; round++) {
    const worker = inWorker(body);
    const [pids] = await once(worker, 'message');
    await worker.terminate();
    await until(() => pids.every((pid) => os.stateOf(pid) === ''));
  }
  if (process.platform === 'linux') await until(() => os.children().length === 0);
});

test('calls after the exit are silent, and touch no newer terminal', async () => {
  const old = spawn('true');
  await old.exited;
  const newer = await rawSh('head -c 1; stty size');
  assert.deepEqual(
    [old.write('x'), old.resize(33, 11), old.kill(), old.pause(), old.resume(), old.clear()],
    [false, ...Array(5)],
  );
  newer.write('!');
  assert.equal(await outputOf(newer), '!24 80');
  assert.equal(old.cols, 80);
});

test(
  'calls after the exit make no system call',
  needs.linux,
  needs.realKernel,
  needs.program('strace'),
  () => {
    const log = scratchFile('log');
    const body = async (pty, _, require) => {
      const dead = pty.spawn('true');
      dead.kill('SIGCONT');
      await dead.exited;
      const mark = (name) => require('node:fs').existsSync(name);
      mark('/begin');
      dead.write('x');
      dead.resize(9, 9);
      dead.kill();
      dead.sendSignal(9, 'all');
      void dead.process;
      dead.foreground();
      dead.modes();
      dead.destroy();
      return mark('/end');
    };
    inHost(body, { via: ['strace', '-o', log, '-e', 'trace=%file,%desc,%process,%signal'] });
    const [, between] = fs.readFileSync(log, 'utf8').match(/"\/begin".*\n([^]*?).*"\/end"/);
    // The engine may grow its heap, or wake its own threads through an eventfd.
    assert.equal(between.replace(/^(mmap|write\(\d+, "\\1\\0).*\n/gm, ''), '');
  },
);

test(
  'a process that inherits the pid gets no signal',
  { 'a pid namespace': os.hasPrivatePids() },
  needs.realKernel,
  () => {
    const result = inHost(
      async (pty, _, require) => {
        const dead = pty.spawn('true');
        const handle = pty.createHandle({ process: dead });
        await dead.exited;
        require('node:fs').writeFileSync('/proc/sys/kernel/ns_last_pid', `${dead.pid - 1}`);
        const heir = pty.spawn('sh', ['-c', 'read go']);
        dead.kill();
        dead.sendSignal('SIGKILL', 'all');
        handle.forceKill();
        await dead.terminate({ graceMs: 0 });
        dead.destroy();
        heir.write('\r');
        return [heir.pid === dead.pid, (await heir.exited).cause];
      },
      { via: os.PRIVATE_PIDS },
    );
    assert.deepEqual(result, [true, { kind: 'exited', exitCode: 0 }]);
  },
);

test(
  'a child that someone else reaped has an unknown status, never a success',
  needs.linux,
  needs.realKernel,
  needs.program('cc'),
  () => {
    // Node resets signal dispositions as it starts, so the library does it when it is loaded.
    const source = scratchFile(
      'reaper.c',
      '#include <signal.h>\n__attribute__((constructor)) static void f(void) { signal(SIGCHLD, SIG_IGN); }',
    );
    assert.equal(spawnSync('cc', ['-shared', '-fPIC', '-o', `${source}.node`, source]).status, 0);
    const exit = inHost(
      async (pty, library, require) => {
        require('node:assert').throws(() => process.dlopen({ exports: {} }, library), /self-register/);
        return pty.spawn('true').exited;
      },
      { data: `${source}.node` },
    );
    assert.deepEqual(exit, {
      exitCode: -1,
      signal: 0,
      cause: { kind: 'unknown', reason: 'host_status_unavailable' },
      shellStatus: 255,
    });
  },
);

test(
  'idle terminals cost no thread, three descriptors each and no wake-up',
  needs.linux,
  needs.realKernel,
  async () => {
    await spawn('true').exited;
    const before = { threads: os.threadCount(), fds: os.fdCount() };
    await Promise.all(Array.from({ length: 100 }, () => sh('echo up; exec sleep 100').waitFor('\n')));
    await until(os.settled(os.ioWakeUps));
    assert.ok(os.threadCount() <= before.threads);
    assert.equal(os.fdCount() - before.fds, 300);
  },
);

test(
  'finished terminals leave no descriptor or zombie, without help from the collector',
  needs.linux,
  async () => {
    const kept = [];
    const batch = () =>
      Promise.all(Array.from({ length: 20 }, () => kept[kept.push(spawn('true')) - 1].exited));
    await batch();
    const before = os.fdCount();
    for (let round = 0; round < 20; round++) await batch();
    assert.deepEqual([os.fdCount(), os.children()], [before, []]);
  },
);
