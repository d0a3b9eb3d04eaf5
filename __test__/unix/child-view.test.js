'use strict';
// What a child is given, and what we tell of it.

const fs = require('node:fs');
const path = require('node:path');
const { assert, ferropty, test, needs, sh, outputOf, scratch, refuses } = require('../support');

const NOBODY = { uid: 65534, gid: 65534, cwd: '/' };

test('with uid the child owns its terminal, and can open it by name', needs.root, async () => {
  const script = 'stat -c %u "$(tty)"; echo name >"$(tty)"; echo stderr >/dev/stderr';
  assert.equal(await outputOf(sh(script, NOBODY)), '65534\nname\nstderr');
});

test("with uid a run's pipes can be opened by name, and /dev/null keeps its owner", needs.root, async () => {
  const owner = fs.statSync('/dev/null').uid;
  const args = ['-c', 'cat /dev/stdin >/dev/stdout; printf err >/dev/stderr'];
  for (const [options, expected] of [
    [{}, ['', 'err']],
    [{ input: 'in' }, ['in', 'err']],
    [{ input: 'in', pty: true }, ['inerr', '']],
  ]) {
    const { stdout, stderr } = await ferropty.run('sh', args, { ...NOBODY, ...options });
    assert.deepEqual([stdout, stderr], expected);
  }
  assert.equal(fs.statSync('/dev/null').uid, owner);
});

test('a deleted cwd is the path that it had, and a folder may be named like one', needs.linux, async () => {
  for (const name of ['plain', 'odd (deleted)']) {
    const cwd = path.join(scratch(), name);
    fs.mkdirSync(cwd);
    const pty = sh('echo up; read go', { cwd });
    await pty.waitFor('up');
    assert.equal(pty.foreground().cwd, cwd);
    fs.rmdirSync(cwd);
    assert.deepEqual([pty.foreground().cwd, (await pty.processes())[0].cwd], [cwd, cwd]);
  }
});

test('an env entry with no name is left out by spawn and refused by run', async () => {
  const options = { env: { '': 'blank', A: 'b' }, envMode: 'exact' };
  assert.equal(await outputOf(ferropty.spawn('/usr/bin/env', [], options)), 'A=b');
  assert.equal(await outputOf(await ferropty.spawnAsync('/usr/bin/env', [], options)), 'A=b');
  await refuses(() => ferropty.run('/usr/bin/env', [], options), 'env');
});
