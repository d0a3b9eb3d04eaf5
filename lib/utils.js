'use strict';
// A path and two names from node-pty, which programs import.

const { addonFolder } = require('./addon/load');
const { native } = require('./index');

/** Callers probe `module` for the functions that they know. */
function loadNativeModule() {
  return { dir: addonFolder, module: native ?? {} };
}

exports.assign = Object.assign;
exports.loadNativeModule = loadNativeModule;
