'use strict';
// A path and a name from node-pty, which programs import.

const { open } = require('./index');
const { Pty } = require('./terminal/pty');

exports.UnixTerminal = Object.assign(Pty, { open });
