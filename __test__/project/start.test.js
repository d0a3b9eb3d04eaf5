'use strict';
// `npm start`.

const path = require('node:path');
const { assert, ferropty, root, NODE, test, spawn, until } = require('../support');

const START = path.join(root, 'scripts/start.js');
const unix = { Unix: process.platform !== 'win32' };

test('with no terminal and no program, it gives a demonstration', unix, async () => {
  assert.match((await ferropty.run(NODE, [START], { check: true })).stdout, /100 by 30[^]*Hello, ferropty/);
});

test('it runs a program, and passes on piped input, its end and the status', unix, async () => {
  const { stdout, exitCode } = await ferropty.run(NODE, [START, 'sh', '-c', 'tr a-z A-Z; exit 4'], {
    input: 'word',
  });
  assert.deepEqual([stdout.includes('WORD'), exitCode], [true, 4]);
  assert.equal((await ferropty.run(NODE, [START, 'no-such-program'])).exitCode, 127);
});

test("on a terminal it opens the user's shell, raw, and follows resizes", unix, async () => {
  const pty = spawn(NODE, [START], { envMode: 'merge', env: { SHELL: '/bin/sh', PS1: 'inner>' } });
  await pty.waitFor('inner>');
  await until(() => !pty.modes().canonical);
  pty.resize(99, 33);
  await until(async () => pty.write('stty size\r') && (await pty.waitFor(/\d+ \d+\r\n/)).includes('33 99'));
  pty.write('exit 5\r');
  assert.equal((await pty.exited).exitCode, 5);
});
