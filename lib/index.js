'use strict';
// The entry point. All the code is in one built file, which loads faster than many small ones, and
// leaves nothing to be read later, when the package may have been replaced or removed.

const {
  spawn,
  fork,
  createTerminal,
  spawnAsync,
  open,
  createHandle,
  persistent,
  run,
  runSync,
  native,
  PtyError,
} = require('./bundle').publicApi;

// Node finds the names that `import` may ask for by reading this line.
module.exports = {
  spawn,
  fork,
  createTerminal,
  spawnAsync,
  open,
  createHandle,
  persistent,
  run,
  runSync,
  native,
  PtyError,
};
