'use strict';
// The persistent terminals of one name. `index.d.ts` documents the members.

const { runJob } = require('../addon/dispatcher');
const { addon } = require('../addon/load');
const { callAddon } = require('../errors/pty-error');
const { checkName, describeAttach, describeHeldSpawn, describePlaces } = require('../options/persistent');
const { describeTermination } = require('../options/terminate');
const { toPtyExitEvent } = require('../terminal/exit-event');
const { shippedHolder } = require('./holder-program');
const { PersistentPty } = require('./persistent-pty');

/** @import * as api from '../../index' */

class PersistentTerminals {
  #native;
  /** @type {import('../addon/types').HolderArgument | undefined} The app's choice, or the package's once it has run. */
  #holder;

  /**
   * @param {string} name
   * @param {api.PersistentOptions} [options]
   */
  constructor(name, options = {}) {
    checkName('name', name);
    const { dir, holderPath } = describePlaces(options);
    this.#native = callAddon(() => addon.terminals(name, dir));
    if (holderPath) this.#holder = { path: holderPath, isShipped: false };
    // Reactive state stores leave sealed objects alone. A proxy would break the private fields.
    Object.seal(this);
  }

  /**
   * @param {string} id
   * @param {string} [file]
   * @param {readonly string[] | string} [args]
   * @param {api.PersistentSpawnOptions} [options]
   */
  async spawn(id, file, args, options) {
    checkName('id', id);
    const { command, hold, settings } = describeHeldSpawn(file, args, options);
    const { onResize } = options || {};
    const holder = this.#holder ?? shippedHolder();
    const opened = await runJob((doorbell, job) =>
      this.#native.spawn(doorbell, job, id, command, { ...hold, holder }),
    );
    // The addon has its copy now.
    this.#holder = { ...holder, content: undefined };
    return new PersistentPty(id, opened, settings, { isReadOnly: hold.attach.isReadOnly, onResize });
  }

  /**
   * @param {string} id
   * @param {api.AttachOptions} [options]
   */
  async attach(id, options = {}) {
    checkName('id', id);
    const { attach, settings } = describeAttach(options);
    const view = { isReadOnly: attach.isReadOnly, onResize: options.onResize };
    const opened = await runJob((doorbell, job) => this.#native.attach(doorbell, job, id, attach));
    return new PersistentPty(id, opened, { ...settings, fallbackTitle: opened.file, hasShell: true }, view);
  }

  async list() {
    return Array.from(await runJob((doorbell, job) => this.#native.list(doorbell, job)), toEntry);
  }

  /**
   * @param {string} id
   * @param {api.TerminateOptions} [options]
   */
  async remove(id, options = {}) {
    checkName('id', id);
    const [signal, graceMs] = describeTermination(options);
    return runJob((doorbell, job) => this.#native.remove(doorbell, job, id, signal, graceMs));
  }
}

/**
 * @param {import('../addon/types').ListedValue} listed
 * @returns {api.PersistentEntry}
 */
function toEntry({ cwd, meta, exit, ...rest }) {
  return { ...rest, cwd, meta: parseMeta(meta), ...(exit && { exit: toPtyExitEvent(exit) }) };
}

/** @param {string | undefined} text */
function parseMeta(text) {
  try {
    return text === undefined ? undefined : JSON.parse(text);
  } catch {
    // One damaged record must not spoil the list.
    return undefined;
  }
}

module.exports = { PersistentTerminals };
