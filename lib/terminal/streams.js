'use strict';
// A terminal as a Node stream. Destroying one unsubscribes it and leaves the terminal running.

const { Duplex, Readable } = require('node:stream');

/** @import { Feed } from './events' */

/**
 * Object mode passes each chunk on as it is, whatever the encoding.
 * @param {Feed} feed
 */
function readableOf(feed) {
  return connect(feed, new Readable({ objectMode: true, highWaterMark: 2 }));
}

/**
 * @param {Feed} feed
 * @param {(data: Buffer) => boolean} write
 */
function duplexOf(feed, write) {
  /** @type {(() => void) | undefined} */
  let finishWrite;
  const release = () => {
    const finish = finishWrite;
    finishWrite = undefined;
    finish?.();
  };
  const duplex = new Duplex({
    allowHalfOpen: false,
    defaultEncoding: feed.encoding ?? undefined,
    encoding: feed.encoding ?? undefined,
    write(data, _encoding, done) {
      try {
        if (!write(data) && !feed.isClosed) return void (finishWrite = done);
      } catch (error) {
        return done(/** @type {Error} */ (error));
      }
      done();
    },
  });
  const subscriptions = [feed.watch('drain', release), feed.watch('exit', release)];
  duplex.once('close', () => subscriptions.forEach((subscription) => subscription.dispose()));
  return connect(feed, duplex);
}

/**
 * @template {Readable} Stream
 * @param {Feed} feed
 * @param {Stream} stream
 */
function connect(feed, stream) {
  const subscriptions = [
    feed.watch('data', (chunk) => feed.hold(stream, !stream.push(chunk, feed.encoding ?? undefined))),
    feed.watch('exit', () => stream.push(null)),
  ];
  stream._read = () => feed.hold(stream, false);
  stream._destroy = (error, done) => {
    subscriptions.forEach((subscription) => subscription.dispose());
    feed.hold(stream, false);
    done(error);
  };
  return stream;
}

module.exports = { readableOf, duplexOf };
