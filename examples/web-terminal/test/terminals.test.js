'use strict';
// Named terminals and their jobs, through the socket.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { describe, test } = require('node:test');
const { until } = require('../../../__test__/support');
const { isRunning } = require('../../../__test__/support/os');
const { connect, open, startServer } = require('./server');

const MAIN = { name: 'main' };
const hasEnded = ({ shellStatus }) => shellStatus !== undefined;

// They mostly wait for a grace period or an expiry, so they run side by side.
describe('a named terminal', { concurrency: true }, () => {
  test('keeps its screen and its jobs, finished ones too, when the server is killed', async (t) => {
    const site = await startServer(t);
    const before = await open(site, MAIN);
    before.type('echo kept-$((6 * 7))\r');
    before.send({ type: 'start', command: 'sleep 100' });
    before.send({ type: 'start', command: 'read reply; echo "got $reply"; exit 4' });
    await Promise.all([before.prints(/kept-42/), before.job(2)]);
    const job = await open(site, { ...MAIN, job: 2 });
    job.send({ type: 'resize', cols: 50, rows: 10 });
    for (const key of 'abcdef\r') job.type(key);
    assert.equal((await job.message('exit')).shellStatus, 4);
    assert.deepEqual(await job.message('resize'), { type: 'resize', cols: 50, rows: 10 });

    const { href } = site.url;
    await site.stop('SIGKILL');
    await site.start();
    assert.equal(site.url.href, href);
    const after = await open(site, MAIN);
    assert.equal(after.pid, before.pid);
    await after.prints(/kept-42/);
    assert.deepEqual((await after.job(1)).names, ['sleep']);
    assert.equal((await after.job(2)).shellStatus, 4);
    await connect(site, { ...MAIN, job: 2 }).prints(/got abcdef/);
  });

  test('is shared by tabs that open it at once, and one that is stuck holds nothing up', async (t) => {
    const site = await startServer(t);
    const [stuck, active] = await Promise.all([open(site, MAIN), open(site, MAIN)]);
    assert.equal(stuck.pid, active.pid);
    active.socket.on(
      'message',
      (data, isBinary) => isBinary && active.send({ type: 'ack', length: data.length }),
    );
    active.type('seq 300000; echo done-$((1 + 1))\r');
    await active.prints(/done-2/);
    assert.ok(stuck.output.length <= 256 * 1024);
  });

  test('expires with its jobs, but only once it is abandoned', async (t) => {
    const site = await startServer(t, { WEB_TERMINAL_EXPIRE_SECONDS: '2' });
    const [kept, left] = await Promise.all([open(site, MAIN), open(site, { name: 'left' })]);
    kept.send({ type: 'start', command: 'sleep 100' });
    const keptPids = [kept.pid, (await kept.job(1)).pid];
    left.send({ type: 'start', command: 'sleep 100' });
    left.send({ type: 'start', command: 'nohup sleep 100 >/dev/null 2>&1 & echo "child $!"; sleep 0.1' });
    await left.job(2, hasEnded);
    const [, child] = await connect(site, { name: 'left', job: 2 }).prints(/child (\d+)/);
    const leftPids = [left.pid, (await left.job(1)).pid, child];
    assert.ok(leftPids.every(isRunning));
    left.socket.close();
    await until(() => !leftPids.some(isRunning), { toString: () => `the end of ${leftPids.map(isRunning)}` });
    assert.ok(keptPids.every(isRunning));
  });

  test('ends at once on request, with its jobs and its daemons', async (t) => {
    const site = await startServer(t);
    const client = await open(site, MAIN);
    client.send({ type: 'start', command: 'sleep 100' });
    client.type(`setsid -f sh -c 'echo "daemon $$"; exec sleep 100'\r`);
    const pids = [client.pid, (await client.prints(/daemon (\d+)/))[1], (await client.job(1)).pid];
    client.send({ type: 'end' });
    await client.message('exit');
    await until(async () => !pids.some(isRunning) && (await site.terminals.list()).length === 0);
  });

  test('stops a job with SIGTERM, says so, and then kills what is left', async (t) => {
    const site = await startServer(t);
    const client = await open(site, MAIN);
    const command = `trap 'echo bye > farewell' TERM; echo "armed $$"; while :; do sleep 1; done`;
    client.send({ type: 'start', command });
    await client.job(1);
    const [, pid] = await connect(site, { ...MAIN, job: 1 }).prints(/armed (\d+)/);
    client.send({ type: 'stop', id: 1 });
    await client.job(1, ({ stopping }) => stopping);
    await until(() => client.messages.findLast(({ jobs }) => jobs).jobs.length === 0 && !isRunning(pid));
    assert.equal(fs.readFileSync(`${site.home}/farewell`, 'utf8'), 'bye\n');
  });

  test('stops the nohup child of a job that has ended', async (t) => {
    const site = await startServer(t);
    const client = await open(site, MAIN);
    const child = `sh -c 'echo $$ > pid; exec sleep 100'`;
    client.send({ type: 'start', command: `nohup ${child} >/dev/null 2>&1 & until [ -s pid ]; do :; done` });
    await client.job(1, hasEnded);
    const pid = Number(fs.readFileSync(`${site.home}/pid`));
    assert.ok(isRunning(pid));
    client.send({ type: 'stop', id: 1 });
    await until(() => !isRunning(pid));
  });

  test('declines the 51st job, and keeps all else', async (t) => {
    const client = await open(await startServer(t), MAIN);
    for (let count = 0; count < 51; count++)
      client.send({ type: 'start', command: count ? 'true' : 'sleep 100' });
    assert.match((await client.message('declined')).reason, /50 jobs at most/);
    const { jobs } = await client.message('status', ({ jobs }) => jobs.length === 50);
    client.type('echo still-$((1 + 1))\r');
    await client.prints(/still-2/);
    assert.ok(isRunning(jobs[0].pid));
  });

  test('gives programs the folder of the shell, and nothing of the server', async (t) => {
    const PATH = `/app/node_modules/.bin:/npm/node-gyp-bin:${process.env.PATH}`;
    const site = await startServer(t, {
      PORT: '0',
      npm_lifecycle_event: 'start',
      INIT_CWD: '/app',
      PATH,
      MINE: '1',
    });
    const client = await open(site, MAIN);
    client.type('mkdir work; cd work; env > shell.env\r');
    await client.message('command', ({ phase }) => phase === 'end');
    client.send({ type: 'start', command: 'env > job.env' });
    await client.message('status', ({ folder }) => folder === '~/work');
    await client.job(1, hasEnded);
    const headers = { origin: site.url.origin, authorization: `Bearer ${site.token}` };
    const response = await fetch(`${site.url.origin}/run`, {
      method: 'POST',
      headers,
      body: '{"file":"env"}',
    });
    const read = (name) => fs.readFileSync(`${site.home}/work/${name}.env`, 'utf8');
    for (const env of [read('shell'), read('job'), (await response.json()).stdout]) {
      assert.match(env, /^MINE=1$/m);
      assert.doesNotMatch(env, /^(PORT=|npm_|INIT_CWD=|WEB_TERMINAL_|PATH=\/app)/m);
    }
  });

  test('starts a job in the real folder, whichever one a program has reported', async (t) => {
    const site = await startServer(t, { SHELL: '/bin/sh' });
    const client = await open(site, MAIN);
    client.type(String.raw`mkdir work; cd work; printf '\033]7;file://far/away\007'; echo at-$((1 + 1))`);
    client.type('\r');
    await client.prints(/at-2/);
    client.send({ type: 'start', command: 'touch here' });
    await client.job(1, hasEnded);
    await client.message('status', ({ folder }) => folder === '~/work');
    assert.ok(fs.existsSync(`${site.home}/work/here`));
  });

  test('refuses a bad name and an unknown job, with the reason', async (t) => {
    const site = await startServer(t);
    for (const [query, reason] of [
      [{ name: 'main/1' }, /name must be/],
      [{ job: 1 }, /needs the name/],
      [{ ...MAIN, job: 7 }, /main\/7/],
    ]) {
      const [code, text] = await connect(site, query).closing();
      assert.equal(code, 1008);
      assert.match(text, reason);
    }
  });
});
