'use strict';
// What is particular to a shell in a persistent terminal. The other tests of shells run on one too.

const fs = require('node:fs');
const { assert, needs, once, refuses, scratch, scratchFile, test, until } = require('../support');
const { holderGone, startApp, terminalsFor } = require('../support/persistent');
const { SHELLS } = require('../support/shells');

const bash = (terminals) =>
  terminals.spawn('one', 'bash', ['--norc'], {
    shellIntegration: true,
    env: { PATH: process.env.PATH, HOME: scratch() },
  });

test(
  'a command outlives its app, and the next one finds the state, the directory and the variables',
  needs.program('bash'),
  async (t) => {
    const { terminals, dir, entry } = terminalsFor(t);
    await (await bash(terminals)).detach();
    const { kill } = await startApp(
      t,
      async ({ persistent }, dir) => {
        const { shell } = await persistent('test', { dir }).attach('one');
        await shell.exec('cd /usr; name=Ada');
        shell.exec('read line; cd /; (exit 3)');
        await new Promise((resolve) => shell.onCommand(resolve));
      },
      dir,
    );
    await kill();
    const pty = await terminals.attach('one');
    assert.deepEqual(
      [pty.shell.state, pty.shell.cwd, (await entry('one')).cwd, pty.screen],
      ['running', '/usr', '/usr', undefined],
    );
    assert.deepEqual(pty.shell.lastCommand, {
      phase: 'start',
      command: 'read line; cd /; (exit 3)',
      cwd: '/usr',
    });
    const watcher = await terminals.attach('one', { readOnly: true });
    const ends = [pty, watcher].map(({ shell }) => once(shell.onCommand));
    pty.write('Lovelace\r');
    for (const { phase, status, cwd } of await Promise.all(ends))
      assert.deepEqual([phase, status, cwd], ['end', 3, '/']);
    assert.equal((await pty.shell.exec('echo $name $line')).output, 'Ada Lovelace');
    await assert.rejects(watcher.shell.exec('true'), { code: 'ERR_PTY_NOT_ALLOWED' });
  },
);

test(
  'a detach rejects the call and leaves the command, and one too long is refused',
  needs.program('bash'),
  async (t) => {
    const { terminals } = terminalsFor(t);
    const [pty, file] = [await bash(terminals), scratchFile('done')];
    await refuses(() => pty.shell.exec(`: ${'x'.repeat(3e6)}`), 'command');
    const rejected = assert.rejects(pty.shell.exec(`read line; touch ${file}`), { code: 'ERR_PTY_DETACHED' });
    await once(pty.shell.onCommand);
    await Promise.all([pty.detach(), rejected]);
    assert.equal(pty.shell.state, 'unavailable');
    (await terminals.attach('one')).write('\r');
    await until(() => fs.existsSync(file));
  },
);

test('a terminal that was spawned without integration has no shell', async (t) => {
  const { terminals, sh } = terminalsFor(t);
  assert.deepEqual(
    [(await sh('one', 'cat')).shell, (await terminals.attach('one')).shell],
    [undefined, undefined],
  );
});

const POWERSHELL = SHELLS.find(({ kind }) => kind === 'pwsh')?.file;

test(
  'a shell that asks at every prompt is answered for a client that only runs commands',
  { PowerShell: POWERSHELL },
  needs.usualLaunch,
  async (t) => {
    const { terminals } = terminalsFor(t);
    const env = {
      PATH: process.env.PATH,
      HOME: scratch(),
      POWERSHELL_TELEMETRY_OPTOUT: '1',
      POWERSHELL_UPDATECHECK: 'Off',
    };
    await (
      await terminals.spawn('one', POWERSHELL, [], { shellIntegration: true, name: 'xterm-256color', env })
    ).detach();
    const { shell } = await terminals.attach('one');
    for (const word of ['one', 'two'])
      assert.equal((await shell.exec(`echo ${word}`, { timeout: 15_000 })).output, word);
  },
);

test(
  'the last command and directory are known after an exit, and the directory after a loss',
  needs.program('bash'),
  async (t) => {
    const { terminals, entry } = terminalsFor(t);
    const first = await bash(terminals);
    assert.equal(first.shell.lastCommand, undefined);
    await first.shell.exec(`cd /usr; (exit 4) # ${'é'.repeat(2000)}`);
    await first.detach();
    process.kill(first.holderPid, 'SIGTERM');
    await holderGone(first);
    const { command, status } = (await terminals.attach('one', { readOnly: true })).shell.lastCommand;
    assert.deepEqual([command.length, status], [1000, 4]);

    const second = await bash(terminals);
    await second.shell.exec('cd /usr');
    await second.shell.exec('true');
    process.kill(second.holderPid, 'SIGKILL');
    await holderGone(second);
    const { state, cwd } = await entry('one');
    assert.deepEqual([state, cwd], ['lost', '/usr']);
  },
);
