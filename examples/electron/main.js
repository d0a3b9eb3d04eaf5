'use strict';
// The window. Its terminals live in this process or, with --utility, in a utility process.

const { once } = require('node:events');
const path = require('node:path');
const { BrowserWindow, Menu, MessageChannelMain, app, utilityProcess } = require('electron');

/** @returns {Promise<import('./terminals').Terminals>} */
async function startTerminals() {
  if (!process.argv.includes('--utility')) return require('./terminals').startTerminals();
  await app.whenReady();
  const child = utilityProcess.fork(path.join(__dirname, 'utility.js'));
  const exited = once(child, 'exit');
  return {
    serve: (port) => child.postMessage('serve', [port]),
    async close() {
      child.postMessage('close');
      await exited;
    },
  };
}

// The first shell starts now, while Electron is still starting. ferropty keeps its output.
const terminals = startTerminals();

void app.whenReady().then(async () => {
  // The default menu would take Ctrl-R, Ctrl-W and others from the shell.
  if (process.platform !== 'darwin') Menu.setApplicationMenu(null);
  const window = new BrowserWindow({
    width: 960,
    height: 600,
    backgroundColor: '#14161b',
    webPreferences: { contextIsolation: true, sandbox: true, preload: path.join(__dirname, 'preload.js') },
  });
  const { webContents } = window;
  // Whatever page has the port has a shell, so the window stays on ours.
  webContents.on('will-navigate', (event) => event.url !== webContents.getURL() && event.preventDefault());
  webContents.setWindowOpenHandler(() => ({ action: 'deny' }));
  webContents.on('did-finish-load', async () => {
    const { port1, port2 } = new MessageChannelMain();
    webContents.postMessage('port', null, [port2]);
    (await terminals).serve(port1);
  });
  await window.loadFile(path.join(__dirname, 'public/index.html'));
});

app.once('will-quit', async (event) => {
  event.preventDefault();
  await (await terminals).close();
  app.exit();
});
