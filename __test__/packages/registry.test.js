'use strict';
// Publishes the nine tarballs to a registry on loopback, and installs from it.

const { once } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { pack } = require('../../scripts/lib/pack');
const { TARGETS, hostTarget } = require('../../scripts/lib/targets');
const { fromNpm } = require('../../scripts/lib/tools');
const { assert, root, scratch } = require('../support');
const { assertWorks, npm, project } = require('../support/install');

/** Those of `npm run dist` if it has run. Otherwise only this machine's binary is real, and only it is run. */
function tarballs() {
  let folder = path.join(root, 'dist');
  if (!fs.existsSync(folder)) {
    const binaries = scratch();
    for (const name of ['spawn-helper', ...Object.keys(TARGETS).map((target) => `ferropty.${target}.node`)]) {
      fs.writeFileSync(path.join(binaries, name), 'for another machine');
    }
    fs.cpSync(path.join(root, 'build/Release'), binaries, { recursive: true });
    pack(() => binaries, (folder = scratch()));
  }
  return fs.readdirSync(folder).map((name) => path.join(folder, name));
}

async function startRegistry(t) {
  const { runServer } = require(`${fromNpm('verdaccio', ['verdaccio@6.1'])}/verdaccio`);
  const storage = scratch();
  const packages = { '**': { access: '$all', publish: '$all' } };
  const server = await runServer({
    storage,
    self_path: storage,
    uplinks: {},
    packages,
    web: { enable: false },
    log: { type: 'stdout', level: 'fatal' },
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  const address = `//127.0.0.1:${server.address().port}/`;
  return [`--registry=http:${address}`, `--${address}:_authToken=anyone`, `--cache=${scratch()}`];
}

test('each platform gets its one binary, with no install script', async (t) => {
  const registry = await startRegistry(t);
  const all = tarballs();
  assert.equal(all.length, 9);
  for (const tarball of all) await npm(scratch(), ['publish', tarball, ...registry]);
  const installed = (cwd) =>
    fs.readdirSync(path.join(cwd, 'node_modules')).filter((name) => name.startsWith('ferropty-'));

  for (const [name, spec] of [
    ['ferropty', '*'],
    ['node-pty', 'npm:ferropty@*'],
  ]) {
    const cwd = await project({ dependencies: { [name]: spec } }, registry);
    assert.deepEqual(installed(cwd), [`ferropty-${hostTarget()}`]);
    assert.equal(require(path.join(cwd, 'node_modules', name, 'package.json')).scripts, undefined);
    await assertWorks(cwd, name);
  }

  for (const target of Object.keys(TARGETS)) {
    const [os, cpu, abi] = target.split('-');
    const machine = [`--os=${os}`, `--cpu=${cpu}`, `--libc=${abi === 'musl' ? 'musl' : 'glibc'}`];
    const cwd = await project({ dependencies: { ferropty: '*' } }, [...registry, ...machine]);
    assert.deepEqual(installed(cwd), [`ferropty-${target}`]);
    for (const folder of os === 'darwin' ? [`ferropty-${target}`, `ferropty/prebuilds/${target}`] : []) {
      assert.equal(fs.statSync(path.join(cwd, 'node_modules', folder, 'spawn-helper')).mode & 0o111, 0o111);
    }
  }
});
