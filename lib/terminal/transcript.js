'use strict';
// `waitFor`: matches patterns against the output that no earlier match has consumed.
//
// Searching all of that for every chunk would make each line of a long build cost more than the last.
// So a chunk is first tried with only the text just before it, and the full search follows a hit.

const { Tail, copyOf } = require('./tail');
const { Wait, endOfMatch, showPattern } = require('./wait');

const WINDOW_LENGTH = 1024 * 1024;
/** How far back from new text a RegExp's match may start, and still be seen at once. */
const REGEXP_REACH = 4096;
/** Text before that, which it may look at and not start in, so that `^` and `\b` are not fooled. */
const REGEXP_CONTEXT = 64;
/** A longer match is found by a full search on a timer. More text makes that rarer: 2 s for 1 Mi. */
const SEARCH_DELAY_MS = 20;
const SEARCH_DELAY_MS_PER_CHARACTER = 1 / 512;

/** Tells cheaply whether new text may have completed a match. */
class Lookout {
  #pattern;
  #reach;
  #recent = '';
  /** Whether text before `#recent` has been left out. */
  #isCut = false;

  /** @param {string | RegExp} pattern */
  constructor(pattern) {
    const isText = typeof pattern === 'string';
    this.#pattern = isText ? pattern : new RegExp(pattern.source, `${pattern.flags}g`);
    this.#reach = isText ? pattern.length : REGEXP_REACH + REGEXP_CONTEXT;
  }

  get mayHaveMissed() {
    return this.#isCut && typeof this.#pattern !== 'string';
  }

  /** @param {string} text All that there is. */
  restart(text) {
    this.#isCut = false;
    this.#keepEndOf(text);
  }

  /** @param {string} arrived */
  sees(arrived) {
    const [pattern, text] = [this.#pattern, this.#recent + arrived];
    if (typeof pattern !== 'string') pattern.lastIndex = this.#isCut ? REGEXP_CONTEXT : 0;
    this.#keepEndOf(text);
    return endOfMatch(text, pattern) !== undefined;
  }

  /** @param {string} text */
  #keepEndOf(text) {
    this.#isCut ||= text.length > this.#reach;
    this.#recent = text.slice(Math.max(0, text.length - this.#reach));
  }
}

/** @typedef {{ pattern: string | RegExp, lookout: Lookout, wait: Wait<string> }} Waiter */

class Transcript {
  /** @type {Tail<string>} */
  #unconsumed = new Tail(WINDOW_LENGTH);
  /** @type {Set<Waiter>} They are served in the order in which they came. */
  #waiters = new Set();
  /** @type {NodeJS.Timeout | undefined} */
  #searchTimer;
  /** @type {import('./wait').Ending | undefined} */
  #ending;

  /** @param {import('./events').TerminalEvents} events */
  constructor(events) {
    const decoder = new (require('node:string_decoder').StringDecoder)('utf8');
    /** @param {string | Buffer} chunk */
    const append = (chunk) => this.#append(typeof chunk === 'string' ? chunk : decoder.write(chunk));
    events.watch('data', append, { isReader: false });
    events.watch('exit', () => {
      this.#ending = events.isDetached ? 'detach' : 'exit';
      this.#unconsumed.push(decoder.end());
      this.#searchForAll();
    });
    // Reactive state stores leave sealed objects alone. A proxy would break the private fields.
    Object.seal(this);
  }

  /**
   * @param {string | RegExp} pattern As `checkPattern` gave it.
   * @param {import('./wait').Limits} limits
   * @returns {Promise<string>}
   */
  waitFor(pattern, limits) {
    /** @type {Wait<string>} */
    const wait = new Wait(limits, {
      wanted: showPattern(pattern),
      output: () => copyOf(this.#text()),
      lookAgain: () => this.#search(waiter),
      forget: () => this.#forget(waiter),
    });
    const waiter = { pattern, lookout: new Lookout(pattern), wait };
    this.#waiters.add(waiter);
    wait.checkSignal();
    if (!wait.isOver) this.#search(waiter);
    return wait.promise;
  }

  /** @param {Waiter} waiter */
  #forget(waiter) {
    this.#waiters.delete(waiter);
    if (this.#waiters.size > 0) return;
    clearTimeout(this.#searchTimer);
    this.#searchTimer = undefined;
  }

  #text() {
    const text = this.#unconsumed.takeAll().join('');
    this.#unconsumed.push(text);
    return text;
  }

  /** @param {string} arrived */
  #append(arrived) {
    this.#unconsumed.push(arrived);
    let hasConsumed = false;
    for (const waiter of this.#waiters) {
      if (hasConsumed || waiter.lookout.sees(arrived)) hasConsumed = this.#search(waiter) || hasConsumed;
      else if (waiter.lookout.mayHaveMissed) this.#searchTimer ??= this.#searchLater();
    }
  }

  #searchLater() {
    const search = () => {
      this.#searchTimer = undefined;
      this.#searchForAll();
    };
    return setTimeout(
      search,
      SEARCH_DELAY_MS + this.#unconsumed.length * SEARCH_DELAY_MS_PER_CHARACTER,
    ).unref();
  }

  #searchForAll() {
    for (const waiter of this.#waiters) this.#search(waiter);
  }

  /**
   * @param {Waiter} waiter
   * @returns {boolean} Whether it matched.
   */
  #search({ pattern, lookout, wait }) {
    const text = this.#text();
    const end = endOfMatch(text, pattern);
    if (end === undefined) {
      lookout.restart(text);
      if (this.#ending) wait.end(this.#ending);
      return false;
    }
    this.#unconsumed.takeAll();
    this.#unconsumed.push(text.slice(end));
    wait.resolve(copyOf(text.slice(0, end)));
    // The text now starts elsewhere, where a pattern with `^` may match.
    for (const other of this.#waiters) other.lookout.restart(text.slice(end));
    if (this.#waiters.size > 0) this.#searchTimer ??= this.#searchLater();
    return true;
  }
}

module.exports = { Transcript };
