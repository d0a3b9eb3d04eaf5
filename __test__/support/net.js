'use strict';

const { once } = require('node:events');
const net = require('node:net');

/** For programs that cannot be told to pick their own. */
async function freePort() {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

module.exports = { freePort };
