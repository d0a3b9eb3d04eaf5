'use strict';

const { MiB, assert, refuses, sh, test } = require('../support');

const printing = (text) => sh(`printf '${text}'; read _; printf later`);

test('the earliest match wins, then the earliest pattern, and the losers eat nothing', async () => {
  const pty = printing('one two three two.');
  assert.deepEqual(await pty.expect(['three', /t(x)?(w)/g, 'two']), {
    index: 1,
    before: 'one ',
    match: ['tw', undefined, 'w'],
    omitted: 0,
  });
  assert.equal(await pty.waitFor('two.'), 'o three two.');
  pty.write('\r');
  assert.deepEqual(await pty.expect(['never', 'later']), {
    index: 1,
    before: '\r\n',
    match: ['later'],
    omitted: 0,
  });
});

test('omitted counts what fell out of the window since the last match', async () => {
  const pty = sh(`head -c ${3 * MiB} /dev/zero | tr '\\0' x; printf END; read _; printf AGAIN`);
  const { before, omitted } = await pty.expect(['never', 'END']);
  assert.deepEqual([before.length <= MiB, before.length + omitted], [true, 3 * MiB]);
  pty.write('\r');
  assert.equal((await pty.expect(['AGAIN'])).omitted, 0);
});

test('it fails as waitFor does, naming every pattern, and refuses bad ones', async () => {
  const pty = printing('here');
  await assert.rejects(pty.expect(['a', /b/], { timeout: 1 }), {
    code: 'ERR_PTY_TIMEOUT',
    message: /"a" or \/b\//,
  });
  await refuses(() => pty.expect('a'), 'patterns');
  await refuses(() => pty.expect([]), 'patterns');
  await refuses(() => pty.expect(['a', 1]), 'patterns[1]');
  await pty.waitFor('here');
  pty.write('\r');
  await assert.rejects(pty.expect(['never']), { code: 'ERR_PTY_EXITED', output: '\r\nlater' });
});
