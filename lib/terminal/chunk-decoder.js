'use strict';
// The addon gives UTF-8 as strings, and all else as bytes. This applies the other encodings.

const check = require('../options/check');

class ChunkDecoder {
  #subscriber;
  /** @type {import('node:string_decoder').StringDecoder | undefined} */
  #decoder;

  /**
   * @param {import('../addon/types').Subscriber} subscriber
   * @param {BufferEncoding | null} encoding
   */
  constructor(subscriber, encoding) {
    this.#subscriber = subscriber;
    this.encoding = encoding;
    if (encoding !== null && !check.isUtf8(encoding)) this.#decodeHere(encoding);
  }

  /** @param {BufferEncoding} encoding */
  setEncoding(encoding) {
    if (encoding === this.encoding) return;
    this.encoding = encoding;
    this.#subscriber.stopDecoding();
    this.#decodeHere(encoding);
  }

  /** @param {string | Buffer} chunk */
  decode(chunk) {
    if (!this.#decoder) return chunk;
    const text = this.#decoder.write(typeof chunk === 'string' ? Buffer.from(chunk) : chunk);
    // The app acknowledges the length that it sees.
    this.#subscriber.recount(text.length - chunk.length);
    return text;
  }

  /** What was held back for a character that never came whole. */
  end() {
    return this.#decoder?.end() ?? '';
  }

  /** @param {BufferEncoding} encoding */
  #decodeHere(encoding) {
    const { StringDecoder } = require('node:string_decoder');
    this.#decoder = new StringDecoder(encoding);
  }
}

module.exports = { ChunkDecoder };
