'use strict';
// Tells the addon's acknowledgement window when those who could acknowledge output come and go.

class Readers {
  /** @type {Set<number>} */
  #present = new Set();
  #oldest = 0;
  #next = 0;
  #subscriber;

  /** @param {import('../addon/types').Subscriber} subscriber */
  constructor(subscriber) {
    this.#subscriber = subscriber;
    subscriber.expectAcks(false);
  }

  /** @returns {() => void} Removes it. */
  add() {
    const reader = this.#next++;
    if (this.#present.add(reader).size === 1) this.#subscriber.expectAcks(true);
    return () => this.#remove(reader);
  }

  /** @param {number} reader */
  #remove(reader) {
    this.#present.delete(reader);
    if (reader !== this.#oldest) return;
    while (this.#oldest < this.#next && !this.#present.has(this.#oldest)) this.#oldest++;
    // The others came later, so they may never have seen what the oldest leaves unacknowledged.
    if (this.#present.size > 0) this.#subscriber.acknowledge(Infinity);
    else this.#subscriber.expectAcks(false);
  }
}

module.exports = { Readers };
