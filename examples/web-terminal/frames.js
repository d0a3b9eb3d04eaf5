'use strict';
// Turns a terminal's events into frames, and a page's frames into calls. README.md lists them.

const { WebSocket } = require('ws');

const MAX_FRAME_BYTES = 64 * 1024;
const NORMAL = 1000;
const POLICY_VIOLATION = 1008;
const MESSAGE_TOO_BIG = 1009;

class TerminalSocket extends WebSocket {
  /** @param {object} message */
  tell(message) {
    this.send(JSON.stringify(message));
  }

  /** Sends a terminal's output, and then its exit. @param {import('ferropty').Pty} pty */
  relay(pty) {
    pty.onData((bytes) => this.send(bytes, { binary: true }));
    pty.onExit(({ cause, shellStatus }) => {
      this.tell({ type: 'exit', cause, shellStatus });
      this.close(NORMAL, 'The shell has exited');
    });
  }

  /**
   * Passes on the page's frames. One that a handler fails on closes the connection, so ferropty
   * can be left to check the values: its errors name them.
   * @param {(bytes: Buffer) => unknown} onInput
   * @param {Record<string, (message: any) => unknown>} handlers By the frame's type.
   */
  obey(onInput, handlers) {
    this.on('message', async (/** @type {Buffer} */ data, isBinary) => {
      if (this.readyState !== WebSocket.OPEN) return;
      try {
        if (isBinary) return await onInput(data);
        const message = JSON.parse(data.toString());
        if (message?.type === 'ping') return this.tell({ type: 'pong' });
        if (Object.hasOwn(handlers, message?.type)) return await handlers[message.type](message);
        throw new Error(`type must be ${Object.keys(handlers).join(', ')} or ping`);
      } catch (error) {
        this.refuse(error);
      }
    });
    this.resume();
  }

  /** @param {unknown} error */
  refuse(error) {
    // A reason has room for 123 bytes.
    this.close(POLICY_VIOLATION, /** @type {Error} */ (error).message.replace(/[^ -~]/g, '?').slice(0, 123));
    this.resume();
  }

  /**
   * ws closes on a broken or oversized frame by itself, with a code but no reason.
   * @param {number} [code]
   * @param {string | Buffer} [reason]
   */
  close(code, reason) {
    const fallback =
      code === MESSAGE_TOO_BIG ? `A frame may have ${MAX_FRAME_BYTES} bytes at most` : 'Malformed frame';
    super.close(code, reason ?? fallback);
  }
}

module.exports = { MAX_FRAME_BYTES, TerminalSocket };
