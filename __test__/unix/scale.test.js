'use strict';
// Work that must grow in step with its size. It is counted in system calls, and never timed.

const fs = require('node:fs');
const { assert, test, needs, scratchFile, inHost } = require('../support');

/** strace lets go at an exec, and so would let go of a wrapper's Node. */
const isUnwrapped = { 'a Node with no wrapper': !process.env.FERROPTY_TEST_NODE };
const canTrace = [needs.linux, needs.realKernel, needs.program('strace'), isUnwrapped];

/** How many of the `calls` that match `pattern` a host makes after `body` has called `mark`. */
function countCalls(body, calls, pattern) {
  const log = scratchFile('log');
  const marking = `(pty, _, require) => (${body})(pty, () => require('node:fs').existsSync('/mark'), require)`;
  inHost(marking, {
    via: ['strace', '-f', '-b', 'execve', '-o', log, '-e', `trace=access,faccessat,${calls}`],
  });
  const [, marked] = fs.readFileSync(log, 'utf8').split('"/mark"');
  return marked.match(pattern).length;
}

const LISTINGS = /"\/proc", /g;

test(
  'questions about 100 terminals at once share their scans, and each gets its own answer',
  ...canTrace,
  () => {
    const body = async (pty, mark, require) => {
      const all = Array.from({ length: 100 }, () => pty.spawn('sleep', ['100']));
      mark();
      const answers = await Promise.all(all.flatMap((terminal) => [terminal.processes(), terminal.ports()]));
      all.forEach((terminal) => terminal.kill());
      require('node:assert').deepStrictEqual(
        answers.map((list) => list.map(({ pid }) => pid)),
        all.flatMap(({ pid }) => [[pid], []]),
      );
      return null;
    };
    const listings = countCalls(body, 'openat', LISTINGS);
    assert.ok(listings < 50, `${listings} listings`);
  },
);

test('process.exit with 100 runs shares its scans', ...canTrace, () => {
  const body = async (pty, mark, require) => {
    for (let count = 0; count < 100; count++) void pty.run('sleep', ['100']);
    await require('.').until(() => require('./os').children().length >= 100);
    console.log('null');
    mark();
    process.exit();
  };
  const listings = countCalls(body, 'openat', LISTINGS);
  assert.ok(listings < 100, `${listings} listings`);
});

test('500 dup redirects take no call each in the host', ...canTrace, () => {
  const body = async (pty, mark) => {
    const redirects = Array.from({ length: 500 }, (_, at) => ({ fd: 3 + at, dup: 1 }));
    mark();
    await pty.run('bash', ['-c', 'echo >&3 && echo >&502'], { redirects, check: true });
    return null;
  };
  const copies = countCalls(body, 'fcntl', /F_DUPFD/g);
  assert.ok(copies < 10, `${copies} copies`);
});
