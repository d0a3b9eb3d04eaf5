'use strict';
// All that the isolated page can reach: messages to and from its own terminals.

const { contextBridge, ipcRenderer } = require('electron');

/** @type {Promise<MessagePort>} */
const port = new Promise((resolve) => ipcRenderer.once('port', ({ ports }) => resolve(ports[0])));

contextBridge.exposeInMainWorld('terminals', {
  /** @param {object} message */
  send: (message) => void port.then((port) => port.postMessage(message)),
  /** @param {(message: unknown) => void} listener */
  onMessage: (listener) => void port.then((port) => (port.onmessage = ({ data }) => listener(data))),
});
