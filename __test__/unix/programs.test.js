'use strict';
// Real programs, read through a real emulator.

const fs = require('node:fs');
const { assert, test, needs, spawn, until, scratch, scratchFile } = require('../support');
const { stateOf } = require('../support/os');
const { screenOf } = require('../support/screen');

const options = {
  name: 'xterm-256color',
  env: {
    PATH: process.env.PATH,
    HOME: scratch(),
    LC_ALL: process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8',
    PS1: 'ready$ ',
  },
};

test('bash controls jobs: Ctrl-Z, fg and Ctrl-C', needs.program('bash'), async () => {
  const pty = spawn('bash', ['--norc', '--noprofile'], options);
  const screen = screenOf(pty);
  const foregroundIs = (name) => until(() => pty.foreground()?.name === name);
  await screen.shows(/ready\$/);
  pty.write('sleep 100\r');
  await foregroundIs('sleep');
  pty.write('\x1a');
  await screen.shows(/Stopped.*sleep 100/);
  await foregroundIs('bash');
  pty.write('fg\r');
  await foregroundIs('sleep');
  // The job gets the terminal a moment before it is continued.
  await until(() => stateOf(pty.foreground().pid) === 'S');
  pty.write('\x03');
  await foregroundIs('bash');
  pty.write('echo "status $?"; exit 3\r');
  await screen.shows(/^status 130$/m);
  assert.equal((await pty.exited).exitCode, 3);
});

test('vim edits and saves a file', needs.program('vim'), async () => {
  const file = scratchFile('note.txt', 'first\n');
  const pty = spawn('vim', ['-u', 'NONE', '-N', '-n', file], options);
  const screen = screenOf(pty);
  await screen.shows(/^first\n~/);
  pty.write('oünï 語\x1b');
  await screen.shows(/^first\nünï 語\n~/);
  pty.write(':wq\r');
  assert.equal((await pty.exited).exitCode, 0);
  assert.equal(fs.readFileSync(file, 'utf8'), 'first\nünï 語\n');
});

test('less pages, and repaints after a resize', needs.program('less'), async () => {
  const lines = Array.from({ length: 100 }, (_, at) => `line ${at + 1}\n`).join('');
  const pty = spawn('less', [scratchFile('lines', lines)], { ...options, rows: 10 });
  const screen = screenOf(pty);
  await screen.shows(/^line 1\n[^]*line 9\n/);
  screen.resize(80, 20);
  await screen.shows(/line 19\n/);
  pty.write('G');
  await screen.shows(/line 100\n\(END\)/);
  pty.write('q');
  assert.equal((await pty.exited).exitCode, 0);
});

test("Python's prompt computes, is interrupted, and ends on Ctrl-D", needs.program('python3'), async () => {
  const pty = spawn('python3', ['-q'], { ...options, envMode: 'merge' });
  const screen = screenOf(pty);
  await screen.shows(/>>>/);
  pty.write('print("語", 6 * 7); __import__("time").sleep(100)\r');
  await screen.shows(/^語 42$/m);
  pty.write('\x03');
  await screen.shows(/KeyboardInterrupt\n>>>/);
  pty.write('\x04');
  assert.equal((await pty.exited).exitCode, 0);
});
