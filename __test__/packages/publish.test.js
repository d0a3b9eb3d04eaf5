'use strict';
// The release's publishing step, with the real npm and a stand-in registry on loopback.

const { execFileSync } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const http = require('node:http');
const path = require('node:path');
const { TARGETS } = require('../../scripts/lib/targets');
const { version } = require('../../package.json');
const { assert, ferropty, NODE, test, scratch, scratchFile } = require('../support');

const BINARIES = Object.keys(TARGETS).map((target) => `ferropty-${target}`);
const NAMES = [...BINARIES, 'ferropty'];

function emptyTarballs() {
  const cwd = scratch();
  fs.mkdirSync(path.join(cwd, 'package'));
  for (const name of NAMES) {
    fs.writeFileSync(path.join(cwd, 'package/package.json'), JSON.stringify({ name, version }));
    execFileSync('tar', ['-czf', `${name}-${version}.tgz`, 'package'], { cwd });
  }
  return cwd;
}

/** `answerFor` gives a package's only version, or an HTTP status. */
async function release(t, answerFor, env) {
  const uploads = [];
  const registry = http.createServer((request, response) => {
    const name = request.url.slice(1);
    const reply = (status, body) => response.writeHead(status).end(JSON.stringify(body));
    if (request.method === 'PUT') {
      uploads.push([name, request.headers.authorization]);
      return request.resume().on('end', () => reply(200, {}));
    }
    const latest = answerFor(name);
    if (typeof latest === 'number') return reply(latest, {});
    reply(200, { name, 'dist-tags': { latest }, versions: { [latest]: { name, version: latest } } });
  });
  await once(registry.listen(0, '127.0.0.1'), 'listening');
  t.after(() => registry.close().closeAllConnections());

  const address = `//127.0.0.1:${registry.address().port}/`;
  // This token stands for the one that npm gets through trusted publishing.
  const settings = scratchFile('npmrc', `${address}:_authToken=trusted\nupdate-notifier=false`);
  const flags = [`--registry=http:${address}`, `--userconfig=${settings}`, `--cache=${scratch()}`];
  const call = `require(${JSON.stringify(require.resolve('../../scripts/lib/publish'))})
    .publish(${JSON.stringify(emptyTarballs())}, ${JSON.stringify(flags)})`;
  const result = await ferropty.run(NODE, ['-e', call], { env: { PATH: process.env.PATH, ...env } });
  return { ...result, uploads };
}

test('with a new package and no token, nothing is published, and the error says why', async (t) => {
  const { exitCode, stderr, uploads } = await release(t, (name) => (name === 'ferropty' ? 404 : '0.0.1'));
  assert.deepEqual([exitCode, uploads], [1, []]);
  assert.match(stderr, /are new: ferropty\. Trusted publishing cannot .* NPM_FIRST_PUBLISH_TOKEN/);
});

test('only a new package gets the token, what is published is skipped, and the main one is last', async (t) => {
  const answers = { [BINARIES[0]]: '0.0.1', [BINARIES[7]]: 404, ferropty: '0.0.1' };
  const { exitCode, stdout, stderr, uploads } = await release(t, (name) => answers[name] ?? version, {
    NPM_FIRST_PUBLISH_TOKEN: 'first',
  });
  assert.equal(exitCode, 0, stderr);
  assert.deepEqual(uploads, [
    [BINARIES[0], 'Bearer trusted'],
    [BINARIES[7], 'Bearer first'],
    ['ferropty', 'Bearer trusted'],
  ]);
  assert.match(stdout, new RegExp(`trusted publisher of ${BINARIES[7]}\\. Then revoke the token`));
});

test('a registry that refuses to answer does not make a package pass for new', async (t) => {
  const { exitCode, stderr, uploads } = await release(t, () => 403, { NPM_FIRST_PUBLISH_TOKEN: 'first' });
  assert.deepEqual([exitCode, uploads], [1, []]);
  assert.match(stderr, /Could not find out whether/);
});
