'use strict';

/** @type {typeof import('node:timers/promises').scheduler | undefined} */
let scheduler;

/**
 * Like `setImmediate`, which a test's fake timers replace even in `node:timers`. They leave this alone.
 * @param {() => void} callback It must not throw.
 */
function afterLoopTurn(callback) {
  void (scheduler ??= require('node:timers/promises').scheduler).yield().then(callback);
}

module.exports = { afterLoopTurn };
