'use strict';
// What `exec` adds to a command: it is compared with typing it into a bash that has no integration.

const assert = require('node:assert/strict');
const { quantile } = require('./statistics');

const PROMPT = 'ready>';
const WARM_UP_ROUNDS = 50;

/**
 * @param {typeof import('..')} pty
 * @param {{ rounds: number }} settings
 */
async function shellCommand(pty, { rounds }) {
  const env = { PS1: PROMPT, HISTFILE: '' };
  const { shell } = pty.spawn('bash', ['--norc'], { env, shellIntegration: true });
  const plain = pty.spawn('bash', ['--norc'], { env });
  await plain.waitFor(PROMPT);

  const execTime = await medianTime(rounds, async () => assert.equal((await shell.exec('true')).status, 0));
  const typingTime = await medianTime(rounds, () => {
    plain.write('true\r');
    return plain.waitFor(PROMPT);
  });
  return { time: execTime, overTyping: execTime - typingTime };
}

/** @param {number} rounds @param {() => Promise<unknown>} action */
async function medianTime(rounds, action) {
  const times = [];
  for (let round = -WARM_UP_ROUNDS; round < rounds; round++) {
    const began = performance.now();
    await action();
    if (round >= 0) times.push(performance.now() - began);
  }
  return quantile(times, 0.5);
}

module.exports = { shellCommand };
