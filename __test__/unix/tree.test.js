'use strict';
// With `scope: 'tree'`, what has left the terminal is still found and ended, and nothing else is.

const childProcess = require('node:child_process');
const fs = require('node:fs');
const support = require('../support');
const os = require('../support/os');

const { assert, ferropty, NODE, test, needs, spawn, sh, until, scratchFile, inHost, refuses } = support;
const { isRunning } = os;

const TREE = { scope: 'tree' };
const perl = needs.program('perl');
const pidsOf = async (pty) => (await pty.processes()).map(({ pid }) => pid);
const printedPid = async (pty) => Number((await pty.waitFor(/pid \d+;/)).match(/pid (\d+);/)[1]);

/** A script that forks twice, starts a session, prints its pid, closes its files and runs `rest`. */
const daemon = (rest = 'sleep 100', first = '') =>
  `perl -MPOSIX -e 'pipe R, W; if (fork) { close W; print <R>; exit } setsid; fork and exit; ${first};
     print W "pid $$;"; POSIX::close($_) for 0 .. 2; close W; ${rest}'`;

/** For a process that a test expects to survive. */
function killAfter(t, pid) {
  t.after(() => isRunning(pid) && process.kill(pid, 'SIGKILL'));
  return pid;
}

test('a daemon is listed, signalled and ended only with the option', perl, async (t) => {
  const [plain, tree] = [{}, TREE].map((options) => sh(`${daemon()}; exec sleep 100`, options));
  const [escaped, held] = [killAfter(t, await printedPid(plain)), await printedPid(tree)];
  assert.ok(!(await pidsOf(plain)).includes(escaped));
  const pids = await pidsOf(tree);
  assert.deepEqual([pids[0], pids.includes(held), pids.includes(escaped)], [tree.pid, true, false]);

  tree.sendSignal('SIGSTOP', 'all');
  await until(() => os.stateOf(held) === 'T');
  const [, exit] = await Promise.all([plain.terminate(), tree.terminate({ graceMs: Infinity })]);
  assert.deepEqual(exit.cause, { kind: 'signaled', signal: 1 });
  assert.deepEqual([isRunning(held), isRunning(escaped)], [false, true]);
});

test("after the child's exit it is reaped, and its tree can still be ended", perl, async () => {
  const pty = sh(`${daemon(undefined, '$SIG{HUP} = "IGNORE"')}; exit 3`, TREE);
  const pid = await printedPid(pty);
  assert.deepEqual((await pty.exited).cause, { kind: 'exited', exitCode: 3 });
  assert.equal(os.stateOf(pty.pid), '');
  assert.deepEqual(await pidsOf(pty), [pid]);
  assert.deepEqual([pty.sendSignal(0, 'all'), pty.sendSignal(0)], [true, false]);

  assert.equal((await pty.terminate({ graceMs: 20 })).exitCode, 3);
  assert.deepEqual([isRunning(pid), await pidsOf(pty), pty.sendSignal(0, 'all')], [false, [], false]);
});

test('each process gets a signal once, in the session or out of it', perl, async () => {
  const log = scratchFile('log', '');
  const note = (signal, text) => `$SIG{${signal}} = sub { open F, ">>${log}"; print F "${text}"; close F }`;
  const counter = `${note('USR1', 'x')}; ${note('USR2', '.')}`;
  const inSession = `perl -e '${counter}; $| = 1; print "up"; sleep 1 while 1'`;
  const pty = sh(`${daemon('sleep 1 while 1', counter)}; exec ${inSession}`, TREE);
  await pty.waitFor('up');
  pty.sendSignal('SIGUSR1', 'all');
  pty.sendSignal('SIGUSR2', 'all');
  await until(() => fs.readFileSync(log, 'utf8').replaceAll('x', '').length >= 2);
  assert.equal([...fs.readFileSync(log, 'utf8')].sort().join(''), '..xx');
});

test('a detached server with no environment keeps its port listed, and is ended', async () => {
  const serve = `const server = require('net').createServer().listen(0, '127.0.0.1', () =>
    console.log('pid ' + process.pid + '; port ' + server.address().port + ';'))`;
  const detach = `require('child_process')
    .spawn(${JSON.stringify(NODE)}, ['-e', ${JSON.stringify(serve)}], { detached: true, env: {} })
    .stdout.once('data', (text) => process.stdout.write(text, () => setTimeout(process.exit, 200)))`;
  const pty = spawn(NODE, ['-e', detach], TREE);
  const [, pid, port] = (await pty.waitFor(/port \d+;/)).match(/pid (\d+); port (\d+)/).map(Number);
  await pty.exited;
  assert.deepEqual(await pty.ports(), [{ pid, address: '127.0.0.1', port }]);
  await pty.terminate();
  assert.ok(!isRunning(pid));
});

test('a daemon that wipes its environment at once is found', needs.linux, perl, async () => {
  const pty = sh(`env -i ${daemon(undefined, '$0 = "x" x 4000')}`, { ...TREE, envMode: 'exact' });
  const pid = await printedPid(pty);
  await pty.exited;
  await pty.terminate();
  assert.ok(!isRunning(pid));
});

test(
  'what has shed the mark is ended too, if its parent or session shows it',
  needs.linux,
  perl,
  async () => {
    const stubborn = `perl -MPOSIX -e '$SIG{HUP} = "IGNORE"; setsid if shift; $| = 1; print "pid $$;"; sleep 100'`;
    const withParent = spawn('bash', ['-c', `ulimit -x 9 -m 999999; ${stubborn} 1 & wait`], TREE);
    const inSession = spawn('bash', ['-c', `ulimit -x 9 -m 999999; (${stubborn} &); read`], TREE);
    const pids = [await printedPid(withParent), await printedPid(inSession)];
    inSession.write('\r');
    await inSession.exited;
    await Promise.all([withParent, inSession].map((pty) => pty.terminate({ graceMs: 20 })));
    assert.deepEqual(pids.map(isRunning), [false, false]);
  },
);

test('a new tmux server is ended, with its panes', needs.program('tmux'), async () => {
  const tmux = `tmux -f /dev/null -S ${scratchFile('socket')}`;
  const pty = sh(`${tmux} new -d -P -F 'pid #{pid};pid #{pane_pid};.' 'exec sleep 100'`, TREE);
  const pids = [await printedPid(pty), await printedPid(pty)];
  await pty.exited;
  const listed = await pidsOf(pty);
  assert.ok(pids.every((pid) => listed.includes(pid)));
  await pty.terminate({ graceMs: 100 });
  assert.deepEqual(pids.map(isRunning), [false, false]);
});

test("other terminals and the host's children are left alone, even with its environment", perl, async (t) => {
  const pty = spawn(
    NODE,
    ['-e', 'setInterval(() => {}, 1e6); console.log(JSON.stringify(process.env) + "END")'],
    TREE,
  );
  const env = JSON.parse((await pty.waitFor('}END')).slice(0, -3));
  const others = [TREE, {}].map((options) => sh(daemon(), { ...options, env }));
  const pids = [childProcess.spawn('sleep', ['100'], { env, detached: true, stdio: 'ignore' }).pid];
  for (const other of others) pids.push(await printedPid(other));
  pids.forEach((pid) => killAfter(t, pid));
  assert.deepEqual(await pidsOf(pty), [pty.pid]);
  await pty.terminate({ killSignal: 'SIGKILL' });
  assert.deepEqual(pids.map(isRunning), [true, true, true]);
});

test('a tree includes those of a host inside it, and they exclude that host', perl, async () => {
  const body = async (pty, script) => {
    const inner = pty.spawn('/bin/sh', ['-c', script], { scope: 'tree', envMode: 'exact' });
    await inner.exited;
    console.log((await inner.processes()).map(({ pid }) => `pid ${pid};`).join('') + 'END');
  };
  const outer = spawn(NODE, support.hostArgs(body, daemon()), TREE);
  const pids = (await outer.waitFor('END')).match(/\d+/g).map(Number);
  await outer.exited;
  assert.deepEqual(await pidsOf(outer), pids);
  await outer.terminate();
  assert.deepEqual(pids.map(isRunning), [false]);
});

test('job control is as it was', needs.notGvisor, needs.program('bash'), async () => {
  const pty = spawn('bash', ['--norc', '-i'], TREE);
  pty.write('sleep 100\r');
  await until(() => pty.foreground()?.name === 'sleep');
  pty.write('\x1a');
  await pty.waitFor('Stopped');
  pty.write('echo "pid $$;"\r');
  assert.equal(await printedPid(pty), pty.pid);
});

for (const run of [ferropty.run, ferropty.runSync]) {
  test(`${run.name} leaves no daemon behind, on pipes or a terminal`, perl, async () => {
    for (const pty of [false, true]) {
      const { stdout, exitCode } = await run('sh', ['-c', daemon()], { ...TREE, pty });
      assert.deepEqual([exitCode, isRunning(stdout.match(/pid (\d+);/)[1])], [0, false]);
    }
  });
}

test("a run's daemon gets killSignal, and is killed when the host exits", perl, async () => {
  const log = scratchFile('log');
  const script = `${daemon(undefined, `$SIG{TERM} = sub { open F, ">${log}"; exit }`)}; sleep 100`;
  const controller = new AbortController();
  const options = { killSignal: 'SIGTERM', graceMs: Infinity, signal: controller.signal };
  const running = ferropty.run('sh', ['-c', script], {
    ...TREE,
    ...options,
    onOutput: () => controller.abort(),
  });
  await assert.rejects(running, { code: 'ABORT_ERR' });
  assert.ok(fs.existsSync(log));

  const body = (pty, script, require) => {
    const onOutput = (text) => process.exit(require('node:fs').writeSync(1, text.match(/\d+/)[0]) && 0);
    return pty.run('sh', ['-c', script], { scope: 'tree', onOutput });
  };
  const pid = inHost(body, { data: script });
  await until(() => !isRunning(pid));
});

test('a daemon that forks all the time is caught', needs.linux, needs.realKernel, perl, async () => {
  for (let round = 0; round < 3; round++) {
    const log = scratchFile('hops', '');
    // The bound keeps a failed test from using up the machine's pids where nobody reaps orphans.
    const hop = `for (1 .. 20000) { -e "${log}" or exit; syswrite F, "."; fork and _exit 0 }`;
    try {
      const pty = sh(daemon(`open F, ">>${log}"; ${hop}`, '$SIG{HUP} = "IGNORE"'), TREE);
      await pty.exited;
      await pty.terminate({ graceMs: 20 });
      const hops = fs.statSync(log).size;
      assert.ok(hops < 20_000, 'it came to its own bound');
      await until(os.settled(() => assert.equal(fs.statSync(log).size, hops)));
    } finally {
      fs.rmSync(log);
    }
  }
});

test(
  'a finished tree keeps no descriptor or zombie, and the host is as it was',
  needs.realKernel,
  perl,
  () => {
    const body = async (pty, script, require) => {
      const [{ until }, { fdCount, children }] = [require('.'), require('./os')];
      const limits = () => require('node:child_process').execSync('ulimit -a; ulimit -Ha; env').toString();
      await pty.run('true');
      const [fds, before] = [fdCount(), limits()];
      const kept = pty.spawn('sh', ['-c', script], { scope: 'tree' });
      await kept.exited;
      const [{ pid, ppid }] = await kept.processes();
      process.kill(pid, 'SIGKILL');
      await until(() => fdCount() === fds);
      return [ppid === process.pid, limits() === before, process.platform === 'linux' ? children() : []];
    };
    assert.deepEqual(inHost(body, { data: daemon() }), [false, true, []]);
  },
);

test('a tree is ended with no descriptor left', needs.linux, needs.realKernel, perl, () => {
  const body = async (pty, script, require) => {
    const terminal = pty.spawn('sh', ['-c', script], { scope: 'tree' });
    const pid = (await terminal.waitFor(/\d+;/)).match(/(\d+);/)[1];
    const fds = require('./os').takeAllFds();
    await terminal.terminate();
    fds.forEach((fd) => require('node:fs').closeSync(fd));
    return require('./os').isRunning(pid);
  };
  assert.equal(inHost(body, { data: `${daemon()}; sleep 100`, via: os.FEW_FDS }), false);
});

test('it needs no root, and follows a change of user', needs.root, needs.realKernel, perl, () => {
  const body = async (pty, script, require) => {
    const survives = async (options) => {
      const { stdout } = await pty.run('sh', ['-c', script], { scope: 'tree', cwd: '/', ...options });
      return require('./os').isRunning(stdout.match(/pid (\d+);/)[1]);
    };
    const asOther = await survives({ uid: 65534 });
    process.setuid(54321);
    return [asOther, await survives()];
  };
  assert.deepEqual(inHost(body, { data: daemon() }), [false, false]);
});

const privatePids = { 'private pids': needs.linux.Linux && os.hasPrivatePids() };
test("a stranger that gets a member's pid is not signalled", privatePids, needs.realKernel, () => {
  const body = async (pty, _, require) => {
    const terminal = pty.spawn('sleep', ['100'], { scope: 'tree' });
    await terminal.processes();
    await require('node:timers/promises').setTimeout(20);
    await terminal.terminate();
    const stranger = await require('.').until(() => {
      require('node:fs').writeFileSync('/proc/sys/kernel/ns_last_pid', `${terminal.pid - 1}`);
      const started = require('node:child_process').spawn('sleep', ['100'], {
        detached: true,
        stdio: 'ignore',
      });
      return started.pid === terminal.pid ? started : void started.kill();
    });
    const seen = [await terminal.processes(), terminal.sendSignal('SIGKILL', 'all')];
    await terminal.terminate();
    return [...seen, require('./os').isRunning(stranger.pid), stranger.kill()];
  };
  assert.deepEqual(inHost(body, { via: os.PRIVATE_PIDS }), [[], false, true, true]);
});

test('a bad scope names itself', async () => {
  await refuses(() => spawn('true', [], { scope: 'all' }), 'scope');
  await refuses(() => ferropty.run('true', [], { scope: true }), 'scope');
});

test('a host with no place for the mark is told so', needs.linux, needs.realKernel, () => {
  const body = (pty) => pty.run('true', [], { scope: 'tree' }).catch((error) => error.code);
  const via = ['bash', '-c', 'ulimit -x 9 -m 9999999; exec "$@"', 'bash'];
  assert.equal(inHost(body, { via }), 'ERR_PTY_UNSUPPORTED');
});
