'use strict';
// What `waitFor` sees of long output, and what it keeps of it.

const { assert, test, sh, rawSh, once, until, inHost, MiB } = require('../support');

/** Writes `text` through a terminal that runs cat, and resolves once all of it has come back. */
async function echo(pty, text) {
  let length = 0;
  const counting = pty.onData((chunk) => (length += chunk.length));
  pty.write(text);
  await until(() => length === text.length);
  counting.dispose();
}

test('a string matches across chunks, however long it is and however much came before', async () => {
  const pty = await rawSh('exec cat');
  const [before, wanted] = ['.'.repeat(100_000), `<${'x'.repeat(20_000)}>`];
  const waiting = pty.waitFor(wanted);
  for (const text of [before, wanted.slice(0, -1), '>rest']) await echo(pty, text);
  assert.ok((await waiting) === before + wanted);
  assert.equal(await pty.waitFor(/.+/), 'rest');
});

test('a RegExp whose match is longer than its reach is still found, with no more output', async () => {
  const pty = await rawSh('exec cat');
  const text = `BEGIN${'.'.repeat(50_000)}`;
  const waiting = pty.waitFor(/BEGIN.*END/);
  for (const piece of [text, 'END']) await echo(pty, piece);
  assert.ok((await waiting) === `${text}END`);
});

test('where the look back stops is not taken for the start of the text or of a word', async () => {
  const pty = await rawSh('exec cat');
  const waiting = pty.waitFor(/^a|\ba|(?<!b.*)a|!/);
  for (const text of ['b', 'a'.repeat(5000), 'a', 'a', '!']) await echo(pty, text);
  assert.equal((await waiting).length, 5004);
});

test('a later waiter sees the text that an earlier one left as its start', async () => {
  const pty = await rawSh('exec cat');
  const both = Promise.all([pty.waitFor('a'), pty.waitFor(/^b/)]);
  pty.write('ab');
  assert.deepEqual(await both, ['a', 'b']);
});

test("an error's stack names the caller, however the wait ends", async () => {
  const pty = sh('printf up; read go');
  await once(pty.onData);
  const controller = new AbortController();
  const theCaller = (options) => pty.waitFor('never', options).catch((error) => error.stack);
  const stacks = [{ timeout: 0 }, { signal: controller.signal }, {}].map(theCaller);
  controller.abort();
  await stacks[0];
  pty.write('\r');
  for (const stack of await Promise.all(stacks)) assert.match(stack, /^\w+Error: .*never[^]*at theCaller/);
});

test('a result does not keep the output around it alive', () => {
  const body = async (pty, _, require) => {
    const { collectGarbage } = require('.');
    const firstLine = async () => {
      const terminal = pty.spawn('seq', ['-f', '%030g', '30000']);
      await terminal.waitFor('never').catch(() => {});
      return terminal.waitFor('\n');
    };
    const used = async () => (await collectGarbage(), process.memoryUsage().heapUsed);
    const [before, kept] = [await used(), []];
    while (kept.length < 20) kept.push(await firstLine());
    return [(await used()) - before, kept[19].length];
  };
  const [growth, length] = inHost(body);
  assert.ok(growth < 5 * MiB && length === 32, `${growth} bytes were kept for results of ${length}`);
});

test('an earlier waiter sees the text that a later one left as its start', async () => {
  for (const pieces of [['a', 'b'], ['ab']]) {
    const pty = await rawSh('exec cat');
    const both = Promise.all([pty.waitFor(/^b/), pty.waitFor('a')]);
    for (const piece of pieces) await echo(pty, piece);
    assert.deepEqual(await both, ['b', 'a']);
  }
});
