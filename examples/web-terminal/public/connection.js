// A socket to /terminal that reconnects by itself, and notices when the server stops answering.

const INPUT_FRAME_BYTES = 32 * 1024;
const RETRY_MS = 1000;
const PING_MS = 1000;
/** Both count pings in a row that went by with nothing heard. */
const STALLED_AFTER = 2;
const DROPPED_AFTER = 20;
/** The server closes with these when trying again would not help. */
const FINAL_CODES = [1000, 1007, 1008, 1009];

const token = new URLSearchParams(location.search).get('token') ?? '';

/**
 * @typedef {object} Listener
 * @property {(bytes: Uint8Array, acknowledge: () => void) => void} output
 * @property {(message: any) => void} message
 * @property {(state: 'live' | 'stalled' | 'cut' | 'stranger' | 'closed', reason?: string) => void} state
 */

export class Connection {
  #query;
  #listener;
  /** @type {WebSocket | undefined} */
  #socket;
  #isClosed = false;

  /** @param {() => Record<string, string>} query @param {Listener} listener */
  constructor(query, listener) {
    this.#query = query;
    this.#listener = listener;
    void this.#stayConnected();
  }

  /** @param {object} message @returns {boolean} Whether it could be sent. */
  send(message, socket = this.#socket) {
    if (socket?.readyState !== WebSocket.OPEN) return false;
    socket.send(JSON.stringify(message));
    return true;
  }

  /** @param {Uint8Array<ArrayBuffer>} bytes */
  type(bytes) {
    for (
      let at = 0;
      at < bytes.length && this.#socket?.readyState === WebSocket.OPEN;
      at += INPUT_FRAME_BYTES
    ) {
      this.#socket.send(bytes.subarray(at, at + INPUT_FRAME_BYTES));
    }
  }

  close() {
    this.#isClosed = true;
    this.#socket?.close(1000);
  }

  async #stayConnected() {
    while (!this.#isClosed) {
      const isOurs = await serverKnowsToken().catch(() => undefined);
      if (this.#isClosed) return;
      const ending = isOurs ? await this.#converse() : undefined;
      if (this.#isClosed) return;
      if (ending && FINAL_CODES.includes(ending.code)) return this.#listener.state('closed', ending.reason);
      this.#listener.state(isOurs === false ? 'stranger' : 'cut');
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }

  /** @returns {Promise<CloseEvent | undefined>} Resolves when the socket has closed or was given up on. */
  #converse() {
    const query = new URLSearchParams({ ...this.#query(), token });
    const socket = (this.#socket = new WebSocket(`ws://${location.host}/terminal?${query}`));
    socket.binaryType = 'arraybuffer';
    let silentPings = 0;
    socket.onmessage = (/** @type {MessageEvent} */ { data }) => {
      if (silentPings > STALLED_AFTER) this.#listener.state('live');
      silentPings = 0;
      if (typeof data === 'string') return this.#listener.message(JSON.parse(data));
      this.#listener.output(new Uint8Array(data), () =>
        this.send({ type: 'ack', length: data.byteLength }, socket),
      );
    };
    return new Promise((resolve) => {
      const pinger = setInterval(() => {
        this.send({ type: 'ping' });
        if (++silentPings > DROPPED_AFTER) finish();
        else if (silentPings > STALLED_AFTER) this.#listener.state('stalled');
      }, PING_MS);
      /** @param {CloseEvent} [event] */
      const finish = (event) => {
        clearInterval(pinger);
        socket.close();
        resolve(event);
      };
      socket.onclose = finish;
    });
  }
}

/** While the server is away anyone may take its port, so it must prove itself before it is sent the token. */
async function serverKnowsToken() {
  const challenge = crypto.randomUUID();
  const response = await fetch(`/proof?challenge=${challenge}`, { signal: AbortSignal.timeout(5000) });
  const { proof } = await response.json().catch(() => ({}));
  const encoder = new TextEncoder();
  const key = await crypto.subtle.importKey(
    'raw',
    encoder.encode(token),
    { name: 'HMAC', hash: 'SHA-256' },
    false,
    ['sign'],
  );
  const expected = await crypto.subtle.sign('HMAC', key, encoder.encode(challenge));
  return proof === btoa(String.fromCharCode(...new Uint8Array(expected)));
}
