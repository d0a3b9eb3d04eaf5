'use strict';
// A path and a name from node-pty, which programs import.

const { Pty, publicApi } = require('./bundle');

exports.UnixTerminal = Object.assign(Pty, { open: publicApi.open });
