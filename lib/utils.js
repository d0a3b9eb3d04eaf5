'use strict';
// A path and two names from node-pty, which programs import.

const { addonFolder, publicApi } = require('./bundle');

/** Callers probe `module` for the functions that they know. */
function loadNativeModule() {
  return { dir: addonFolder, module: publicApi.native ?? {} };
}

exports.assign = Object.assign;
exports.loadNativeModule = loadNativeModule;
