'use strict';
// Input that did not fit in the socket at once would be lost if the host exited right after the write.

/** @type {Set<import('../addon/types').Terminal>} */
const attached = new Set();
const flushAll = () => attached.forEach((terminal) => terminal.flush());

/**
 * @param {import('../addon/types').Terminal} terminal
 * @returns {() => void} Undoes it.
 */
function flushAtExit(terminal) {
  if (attached.add(terminal).size === 1) process.on('exit', flushAll);
  return () => {
    if (attached.delete(terminal) && attached.size === 0) process.off('exit', flushAll);
  };
}

module.exports = { flushAtExit };
