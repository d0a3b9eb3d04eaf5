'use strict';

/** @typedef {(...args: any[]) => unknown} Listener */
/**
 * @typedef {object} Entry
 * @property {string | symbol} event
 * @property {Listener} listener As it was given, for `remove` and `of`.
 * @property {Listener} call
 * @property {boolean} once
 * @property {boolean} [isOurs] A part of the package, which `removeAllListeners` must not break.
 */

/** An object's listeners, for all of its events. One that throws does not stop the others. */
class Listeners {
  /**
   * Replaced and never changed, so that listeners may subscribe and dispose while being called.
   * @type {readonly Entry[]}
   */
  #entries = [];

  /**
   * @param {Entry} entry
   * @returns {import('../../index').IDisposable}
   */
  add(entry) {
    this.#entries = [...this.#entries, entry];
    return disposable(this, entry);
  }

  /** @param {(entry: Entry) => boolean} matches */
  remove(matches) {
    this.#entries = this.#entries.filter((entry) => !matches(entry));
  }

  /** @param {string | symbol} event */
  of(event) {
    return this.#entries.filter((entry) => entry.event === event);
  }

  /**
   * @param {string | symbol} event
   * @param {unknown[]} args
   */
  emit(event, ...args) {
    for (const entry of this.#entries) {
      if (entry.event !== event) continue;
      const { call, once } = entry;
      if (once) this.remove((other) => other === entry);
      try {
        call(...args);
      } catch (error) {
        process.nextTick(rethrow, error);
      }
    }
  }
}

/**
 * Once disposed it holds nothing, so that keeping it does not keep the listener.
 * @param {Listeners | undefined} listeners
 * @param {Entry | undefined} entry
 */
function disposable(listeners, entry) {
  return {
    dispose() {
      listeners?.remove((other) => other === entry);
      listeners = entry = undefined;
    },
  };
}

/** @param {unknown} error */
function rethrow(error) {
  throw error;
}

module.exports = { Listeners };
