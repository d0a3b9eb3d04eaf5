'use strict';

/**
 * @param {number[]} values
 * @param {number} share From 0 to 1.
 */
const quantile = (values, share) =>
  [...values].sort((a, b) => a - b)[Math.round((values.length - 1) * share)];

module.exports = { quantile };
