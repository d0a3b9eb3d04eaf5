'use strict';

const fs = require('node:fs');
const path = require('node:path');
const { hostTarget } = require('../../scripts/lib/targets');
const { fromNpm } = require('../../scripts/lib/tools');
const { assert, ferropty, test, scratch } = require('../support');
const { USE, copyBinaries, laidOut, succeed, write } = require('../support/install');

const needsBun = { 'Linux x64 with glibc': hostTarget() === 'linux-x64-gnu' };

/** The project is gone afterwards, so the executable cannot lean on its files. */
async function compile(cwd) {
  const bun = path.join(fromNpm('bun-linux-x64', ['@oven/bun-linux-x64@1']), '@oven/bun-linux-x64/bin/bun');
  const executable = path.join(scratch(), 'app');
  write(cwd, 'app.js', `import { spawn, run } from 'ferropty'; ${USE}`);
  await succeed(bun, ['build', '--compile', '--minify', 'app.js', '--outfile', executable], { cwd });
  fs.rmSync(cwd, { recursive: true });
  return executable;
}

test('a Bun executable carries the binary inside it', needsBun, async () => {
  assert.equal(await succeed(await compile(laidOut()), [], { cwd: scratch() }), 'works');
});

test('a Bun executable made without the platform package finds the binary beside it', needsBun, async () => {
  const executable = await compile(laidOut({ binaries: 'node_modules/ferropty/build/Release' }));
  assert.match((await ferropty.run(executable, [])).stderr, /inside the executable: [^]*ERR_PTY_NO_BINARY/);
  copyBinaries(path.dirname(executable));
  assert.equal(await succeed(executable, [], { cwd: scratch() }), 'works');
});
