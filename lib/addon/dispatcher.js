'use strict';
// Answers the addon's doorbell, which says by id which terminal or job has news.

// Not the global, which a test's fake timers may replace.
const { setImmediate } = require('node:timers');
const { addon } = require('./load');
const { callAddon, fromAddon } = require('../errors/pty-error');

/** @import { Doorbell, Job, TerminalEvent } from './types' */
/** @typedef {{ receive(event: TerminalEvent | null): void }} Receiver */

const TURN_IS_OVER = 0;

/**
 * Being in here is what keeps a terminal that the program has forgotten from being collected.
 * @type {Map<number, Receiver>}
 */
const receivers = new Map();
/** @type {Set<number>} */
const keepingAlive = new Set();
/** @type {Doorbell | undefined} */
let bell;
let lastId = 0;

const doorbell = () => (bell ??= new addon.Doorbell(answer));
const newId = () => ++lastId;
const rearm = () => doorbell().rearm();

/**
 * @param {number} id
 * @param {TerminalEvent | null} event
 */
function answer(id, event) {
  // Only after timers and I/O have had their turn may the bell ring again.
  if (id === TURN_IS_OVER) setImmediate(rearm);
  else receivers.get(id)?.receive(event);
}

/**
 * @param {number} id
 * @param {Receiver} receiver
 * @param {boolean} keepsAlive Whether the event loop waits for it.
 */
function register(id, receiver, keepsAlive) {
  receivers.set(id, receiver);
  setKeepsAlive(id, keepsAlive);
}

/** @param {number} id */
function unregister(id) {
  receivers.delete(id);
  setKeepsAlive(id, false);
}

/**
 * @param {number} id
 * @param {boolean} keepsAlive
 */
function setKeepsAlive(id, keepsAlive) {
  const wasWanted = keepingAlive.size > 0;
  if (keepsAlive) keepingAlive.add(id);
  else keepingAlive.delete(id);
  if (keepingAlive.size > 0 !== wasWanted) doorbell().keepAlive(!wasWanted);
}

/**
 * @template T
 * @param {number} id
 * @param {Job<T>} job
 * @returns {Promise<T>}
 */
function resultOf(id, job) {
  return new Promise((resolve, reject) => {
    const receive = () => {
      unregister(id);
      try {
        resolve(job.take());
      } catch (failure) {
        reject(fromAddon(failure));
      }
    };
    register(id, { receive }, true);
  });
}

/**
 * @template T
 * @param {(doorbell: Doorbell, id: number) => Job<T>} start
 */
function runJob(start) {
  const id = newId();
  return resultOf(
    id,
    callAddon(() => start(doorbell(), id)),
  );
}

module.exports = { doorbell, newId, register, unregister, resultOf, runJob };
