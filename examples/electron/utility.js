'use strict';
// Hosts the terminals in a utility process.

const serve = require('./terminals').startTerminals(process.argv[2]);

process.parentPort.on('message', ({ ports }) => serve(ports[0]));
