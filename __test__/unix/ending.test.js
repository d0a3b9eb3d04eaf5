'use strict';
// terminate and run claim no more than they have seen, however hard it is to see.

const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { assert, ferropty, test, needs, sh, until, scratchFile, inHost } = require('../support');
const os = require('../support/os');

const hasPrivatePids = { 'a pid namespace': os.hasPrivatePids() };

/** In a host: terminates a shell whose job, in another group, takes a while to clean up. */
async function terminateSlowJob(pty, { file, takesFds }, require) {
  const fs = require('node:fs');
  const job = `trap 'sleep 0.2; echo clean >${file}' TERM; echo "<$$>"; while :; do sleep 0.05; done`;
  const terminal = pty.spawn('bash', ['-c', 'set -m; (trap "" HUP; exec sh -c "$0") & wait', job]);
  const pid = Number((await terminal.waitFor('>')).match(/<(\d+)>/)[1]);
  const { takeAllFds } = require('./os');
  const hoard = takesFds ? takeAllFds() : [];
  const retake = setInterval(() => takesFds && takeAllFds(hoard), 1);
  await terminal.terminate({ killSignal: 'SIGTERM', graceMs: 1500 });
  clearInterval(retake);
  hoard.forEach((fd) => fs.closeSync(fd));
  // A process that still runs would go on writing the file.
  const cleanUp = fs.readFileSync(file, 'utf8');
  fs.writeFileSync(file, '');
  try {
    process.kill(pid, 'SIGTERM');
    await require('node:timers/promises').setTimeout(500);
  } catch {
    // It has been reaped as well.
  }
  return [cleanUp, fs.readFileSync(file, 'utf8')];
}

const WITHOUT_PROC = [...os.PRIVATE_PIDS, 'sh', '-c', 'mount -t tmpfs none /proc && exec "$@"', 'sh'];
const FOREIGN_PROC = os.PRIVATE_PIDS.filter((word) => word !== '--mount-proc');

for (const [where, via, need] of [
  ['whose descriptors stay used up', os.FEW_FDS, {}],
  ['that has no descriptor and reaps no orphan', [...os.PRIVATE_PIDS, ...os.FEW_FDS], hasPrivatePids],
  ['with an empty /proc', WITHOUT_PROC, hasPrivatePids],
  ["with another namespace's /proc", FOREIGN_PROC, hasPrivatePids],
]) {
  test(
    `terminate asks, waits and kills in a host ${where}`,
    needs.usualLaunch,
    needs.linux,
    needs.realKernel,
    need,
    () => {
      const data = { file: scratchFile('log', ''), takesFds: via.includes(os.FEW_FDS[2]) };
      assert.deepEqual(inHost(terminateSlowJob, { via, data }), ['clean\n', '']);
    },
  );
}

test(
  'processes and ports reject when they cannot look',
  needs.linux,
  needs.realKernel,
  hasPrivatePids,
  () => {
    const body = async (pty, takesFds, require) => {
      const terminal = pty.spawn('sleep', ['100']);
      const hoard = takesFds ? require('./os').takeAllFds() : [];
      const codes = [];
      for (const name of ['processes', 'ports']) codes.push(await terminal[name]().catch(({ code }) => code));
      hoard.forEach((fd) => require('node:fs').closeSync(fd));
      terminal.kill();
      return codes;
    };
    assert.deepEqual(inHost(body, { via: os.FEW_FDS, data: true }), ['EMFILE', 'EMFILE']);
    for (const via of [WITHOUT_PROC, FOREIGN_PROC])
      assert.deepEqual(inHost(body, { via }), ['ENOENT', 'ENOENT']);
  },
);

test(
  'a job that forks and exits without pause gets its grace, and then ends',
  needs.usualLaunch,
  needs.realProcessor,
  needs.program('cc'),
  async () => {
    const hopper = scratchFile('hopper');
    assert.equal(spawnSync('cc', ['-w', '-o', hopper, require.resolve('../support/hopper.c')]).status, 0);
    const endings = {
      async terminate(log) {
        const pty = sh(`${hopper} ${log} & exec sleep 100`);
        await pty.waitFor('up');
        const began = performance.now();
        await pty.terminate({ graceMs: 50 });
        assert.ok(performance.now() - began >= 50, 'it had its grace');
      },
      run: (log) => ferropty.run('sh', ['-c', `${hopper} ${log} &`]),
    };
    for (let round = 0; round < 5; round++) {
      for (const [name, end] of Object.entries(endings)) {
        const log = scratchFile('hops', '');
        try {
          await end(log);
          const hops = fs.statSync(log).size;
          await until(os.settled(() => fs.statSync(log).size));
          assert.equal(fs.statSync(log).size, hops, `it outlived ${name}`);
          assert.ok(hops < 20_000, `it came to its own bound before ${name} caught it`);
        } finally {
          fs.rmSync(log);
        }
      }
    }
  },
);

for (const pty of [false, true]) {
  test(`a run on ${pty ? 'a terminal' : 'pipes'} that ended while its host was stopped is no timeout`, () => {
    const result = inHost(
      async (ferropty, pty) => {
        // The second shell is in a session of its own, and wakes the host after the deadline.
        const [file, args] = ['sh', ['-c', `sleep 2; kill -CONT ${process.pid}`]];
        const waker = ferropty.run(file, args);
        const script = `sleep 0.1; kill -STOP ${process.pid}; printf done`;
        const { stdout, exitCode } = await ferropty.run('sh', ['-c', script], { timeout: 1000, pty });
        await waker;
        return [stdout, exitCode];
      },
      { data: pty },
    );
    assert.deepEqual(result, ['done', 0]);
  });
}

/** In the first version of cgroups, a frozen process sleeps through SIGKILL. */
const FREEZER = '/sys/fs/cgroup/freezer';
const hasFreezer = {
  'the cgroup freezer': spawnSync('test', ['-w', `${FREEZER}/cgroup.procs`]).status === 0,
};

function freezer(t) {
  const folder = fs.mkdtempSync(path.join(FREEZER, 'ferropty-'));
  const state = path.join(folder, 'freezer.state');
  const thaw = () => fs.writeFileSync(state, 'THAWED');
  t.after(async () => {
    thaw();
    await until(() => spawnSync('rmdir', [folder]).status === 0);
  });
  return { thaw, freeze: (pid) => `echo ${pid} >${folder}/cgroup.procs; echo FROZEN >${state}` };
}

test(
  'a child that sleeps through SIGKILL does not hold up the deadline',
  needs.realKernel,
  hasFreezer,
  async (t) => {
    const { freeze, thaw } = freezer(t);
    const script = `echo $$; ${freeze('$$')}; exec sleep 100`;
    const runs = [false, true].map((pty) =>
      ferropty.run('sh', ['-c', script], { timeout: 500, pty }).catch((error) => error),
    );
    const failures = await Promise.all(runs);
    for (const { code, result } of failures)
      assert.deepEqual([code, result.cause.reason], ['ERR_PTY_TIMEOUT', 'stop_unverified']);
    thaw();
    await until(() => failures.every(({ result }) => os.stateOf(parseInt(result.stdout)) === ''));
  },
);

test(
  'a job that sleeps through SIGKILL makes run and terminate reject',
  needs.usualLaunch,
  needs.realKernel,
  hasFreezer,
  async (t) => {
    // The job is frozen only once it has let go of the output.
    const script = () =>
      `sleep 100 >/dev/null 2>&1 & until grep -q sleep /proc/$!/comm; do :; done; ${freezer(t).freeze('$!')}`;
    const pty = sh(`${script()}; echo frozen; exec sleep 100`);
    await pty.waitFor('frozen');
    const rejection = { code: 'ERR_PTY_TIMEOUT', message: /after SIGKILL/ };
    await Promise.all([
      assert.rejects(pty.terminate({ graceMs: 0 }), rejection),
      assert.rejects(ferropty.run('sh', ['-c', script()], { timeout: 1000 }), rejection),
    ]);
  },
);

test('process.exit kills the other groups of many runs', async () => {
  const file = scratchFile('pids', '');
  inHost(
    async (pty, file, require) => {
      const script = `set -m; sleep 100 & echo $! >>${file}; wait`;
      for (let count = 0; count < 30; count++) void pty.run('bash', ['-c', script]);
      await require('.').until(() => require('node:fs').readFileSync(file, 'utf8').split('\n').length > 30);
      console.log('null');
      process.exit();
    },
    { data: file },
  );
  await until(() => !fs.readFileSync(file, 'utf8').match(/\d+/g).some(os.isRunning));
});
