'use strict';
// The window. It reaches its terminals from this process or, with --utility, from a utility process.

const path = require('node:path');
const { BrowserWindow, Menu, MessageChannelMain, app, dialog, utilityProcess } = require('electron');

const MAX_CRASHES_A_MINUTE = 5;
let recentCrashes = 0;

async function main() {
  await app.whenReady();
  // The default menu would take Ctrl-R, Ctrl-W and others from the shell.
  if (process.platform !== 'darwin') Menu.setApplicationMenu(null);
  const window = new BrowserWindow({
    width: 960,
    height: 600,
    minWidth: 360,
    minHeight: 240,
    backgroundColor: '#14161b',
    webPreferences: { contextIsolation: true, sandbox: true, preload: path.join(__dirname, 'preload.js') },
  });
  const { webContents } = window;
  const folder = app.getPath('userData');
  const serve = process.argv.includes('--utility')
    ? startUtility(folder, window)
    : require('./terminals').startTerminals(folder);

  // Whatever page has the port has a shell, so the window stays on ours.
  webContents.on('will-navigate', (event) => event.url !== webContents.getURL() && event.preventDefault());
  webContents.setWindowOpenHandler(() => ({ action: 'deny' }));
  webContents.on('did-finish-load', () => {
    const { port1, port2 } = new MessageChannelMain();
    webContents.postMessage('port', null, [port2]);
    serve(port1);
  });
  webContents.on('render-process-gone', (_, { reason }) => recover(window, `The page ended: ${reason}`));
  app.on('second-instance', () => window.show());
  void window.loadFile(path.join(__dirname, 'public/index.html'));
}

/** @param {string} folder @param {BrowserWindow} window */
function startUtility(folder, window) {
  /** @returns {Electron.UtilityProcess} */
  const fork = () =>
    utilityProcess.fork(path.join(__dirname, 'utility.js'), [folder]).once('exit', (code) => {
      if (recover(window, `The utility process ended with code ${code}`)) child = fork();
    });
  let child = fork();
  return (/** @type {Electron.MessagePortMain} */ port) => child.postMessage('serve', [port]);
}

/**
 * A fresh page gets every tab again, so a reload mends any crash.
 * @param {BrowserWindow} window
 * @param {string} cause
 * @returns {boolean} Whether the app goes on.
 */
function recover(window, cause) {
  if (window.isDestroyed()) return false;
  if (++recentCrashes > MAX_CRASHES_A_MINUTE) {
    fail(new Error(`${cause}. It keeps crashing, so the app will close. Your shells run on.`));
    return false;
  }
  setTimeout(() => recentCrashes--, 60_000);
  // Not from within the event, while Electron is still clearing up after the crash.
  setImmediate(() => window.isDestroyed() || window.reload());
  return true;
}

/** @param {Error} error */
function fail({ message }) {
  console.error(message);
  dialog.showErrorBox('The terminal cannot go on', message);
  app.exit(1);
}

// Two apps on the same tabs would fight over their sizes.
if (app.requestSingleInstanceLock()) main().catch(fail);
else app.quit();
