'use strict';
// A registry on loopback that holds the nine packages of a release.

const { once } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');
const { pack } = require('../../scripts/lib/pack');
const { TARGETS } = require('../../scripts/lib/targets');
const { fromNpm } = require('../../scripts/lib/tools');
const { assert, root, scratch } = require('../support');
const { npm } = require('../support/install');

/** Those of `npm run dist` if it has run. Otherwise only this machine's binary is real, and only it is run. */
function tarballs() {
  let folder = path.join(root, 'dist');
  if (!fs.existsSync(folder)) {
    const binaries = scratch();
    for (const name of [
      'spawn-helper',
      'ferropty-holder',
      'ferropty-holder.exe',
      ...Object.keys(TARGETS).map((target) => `ferropty.${target}.node`),
    ]) {
      fs.writeFileSync(path.join(binaries, name), 'for another machine');
    }
    fs.cpSync(path.join(root, 'build/Release'), binaries, { recursive: true });
    pack(() => binaries, (folder = scratch()));
  }
  return fs.readdirSync(folder).map((name) => path.join(folder, name));
}

/** Resolves to its address, the flags that make npm use it, and a function that stops it. */
async function startRegistry() {
  const { runServer } = require(`${fromNpm('verdaccio', ['verdaccio@6.1'])}/verdaccio`);
  const storage = scratch();
  const packages = { '**': { access: '$all', publish: '$all' } };
  const server = await runServer({
    storage,
    self_path: storage,
    uplinks: {},
    packages,
    web: { enable: false },
    logs: { type: 'stdout', level: 'fatal' },
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  // So that a failure to publish, below, does not leave the test running.
  server.unref();
  const address = `//127.0.0.1:${server.address().port}/`;
  const flags = [`--registry=http:${address}`, `--${address}:_authToken=anyone`, `--cache=${scratch()}`];
  const all = tarballs();
  assert.equal(all.length, 9);
  for (const tarball of all) await npm(scratch(), ['publish', tarball, ...flags]);
  return { url: `http:${address}`, flags, stop: () => server.close().closeAllConnections() };
}

module.exports = { startRegistry };
