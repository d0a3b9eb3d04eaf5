'use strict';
// Many persistent terminals at once, and then races of every call on one id.

const fs = require('node:fs');
const { setTimeout } = require('node:timers/promises');
const { assert, ferropty, removeAll, scratch, until } = require('../__test__/support');
const { filesIn } = require('../__test__/support/persistent');
const { random, repeat, size, stage } = require('./harness');

const dir = scratch();
const terminals = ferropty.persistent('soak', { dir });

function runsFromDir(pid) {
  try {
    return fs.readlinkSync(`/proc/${pid}/exe`).startsWith(dir);
  } catch {
    return false;
  }
}

async function assertNothingIsLeft() {
  await removeAll(terminals);
  await until(() => !fs.readdirSync('/proc').some(runsFromDir), 'no holder is left');
  assert.deepEqual(filesIn(dir), []);
}

async function crowd() {
  const ids = Array.from({ length: size }, (_, at) => `${at}`);
  await Promise.all(ids.map(async (id) => (await terminals.spawn(id, 'cat')).detach()));
  assert.deepEqual(
    (await terminals.list()).map(({ id, state }) => id + state).sort(),
    ids.map((id) => `${id}running`).sort(),
  );
  const all = await Promise.all(ids.map((id) => terminals.attach(id, { screen: true })));
  all.forEach((pty) => pty.write(`${pty.id}\r`));
  assert.deepEqual(
    await Promise.all(all.map((pty) => pty.screen.waitFor(`${pty.id}\n${pty.id}`))),
    ids.map((id) => `${id}\n${id}`),
  );
  console.log(`${size} terminals answered`);
}

async function races() {
  const counts = {};
  const count = (outcome) => (counts[outcome] = (counts[outcome] ?? 0) + 1);
  const expecting = (code) => (error) => (assert.equal(error.code, code, error), count(code));
  /** A client that stays gets the true exit, whoever ends the terminal. */
  async function use(pty) {
    count('opened');
    if (random(2) === 0) return pty.detach();
    const { cause } = await pty.exited;
    assert.ok(cause.exitCode === 3 || cause.signal === 1, JSON.stringify(cause));
  }
  const calls = [
    () =>
      terminals
        .spawn('one', 'sh', ['-c', `sleep 0.0${random(3)}; exit 3`])
        .then(use, expecting('ERR_PTY_EXISTS')),
    () => terminals.attach('one', { readOnly: random(2) === 0 }).then(use, expecting('ERR_PTY_NOT_FOUND')),
    async () => count(`removed: ${await terminals.remove('one')}`),
    async () =>
      assert.match((await terminals.list()).map(({ state }) => state).join(), /^(running|exited|)$/),
  ];
  await repeat(20 * size, 6, async () => {
    await setTimeout(random(10));
    await calls[random(1000) % calls.length]();
  });
  console.log(`${20 * size} calls raced on one id:`, counts);
}

stage(async () => {
  for (const part of [crowd, races]) await part().finally(assertNothingIsLeft);
});
