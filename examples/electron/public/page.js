// The row of tabs, the dialogs and the keys. Which tabs there are is up to `terminals.js`.

import { Tab, find } from './tab.js';

/** @import { Report, Request } from '../messages' */

/** @type {{ send(request: Request): void, onMessage(listener: (report: Report) => void): void }} */
const { send, onMessage } = Reflect.get(window, 'terminals');

/** @type {Tab[]} */
const tabs = [];
/** @type {Tab | undefined} */
let selected;
const selectedBefore = localStorage.getItem('selected');

/** @type {[keys: string, meaning: string, action: () => unknown][]} */
const SHORTCUTS = [
  ['Ctrl+Shift+T', 'New tab, in this folder', openTab],
  ['Ctrl+Shift+W', 'Close the tab', () => selected?.send({ type: 'close' })],
  ['Ctrl+PageDown', 'Next tab', () => select(neighbour(1))],
  ['Ctrl+PageUp', 'Previous tab', () => select(neighbour(-1))],
  ['Ctrl+Shift+B', 'Go to the tab bar', () => (selected?.button ?? find('#new')).focus()],
  ['Ctrl+Shift+C', 'Copy', () => document.execCommand('copy')],
  ['Ctrl+Shift+V', 'Paste', async () => selected?.terminal.paste(await navigator.clipboard.readText())],
  ['Ctrl+Shift+R', 'Reload the window', () => location.reload()],
  ['Ctrl+Shift+Q', 'Quit', () => window.close()],
  ['Ctrl+Shift+H', 'Show these keys', () => find('#keys').showModal()],
];

function openTab() {
  send({ type: 'new', id: selected?.id });
}

/** @param {Tab | undefined} tab */
function select(tab) {
  if (!tab) return;
  selected = tab;
  localStorage.setItem('selected', tab.id);
  for (const other of tabs) other.setSelected(other === tab);
  tab.terminal.focus();
}

/** @param {number} step */
const neighbour = (step) => selected && tabs.at((tabs.indexOf(selected) + step) % tabs.length);

/** @param {Tab} tab */
function add(tab) {
  tabs.push(tab);
  tab.button.onclick = () => select(tab);
  select(tab);
}

/** @param {Tab} tab */
function remove(tab) {
  const index = tabs.indexOf(tab);
  tabs.splice(index, 1);
  tab.dispose();
  if (tabs.length === 0) window.close();
  else select(tab === selected ? (tabs[index] ?? tabs.at(-1)) : selected);
}

/** @param {Tab} tab @param {string[]} programs */
function askToEnd(tab, programs) {
  select(tab);
  find('#programs').textContent = [...new Set(programs)].join(', ');
  find('#end').onclick = () => {
    // A program that ignores the hang-up has 2 s before it is killed.
    tab.handle.classList.add('closing');
    tab.send({ type: 'end' });
  };
  find('#busy').showModal();
}

onMessage((report) => {
  if (report.type === 'opened') return add(new Tab(report, send));
  if (report.type === 'restored') return select(tabs.find(({ id }) => id === selectedBefore));
  if (report.type === 'error') {
    find('#message').textContent = report.message;
    return find('#error').showModal();
  }
  const tab = tabs.find(({ id }) => id === report.id);
  if (!tab) return;
  if (report.type === 'output') tab.write(report.text);
  if (report.type === 'resized') tab.resize(report);
  if (report.type === 'label') tab.setLabel(report.label);
  if (report.type === 'busy') askToEnd(tab, report.programs);
  if (report.type === 'closed') remove(tab);
});

/** @param {KeyboardEvent} event */
function runShortcut(event) {
  if (!event.ctrlKey || event.altKey || event.metaKey || find('dialog[open]')) return;
  const pressed = `Ctrl+${event.shiftKey ? 'Shift+' : ''}${event.key}`.toLowerCase();
  const shortcut = SHORTCUTS.find(([keys]) => keys.toLowerCase() === pressed);
  if (!shortcut) return;
  event.preventDefault();
  event.stopPropagation();
  shortcut[2]();
}

/** @param {KeyboardEvent} event */
function moveInBar({ key }) {
  if (key === 'Escape') select(selected);
  if (key !== 'ArrowLeft' && key !== 'ArrowRight') return;
  select(neighbour(key === 'ArrowLeft' ? -1 : 1));
  selected?.button.focus();
}

// Captured, so that a shortcut never reaches the shell.
window.addEventListener('keydown', runShortcut, { capture: true });
find('nav').onkeydown = moveInBar;
find('#new').onclick = openTab;
find('#help').onclick = () => find('#keys').showModal();
for (const dialog of document.querySelectorAll('dialog')) dialog.onclose = () => select(selected);
for (const [keys, meaning] of SHORTCUTS) {
  find('dl').appendChild(document.createElement('dt')).textContent = keys;
  find('dl').appendChild(document.createElement('dd')).textContent = meaning;
}
