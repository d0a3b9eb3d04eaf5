'use strict';
// A path and a name from node-pty, which programs import.

exports.WindowsTerminal = require('./bundle').Pty;
