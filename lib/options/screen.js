'use strict';
// Checks the `screen` option, and the options of a view.

const { addon } = require('../addon/load');
const check = require('./check');

/** @import { ScreenOptions, ViewOptions } from '../../index' */
/** @import { ScreenArgument, ViewArgument } from '../addon/types' */

/**
 * @param {true | ScreenOptions} option
 * @returns {ScreenArgument}
 */
function describeScreen(option) {
  if (option !== true && typeof option !== 'object')
    throw check.refuse('screen', option, 'true or an object');
  const { scrollback = 1000, answer = true, colors = {} } = option === true ? {} : option;
  const { foreground = '#ffffff', background = '#000000' } = check.type('screen.colors', colors, 'object');
  return {
    scrollback: check.integer('screen.scrollback', scrollback, 0, addon.MAX_SCROLLBACK),
    answers: check.type('screen.answer', answer, 'boolean'),
    foreground: color('screen.colors.foreground', foreground),
    background: color('screen.colors.background', background),
  };
}

/**
 * @param {string} name
 * @param {string} value
 */
function color(name, value) {
  if (typeof value !== 'string' || !/^#([\da-f]{3}){1,2}$/i.test(value))
    throw check.refuse(name, value, "a colour such as '#1e1e1e'");
  const digits = value.slice(1);
  return parseInt(digits.length === 3 ? digits.replace(/./g, '$&$&') : digits, 16);
}

/**
 * @param {ViewOptions} options
 * @param {BufferEncoding | null} encoding
 * @returns {ViewArgument}
 */
function describeView(options, encoding) {
  const { readOnly = false, lag = 'block', ackWindow, onResize } = check.type('options', options, 'object');
  if (onResize !== undefined) check.type('onResize', onResize, 'function');
  return {
    isText: check.isUtf8(encoding),
    isReadOnly: check.type('readOnly', readOnly, 'boolean'),
    lag: check.oneOf('lag', lag, ['block', 'redraw']),
    ackWindow: check.ackWindow(ackWindow),
  };
}

module.exports = { describeScreen, describeView };
