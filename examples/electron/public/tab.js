// One tab: its handle in the bar, and the emulator that draws its terminal.

import { FitAddon } from '../node_modules/@xterm/addon-fit/lib/addon-fit.mjs';
import { Unicode11Addon } from '../node_modules/@xterm/addon-unicode11/lib/addon-unicode11.mjs';
import { Terminal } from '../node_modules/@xterm/xterm/lib/xterm.mjs';

/** @import { Label, Request } from '../messages' */

/** @param {string} selector @param {ParentNode} [parent] @returns {any} */
export const find = (selector, parent = document) => parent.querySelector(selector);

export class Tab {
  pane = find('main').appendChild(document.createElement('div'));
  handle = find('#tabs').appendChild(find('#tab').content.firstElementChild.cloneNode(true));
  button = find('[role=tab]', this.handle);
  #fit = new FitAddon();
  #sizeWatch = new ResizeObserver(() => this.#askForSize());
  /** @type {Label | undefined} */
  #label;

  /**
   * @param {{ id: string, cols: number, rows: number, label: Label }} opened
   * @param {(request: Request) => void} send
   */
  constructor({ id, cols, rows, label }, send) {
    this.id = id;
    this.send = (/** @type {Request} */ request) => send({ ...request, id });
    this.terminal = new Terminal({
      // The snapshot that comes first is for this size.
      cols,
      rows,
      scrollback: 5000,
      fontSize: 14,
      fontFamily: 'Menlo, Consolas, "DejaVu Sans Mono", monospace',
      theme: { foreground: '#e3e6ee', background: '#14161b', cursor: '#f2985a' },
      minimumContrastRatio: 4.5,
      allowProposedApi: true,
    });
    this.terminal.loadAddon(this.#fit);
    // The widths that ferropty's screen uses. By default xterm.js gives an emoji one cell.
    this.terminal.loadAddon(new Unicode11Addon());
    this.terminal.unicode.activeVersion = '11';
    this.terminal.open(this.pane);
    this.terminal.onData((data) => this.send({ type: 'input', data }));
    this.terminal.onBinary((bytes) =>
      this.send({ type: 'input', data: Uint8Array.from(bytes, (byte) => byte.charCodeAt(0)) }),
    );
    this.pane.role = 'tabpanel';
    this.pane.ariaLabelledByElements = [this.button];
    this.#sizeWatch.observe(this.pane);
    find('.close', this.handle).onclick = () => this.send({ type: 'close' });
    this.setLabel(label);
  }

  /** Acknowledged once it is parsed, so that a flood never runs far ahead of the screen. */
  write(/** @type {string} */ text) {
    this.terminal.write(text, () => this.send({ type: 'ack', length: text.length }));
  }

  /** Takes effect after the output that was meant for the old size. */
  resize(/** @type {{ cols: number, rows: number }} */ { cols, rows }) {
    this.terminal.write('', () => this.terminal.resize(cols, rows));
  }

  #askForSize() {
    const size = !this.pane.hidden && this.#fit.proposeDimensions();
    if (!size) return;
    if (this.#label?.hasExited) this.resize(size);
    else this.send({ type: 'resize', ...size });
  }

  /** Programs choose titles and folders, so these go in as text and never as markup. */
  setLabel(/** @type {Label} */ label) {
    if (JSON.stringify(label) === JSON.stringify(this.#label)) return;
    this.#label = label;
    const [text, kind, meaning] = describeStatus(label);
    find('.title', this.handle).textContent = label.title;
    find('.folder bdi', this.handle).textContent = label.folder;
    Object.assign(find('.status', this.handle), { textContent: text, className: `status ${kind}` });
    this.button.title = [label.title, label.folder, meaning].join('\n').trim();
  }

  setSelected(/** @type {boolean} */ isSelected) {
    this.pane.hidden = !isSelected;
    this.button.ariaSelected = String(isSelected);
    for (const button of this.handle.children) button.tabIndex = isSelected ? 0 : -1;
    if (!isSelected) return;
    this.handle.scrollIntoView();
    // Rows that were drawn while hidden took every glyph for zero wide.
    this.terminal.refresh(0, this.terminal.rows - 1);
  }

  dispose() {
    this.#sizeWatch.disconnect();
    this.terminal.dispose();
    this.pane.remove();
    this.handle.remove();
  }
}

/** @param {Label} label @returns {[text: string, kind: string, meaning: string]} */
function describeStatus({ status, hasExited }) {
  if (hasExited)
    return [`exited ${status}`, status ? 'failed' : '', `The shell exited with status ${status}`];
  if (status === undefined) return ['', '', ''];
  if (status === 'running') return ['running', 'running', 'A command is running'];
  const meaning = `The last command ended with status ${status}`;
  return status === 0 ? ['✓ 0', 'succeeded', meaning] : [`✗ ${status}`, 'failed', meaning];
}
