import { FitAddon } from '../node_modules/@xterm/addon-fit/lib/addon-fit.mjs';
import { Terminal } from '../node_modules/@xterm/xterm/lib/xterm.mjs';

/** @type {{ send(message: object): void, onMessage(listener: (message: any) => void): void }} */
const terminals = Reflect.get(window, 'terminals');
/** @param {string} selector @returns {any} */
const find = (selector) => document.querySelector(selector);

/** @type {Map<number, Tab>} */
const tabs = new Map();
let lastId = 0;

class Tab {
  id = ++lastId;
  terminal = new Terminal({
    fontSize: 14,
    fontFamily: 'Menlo, Consolas, "DejaVu Sans Mono", monospace',
    theme: { background: '#14161b' },
  });
  pane = find('main').appendChild(document.createElement('div'));
  handle = find('#tabs').appendChild(find('#tab').content.firstElementChild.cloneNode(true));
  label = this.handle.firstElementChild;

  constructor() {
    tabs.set(this.id, this);
    this.send({ type: 'open' });
    this.label.onclick = () => this.select();
    this.handle.lastElementChild.onclick = () => this.close();

    const fit = new FitAddon();
    this.terminal.loadAddon(fit);
    this.terminal.open(this.pane);
    this.terminal.onData((text) => this.send({ type: 'input', text }));
    this.terminal.onResize(({ cols, rows }) => this.send({ type: 'resize', cols, rows }));
    this.sizeWatch = new ResizeObserver(() => this.pane.hidden || fit.fit());
    this.sizeWatch.observe(this.pane);
    this.select();
  }

  /** @param {object} message */
  send(message) {
    terminals.send({ id: this.id, ...message });
  }

  /** @param {{ type: string, text: string }} message */
  receive({ type, text }) {
    // Acknowledged once it is parsed, so that a flood never runs far ahead of the screen.
    if (type === 'output') this.terminal.write(text, () => this.send({ type: 'ack', length: text.length }));
    if (type === 'title' && text && text !== this.label.textContent) this.label.textContent = text;
    if (type === 'exit') this.close();
  }

  select() {
    for (const tab of tabs.values()) {
      tab.pane.hidden = tab !== this;
      tab.label.ariaSelected = String(tab === this);
    }
    this.terminal.focus();
  }

  close() {
    this.send({ type: 'close' });
    tabs.delete(this.id);
    this.sizeWatch.disconnect();
    this.terminal.dispose();
    this.pane.remove();
    this.handle.remove();
    const remaining = [...tabs.values()];
    if (remaining.length === 0) window.close();
    else (remaining.find((tab) => !tab.pane.hidden) ?? remaining[remaining.length - 1]).select();
  }
}

terminals.onMessage((message) => tabs.get(message.id)?.receive(message));
find('#new').onclick = () => new Tab();
new Tab();
