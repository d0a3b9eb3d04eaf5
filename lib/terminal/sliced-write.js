'use strict';
// Hands a large write over in slices. The child can then read the first while the others are still
// being copied, and each is freed once it has been read.

/** @import { Terminal } from '../addon/types' */

const SLICE_LENGTH = 512 * 1024;
const MAX_BYTES_PER_UNIT = 3;

/**
 * @param {Terminal} terminal
 * @param {string | Uint8Array} data
 */
function paste(terminal, data) {
  const isText = typeof data === 'string';
  // A write past the limit must queue nothing, so one that may not fit goes whole.
  const isSureToFit = data.length * (isText ? MAX_BYTES_PER_UNIT : 1) <= terminal.inputRoom();
  const step = isSureToFit ? SLICE_LENGTH : data.length;
  let isMoreWelcome = false;
  for (let start = 0, end; start < data.length; start = end) {
    end = start + step;
    if (isText && isSecondOfPair(data.charCodeAt(end))) end++;
    isMoreWelcome = isText
      ? terminal.writeText(data.slice(start, end))
      : terminal.writeBytes(data.subarray(start, end));
  }
  return isMoreWelcome;
}

/** @param {number} unit */
const isSecondOfPair = (unit) => unit >= 0xdc00 && unit <= 0xdfff;

module.exports = { paste };
