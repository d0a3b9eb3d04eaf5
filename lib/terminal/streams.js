'use strict';
// A terminal as a Node stream. Destroying one unsubscribes it and leaves the terminal running.

/** @import { Readable } from 'node:stream' */
/** @import { TerminalEvents } from './events' */

/**
 * An iterator that was dropped in mid-output would otherwise keep the terminal paused for good.
 * @type {FinalizationRegistry<WeakRef<() => Promise<unknown>>>}
 */
const abandoned = new FinalizationRegistry((leave) => void leave.deref()?.());

/**
 * Object mode passes each chunk on as it is, whatever the encoding.
 * @param {TerminalEvents} events
 */
function readableOf(events) {
  return connect(events, new (require('node:stream').Readable)({ objectMode: true, highWaterMark: 2 }));
}

/**
 * @param {TerminalEvents} events
 * @returns {AsyncIterableIterator<string>}
 */
function iteratorOf(events) {
  const readable = readableOf(events);
  const chunks = /** @type {AsyncGenerator<string>} */ (readable[Symbol.asyncIterator]());
  // A generator that is left before its first `next` runs none of its own clean-up.
  const destroy = () => readable.destroy();
  /** @param {unknown} [value] */
  const leave = (value) => chunks.return(value).finally(destroy);
  // The registry must not keep the terminal. So it is the stream that keeps `leave`, while it reads.
  Object.assign(readable, { leave });
  const iterator = {
    next: () => chunks.next(),
    return: leave,
    /** @param {unknown} error */
    throw: (error) => chunks.throw(error).finally(destroy),
    [Symbol.asyncIterator]() {
      return this;
    },
  };
  abandoned.register(iterator, new WeakRef(leave));
  return iterator;
}

/**
 * @param {TerminalEvents} events
 * @param {NodeJS.WritableStream} destination
 * @param {{ end?: boolean }} [options]
 * @returns {Readable} The pipe's source. It is destroyed when its destination has gone.
 */
function pipeTo(events, destination, options) {
  const source = readableOf(events);
  /** @param {unknown} unpiped */
  const leave = (unpiped) => unpiped === source && source.destroy();
  destination.on('unpipe', leave);
  source.once('close', () => destination.removeListener('unpipe', leave));
  source.pipe(destination, options);
  if (Reflect.get(destination, 'destroyed') === true) source.unpipe(destination);
  return source;
}

/**
 * @param {TerminalEvents} events
 * @param {(data: Buffer) => boolean} write
 */
function duplexOf(events, write) {
  /** @type {(() => void) | undefined} */
  let finishWrite;
  const release = () => {
    const finish = finishWrite;
    finishWrite = undefined;
    finish?.();
  };
  const duplex = new (require('node:stream').Duplex)({
    allowHalfOpen: false,
    defaultEncoding: events.encoding ?? undefined,
    encoding: events.encoding ?? undefined,
    write(data, _encoding, done) {
      try {
        if (!write(data) && !events.isClosed) return void (finishWrite = done);
      } catch (error) {
        return done(/** @type {Error} */ (error));
      }
      done();
    },
  });
  const subscriptions = [events.watch('drain', release), events.watch('exit', release)];
  duplex.once('close', () => subscriptions.forEach((subscription) => subscription.dispose()));
  return connect(events, duplex);
}

/**
 * @template {Readable} Stream
 * @param {TerminalEvents} events
 * @param {Stream} stream
 */
function connect(events, stream) {
  const pauser = events.newPauser();
  const subscriptions = [
    events.watch('data', (chunk) => {
      const isFull = !stream.destroyed && !stream.push(chunk, events.encoding ?? undefined);
      // A listener before this one may have destroyed the stream, and so may one of its own.
      if (isFull && !stream.destroyed) events.setPaused(true, pauser);
    }),
    events.watch('exit', () => stream.push(null)),
  ];
  stream._read = () => events.setPaused(false, pauser);
  stream._destroy = (error, done) => {
    subscriptions.forEach((subscription) => subscription.dispose());
    events.setPaused(false, pauser);
    done(error);
  };
  return stream;
}

module.exports = { duplexOf, iteratorOf, pipeTo };
