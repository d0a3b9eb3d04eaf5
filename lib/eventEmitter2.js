'use strict';
// A path and a class from node-pty, with which test code fakes a terminal.

/** @template T */
class EventEmitter2 {
  /** @type {Set<{ listener: (value: T) => unknown }>} */
  #entries = new Set();

  /** @type {import('../index').IEvent<T>} */
  event = (listener) => {
    const entry = { listener };
    this.#entries.add(entry);
    return { dispose: () => void this.#entries.delete(entry) };
  };

  /**
   * What a listener throws reaches the caller.
   * @param {T} value
   */
  fire(value) {
    for (const { listener } of [...this.#entries]) listener(value);
  }
}

module.exports = { EventEmitter2 };
