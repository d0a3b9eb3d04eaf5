'use strict';
// With `pty: { plain: true }`, a run gives the text that a person would have seen.

const { assert, ferropty, test, needs, refuses } = require('../support');

const plain = (script, options, size) =>
  ferropty.run('sh', ['-c', script], { pty: { plain: true, ...size }, ...options });
const numbers = (count) => Array.from({ length: count }, (_, at) => at + 1).join('\n');

for (const run of [ferropty.run, ferropty.runSync]) {
  test(`${run.name}: colours go, a progress bar ends as its last state, and wrapped rows are joined`, async () => {
    const text = `\x1b[31mred\x1b[0m\n10%\r50%\r\x1b[Kdone\n${'語'.repeat(30)}\n`;
    const { stdout } = await run('printf', ['%s', text], { pty: { plain: true, cols: 20 } });
    assert.equal(stdout, `red\ndone\n${'語'.repeat(30)}`);
  });
}

test('a query is answered, and is not in the text', needs.program('bash'), async () => {
  const ask = `stty -echo -icanon; printf 'ab\\033[6n'; read -r -d R reply; echo " at \${reply#*[}"`;
  assert.equal((await ferropty.run('bash', ['-c', ask], { pty: { plain: true } })).stdout, 'ab at 1;3');
});

test('a program that asks and never reads still ends', async () => {
  const ask = `stty -echo -icanon; yes "$(printf '\\033[6n')" | head -n 100000 | tr -d '\\n'; echo end`;
  assert.equal((await plain(ask)).stdout, 'end');
});

test('onOutput gets all of the text, and keep its ends', async () => {
  const chunks = [];
  const options = { keep: { head: 4, tail: 6 }, onOutput: (chunk) => chunks.push(chunk) };
  const { stdout, omitted } = await plain('seq 50000', options);
  assert.ok(chunks.length > 1 && chunks.join('') === numbers(50000));
  assert.deepEqual([stdout, omitted], ['1\n2\n\n50000', numbers(50000).length - 10]);
});

test('a run that is cut short has what was on its screen', async () => {
  const controller = new AbortController();
  const options = { signal: controller.signal, onOutput: () => controller.abort() };
  const error = await plain(`printf '1\\n2\\n3\\nwait'; sleep 60`, options, { rows: 2 }).catch(
    (error) => error,
  );
  assert.deepEqual([error.code, error.result.stdout], ['ABORT_ERR', '1\n2\n3\nwait']);
});

test('maxOutput counts the text, and not the redrawing', async () => {
  const spin = `yes | head -n 5000 | tr '\\n' '\\r'; printf done`;
  assert.equal((await plain(spin, { maxOutput: 4 })).stdout, 'done');
  await assert.rejects(plain(spin, { maxOutput: 3 }), { code: 'ERR_PTY_OUTPUT_LIMIT' });
  await assert.rejects(plain('yes', { maxOutput: 3 }), { code: 'ERR_PTY_OUTPUT_LIMIT' });
});

test('a bad plain, or a size that no screen has, names itself', async () => {
  await refuses(() => plain('true', {}, { plain: 'yes' }), 'pty.plain');
  await refuses(() => plain('true', {}, { cols: 65535 }), 'cols');
});
