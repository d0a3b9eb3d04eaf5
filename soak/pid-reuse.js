'use strict';
// In a pid namespace of its own: a newcomer is given a dead child's pid, and must get no signal.

const fs = require('node:fs');
const { assert, ferropty, finish } = require('../__test__/support');
const { stateOf } = require('../__test__/support/os');
const { random, repeat, size, stage } = require('./harness');

let reused = 0;

async function round() {
  const dead = ferropty.spawn('true');
  const handle = ferropty.createHandle({ process: dead });
  // Half the time JavaScript has not yet heard of the exit, which is when a stale pid is likeliest.
  if (random(2)) await dead.exited;
  while (stateOf(dead.pid) !== '');

  fs.writeFileSync('/proc/sys/kernel/ns_last_pid', `${dead.pid - 1}`);
  const newcomer = ferropty.spawn('sh', ['-c', 'read line; echo "$line $(stty size)"']);
  if (newcomer.pid === dead.pid) reused++;

  dead.kill('SIGKILL');
  dead.write('stray\r');
  dead.resize(9, 9);
  for (const target of ['process', 'foreground', 'all'])
    assert.equal(dead.sendSignal('SIGKILL', target), false);
  handle.forceKill();
  await dead.terminate({ graceMs: 0 });
  handle.dispose();

  newcomer.write('own\r');
  const { output, cause } = await finish(newcomer);
  assert.deepEqual([output, cause], ['own\r\nown 24 80\r\n', { kind: 'exited', exitCode: 0 }]);
}

stage(async () => {
  assert.equal(process.pid, 1, 'this must run in a pid namespace of its own');
  await repeat(size, 1, round);
  assert.ok(reused > size / 2, `only ${reused} pids were reused`);
  console.log(`${reused} of ${size} newcomers got the dead child's pid, and none was touched`);
});
