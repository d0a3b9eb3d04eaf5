'use strict';
// Passes a run's output to `onOutput`. The next piece is asked for only when the listener is done with
// the last one, and that is what holds the child back.

const { StringDecoder } = require('node:string_decoder');
const { runJob } = require('../addon/dispatcher');
const check = require('../options/check');

/** @import { OutcomeValue, Run } from '../addon/types' */
/** @import { Settings } from '../options/run' */

const STREAMS = /** @type {const} */ (['stdout', 'stderr']);
/** `setTimeout` takes no more. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

class Listener {
  #run;
  #onOutput;
  #settings;
  #decoders;
  #deadline;
  #relayed;
  /** @type {{ error: unknown } | undefined} */
  #failure;
  /** @type {'timeout' | 'aborted' | undefined} Why the listener's promises are no longer waited for. */
  #hurry;
  #hasLeftPromise = false;
  /** @type {(() => void) | undefined} Ends the wait for the listener's latest promise. */
  #stopWaiting;

  /**
   * @param {Run} run
   * @param {NonNullable<Settings['onOutput']>} onOutput
   * @param {Settings} settings
   */
  constructor(run, onOutput, settings) {
    const { encoding, timeoutMs } = settings;
    this.#run = run;
    this.#onOutput = onOutput;
    this.#settings = settings;
    this.#decoders = encoding && { stdout: new StringDecoder(encoding), stderr: new StringDecoder(encoding) };
    this.#deadline = performance.now() + timeoutMs;
    this.#relayed = this.#relay().catch((error) => this.#fail(error));
  }

  /**
   * Resolves once the listener has had all output, and rejects with what it threw. The deadline and the
   * signal also limit the wait for its promises, and are the run's `stop` if they cut that short.
   * @param {OutcomeValue} outcome
   * @returns {Promise<OutcomeValue>}
   */
  async finish(outcome) {
    const { signal, encoding } = this.#settings;
    const timeLeft = Math.max(this.#deadline - performance.now(), 0);
    const timer = timeLeft > LONGEST_TIMER_MS ? undefined : setTimeout(() => this.#rush('timeout'), timeLeft);
    const abort = () => this.#rush('aborted');
    signal?.addEventListener('abort', abort);
    if (signal?.aborted) abort();
    try {
      await this.#relayed;
      // As in the result, a character that we cut in half is not the child's mistake.
      if (this.#decoders && !(outcome.stop && check.isUtf8(encoding))) {
        for (const stream of STREAMS) await this.#deliver(this.#decoders[stream].end(), stream);
      }
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
    }
    if (this.#failure) throw this.#failure.error;
    return { ...outcome, stop: outcome.stop ?? (this.#hasLeftPromise ? this.#hurry : undefined) };
  }

  async #relay() {
    for (;;) {
      const piece = await runJob((doorbell, id) => this.#run.nextOutput(doorbell, id));
      if (!piece) return;
      const { stream, bytes } = piece;
      await this.#deliver(this.#decoders ? this.#decoders[stream].write(bytes) : bytes, stream);
    }
  }

  /**
   * After a failure the output is discarded, so that the child is free to end.
   * @param {string | Buffer} chunk
   * @param {'stdout' | 'stderr'} stream
   */
  async #deliver(chunk, stream) {
    if (this.#failure || chunk.length === 0) return;
    try {
      const returned = /** @type {PromiseLike<unknown> | undefined} */ (
        this.#onOutput.call(undefined, chunk, stream)
      );
      if (typeof returned?.then === 'function') await this.#waitFor(returned);
    } catch (error) {
      this.#fail(error);
    }
  }

  /**
   * `Promise.race` with a promise that lasts for the whole run would keep something for every chunk.
   * @param {PromiseLike<unknown>} promise
   */
  async #waitFor(promise) {
    await new Promise((resolve) => {
      this.#stopWaiting = () => {
        this.#hasLeftPromise = true;
        resolve(undefined);
      };
      Promise.resolve(promise)
        .catch((error) => this.#fail(error))
        .then(resolve);
      if (this.#hurry) this.#stopWaiting();
    });
    this.#stopWaiting = undefined;
  }

  /** @param {'timeout' | 'aborted'} reason */
  #rush(reason) {
    this.#hurry ??= reason;
    this.#stopWaiting?.();
  }

  /** @param {unknown} error */
  #fail(error) {
    this.#failure ??= { error };
    this.#run.abort();
  }
}

module.exports = { Listener };
