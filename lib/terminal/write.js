'use strict';
// Hands input to the addon.

const { callAddon } = require('../errors/pty-error');
const check = require('../options/check');

/** The addon copies a long text slice by slice, so that the child can start on the first at once. */
const SLICE_LENGTH = 512 * 1024;

/**
 * @param {import('../addon/types').Terminal} terminal
 * @param {unknown} data
 * @param {BufferEncoding} encoding
 * @returns {boolean} Whether more is welcome.
 */
function write(terminal, data, encoding) {
  return callAddon(() => {
    const isText = typeof data === 'string';
    // Slicing and converting both copy, so what cannot possibly fit is refused first.
    if ((isText || Array.isArray(data)) && data.length > SLICE_LENGTH) {
      const isConverted = isText && !check.isUtf8(encoding);
      terminal.checkInputRoom(isConverted ? Buffer.byteLength(data, encoding) : data.length);
    }
    if (!isText) return terminal.writeBytes(check.bytesOrArray('data', data));
    if (encoding !== 'utf8' && !check.isUtf8(encoding))
      return terminal.writeBytes(Buffer.from(data, encoding));
    return data.length > SLICE_LENGTH ? terminal.writeSlices(slicesOf(data)) : terminal.writeText(data);
  });
}

/**
 * @param {import('../addon/types').Terminal} terminal
 * @param {string} text
 */
function paste(terminal, text) {
  return callAddon(() => {
    if (check.string('text', text).length > SLICE_LENGTH) terminal.checkInputRoom(text.length);
    return terminal.paste(slicesOf(text));
  });
}

/** @param {string} text */
function slicesOf(text) {
  const slices = [];
  for (let start = 0, end; start < text.length; start = end) {
    end = start + SLICE_LENGTH;
    if (isSecondOfPair(text.charCodeAt(end))) end++;
    slices.push(text.slice(start, end));
  }
  return slices;
}

/** @param {number} unit */
const isSecondOfPair = (unit) => unit >= 0xdc00 && unit <= 0xdfff;

module.exports = { paste, write };
