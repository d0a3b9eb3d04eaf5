// An xterm.js that shows one of the server's terminals, and says when it cannot.

import { FitAddon } from '/addon-fit.mjs';
import { Unicode11Addon } from '/addon-unicode11.mjs';
import { Terminal } from '/xterm.mjs';
import { Connection } from './connection.js';
import { copyOf, find, setText } from './dom.js';
import { scrollBySwipe } from './touch.js';

const FULL_RESET = '\x1bc';
const NOTICES = {
  live: '',
  stalled: 'The server is not answering. Waiting…',
  cut: 'Connection lost. Reconnecting… What you type now is not sent.',
  stranger: 'The server on this port does not know this page. Open the URL that it printed.',
};

export class Pane {
  element = copyOf('#pane');
  terminal = new Terminal({
    allowProposedApi: true,
    fontSize: matchMedia('(max-width: 720px)').matches ? 13 : 14,
    fontFamily: 'Menlo, Consolas, "DejaVu Sans Mono", monospace',
    lineHeight: 1.15,
    minimumContrastRatio: 4.5,
    scrollback: 5000,
    theme: {
      background: '#14161b',
      foreground: '#e3e6ee',
      cursor: '#f2985a',
      red: '#ff8f8f',
      green: '#8fd6a1',
      yellow: '#f0cf7a',
    },
  });
  #fit = new FitAddon();
  #observer = new ResizeObserver(() => this.claimSize());
  #target;
  #handlers;
  #connection;
  /** Of the program that is on show. @type {number | undefined} */
  #pid;
  /** The size that was last asked for or told, which the emulator may not have reached yet. */
  #size = { cols: 0, rows: 0 };

  /**
   * @param {{ name: string, job?: string }} target
   * @param {Record<string, (message: any) => void>} [handlers] By the frame's type, and `offline`.
   */
  constructor(target, handlers = {}) {
    this.#target = target;
    this.#handlers = handlers;
    const { terminal } = this;
    const screen = find('.screen', this.element);
    find('#panes').append(this.element);
    terminal.loadAddon(this.#fit);
    // The widths that ferropty's screen, and most programs, give to emoji.
    terminal.loadAddon(new Unicode11Addon());
    terminal.unicode.activeVersion = '11';
    terminal.open(screen);
    this.#fit.fit();
    this.#observer.observe(screen);
    scrollBySwipe(terminal, screen);

    terminal.onData((text) => this.#connection.type(new TextEncoder().encode(text)));
    terminal.onBinary((text) =>
      this.#connection.type(Uint8Array.from(text, (letter) => letter.charCodeAt(0))),
    );
    // Tabs share one size, and the tab that is in use sets it.
    for (const type of ['focusin', 'pointerdown', 'keydown', 'beforeinput'])
      screen.addEventListener(type, () => this.claimSize(), { capture: true });
    this.#connection = this.#connect();
  }

  /** @param {object} message */
  send(message) {
    return this.#connection.send(message);
  }

  focus() {
    // Rows that were drawn while hidden took every glyph for zero wide.
    this.terminal.refresh(0, this.terminal.rows - 1);
    this.terminal.focus();
  }

  dispose() {
    this.#connection.close();
    this.#observer.disconnect();
    this.terminal.dispose();
    this.element.remove();
  }

  get #hasExited() {
    return this.element.classList.contains('exited');
  }

  #connect() {
    const { terminal } = this;
    return new Connection(() => ({ ...this.#target, cols: `${terminal.cols}`, rows: `${terminal.rows}` }), {
      // Acknowledged once it is parsed, so that a flood never runs far ahead of the screen.
      output: (bytes, acknowledge) => terminal.write(bytes, acknowledge),
      message: (message) => {
        if (message.type === 'ready') this.#begin(message);
        if (message.type === 'resize') this.#follow(message);
        if (message.type === 'exit') this.#end(message);
        this.#handlers[message.type]?.(message);
      },
      state: (state, reason) => {
        if (state !== 'live' && state !== 'stalled') this.#handlers.offline?.(state);
        if (state !== 'closed') this.#notify(NOTICES[state]);
        else if (!this.#hasExited)
          this.#notify(`Disconnected: ${reason}`, 'Try again', () => this.#reconnect());
      },
    });
  }

  #reconnect() {
    this.#notify('');
    this.element.classList.remove('exited');
    this.#connection.close();
    this.#connection = this.#connect();
    this.terminal.focus();
  }

  /** @param {{ pid: number, cols: number, rows: number }} ready */
  #begin({ pid, cols, rows }) {
    const isReplaced = this.#pid !== undefined && this.#pid !== pid;
    this.#pid = pid;
    if (isReplaced)
      this.#notify('The last shell ended while this page was cut off. This is a new one.', 'OK');
    else this.#notify('');
    // The snapshot that follows is for this size.
    this.#follow({ cols, rows });
    this.terminal.write(FULL_RESET);
    if (document.hasFocus()) this.claimSize();
  }

  /** Takes the terminal's size, once the output for the old one is drawn. @param {{ cols: number, rows: number }} size */
  #follow({ cols, rows }) {
    this.#size = { cols, rows };
    this.terminal.write('', () => this.terminal.resize(cols, rows));
  }

  /** @param {Pick<import('ferropty').ExitEvent, 'cause' | 'shellStatus'>} exit */
  #end({ cause, shellStatus }) {
    this.element.classList.add('exited');
    this.#pid = undefined;
    this.claimSize();
    const ending = {
      exited: `exited with status ${shellStatus}`,
      signaled: `was ended, with status ${shellStatus}`,
      unknown: 'was lost',
    }[cause.kind];
    if (this.#target.job) return this.#notify(`The job ${ending}.`);
    this.#notify(`The shell ${ending}.`, 'New shell', () => this.#reconnect());
    if (this.element.contains(document.activeElement)) find('.notice button', this.element).focus();
  }

  /** Asks for the size that fits here. The server's `resize` frame then comes at its place in the output. */
  claimSize() {
    const size = this.#fit.proposeDimensions();
    // A hidden pane has no size.
    if (!size?.cols) return;
    // After the exit no frame comes, but output may still be waiting to be drawn.
    if (this.#hasExited) return this.#follow(size);
    if (size.cols === this.#size.cols && size.rows === this.#size.rows) return;
    if (this.send({ type: 'resize', ...size })) this.#size = size;
  }

  /** @param {string} text @param {string} [label] Of a button. @param {() => void} [action] */
  #notify(text, label = '', action = () => (this.#notify(''), this.terminal.focus())) {
    setText(find('.notice span', this.element), text);
    Object.assign(find('.notice button', this.element), {
      textContent: label,
      hidden: !label,
      onclick: action,
    });
  }
}
