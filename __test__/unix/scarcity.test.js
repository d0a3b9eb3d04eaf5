'use strict';
// A host that has lost its directory, its files or its memory gets clear errors, and lives on.

const path = require('node:path');
const {
  assert,
  ferropty,
  copyOfPackage,
  test,
  needs,
  sh,
  rawSh,
  finish,
  outputOf,
  scratch,
  inHost,
  refuses,
} = require('../support');

test("with the host's directory deleted, only an absolute cwd can be used, and the error says so", () => {
  const body = async (pty, folder, require) => {
    process.chdir(folder);
    require('node:fs').rmdirSync(folder);
    const starts = [
      () => pty.spawn('true'),
      () => pty.spawnAsync('true'),
      () => pty.run('true', [], { cwd: '.' }),
    ];
    const describe = (error) => [
      error instanceof pty.PtyError,
      error.code,
      /absolute cwd/.test(error.message),
    ];
    const errors = await Promise.all(starts.map((start) => Promise.resolve().then(start).catch(describe)));
    return [...errors, (await pty.run('pwd', [], { cwd: '/' })).stdout];
  };
  assert.deepEqual(inHost(body, { data: scratch() }), [...Array(3).fill([true, 'ENOENT', true]), '/\n']);
});

test('a relative cwd gives an absolute PWD', async () => {
  const folder = scratch();
  assert.equal(
    await outputOf(ferropty.spawn('printenv', ['PWD'], { cwd: path.relative('.', folder) })),
    folder,
  );
});

test('once loaded, the package needs none of its files', () => {
  const body = async (_, copy, require) => {
    const pty = require(`${copy}/lib`);
    require('node:fs').rmSync(copy, { recursive: true });
    const terminal = await pty.spawnAsync('sh', ['-c', 'stty raw -echo; printf up; head -c 2000000 | wc -c']);
    await terminal.waitFor('up');
    pty.createHandle({ process: terminal }).write('x'.repeat(2e6));
    pty.open().destroy();
    const count = await require('node:stream/consumers').text(terminal.stream());
    return [count.trim(), pty.runSync('echo', ['ran']).stdout];
  };
  assert.deepEqual(inHost(body, { data: copyOfPackage() }), ['2000000', 'ran\n']);
});

test('a detached buffer is refused by name', async () => {
  const pty = sh('cat');
  const bytes = new Uint8Array(4);
  structuredClone(bytes.buffer, { transfer: [bytes.buffer] });
  for (const data of [bytes, bytes.buffer]) await refuses(() => pty.write(data), 'data is detached');
  await refuses(() => ferropty.run('cat', [], { input: bytes }), 'input is detached');
});

test(
  'a write that there is no memory for is refused whole, and one past the limit needs none',
  needs.linux,
  needs.realKernel,
  needs.program('prlimit'),
  () => {
    const body = async (pty, _, require) => {
      const MiB = 1 << 20;
      const [roomy, limited] = [Infinity, MiB].map((maxPendingInput) =>
        pty.spawn('sh', ['-c', 'stty raw -echo; printf up; head -c 2'], { maxPendingInput }),
      );
      await Promise.all([roomy.waitFor('up'), limited.waitFor('up')]);
      const bytes = Buffer.alloc(400 * MiB, 'x');
      const text = bytes.toString('latin1');
      const used =
        require('node:fs')
          .readFileSync('/proc/self/status', 'utf8')
          .match(/VmSize:\s+(\d+)/)[1] * 1024;
      require('node:child_process').execFileSync('prlimit', [
        `--as=${used + 100 * MiB}`,
        `--pid=${process.pid}`,
      ]);
      const codes = [];
      for (const terminal of [roomy, limited]) {
        for (const data of [bytes, text]) {
          try {
            terminal.write(data);
          } catch (error) {
            codes.push(error instanceof pty.PtyError && error.code);
          }
        }
        terminal.write('ok');
        codes.push(await terminal.waitFor(/../));
      }
      return codes;
    };
    assert.deepEqual(inHost(body), [
      'ENOMEM',
      'ENOMEM',
      'ok',
      'ERR_PTY_INPUT_FULL',
      'ERR_PTY_INPUT_FULL',
      'ok',
    ]);
  },
);

test('text whose worst case is past maxPendingInput is taken if its bytes fit', async () => {
  const pty = await rawSh('head -c 4', { maxPendingInput: 4 });
  pty.write('éé');
  assert.equal((await finish(pty)).output, 'éé');
});
