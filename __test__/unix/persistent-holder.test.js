'use strict';
// The holder as a process: what it has of the app, and what it outlives.

const { spawnSync } = require('node:child_process');
const { randomBytes } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const {
  NODE,
  assert,
  copyOfPackage,
  inHost,
  needs,
  root,
  scratch,
  scratchFile,
  test,
  until,
} = require('../support');
const { isRunning, settled } = require('../support/os');
const { filesIn, holderGone, startApp, terminalsFor } = require('../support/persistent');
const { xterm, write, stateOf, textOf } = require('../support/xterm');

const proc = (pid, name) => fs.readFileSync(`/proc/${pid}/${name}`, 'latin1');
const onLinux = { ...needs.linux, ...needs.realKernel };

test(
  'vim survives an app that is killed and a package that is deleted, with the history behind it',
  needs.program('vim'),
  async (t) => {
    const { dir } = terminalsFor(t);
    const [oldCopy, newCopy, file] = [copyOfPackage(), copyOfPackage(), scratchFile('note', 'first line\n')];
    const { kill, result: allOutput } = await startApp(
      t,
      async (_, { oldCopy, dir, file }, require) => {
        const env = { PATH: process.env.PATH, HOME: dir, PS1: '$ ' };
        const options = { name: 'xterm-256color', env, screen: true };
        const pty = await require(`${oldCopy}/lib`)
          .persistent('test', { dir })
          .spawn('one', 'sh', [], options);
        let output = '';
        pty.onData((text) => (output += text));
        pty.write(`seq 100; vim -u NONE -N -n -c 'set showmode mouse=a' ${file}\r`);
        await pty.screen.waitFor(/^first line\n~/);
        pty.press('o', ...'unsaved');
        await pty.screen.waitFor(/\nunsaved\n[^]*-- INSERT --/);
        await pty.screen.settled();
        return output;
      },
      { oldCopy, dir, file },
    );
    await kill();
    fs.rmSync(oldCopy, { recursive: true });

    const pty = await require(`${newCopy}/lib`).persistent('test', { dir }).attach('one', { screen: true });
    const [before, after] = [0, 1].map(() => xterm({ cols: 80, rows: 24, scrollback: 1000 }));
    await write(before, allOutput);
    pty.onData((text) => after.write(text));
    await until(() => textOf(after) === textOf(before));
    await write(after, '');
    assert.deepEqual(stateOf(after), stateOf(before));
    assert.deepEqual([after.buffer.active.type, after.modes.applicationCursorKeysMode], ['alternate', true]);
    assert.notEqual(after.modes.mouseTrackingMode, 'none');

    pty.press('Up', 'End', '!', 'Escape');
    await pty.screen.waitFor(/^first line![^]*~$/);
    pty.press(...':wq', 'Enter');
    await pty.screen.waitFor(/100\n\$$/);
    assert.match(pty.screen.text({ scrollback: true }), /seq 100;[^]*\b1\n2\n3\n[^]*\n99\n100\n/);
    assert.equal(fs.readFileSync(file, 'utf8'), 'first line!\nunsaved\n');
  },
);

test(
  'an app whose package has been deleted can still spawn',
  { Linux: process.platform === 'linux' },
  async (t) => {
    const [{ dir }, copy] = [terminalsFor(t), copyOfPackage()];
    const { persistent } = require(`${copy}/lib`);
    await persistent('test', { dir }).spawn('one', 'cat');
    fs.rmSync(copy, { recursive: true });
    assert.equal((await (await persistent('test', { dir }).spawn('two', 'true')).exited).exitCode, 0);
  },
);

test('a package without its holder says where it looked, and another program is not taken for it', async (t) => {
  const [{ dir }, copy] = [terminalsFor(t), copyOfPackage()];
  const holder = path.join(copy, 'build/Release/ferropty-holder');
  fs.rmSync(holder);
  const spawn = (holderPath) =>
    require(`${copy}/lib`).persistent('test', { dir, holderPath }).spawn('one', 'true');
  await assert.rejects(
    spawn(),
    ({ code, message }) => code === 'ERR_PTY_NO_HOLDER' && message.includes(holder),
  );
  await assert.rejects(spawn(scratchFile('other', '#!/bin/sh\nexit 7', { mode: 0o755 })), {
    code: 'ERR_PTY_NO_HOLDER',
    message: /status: 7/,
  });
  await (
    await spawn(path.join(root, 'build/Release/ferropty-holder'))
  ).exited;
  assert.match(
    spawnSync(path.join(root, 'build/Release/ferropty-holder'), {
      stdio: ['ignore', 'pipe', 'pipe'],
      encoding: 'utf8',
    }).stderr,
    /not run by hand/,
  );
});

test(
  "the holder has none of the app's descriptors, signal state, directory, session or environment",
  onLinux,
  (t) => {
    const { dir } = terminalsFor(t);
    const [cwd, inherited] = [scratch(), scratchFile('inherited', '')];
    const { pid, holderPid, appPid } = inHost(
      async ({ persistent }, dir) => {
        const pty = await persistent('test', { dir }).spawn('one', 'sleep', ['100'], { cwd: '.' });
        await pty.detach();
        return { pid: pty.pid, holderPid: pty.holderPid, appPid: process.pid };
      },
      { data: dir, via: ['sh', '-c', `cd ${cwd}; trap '' USR1 TERM; exec "$@" 9<${inherited}`, 'sh'] },
    );
    const files = fs
      .readdirSync(`/proc/${holderPid}/fd`)
      .map((fd) => fs.readlinkSync(`/proc/${holderPid}/fd/${fd}`));
    assert.ok(!files.includes(inherited), `${files}`);
    for (const fd of [0, 1, 2]) assert.equal(fs.readlinkSync(`/proc/${holderPid}/fd/${fd}`), '/dev/null');
    assert.deepEqual(
      [holderPid, pid].map((id) => fs.readlinkSync(`/proc/${id}/cwd`)),
      ['/', cwd],
    );
    assert.equal(proc(holderPid, 'environ'), '');
    assert.match(proc(holderPid, 'status'), /^SigIgn:\s+0+$/m);
    assert.match(proc(pid, 'status'), /^SigBlk:\s+0+\nSigIgn:\s+0+$/m);
    const [, parent, , session] = proc(holderPid, 'stat').split(') ')[1].split(' ').map(Number);
    assert.deepEqual([parent === appPid, session], [false, holderPid]);
  },
);

test("the child's environment is not in the holder's memory or files", onLinux, needs.root, async (t) => {
  const { dir, sh } = terminalsFor(t);
  const [secret, marker] = [randomBytes(12).toString('hex'), randomBytes(12).toString('hex')];
  const env = { PATH: process.env.PATH, SHORT: secret, LONG: `"${secret}\n`.repeat(4000) };
  const pty = await sh('one', 'echo "${#SHORT}"; exec cat', { env, meta: marker });
  await pty.waitFor('24');
  const memory = fs.openSync(`/proc/${pty.holderPid}/mem`);
  t.after(() => fs.closeSync(memory));
  const regions = [...proc(pty.holderPid, 'maps').matchAll(/^(\w+)-(\w+) rw/gm)].map(([, from, to]) => {
    const bytes = Buffer.alloc(parseInt(to, 16) - parseInt(from, 16));
    fs.readSync(memory, bytes, 0, bytes.length, BigInt(`0x${from}`));
    return bytes;
  });
  const files = filesIn(dir)
    .filter((file) => !file.endsWith('.sock'))
    .map((file) => fs.readFileSync(file));
  for (const places of [regions, files])
    assert.deepEqual(
      [marker, secret].map((text) => places.some((bytes) => bytes.includes(text))),
      [true, false],
    );
});

test('an idle holder never wakes up', onLinux, async (t) => {
  const { terminals, sh } = terminalsFor(t);
  const pty = await sh('one', 'echo ready; exec cat', { expireAfterMs: 3_600_000 });
  await pty.waitFor('ready');
  await terminals.list();
  const switches = () =>
    fs
      .readdirSync(`/proc/${pty.holderPid}/task`)
      .map((id) => proc(pty.holderPid, `task/${id}/status`).match(/^vol.*/m))
      .join();
  for (const step of [() => {}, () => pty.detach()]) {
    await step();
    await until(settled(switches));
    const before = switches();
    // That nothing happens has no event to wait for.
    await require('node:timers/promises').setTimeout(600);
    assert.equal(switches(), before);
  }
});

test('SIGTERM makes the holder hang up its child and record the exit', async (t) => {
  const { sh, entry } = terminalsFor(t);
  const pty = await sh('one', 'trap "exit 6" HUP; echo ready; while :; do sleep 0.02; done');
  await pty.waitFor('ready');
  await pty.detach();
  process.kill(pty.holderPid, 'SIGTERM');
  await holderGone(pty);
  assert.deepEqual([(await entry('one')).exit.exitCode, isRunning(pty.pid)], [6, false]);
});

test('the app keeps no descriptor, child or spawn option of a terminal that it has let go', onLinux, (t) => {
  const result = inHost(
    async ({ persistent }, dir, require) => {
      const { collectGarbage, until } = require('.');
      const { children, fdCount } = require('./os');
      const terminals = persistent('test', { dir });
      const [kept, references] = [[], []];
      const spawn = async (id, file) => {
        const options = { env: { PATH: process.env.PATH }, meta: {} };
        references.push(...[options, options.env, options.meta].map((object) => new WeakRef(object)));
        kept.push(await terminals.spawn(id, file, [], options));
        return kept.at(-1);
      };
      await (
        await spawn('warm-up', 'true')
      ).exited;
      await collectGarbage();
      const before = fdCount();
      await (
        await spawn('exits', 'true')
      ).exited;
      await (await spawn('stays', 'cat')).detach();
      kept.push(await terminals.attach('stays', { readOnly: true }));
      await terminals.remove('stays');
      await until(() => fdCount() <= before);
      await collectGarbage();
      return [children(), references.filter((reference) => reference.deref()).length, kept.length];
    },
    { data: terminalsFor(t).dir },
  );
  assert.deepEqual(result, [[], 0, 4]);
});

const canMount = { 'a mount namespace': spawnSync('unshare', ['-rm', 'true']).status === 0 };

test(
  "in a unit of the user's systemd it asks for a scope of its own, and does without (simulated)",
  onLinux,
  canMount,
  (t) => {
    const cgroup = scratchFile('cgroup', '0::/user.slice/user-0.slice/user@0.service/app.slice/app.scope\n');
    for (const ending of ['shift 5; exec "$@"', 'exit 1']) {
      const standIn = scratchFile(
        'systemd-run',
        `#!/bin/sh\necho "$XDG_RUNTIME_DIR $*" >"$0.log"; ${ending}`,
        { mode: 0o755 },
      );
      const exitCode = inHost(
        async ({ persistent }, dir) =>
          (await (await persistent('test', { dir }).spawn('one', 'true')).exited).exitCode,
        {
          data: terminalsFor(t).dir,
          via: ['unshare', '-rm', 'sh', '-c', 'mount --bind "$0" /proc/$$/cgroup && exec "$@"', cgroup],
          env: { PATH: `${path.dirname(standIn)}:${process.env.PATH}`, XDG_RUNTIME_DIR: '/run/none' },
        },
      );
      assert.equal(exitCode, 0);
      assert.match(
        fs.readFileSync(`${standIn}.log`, 'utf8'),
        /^\/run\/none --user --scope .* -- \S+ferropty-holder\n$/,
      );
    }
  },
);

test("with scope: 'tree', what the child left can still be ended, by its client or by remove", async (t) => {
  const { terminals, dir, entry } = terminalsFor(t);
  async function leaveDaemon(id) {
    const script = `console.log(child_process.spawn('sleep', ['100'], { detached: true, stdio: 'ignore' }).pid + '.');
      process.stdin.on('data', () => process.exit())`;
    const pty = await terminals.spawn(id, NODE, ['-e', script], { scope: 'tree' });
    const daemon = parseInt(await pty.waitFor('.'));
    pty.write('\r');
    return { pty, daemon };
  }
  const watched = await leaveDaemon('watched');
  await watched.pty.exited;
  assert.deepEqual(
    (await watched.pty.processes()).map(({ pid }) => pid),
    [watched.daemon],
  );
  await watched.pty.terminate();

  const unwatched = await leaveDaemon('unwatched');
  await unwatched.pty.detach();
  await until(async () => (await entry('unwatched')).state === 'exited');
  const reader = await terminals.attach('unwatched', { readOnly: true });
  await reader.exited;
  assert.equal((await reader.processes())[0].pid, unwatched.daemon);
  await terminals.remove('unwatched');
  for (const { pty, daemon } of [watched, unwatched]) {
    assert.equal(isRunning(daemon), false);
    await holderGone(pty);
  }

  // The holder goes with the last of them, and takes them with it at SIGTERM.
  const [ending, stopped] = [await leaveDaemon('ending'), await leaveDaemon('stopped')];
  await Promise.all([ending.pty.exited, stopped.pty.exited]);
  process.kill(ending.daemon, 'SIGKILL');
  process.kill(stopped.pty.holderPid, 'SIGTERM');
  for (const { pty, daemon } of [ending, stopped]) {
    await holderGone(pty);
    assert.equal(isRunning(daemon), false);
  }
  assert.deepEqual(filesIn(dir), []);
});
