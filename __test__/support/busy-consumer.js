'use strict';

const { setImmediate } = require('node:timers/promises');

/** Consumes as xterm.js does: it queues its input, and works on it in slices of 12 ms. */
async function peakOfQueue(subscribe) {
  let [queued, peak] = [0, 0];
  await new Promise((started) =>
    subscribe((chunk) => started((peak = Math.max(peak, (queued += chunk.length))))),
  );
  for (let slice = 0; slice < 100; slice++) {
    await setImmediate();
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 12);
    queued = Math.max(0, queued - 32 * 1024);
  }
  return peak;
}

module.exports = { peakOfQueue };
