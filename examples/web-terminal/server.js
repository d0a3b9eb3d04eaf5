'use strict';
// Serves the page, its terminal socket and POST /run, on loopback, to whoever has the token.

const { randomBytes, timingSafeEqual } = require('node:crypto');
const { createReadStream } = require('node:fs');
const http = require('node:http');
const path = require('node:path');
const { WebSocketServer } = require('ws');
const { runCommand } = require('./run-route');
const { MAX_FRAME_BYTES, ExplainingSocket, serveTerminal } = require('./terminal-socket');

/** @type {Record<string, string | undefined>} */
const FILES = {
  '/': path.join(__dirname, 'public/index.html'),
  '/page.js': path.join(__dirname, 'public/page.js'),
  '/page.css': path.join(__dirname, 'public/page.css'),
  '/xterm.mjs': require.resolve('@xterm/xterm/lib/xterm.mjs'),
  '/xterm.css': require.resolve('@xterm/xterm/css/xterm.css'),
  '/addon-fit.mjs': require.resolve('@xterm/addon-fit/lib/addon-fit.mjs'),
};
const HEADERS = {
  'content-security-policy':
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; frame-ancestors 'none'",
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
};

const token = randomBytes(24).toString('base64url');
const origin = () =>
  `http://127.0.0.1:${/** @type {import('node:net').AddressInfo} */ (server.address()).port}`;

/** @param {http.IncomingMessage} request */
function inspect(request) {
  const [route, query] = (request.url ?? '').split('?');
  const parameters = new URLSearchParams(query);
  const offered = Buffer.from(
    request.headers.authorization?.replace(/^Bearer /, '') ?? parameters.get('token') ?? '',
  );
  const hasToken = offered.length === token.length && timingSafeEqual(offered, Buffer.from(token));
  // Any site can aim a request at loopback, but only our own page has our origin.
  return { route, parameters, hasToken, isTrusted: hasToken && request.headers.origin === origin() };
}

const server = http.createServer(async (request, response) => {
  const { route, hasToken, isTrusted } = inspect(request);
  /** @param {number} status @param {object} body */
  const reply = (status, body) =>
    response.writeHead(status, { ...HEADERS, 'content-type': 'application/json' }).end(JSON.stringify(body));

  if (request.method === 'POST' && route === '/run') {
    if (!isTrusted) return reply(403, { error: `This needs the token, and the Origin ${origin()}` });
    const callerLeft = new AbortController();
    response.on('close', () => callerLeft.abort());
    return reply(...(await runCommand(request, callerLeft.signal)));
  }
  const file = request.method === 'GET' && Object.hasOwn(FILES, route) && FILES[route];
  if (!file) return reply(404, { error: 'There is no such route' });
  if (route === '/' && !hasToken) return reply(403, { error: 'Open the URL that the server printed' });
  const type = { '.html': 'text/html', '.css': 'text/css' }[path.extname(file)] ?? 'text/javascript';
  createReadStream(file).pipe(
    response.writeHead(200, { ...HEADERS, 'content-type': `${type}; charset=utf-8` }),
  );
});

const sockets = new WebSocketServer({
  noServer: true,
  maxPayload: MAX_FRAME_BYTES,
  WebSocket: ExplainingSocket,
});
/** @type {Set<Promise<void>>} */
const conversations = new Set();

server.on('upgrade', (request, connection, head) => {
  const { route, parameters, isTrusted } = inspect(request);
  connection.on('error', () => connection.destroy());
  if (route !== '/terminal' || !isTrusted) return connection.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  sockets.handleUpgrade(request, connection, head, (socket) => {
    const size = { cols: Number(parameters.get('cols')), rows: Number(parameters.get('rows')) };
    const conversation = serveTerminal(socket, size).finally(() => conversations.delete(conversation));
    conversations.add(conversation);
  });
});

for (const signal of ['SIGINT', 'SIGTERM']) {
  process.once(signal, async () => {
    server.close();
    sockets.clients.forEach((socket) => socket.terminate());
    await Promise.all(conversations);
    process.exit();
  });
}

server.listen(Number(process.env.PORT ?? 0), '127.0.0.1', () =>
  console.log(`Open ${origin()}/?token=${token}`),
);
