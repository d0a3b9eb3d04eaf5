'use strict';
// The manual stays true: its samples run, its links lead somewhere, and its versions agree.

const fs = require('node:fs');
const path = require('node:path');
const ts = require('typescript');
const { assert, ferropty, root, NODE, test, scratch } = require('../support');

const read = (file) => fs.readFileSync(path.join(root, file), 'utf8');
const filesIn = (folder) =>
  fs.readdirSync(path.join(root, folder), { recursive: true }).map((name) => `${folder}/${name}`);
const pages = ['README.md', ...filesIn('docs').filter((name) => name.endsWith('.md'))];

for (const page of pages) {
  const samples = [...read(page).matchAll(/^```(js|ts)\n([^]*?)^```/gm)];
  samples.forEach(([, language, source], index) => {
    test(`${page}: sample ${index + 1} runs`, { Unix: process.platform !== 'win32' }, async () => {
      const cwd = scratch();
      fs.mkdirSync(path.join(cwd, 'node_modules'));
      for (const name of ['ferropty', 'node-pty']) fs.symlinkSync(root, path.join(cwd, 'node_modules', name));
      const file = /^import /m.test(source) ? 'sample.mjs' : 'sample.cjs';
      fs.writeFileSync(
        path.join(cwd, file),
        language === 'ts' ? ts.transpile(source, { target: 'es2022', module: 'es2022' }) : source,
      );
      // So that persistent terminals are kept there.
      const env = { HOME: cwd, XDG_STATE_HOME: cwd };
      const { stdout, stderr, exitCode } = await ferropty.run(NODE, [file], {
        cwd,
        env,
        envMode: 'merge',
        timeout: 60_000,
      });
      assert.deepEqual({ stderr, exitCode }, { stderr: '', exitCode: 0 });
      // A comment after `console.log` is what it prints.
      for (const [, printed] of source.matchAll(/console\.log\(.*; \/\/ (.*)/g))
        assert.ok(stdout.includes(printed), `${printed} is not in ${stdout}`);
    });
  });
}

test('every relative link leads to a file', () => {
  const links = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]+)/g)].map(([, link]) =>
      path.join(path.dirname(page), link),
    ),
  );
  assert.ok(links.length > 10);
  assert.deepEqual(
    links.filter((link) => !fs.existsSync(path.join(root, link))),
    [],
  );
});

test('every error code in the source is in the manual, and no other', () => {
  const codesIn = (files) =>
    [...new Set(files.flatMap((file) => read(file).match(/ERR_PTY_[A-Z_]+/g) ?? []))].sort();
  const sources = ['lib', 'src', 'crates/core/src', 'crates/holder/src']
    .flatMap(filesIn)
    .filter((name) => /\.(js|rs)$/.test(name));
  assert.deepEqual(codesIn(['docs/errors.md']), codesIn(sources));
});

test('all nine packages have one version', () => {
  const manifests = ['package.json', ...filesIn('npm').filter((name) => name.endsWith('package.json'))];
  assert.deepEqual(
    manifests.map((file) => JSON.parse(read(file)).version),
    Array(9).fill(require('../../package.json').version),
  );
});
