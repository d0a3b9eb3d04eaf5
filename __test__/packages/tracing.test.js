'use strict';
// Apps that are cut down to the files that @vercel/nft traces, as Next.js's standalone output is.

const fs = require('node:fs');
const path = require('node:path');
const { assert, NODE, test, scratch } = require('../support');
const { BINARY, PLATFORM_PACKAGE, USE, laidOut, succeed, write } = require('../support/install');
const { buildTools } = require('./build-tools');

const { nodeFileTrace, webpack } = buildTools('tracing', ['@vercel/nft@1', 'webpack@5']);

const app = (name) => `const { spawn, run } = require('${name}'); ${USE}`;

async function tracedCopy(base, entry) {
  const { fileList } = await nodeFileTrace([path.join(base, entry)], { base });
  const copy = scratch();
  for (const file of fileList)
    fs.cpSync(path.join(base, file), path.join(copy, file), { verbatimSymlinks: true });
  return copy;
}

async function assertSurvives(base, entry, binaries) {
  const copy = await tracedCopy(base, entry);
  assert.equal(await succeed(NODE, [path.join(copy, entry)]), 'works');
  assert.ok(fs.existsSync(path.join(copy, binaries, BINARY)));
  for (const name of ['spawn-helper', 'ferropty-holder'])
    fs.accessSync(path.join(copy, binaries, name), fs.constants.X_OK);
}

const HOISTED = `node_modules/${PLATFORM_PACKAGE}`;

for (const [layout, name, entry, main, binaries = HOISTED] of [
  ['under its own name', 'ferropty', 'app.js', 'node_modules/ferropty'],
  ['under a scoped name', '@lydell/node-pty', 'app.js', 'node_modules/@lydell/node-pty'],
  ['inside another package', 'node-pty', 'node_modules/a/app.js', 'node_modules/a/node_modules/node-pty'],
  ['built from source', 'ferropty', 'app.js', 'node_modules/ferropty', 'node_modules/ferropty/build/Release'],
]) {
  test(`tracing keeps the binary and its two programs of a package ${layout}`, async () => {
    const base = laidOut({ main, binaries });
    write(base, entry, app(name));
    await assertSurvives(base, entry, binaries);
  });
}

test('tracing keeps a binary at the root of a monorepo, and spawn-helper for macOS', async () => {
  const base = laidOut({ main: 'apps/web/node_modules/node-pty' });
  const helper = `node_modules/ferropty-darwin-${process.arch}/spawn-helper`;
  write(base, helper, '');
  write(base, 'apps/web/app.js', app('node-pty'));
  const copy = await tracedCopy(base, 'apps/web/app.js');
  assert.equal(await succeed(NODE, [path.join(copy, 'apps/web/app.js')]), 'works');
  for (const file of [helper, `${HOISTED}/ferropty-holder`])
    assert.ok(fs.existsSync(path.join(copy, file)), file);
});

test("tracing follows pnpm's links, also from the output of webpack", async () => {
  const [main, binaries] = ['node_modules/.pnpm/a/node_modules/ferropty', `node_modules/.pnpm/b/${HOISTED}`];
  const base = laidOut({ main, binaries });
  fs.symlinkSync('.pnpm/a/node_modules/ferropty', path.join(base, 'node_modules/ferropty'));
  fs.symlinkSync(`../../b/${HOISTED}`, path.join(base, 'node_modules/.pnpm/a', HOISTED));
  await webpack(write(base, 'app.js', app('ferropty')), path.join(base, 'out/app.js'));
  for (const entry of ['app.js', 'out/app.js']) await assertSurvives(base, entry, binaries);
});

test("tracing keeps another platform's companions, and none of the app's other files", async () => {
  const base = laidOut();
  const kept = ['darwin-arm64/spawn-helper', 'win32-x64-msvc/conpty/OpenConsole.exe'].map(
    (file) => `node_modules/ferropty-${file}`,
  );
  const dropped = ['notes.txt', 'node_modules/other/data.bin'];
  for (const file of [...kept, ...dropped]) write(base, file, '');
  write(base, 'app.js', app('ferropty'));
  const copy = await tracedCopy(base, 'app.js');
  assert.deepEqual(
    [...kept, ...dropped].filter((file) => fs.existsSync(path.join(copy, file))),
    kept,
  );
});
