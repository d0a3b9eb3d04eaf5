'use strict';

const fs = require('node:fs');
const path = require('node:path');
const { test: slowTest } = require('node:test');
const { fromNpm } = require('../../scripts/lib/tools');
const { assert, ferropty, root, NODE, test, scratch } = require('../support');
const { USE, assertWorks, packed, project, succeed } = require('../support/install');

const bundlers = fromNpm('bundlers', ['esbuild@0.25', 'webpack@5']);

for (const name of ['ferropty', 'node-pty']) {
  test(`npm pack gives a package that works, and has types, as ${name}`, async () => {
    const cwd = await project({ dependencies: { [name]: `file:${await packed()}` } });
    await assertWorks(cwd, name);
    fs.writeFileSync(
      path.join(cwd, 'app.ts'),
      `import { spawn, IPty } from '${name}'; export const pty: IPty = spawn('sh');`,
    );
    const types = ['--types', 'node', '--typeRoots', path.join(root, 'node_modules/@types')];
    await succeed(
      NODE,
      [
        require.resolve('typescript/bin/tsc'),
        '--strict',
        '--noEmit',
        '--module',
        'node16',
        ...types,
        'app.ts',
      ],
      { cwd },
    );
  });
}

slowTest('an install from git builds a package that works under both names', async () => {
  const source = `git+file://${root}`;
  const cwd = await project({ dependencies: { ferropty: source, 'node-pty': source } }, [], {
    // Optimizing would take minutes, and show nothing more.
    CARGO_PROFILE_RELEASE_OPT_LEVEL: '0',
    CARGO_PROFILE_RELEASE_LTO: 'false',
    CARGO_TARGET_DIR: path.join(root, 'target/git-install'),
  });
  for (const name of ['ferropty', 'node-pty']) await assertWorks(cwd, name);
});

const bundle = {
  esbuild: (entry, outfile) =>
    require(`${bundlers}/esbuild`).build({
      entryPoints: [entry],
      outfile,
      bundle: true,
      platform: 'node',
      minify: true,
    }),
  webpack: (entry, file) =>
    new Promise((resolve) => {
      const output = { path: path.dirname(file), filename: path.basename(file) };
      require(`${bundlers}/webpack`)(
        { entry, output, target: 'node', mode: 'production' },
        (error, stats) => {
          resolve(error ? { errors: [error] } : stats.toJson());
        },
      );
    }),
};

for (const [bundler, build] of Object.entries(bundle)) {
  test(`after ${bundler}, the binary is found in node_modules or beside the bundle, or the error says where it looked`, async () => {
    const cwd = await project({ dependencies: { 'node-pty': `file:${await packed()}` } });
    const [entry, output, moved] = [
      path.join(cwd, 'app.js'),
      path.join(cwd, 'out/app.js'),
      path.join(scratch(), 'app.js'),
    ];
    fs.writeFileSync(entry, `const { spawn, run } = require('node-pty'); ${USE}`);
    const { errors, warnings } = await build(entry, output);
    assert.deepEqual({ errors, warnings }, { errors: [], warnings: [] });
    assert.equal(await succeed(NODE, [output]), 'works');

    fs.copyFileSync(output, moved);
    const { stderr } = await ferropty.run(NODE, [moved]);
    for (const part of [
      'ERR_PTY_NO_BINARY',
      `${process.platform}-${process.arch}`,
      `${path.dirname(moved)}/ferropty.`,
      'Reinstall',
    ]) {
      assert.ok(stderr.includes(part), `${part} is not in ${stderr.slice(-2000)}`);
    }
    fs.cpSync(path.join(root, 'build/Release'), path.dirname(moved), { recursive: true });
    assert.equal(await succeed(NODE, [moved]), 'works');
  });
}
