'use strict';
// `waitFor`: matches patterns against the output that no earlier match has consumed.

const { StringDecoder } = require('node:string_decoder');
const { isRegExp } = require('node:util').types;
const check = require('../options/check');
const { PtyError, aborted } = require('../errors/pty-error');
const { Tail, last } = require('./tail');

/** @import { Feed } from './events' */
/** @typedef {ReturnType<typeof describeWait>} Wait */
/** @typedef {{ pattern: string | RegExp, resolve(text: string): void, exited(): void }} Waiter */

const WINDOW_LENGTH = 1024 * 1024;
const QUOTED_LENGTH = 500;
/** Node's timers fire at once when given more. */
const MAX_TIMEOUT = 2 ** 31 - 1;

/**
 * @param {string | RegExp} pattern
 * @param {import('../../index').WaitForOptions} options
 */
function describeWait(pattern, options) {
  if (typeof pattern !== 'string' && !isRegExp(pattern))
    throw check.refuse('pattern', pattern, 'a string or a RegExp');
  const { timeout = Infinity, signal } = check.type('options', options, 'object');
  return {
    // Without these flags it has no `lastIndex` to carry from one attempt to the next.
    pattern:
      typeof pattern === 'string' ? pattern : new RegExp(pattern.source, pattern.flags.replace(/[gy]/g, '')),
    timeout: check.amount('timeout', timeout),
    signal: check.abortSignal(signal),
  };
}

class Transcript {
  /** @type {Tail<string>} */
  #unconsumed = new Tail(WINDOW_LENGTH);
  /** @type {Set<Waiter>} */
  #waiters = new Set();
  #hasEnded = false;

  /** @param {Feed} feed */
  constructor(feed) {
    const decoder = new StringDecoder('utf8');
    feed.watch('data', (chunk) => this.#match(typeof chunk === 'string' ? chunk : decoder.write(chunk)));
    feed.watch('exit', () => {
      this.#hasEnded = true;
      this.#match(decoder.end());
    });
  }

  /**
   * @param {Wait} wait
   * @returns {Promise<string>}
   */
  waitFor({ pattern, timeout, signal }) {
    return new Promise((resolve, reject) => {
      const stop = () => {
        this.#waiters.delete(waiter);
        clearTimeout(timer);
        signal?.removeEventListener('abort', abort);
      };
      /**
       * @param {string} what
       * @param {(message: string, details: { output: string }) => Error} toError
       */
      const fail = (what, toError) => {
        stop();
        const output = this.#peek();
        const wanted = typeof pattern === 'string' ? JSON.stringify(pattern) : pattern;
        const quote = JSON.stringify(last(output, QUOTED_LENGTH));
        reject(toError(`${what} while waiting for ${wanted}. The last output was ${quote}`, { output }));
      };
      const abort = () => fail('Aborted', (message, details) => aborted(message, signal, details));
      const expire = () =>
        fail(`Timed out after ${timeout} ms`, (...args) => new PtyError('ERR_PTY_TIMEOUT', ...args));
      const timer = timeout <= MAX_TIMEOUT ? setTimeout(expire, timeout) : undefined;
      /** @type {Waiter} */
      const waiter = {
        pattern,
        resolve(text) {
          stop();
          resolve(text);
        },
        exited: () => fail('The child exited', (...args) => new PtyError('ERR_PTY_EXITED', ...args)),
      };
      if (signal?.aborted) return abort();
      signal?.addEventListener('abort', abort);
      this.#waiters.add(waiter);
      this.#match('');
    });
  }

  #peek() {
    const text = this.#unconsumed.takeAll().join('');
    this.#unconsumed.push(text);
    return text;
  }

  /**
   * Waiters are served in the order in which they came.
   * @param {string} arrived
   */
  #match(arrived) {
    if (this.#waiters.size === 0) return this.#unconsumed.push(arrived);
    let text = this.#unconsumed.takeAll().join('') + arrived;
    for (const waiter of this.#waiters) {
      const end = endOfMatch(text, waiter.pattern);
      if (end === undefined) continue;
      waiter.resolve(text.slice(0, end));
      text = text.slice(end);
    }
    this.#unconsumed.push(text);
    if (this.#hasEnded) this.#waiters.forEach((waiter) => waiter.exited());
  }
}

/**
 * @param {string} text
 * @param {string | RegExp} pattern
 */
function endOfMatch(text, pattern) {
  if (typeof pattern === 'string') {
    const start = text.indexOf(pattern);
    return start === -1 ? undefined : start + pattern.length;
  }
  const match = pattern.exec(text);
  return match ? match.index + match[0].length : undefined;
}

module.exports = { Transcript, describeWait };
