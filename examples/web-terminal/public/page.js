import { FitAddon } from '/addon-fit.mjs';
import { Terminal } from '/xterm.mjs';

const INPUT_FRAME_BYTES = 32 * 1024;

/** @param {string} selector @param {ParentNode} [root] @returns {any} */
const find = (selector, root = document) => root.querySelector(selector);

const terminal = new Terminal({
  fontSize: 14,
  fontFamily: 'Menlo, Consolas, "DejaVu Sans Mono", monospace',
  theme: { background: '#14161b', foreground: '#e3e6ee' },
});
const fit = new FitAddon();
terminal.loadAddon(fit);
terminal.open(find('#terminal'));
fit.fit();
terminal.focus();

const token = new URLSearchParams(location.search).get('token') ?? '';
const query = new URLSearchParams({ token, cols: `${terminal.cols}`, rows: `${terminal.rows}` });
const socket = new WebSocket(`ws://${location.host}/terminal?${query}`);
socket.binaryType = 'arraybuffer';

/** @param {object} message */
function send(message) {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}

/** @param {Uint8Array<ArrayBuffer>} bytes */
function sendInput(bytes) {
  for (let at = 0; at < bytes.length && socket.readyState === WebSocket.OPEN; at += INPUT_FRAME_BYTES) {
    socket.send(bytes.subarray(at, at + INPUT_FRAME_BYTES));
  }
}

/** @param {string} text */
const showState = (text) => (find('#state').textContent = text);

/** @param {Awaited<ReturnType<import('../jobs').Jobs['list']>>[number]} job */
function jobItem({ id, command, pid, names, ports, shellStatus }) {
  const item = find('#job').content.cloneNode(true);
  const isRunning = shellStatus === undefined;
  find('code', item).textContent = command;
  find('small', item).textContent = isRunning
    ? `pid ${pid} · ${names.join(', ')}`
    : `ended with status ${shellStatus}`;
  find('.ports', item).textContent = ports.length > 0 ? `listening on ${ports.join(', ')}` : '';
  find('button', item).textContent = isRunning ? 'Stop' : 'Clear';
  find('button', item).onclick = () => send({ type: 'stop', id });
  return item;
}

/** @type {Record<string, (message: any) => void>} */
const handlers = {
  ready({ pid, shell, cwd }) {
    showState(`${shell} · pid ${pid} · ${cwd}`);
    // The window may have changed while the socket was opening.
    send({ type: 'resize', cols: terminal.cols, rows: terminal.rows });
  },
  status({ foreground, jobs }) {
    find('#foreground').textContent = foreground;
    find('#jobs').replaceChildren(...jobs.map(jobItem));
  },
  exit: ({ cause, shellStatus }) =>
    showState(`The shell ${cause.kind === 'signaled' ? 'was killed' : 'exited'} with status ${shellStatus}`),
};

socket.onmessage = (/** @type {MessageEvent} */ { data }) => {
  // Acknowledged once it is parsed, so that a flood never runs far ahead of the screen.
  if (typeof data !== 'string')
    return terminal.write(new Uint8Array(data), () => send({ type: 'ack', length: data.byteLength }));
  const message = JSON.parse(data);
  handlers[message.type]?.(message);
};
socket.onclose = (/** @type {CloseEvent} */ { code, reason }) => {
  if (code !== 1000) showState(`Disconnected${reason && `: ${reason}`}`);
  handlers.status({ jobs: [] });
  find('#start button').disabled = true;
};

terminal.onData((text) => sendInput(new TextEncoder().encode(text)));
terminal.onBinary((text) => sendInput(Uint8Array.from(text, (letter) => letter.charCodeAt(0))));
terminal.onResize(({ cols, rows }) => send({ type: 'resize', cols, rows }));
new ResizeObserver(() => fit.fit()).observe(find('#terminal'));

find('#start').onsubmit = (/** @type {SubmitEvent} */ event) => {
  event.preventDefault();
  send({ type: 'start', command: find('#start input').value });
  find('#start').reset();
};
// A browser may keep a page that was left, with its socket open, in case the user comes back.
addEventListener('pagehide', () => socket.close(1000));
addEventListener('pageshow', ({ persisted }) => persisted && location.reload());
