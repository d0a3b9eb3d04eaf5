'use strict';
// How an installed package finds its binary, and what it says when it cannot.

const fs = require('node:fs');
const path = require('node:path');
const { assert, NODE, test, scratch } = require('../support');
const { BINARY, PLATFORM_PACKAGE, USE, laidOut, succeed, write } = require('../support/install');

const LOAD = `const { spawn, run } = require('ferropty');`;
const evaluate = (folder, code, options) => succeed(NODE, [write(folder, 'app.js', code)], options);
const failure = (folder, before = '') =>
  evaluate(folder, `${before}; try { ${LOAD} } catch (error) { console.log(error.code, error.message) }`);

test('it loads in a worker, and again in a second module registry of one thread', async () => {
  const folder = laidOut();
  const worker = write(folder, 'worker.js', LOAD + USE);
  const code = `
    require('ferropty');
    for (const file of Object.keys(require.cache)) delete require.cache[file];
    new (require('node:worker_threads').Worker)(${JSON.stringify(worker)}).on('exit', () => { ${LOAD} ${USE} });`;
  assert.match(await evaluate(folder, code), /^works\s+works$/);
});

test("it loads with the host's cwd deleted", async () => {
  const code = `
    require('node:fs').rmdirSync(process.argv[2]);
    require('ferropty').run('echo', ['works'], { cwd: '/' }).then(({ stdout }) => console.log(stdout));`;
  const cwd = scratch();
  assert.equal(await succeed(NODE, [write(laidOut(), 'app.js', code), cwd], { cwd }), 'works');
});

test('it works on after its packages are removed', async () => {
  const remove = `require('node:fs').rmSync(__dirname + '/node_modules', { recursive: true });`;
  assert.equal(await evaluate(laidOut(), LOAD + remove + USE), 'works');
});

test("the nearest platform package is used, not another version's further up", async () => {
  const nearest = `node_modules/ferropty/node_modules/${PLATFORM_PACKAGE}`;
  const folder = laidOut({ binaries: nearest });
  fs.cpSync(path.join(folder, nearest), path.join(folder, 'node_modules', PLATFORM_PACKAGE), {
    recursive: true,
  });
  const found = await evaluate(folder, `console.log(require('ferropty/lib/utils').loadNativeModule().dir)`);
  assert.equal(found, path.join(folder, nearest));
});

test("without pnpm's link to the platform package, only the same version in its store is used", async () => {
  const main = 'node_modules/.pnpm/ferropty@1.2.3/node_modules/ferropty';
  const withBinariesOf = (version) => {
    const binaries = `node_modules/.pnpm/${PLATFORM_PACKAGE}@${version}/node_modules/${PLATFORM_PACKAGE}`;
    const folder = laidOut({ main, binaries });
    fs.symlinkSync(path.join(folder, main), path.join(folder, 'node_modules/ferropty'));
    return folder;
  };
  assert.equal(await evaluate(withBinariesOf('1.2.3'), LOAD + USE), 'works');
  assert.match(await failure(withBinariesOf('1.2.4')), /^ERR_PTY_NO_BINARY/);
});

test('a platform package on NODE_PATH is found', async () => {
  const folder = laidOut({ binaries: `elsewhere/${PLATFORM_PACKAGE}` });
  const env = { ...process.env, NODE_PATH: path.join(folder, 'elsewhere') };
  assert.equal(await evaluate(folder, LOAD + USE, { env }), 'works');
});

test('the build keeps the names of classes and functions', async () => {
  const code = `
    const { PtyError, run, spawn } = require('ferropty');
    console.log(PtyError.name, run.name, spawn.name, spawn('true').constructor.name);`;
  assert.equal(await evaluate(laidOut(), code), 'PtyError run spawn Pty');
});

test("a damaged binary is named, with the system's reason", async () => {
  const folder = laidOut();
  const file = write(folder, `node_modules/${PLATFORM_PACKAGE}/${BINARY}`, 'damaged');
  const message = await failure(folder);
  assert.match(message, /^ERR_PTY_NO_BINARY [^]*Reinstall/);
  assert.ok(message.includes(`${file}: `) && !message.includes(`${file}: not found`), message);
});

for (const [platform, arch] of [
  ['freebsd', 'x64'],
  ['android', 'arm64'],
  ['linux', 'arm'],
]) {
  test(`a host that claims to be ${platform}-${arch} is told what is supported`, async () => {
    const claim = `Object.defineProperties(process, { platform: { value: '${platform}' }, arch: { value: '${arch}' } })`;
    assert.equal(
      await failure(laidOut(), claim),
      `ERR_PTY_NO_BINARY ferropty does not support ${platform}-${arch}. ` +
        'It runs on Linux (glibc or musl), macOS and Windows, on x64 and arm64.',
    );
  });
}
