'use strict';
// Hosts the terminals in a utility process.

const terminals = require('./terminals').startTerminals();

process.parentPort.on('message', async ({ data, ports }) => {
  if (data === 'serve') return terminals.serve(ports[0]);
  await terminals.close();
  process.exit();
});
