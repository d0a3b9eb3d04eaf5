'use strict';
// Waiting for a screen to show something, or to stop changing.

const { callAddon, fromAddon } = require('../errors/pty-error');
const { MAX_TIMEOUT, Wait, firstMatch, showPattern } = require('../terminal/wait');

/** @import { Ending, Limits } from '../terminal/wait' */

class ScreenWaits {
  /** @type {Map<Wait<string>, string | RegExp>} */
  #forMatch = new Map();
  /** @type {Set<Wait<void>>} */
  #forQuiet = new Set();
  /** @type {Ending | undefined} */
  #ending;
  #screen;
  #onInterestChange;

  /**
   * @param {import('../addon/types').Screen} screen
   * @param {() => void} onInterestChange Called when `wantsChanges` may have changed.
   */
  constructor(screen, onInterestChange) {
    this.#screen = screen;
    this.#onInterestChange = onInterestChange;
  }

  get wantsChanges() {
    return this.#forMatch.size > 0;
  }

  /**
   * @param {string | RegExp} pattern
   * @param {Limits} limits
   */
  forMatch(pattern, limits) {
    /** @type {Wait<string>} */
    const wait = new Wait(limits, {
      wanted: `${showPattern(pattern)} on the screen`,
      output: () => this.#textOrNone(),
      lookAgain: () => this.#look([[wait, pattern]]),
      forget: () => {
        this.#forMatch.delete(wait);
        this.#onInterestChange();
      },
    });
    // Before the first look, so that no change can fall between the two.
    this.#forMatch.set(wait, pattern);
    this.#onInterestChange();
    wait.checkSignal();
    this.#look([[wait, pattern]]);
    return wait.promise;
  }

  /**
   * The quiet counts from this call at the earliest: the answer to a key may not have begun.
   * @param {number} quietMs
   * @param {Limits} limits
   */
  forQuiet(quietMs, limits) {
    /** @type {NodeJS.Timeout | undefined} */
    let timer;
    /** @type {Wait<void>} */
    const wait = new Wait(limits, {
      wanted: `${quietMs} ms without output`,
      output: () => this.#textOrNone(),
      lookAgain() {},
      forget: () => {
        clearTimeout(timer);
        this.#forQuiet.delete(wait);
      },
    });
    /** @param {number} delay */
    const lookAfter = (delay) => (timer = setTimeout(look, Math.min(Math.ceil(delay), MAX_TIMEOUT)));
    const look = () => {
      const missing = quietMs - this.#screen.quietMs();
      if (missing > 0) lookAfter(missing);
      else wait.resolve();
    };
    this.#forQuiet.add(wait);
    lookAfter(quietMs);
    wait.checkSignal();
    if (this.#ending) wait.resolve();
    return wait.promise;
  }

  lookAgain() {
    if (this.wantsChanges) this.#look(this.#forMatch);
  }

  /**
   * The screen will not change again.
   * @param {Ending} ending
   */
  end(ending) {
    this.#ending = ending;
    this.lookAgain();
    for (const wait of this.#forQuiet) wait.resolve();
  }

  /** @param {Iterable<[Wait<string>, string | RegExp]>} waits */
  #look(waits) {
    let text;
    for (const [wait, pattern] of waits) {
      try {
        text ??= callAddon(() => this.#screen.text(false));
        if (firstMatch(text, pattern)) wait.resolve(text);
        else if (this.#ending) wait.end(this.#ending);
      } catch (failure) {
        wait.reject(fromAddon(failure));
      }
    }
  }

  /** An error about something else must not be replaced by one about a lost screen. */
  #textOrNone() {
    try {
      return this.#screen.text(false);
    } catch {
      return '';
    }
  }
}

module.exports = { ScreenWaits };
