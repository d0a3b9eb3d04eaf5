'use strict';
// Installs the released packages from a registry on loopback.

const fs = require('node:fs');
const path = require('node:path');
const { after, before, test } = require('node:test');
const { TARGETS, hostTarget } = require('../../scripts/lib/targets');
const { assert, NODE, scratch } = require('../support');
const { USE, assertWorks, npm, project, succeed, write } = require('../support/install');
const { startRegistry } = require('./local-registry');
const { MANAGERS, isolated } = require('./package-managers');

let registry;
before(async () => (registry = await startRegistry()));
after(() => registry?.stop());

test('each platform gets its one binary, with no install script', async () => {
  const installed = (cwd) =>
    fs.readdirSync(path.join(cwd, 'node_modules')).filter((name) => name.startsWith('ferropty-'));

  for (const [name, spec] of [
    ['ferropty', '*'],
    ['node-pty', 'npm:ferropty@*'],
  ]) {
    const cwd = await project({ dependencies: { [name]: spec } }, registry.flags);
    assert.deepEqual(installed(cwd), [`ferropty-${hostTarget()}`]);
    assert.equal(require(path.join(cwd, 'node_modules', name, 'package.json')).scripts, undefined);
    await assertWorks(cwd, name);
  }

  for (const target of Object.keys(TARGETS)) {
    const [os, cpu, abi] = target.split('-');
    const machine = [`--os=${os}`, `--cpu=${cpu}`, `--libc=${abi === 'musl' ? 'musl' : 'glibc'}`];
    const cwd = await project({ dependencies: { ferropty: '*' } }, [...registry.flags, ...machine]);
    assert.deepEqual(installed(cwd), [`ferropty-${target}`]);
    for (const folder of os === 'darwin' ? [`ferropty-${target}`, `ferropty/prebuilds/${target}`] : []) {
      assert.equal(fs.statSync(path.join(cwd, 'node_modules', folder, 'spawn-helper')).mode & 0o111, 0o111);
    }
  }
});

test('an override gives ferropty to a dependency that asks for node-pty', async (t) => {
  const { url, flags } = registry;
  const dependency = scratch();
  const manifest = { name: 'wants-node-pty', version: '1.0.0', dependencies: { 'node-pty': '^1.0.0' } };
  write(dependency, 'package.json', JSON.stringify(manifest));
  write(dependency, 'index.js', `const { spawn, run } = require('node-pty'); ${USE}`);
  await npm(dependency, ['publish', ...flags]);

  for (const [name, describe] of Object.entries(MANAGERS)) {
    await t.test(`with ${name}`, async () => {
      const { install, node = [NODE], fields, workspace } = describe();
      const options = { cwd: scratch(), env: isolated(url), timeout: 120_000 };
      const app = { name: 'app', dependencies: { [manifest.name]: manifest.version }, ...fields };
      write(options.cwd, 'package.json', JSON.stringify(app));
      write(options.cwd, '.yarnrc', `registry "${url}"\ndisable-self-update-check true\n`);
      // JSON is also YAML.
      if (workspace) write(options.cwd, 'pnpm-workspace.yaml', JSON.stringify(workspace));
      await succeed(install[0], install.slice(1), options);
      const args = [...node.slice(1), '-e', `require('${manifest.name}')`];
      assert.equal(await succeed(node[0], args, options), 'works');
    });
  }
});
