'use strict';

const { once } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');
const { persistent, spawn } = require('ferropty');
const { WebSocket } = require('ws');
const { removeAll, scratch, until } = require('../../../__test__/support');

const SERVER = require.resolve('../server');

/** Starts the server in a home of its own. It and its terminals end with the test. */
async function startServer(t, variables = {}) {
  const home = scratch();
  const dir = path.join(home, '.state');
  fs.writeFileSync(path.join(home, '.bashrc'), "PS1='$ '\n");
  const env = { PATH: process.env.PATH, HOME: home, SHELL: '/bin/bash', WEB_TERMINAL_DIR: dir, ...variables };
  const site = {
    home,
    dir,
    env,
    terminals: persistent('web-terminal', { dir }),
    async start() {
      site.server = spawn(process.execPath, [SERVER], { env, cwd: home });
      site.url = new URL((await site.server.expect([/(http\S+)\r/])).match[1]);
      site.token = site.url.searchParams.get('token');
    },
    stop: (killSignal = 'SIGTERM') => site.server.terminate({ killSignal, graceMs: 10_000 }),
  };
  t.after(async () => {
    await site.stop('SIGKILL');
    await removeAll(site.terminals);
  });
  await site.start();
  return site;
}

/** A client of /terminal that acknowledges nothing. */
function connect({ url, token }, query = {}, options = { origin: url.origin }) {
  const parameters = new URLSearchParams({ token, cols: 100, rows: 30, ...query });
  const socket = new WebSocket(`ws://${url.host}/terminal?${parameters}`, options);
  const message = (type, accepts = () => true) =>
    until(
      () => client.messages.findLast((each) => each.type === type && accepts(each)),
      `a ${type} with ${accepts}`,
    );
  const client = {
    socket,
    output: '',
    messages: [],
    message,
    type: (text) => socket.send(Buffer.from(text)),
    send: (frame) => socket.send(JSON.stringify(frame)),
    prints: (pattern) =>
      until(() => client.output.match(pattern), {
        toString: () => `${pattern} in ${client.output.slice(-999)}`,
      }),
    job: async (id, accepts = () => true) => {
      const pick = ({ jobs }) => jobs.find((job) => job.id === id && accepts(job));
      return pick(await message('status', pick));
    },
    closing: async () => (await once(socket, 'close')).map((part, at) => (at ? String(part) : part)),
  };
  socket.on('message', (data, isBinary) =>
    isBinary ? (client.output += data) : client.messages.push(JSON.parse(data)),
  );
  return client;
}

/** A client whose terminal is ready. */
async function open(site, query) {
  const client = connect(site, query);
  return Object.assign(client, { pid: (await client.message('ready')).pid });
}

module.exports = { SERVER, connect, open, startServer };
