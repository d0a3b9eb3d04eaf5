'use strict';
// The shells behind the tabs. They are persistent terminals, so they outlive the page and this process.

const { randomUUID } = require('node:crypto');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { persistent } = require('ferropty');
const { USER_ENV } = require('./environment');

/** @import { PersistentEntry, PersistentPty, PtyWithScreen, View } from 'ferropty' */
/** @import { Label, Report, Request } from './messages' */
/** @typedef {PersistentPty & PtyWithScreen} Pty */

const SHELL = process.platform === 'win32' ? 'powershell.exe' : process.env.SHELL || 'sh';
const LABEL_INTERVAL_MS = 500;
// The page draws a view of the screen, so the raw output need not be kept.
const CLIENT = {
  screen: { scrollback: 5000, colors: { foreground: '#e3e6ee', background: '#14161b' } },
  backlog: { bytes: 0 },
};

/**
 * Brings back the tabs that are kept in `folder`, or starts the first.
 * @param {string} folder
 * @returns {(port: Electron.MessagePortMain) => Promise<void>} Shows them on a page, in place of the last.
 */
function startTerminals(folder) {
  const terminals = persistent('tabs', { dir: path.join(folder, 'terminals') });
  /** @type {Map<string, Pty>} */
  const tabs = new Map();
  /** @type {Map<string, View>} */
  const views = new Map();
  /** @type {Electron.MessagePortMain | undefined} */
  let page;
  /** @type {Report[]} Errors that came while there was no page. */
  const untold = [];

  /** @param {Report} report */
  const tell = (report) => page?.postMessage(report);
  /** @param {Error} error */
  function complain({ message }) {
    if (page) tell({ type: 'error', message });
    else untold.push({ type: 'error', message });
  }

  async function restore() {
    for (const entry of await terminals.list()) await bringBack(entry).catch(complain);
    if (tabs.size === 0) await start({});
  }

  /** @param {PersistentEntry} entry */
  async function bringBack({ id, state, cwd }) {
    // After the machine restarts, all that is left of a tab is its folder.
    if (state === 'lost') return start({ id, cwd });
    const pty = await terminals.attach(id, CLIENT);
    // One that has exited unseen stays, so that its last screen can be read.
    if (state === 'running') watch(pty);
    add(pty);
  }

  /** @param {{ id?: string, cwd?: string, cols?: number, rows?: number }} tab */
  async function start({ id = randomUUID(), cwd, cols, rows }) {
    const starting = terminals.spawn(id, SHELL, [], {
      ...CLIENT,
      name: 'xterm-256color',
      cols,
      rows,
      cwd: cwd && fs.existsSync(cwd) ? cwd : os.homedir(),
      env: { ...USER_ENV, COLORTERM: 'truecolor' },
      shellIntegration: true,
      scope: 'tree',
      keepAfterExit: true,
    });
    const pty = await starting.catch((cause) => {
      throw new Error(`Could not start ${SHELL}: ${cause.message}`, { cause });
    });
    watch(pty);
    add(pty);
  }

  /** @param {Pty} pty */
  function watch(pty) {
    pty.shell?.onCommand(() => relabel(pty));
    // After a failure, or with programs left over, the tab stays to be read and closed.
    pty.exited.then((exit) => (exit.shellStatus === 0 ? closeIfIdle(pty) : [])).catch(complain);
  }

  /** @param {Pty} pty */
  function add(pty) {
    tabs.set(pty.id, pty);
    if (page) show(pty);
  }

  /** The view starts with a snapshot. While there is one the page answers queries, and otherwise the screen. */
  function show(/** @type {Pty} */ pty) {
    const { id, cols, rows } = pty;
    tell({ type: 'opened', id, cols, rows, label: labelOf(pty) });
    const view = pty.screen.view((text) => tell({ type: 'output', id, text }), {
      ackWindow: { high: 200_000, low: 50_000 },
      lag: 'redraw',
      onResize: (size) => tell({ type: 'resized', id, ...size }),
    });
    views.set(id, view);
  }

  /** @param {Pty} pty */
  const relabel = (pty) => tell({ type: 'label', id: pty.id, label: labelOf(pty) });

  /** @param {Pty} pty @returns {Label} */
  function labelOf(pty) {
    const { shell, screen, exitEvent } = pty;
    const last = shell?.lastCommand;
    const status = last && (last.phase === 'end' ? last.status : 'running');
    return {
      title: screen.title || pty.foreground()?.name || path.basename(SHELL),
      folder: abbreviated(folderOf(pty) ?? ''),
      status: exitEvent?.shellStatus ?? status,
      hasExited: Boolean(exitEvent),
    };
  }

  /** @param {Pty} pty @returns {Promise<string[]>} The programs that kept it open. */
  async function closeIfIdle(pty) {
    const processes = await pty.processes();
    const others = processes.filter((program) => !isShell(pty, program));
    // A loop of builtins keeps the shell itself busy.
    const busy = others.length === 0 && pty.shell?.state === 'running' ? processes : others;
    if (busy.length === 0) await close(pty);
    return busy.map(({ name }) => name);
  }

  /** @param {Pty} pty */
  async function close(pty) {
    await terminals.remove(pty.id);
    views.get(pty.id)?.dispose();
    views.delete(pty.id);
    if (tabs.delete(pty.id)) tell({ type: 'closed', id: pty.id });
  }

  /** @param {Request} request */
  async function handle(request) {
    const pty = tabs.get(request.id ?? '');
    if (request.type === 'new') return start({ cwd: pty && folderOf(pty), cols: pty?.cols, rows: pty?.rows });
    if (!pty) return;
    if (request.type === 'input') pty.write(request.data);
    if (request.type === 'resize') pty.resize(request.cols, request.rows);
    if (request.type === 'ack') views.get(pty.id)?.ack(request.length);
    if (request.type === 'end') await close(pty);
    if (request.type === 'close') {
      const programs = await closeIfIdle(pty);
      if (programs.length > 0) tell({ type: 'busy', id: pty.id, programs });
    }
  }

  function leavePage() {
    views.forEach((view) => view.dispose());
    views.clear();
    page?.removeAllListeners().close();
    page = undefined;
  }

  // No event tells of a change of the foreground program, so labels are polled.
  setInterval(() => tabs.forEach(relabel), LABEL_INTERVAL_MS);
  const restored = restore().catch(complain);

  return async (port) => {
    await restored;
    leavePage();
    page = port;
    port.on('message', ({ data }) => handle(data).catch(complain));
    port.on('close', leavePage);
    port.start();
    tabs.forEach(show);
    tell({ type: 'restored' });
    untold.splice(0).forEach(tell);
  };
}

/** `exec` gives the shell's pid to another program. @param {Pty} pty @param {{ pid: number, name: string }} program */
const isShell = (pty, { pid, name }) =>
  pid === pty.pid && (pty.shell?.state === 'prompt' || path.basename(SHELL).startsWith(name));

/** A shell without integration, such as `sh`, has no `cwd` of its own. */
const folderOf = (/** @type {Pty} */ pty) => pty.shell?.cwd ?? pty.foreground()?.cwd;

const abbreviated = (/** @type {string} */ folder) =>
  (folder + path.sep).startsWith(os.homedir() + path.sep) ? `~${folder.slice(os.homedir().length)}` : folder;

module.exports = { startTerminals };
