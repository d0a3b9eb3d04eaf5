'use strict';
// The port and the token. Both are kept across a restart, so that open pages find the server again.

const { createHmac, randomBytes, randomUUID } = require('node:crypto');
const { once } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');
const { PORT, STATE_DIR } = require('./settings');
const { terminals } = require('./terminals');

const FILE = path.join(STATE_DIR, 'address.json');

/**
 * Listens on loopback, on the last run's port if it is free.
 * @param {import('node:http').Server} server
 */
async function listen(server) {
  fs.mkdirSync(STATE_DIR, { recursive: true, mode: 0o700 });
  // `list` also refuses a folder in which another user could plant a token.
  const hasTerminals = (await terminals.list()).length > 0;
  const last = readLast();
  const isSecondServer = last && (await isServing(last));

  /** @param {number} port */
  const bind = (port) => once(server.listen(port, '127.0.0.1'), 'listening');
  await bind(PORT ?? last?.port ?? 0).catch((error) => {
    if (error.code !== 'EADDRINUSE') throw error;
    if (PORT) throw new Error(`Port ${PORT} is in use. Set PORT to another, or unset it for a free one.`);
    return bind(0);
  });

  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
  // A token is good for one port: whoever has taken the old port may have been sent the old token.
  const token = hasTerminals && port === last?.port ? last.token : randomBytes(24).toString('base64url');
  // The first server's pages still need its address after a restart.
  if (!isSecondServer) {
    fs.rmSync(FILE, { force: true });
    fs.writeFileSync(FILE, JSON.stringify({ port, token }), { mode: 0o600, flag: 'wx' });
  }
  return { origin: `http://127.0.0.1:${port}`, token };
}

/** Shows that the token is known, without giving it away. @param {string} token @param {string} challenge */
const proofOf = (token, challenge) => createHmac('sha256', token).update(challenge).digest('base64');

/** @param {{ port: number, token: string }} address */
async function isServing({ port, token }) {
  const challenge = randomUUID();
  const url = `http://127.0.0.1:${port}/proof?challenge=${challenge}`;
  const answer = await fetch(url, { redirect: 'error', signal: AbortSignal.timeout(1000) })
    .then((response) => response.text())
    .catch(() => '');
  return answer.includes(proofOf(token, challenge));
}

/** @returns {{ port: number, token: string } | undefined} */
function readLast() {
  try {
    const { port, token } = JSON.parse(fs.readFileSync(FILE, 'utf8'));
    return Number.isInteger(port) && token.length === 32 ? { port, token } : undefined;
  } catch {
    // If the file is missing or damaged, a new address will do.
    return undefined;
  }
}

module.exports = { listen, proofOf };
