'use strict';
// Many terminals at once, each of which must answer for itself.

const { assert, ferropty } = require('../__test__/support');
const { children, fdCount, threadCount } = require('../__test__/support/os');
const { size, stage } = require('./harness');

const LIMITS = ['ENOSPC', 'EMFILE', 'ENFILE', 'EAGAIN'];

stage(async () => {
  await ferropty.spawn('true').exited;
  const before = { descriptors: fdCount(), threads: threadCount() };
  const crowd = [];
  try {
    while (crowd.length < size) crowd.push(ferropty.spawn('cat'));
  } catch (error) {
    assert.ok(LIMITS.includes(error.code), error);
    console.log(`The system's limit came first: ${error.message}`);
  }
  crowd.forEach((pty, at) => pty.write(`${at}\r`));
  const answers = await Promise.all(crowd.map((pty) => pty.waitFor(/\n.*\r\n/)));
  assert.deepEqual(
    answers,
    crowd.map((_, at) => `${at}\r\n${at}\r\n`),
  );
  console.log(
    `${crowd.length} terminals answered, with ${threadCount() - before.threads} more threads than one takes`,
  );

  const exits = await Promise.all(crowd.map((pty) => pty.terminate()));
  assert.ok(exits.every(({ signal }) => signal === 1));
  assert.deepEqual([fdCount(), children()], [before.descriptors, []]);
});
