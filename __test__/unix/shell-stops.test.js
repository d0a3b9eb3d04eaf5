'use strict';
// Stops and questions where a shell's own ways are in the way.

const fs = require('node:fs');
const path = require('node:path');
const { assert, needs, test, until } = require('../support');
const { BASH, SERVER, SHELLS, pick, startShell, testEveryShell } = require('../support/shells');

const waitMs = 100_000;
const needsBash = { bash: BASH?.file };
const ZSH = SHELLS.find(({ kind }) => kind === 'zsh');

async function begun(shell, text) {
  const command = shell.start(text);
  await command.read({ waitMs, until: /^began/m });
  return command;
}

testEveryShell({
  async 'a stop drops the rest of a subshell, a sourced file and a question'(which) {
    const { shell, home } = startShell(which, { files: { lib: `${SERVER}\ntouch ran\n` } });
    const texts = pick(which, {
      bash: [
        `(cd . && ${SERVER} && touch ran)`,
        `echo a | while read a; do ${SERVER}; touch ran; done`,
        `a=$(${SERVER} >&2; touch ran)`,
        'source ./lib',
      ],
      fish: ['source ./lib', 'read -P began a', 'for n in 1 2; read -P began a; end'],
      pwsh: [],
    });
    for (const text of texts) {
      const { output } = await (await begun(shell, `${text}; touch ran`)).stop({ graceMs: waitMs });
      assert.ok(!fs.existsSync(path.join(home, 'ran')), text);
      if (text.startsWith('(') && which.kind === 'bash') assert.match(output, /bye/);
    }
  },

  async 'a Ctrl-C that comes with the command stops it'(which) {
    const { shell } = startShell(which);
    for (let count = 0; count < 3; count++) {
      const command = shell.start('/bin/sleep 1000', { graceMs: 200 });
      command.press('Ctrl+C');
      assert.notEqual((await command.done).status, 0);
    }
  },

  async 'text that begins with a dash is a command like any other'(which) {
    assert.notEqual((await startShell(which).shell.exec('--version')).status, 0);
  },
});

test(
  'a stop ends a subshell that ignores signals',
  needsBash,
  needs.linux,
  needs.usualLaunch,
  needs.realKernel,
  async () => {
    const { shell, home } = startShell(BASH);
    for (const signals of ['PIPE', 'PIPE TERM']) {
      const command = await begun(shell, `(trap '' ${signals}; ${SERVER}; touch ran)`);
      assert.match((await command.stop({ graceMs: waitMs })).output, /bye/);
      assert.ok(!fs.existsSync(path.join(home, 'ran')), signals);
    }
  },
);

test("a stop lets a subshell's EXIT trap finish", needsBash, async () => {
  const { shell, home } = startShell(BASH);
  const command = await begun(shell, `(trap 'sleep 0.1 && touch cleaned' EXIT; ${SERVER}; :)`);
  await command.stop({ graceMs: waitMs });
  assert.ok(fs.existsSync(path.join(home, 'cleaned')));
});

test('a command does not run on a substitution that was stopped', needsBash, async () => {
  const { shell, home } = startShell(BASH);
  for (let count = 0; count < 30; count++) {
    await (await begun(shell, `echo >ran "$(${SERVER} >&2; :)"`)).stop({ graceMs: waitMs });
    assert.ok(!fs.existsSync(path.join(home, 'ran')));
  }
});

test('a stopped substitution gives 130, and an earlier one survives', needsBash, async () => {
  const { shell, outputOf } = startShell(BASH);
  await outputOf('exec 7> >(while read line; do :; done); logger=$!');
  for (const text of ['echo began >&2; read a', 'echo began >&2; while :; do :; done', `${SERVER} >&2; :`]) {
    assert.equal((await (await begun(shell, `a=$(${text})`)).stop({ graceMs: waitMs })).status, 130, text);
    assert.equal(await outputOf('kill -0 $logger && echo alive'), 'alive');
  }
});

test('a stop types Ctrl-C for a picker in a substitution', needsBash, async () => {
  const { shell, home } = startShell(BASH);
  const picker = `sh -c 'trap "" INT; stty raw; echo began >&2; head -c1 >key'`;
  await (await begun(shell, `echo >ran "$(exec ${picker})"`)).stop({ graceMs: waitMs });
  assert.equal(fs.readFileSync(path.join(home, 'key'), 'latin1'), '\x03');
  assert.ok(!fs.existsSync(path.join(home, 'ran')));
});

test('a stop interrupts the program that a loop reads from', needsBash, async () => {
  const { shell, home } = startShell(BASH);
  const writer = `sh -c 'trap "echo >>interrupted; exit" INT; echo began; while :; do sleep 0.05; done'`;
  for (let count = 0; count < 10; count++) {
    const command = await begun(shell, `while read a; do echo $a; done < <(exec ${writer})`);
    await command.stop({ graceMs: waitMs });
  }
  assert.equal(fs.readFileSync(path.join(home, 'interrupted'), 'utf8'), '\n'.repeat(10));
});

test('a job that the command has resumed is stopped with it', needsBash, async () => {
  const { pty, shell } = startShell(BASH);
  const first = await begun(shell, `sh -c 'trap "" INT; echo began; exec sleep 1000'`);
  first.press('Ctrl+Z');
  await first.done;
  const resumed = shell.start('fg');
  await until(() => pty.process.endsWith('sleep'));
  assert.equal((await resumed.stop({ graceMs: 100 })).status, 143);
});

test('a second stop shortens the grace', needsBash, async () => {
  const text = `sh -c 'trap "" INT TERM; echo began; exec sleep 1000'`;
  const command = await begun(startShell(BASH).shell, text);
  void command.stop({ graceMs: 10 * waitMs });
  assert.equal((await command.stop({ graceMs: 0 })).status, 137);
});

test('a program that has replaced the shell gets no key of ours, and can be stopped', needsBash, async () => {
  const command = await begun(startShell(BASH).shell, `PS1='began> ' exec bash --norc`);
  command.press('Ctrl+C');
  await command.read({ waitMs, until: /\nbegan> $/ });
  command.write('echo $((6 * 7))\r');
  await command.read({ waitMs, until: /^42$/m });
  const error = await command.stop({ graceMs: 100 }).catch((error) => error);
  assert.equal(error.code, 'ERR_PTY_EXITED');
  assert.doesNotMatch(error.output, /8~/);
});

test(
  'a hook that asks gets its answer while commands wait',
  needsBash,
  needs.linux,
  needs.realKernel,
  async () => {
    const rc = `PROMPT_COMMAND='test ! -e ask || { rm ask; read -p "Sure? " answer; }'`;
    const { pty, shell, outputOf } = startShell(BASH, { rc });
    const [first, second] = [shell.start('touch ask'), outputOf('echo "$answer"')];
    await pty.screen.waitFor('Sure?');
    pty.write('yes\r');
    assert.deepEqual([(await first.done).status, await second], [0, 'yes']);
  },
);

test('input is not dropped for a command that never had a turn', needsBash, async () => {
  const { pty, shell } = startShell(BASH);
  pty.write('echo up; head -n 1 | rev\r');
  await pty.screen.waitFor(/^up$/m);
  const stopped = shell.start('true').stop();
  pty.write('olleh\r');
  await assert.rejects(stopped, { code: 'ABORT_ERR' });
  await pty.screen.waitFor('hello');
});

test('a status that set -e lets pass does not end bash after a long command', needsBash, async () => {
  const { shell, outputOf } = startShell(BASH);
  await shell.exec('set -e');
  assert.equal((await shell.exec(`: ${'x'.repeat(9000)}\nfalse && true`)).status, 1);
  assert.match(await outputOf('echo $-'), /e/);
});

test("zsh's select and vared are commands that ask", { zsh: ZSH?.file }, async () => {
  const { shell } = startShell(ZSH, { rc: 'setopt ignore_braces' });
  for (const [text, answer] of [
    ['select a in x y; do break; done', '2'],
    ['a=; vared -p "Name? " a', 'y'],
  ]) {
    const command = shell.start(`${text}; echo "got $a"`);
    await command.read({ waitMs, until: '?' });
    command.write(`${answer}\r`);
    assert.match((await command.done).output, /got y$/);
  }
});

// About one such stop in some hundreds leaves zsh 5.9 unable to run a hook.
test('zsh comes back from stops in a loop of builtins', { zsh: ZSH?.file }, async () => {
  const { shell, outputOf } = startShell(ZSH);
  await outputOf("trap 'mine=1' INT");
  for (let count = 0; count < 300; count++) {
    const command = await begun(shell, 'echo began; while :; do :; done');
    assert.equal((await command.stop()).status, 130);
  }
});

test("Ctrl-C ends a hook of bash's that hangs after a command", needsBash, async () => {
  const { pty, shell, outputOf } = startShell(BASH);
  await outputOf(`hook() { [[ -z $hangs ]] || { hangs=; sh -c 'echo in $0; exec sleep 1000' hook; }; }`);
  await outputOf(`PROMPT_COMMAND+=$'\\nhook'`);
  const { done } = shell.start('hangs=1');
  await pty.waitFor('in hook');
  pty.write('\x03');
  await done;
  assert.equal(await outputOf('echo ok'), 'ok');
});

test(
  'zsh edits its next line after a stop that made it skip its hooks',
  { zsh: ZSH?.file },
  needs.usualLaunch,
  async () => {
    const { pty, shell, outputOf } = startShell(ZSH);
    const long = `echo '${'words\n'.repeat(7000)}' >text`;
    for (let round = 0; round < 20; round++) {
      await outputOf('true');
      const controller = new AbortController();
      const watch = pty.onData((data) => data.includes(';start;') && controller.abort());
      await shell
        .exec(long, { signal: controller.signal })
        .catch((error) => assert.equal(error.name, 'AbortError'));
      watch.dispose();
      assert.equal(await outputOf('echo next'), 'next');
    }
  },
);

for (const which of SHELLS.filter(({ kind }) => kind === 'fish')) {
  const { name } = which;
  const needed = [{ [name]: which.file }, needs.usualLaunch];
  // An interrupt does this to fish about once in a hundred stops of a short command.
  const SKIP_FIRST_HOOK = 'function __ferropty_postexec --on-event fish_postexec; end';

  test(`${name} comes back to a slow prompt after a stop that made it skip a hook`, ...needed, async () => {
    const rc = 'function slow --on-event fish_prompt; sleep 1.5; and echo >>prompts; end';
    const { shell, outputOf } = startShell(which, { rc });
    const command = await begun(shell, `${SKIP_FIRST_HOOK}; echo began; while true; end`);
    assert.equal((await command.stop()).status, 130);
    assert.equal(await outputOf('count <prompts'), '2');
  });

  test(`${name} that has lost our hooks does not run a stopped command's input`, ...needed, async () => {
    const { pty, shell, home } = startShell(which);
    const lose = "functions --erase (functions --all | string match '__ferropty_*')";
    const command = await begun(shell, `${lose}; echo began; while true; end`);
    const stopped = command.stop({ graceMs: 0 });
    pty.write('\x15touch ran\r');
    await assert.rejects(stopped, { code: 'ERR_PTY_UNSUPPORTED' });
    pty.write('\x15math 12000 + 345\r');
    await pty.waitFor('12345');
    assert.ok(!fs.existsSync(path.join(home, 'ran')));
  });
}

for (const which of SHELLS.filter(({ kind }) => ['fish', 'zsh'].includes(kind))) {
  const needed = [{ [which.name]: which.file }, needs.usualLaunch, needs.realKernel];
  test(`${which.name}: a question that follows a Ctrl-C gets its answer`, ...needed, async () => {
    const { pty, shell } = startShell(which);
    const fish = 'read -P first a; read -P second b';
    const zsh = `sh -c 'trap "exit 0" INT; echo first; read a'; b=; vared -p second b`;
    for (const lead of ['', '# a comment\n']) {
      const command = shell.start(`${lead}${pick(which, { fish, zsh })}; echo "<$b>"`);
      await command.read({ waitMs, until: 'first' });
      // fish acts on an earlier Ctrl-C only at its next key, and then drops the whole command.
      await until(async () => ['waiting', 'listening'].includes(await pty.inputState()));
      command.write('\x03');
      await command.read({ waitMs, until: 'second' });
      command.write('answer\r');
      assert.match((await command.done).output, /<answer>$/);
    }
  });
}
