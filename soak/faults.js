'use strict';
// Fails each system call of a launch in turn, with strace. SIZE limits how many uses of one call.

const { fork, spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const { assert, scratchFile, until } = require('../__test__/support');
const { stateOf } = require('../__test__/support/os');
const { size, stage } = require('./harness');

/** Skipping these is itself the leak or the hang, or their failure aborts any program. */
const NOT_FAILED = new Set([
  ...[
    'close',
    'wait4',
    'kill',
    'exit',
    'write',
    'futex',
    'epoll_wait',
    'epoll_pwait',
    'restart_syscall',
    'getpid',
    'gettid',
  ],
  ...[
    'mmap',
    'munmap',
    'mprotect',
    'madvise',
    'brk',
    'rseq',
    'set_robust_list',
    'rt_sigprocmask',
    'sched_getaffinity',
  ],
]);

const host = fork(require.resolve('./faults-host'), { execArgv: [] });
const log = scratchFile('log');
const died = once(host, 'exit').then(
  ([code, signal]) => host.killed || assert.fail(`the host ended with ${signal ?? code}`),
);

async function ask(launch, isTraced) {
  host.send({ launch, isTraced });
  return (await Promise.race([once(host, 'message'), died]))[0];
}

async function traced(launch, flags) {
  const answer = ask(launch, true);
  const trace = () => fs.readFileSync(log, 'utf8');
  const hasStopped = () => until(() => stateOf(host.pid) === 'T');
  await hasStopped();
  fs.writeFileSync(log, '');
  const strace = spawn('strace', ['-f', '-b', 'execve', '-o', log, ...flags, '-p', `${host.pid}`], {
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const stops = () => trace().match(new RegExp(`^${host.pid} +--- stopped by SIGSTOP`, 'gm'))?.length ?? 0;
  await once(strace.stderr, 'data');
  await until(() => stops() === 1);
  process.kill(host.pid, 'SIGCONT');
  await until(() => stops() === 2);
  strace.kill();
  await once(strace, 'exit');
  await hasStopped();
  process.kill(host.pid, 'SIGCONT');
  return { ...(await answer), trace: trace() };
}

/** strace counts each thread's uses of a call apart. */
function mostUses(trace) {
  const uses = new Map();
  const most = new Map();
  for (const [key, name] of trace.matchAll(/^\d+ +(\w+)\(/gm)) {
    uses.set(key, (uses.get(key) ?? 0) + 1);
    if (!NOT_FAILED.has(name)) most.set(name, Math.max(most.get(name) ?? 0, uses.get(key)));
  }
  return most;
}

stage(async () => {
  try {
    for (const launch of ['spawn', 'run']) {
      await ask(launch, false);
      const tally = { reported: 0, survived: 0 };
      const calls = mostUses((await traced(launch, [])).trace);
      for (const [name, count] of calls) {
        for (let use = 1; use <= Math.min(count, size); use++) {
          const { code, output, trace } = await traced(launch, [
            '-e',
            `inject=${name}:error=ENOMEM:when=${use}`,
          ]);
          if (!trace.includes('(INJECTED)')) continue;
          assert.ok(
            code === 'ENOMEM' || output === 'ok',
            `${launch}: use ${use} of ${name} gave ${JSON.stringify({ code, output })}`,
          );
          tally[code ? 'reported' : 'survived']++;
        }
      }
      assert.ok(tally.reported > 5 && (await ask(launch, false)).output === 'ok');
      console.log(
        `${launch}: ${tally.reported} faults gave their error, and ${tally.survived} were worked around, in ${[...calls.keys()].join(' ')}`,
      );
    }
  } finally {
    host.kill('SIGKILL');
  }
});
