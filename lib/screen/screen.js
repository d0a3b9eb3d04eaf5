'use strict';
// A terminal's screen. `index.d.ts` documents the members, and the addon holds the state.
//
// Results are copied, since the addon's objects belong to another realm than a test's sandbox.

const { callAddon, unexpected } = require('../errors/pty-error');
const check = require('../options/check');
const { Listeners } = require('../terminal/listeners');
const { checkPattern, checkWaitOptions } = require('../terminal/wait');
const { Views } = require('./views');
const { ScreenWaits } = require('./waits');

/** @import * as api from '../../index' */

const DEFAULT_QUIET_MS = 100;
const MAX_POSITION = 65535;

/** @implements {api.Screen} */
class Screen {
  #native;
  #events;
  #waits;
  #views;
  #listeners = new Listeners();
  /** Until one goes unheard. A listener that is added right after the launch thus misses none. */
  #wantsEvents = true;

  /**
   * @param {import('../addon/types').Screen} native
   * @param {import('../terminal/events').TerminalEvents} events The terminal's.
   */
  constructor(native, events) {
    this.#native = native;
    this.#events = events;
    this.#waits = new ScreenWaits(native, () => this.#tellInterest());
    this.#views = new Views(native, events);
    events.onScreenNews = (news) => {
      switch (news.type) {
        case 'screen':
          return this.#emit(news.event);
        case 'screenChanged':
          return this.#waits.lookAgain();
        case 'exit':
          this.#views.flush();
          return this.#finish('exit');
        case 'detach':
          this.#views.dispose();
          return this.#finish('detach');
        default:
          throw unexpected(news);
      }
    };
    // Reactive state stores leave sealed objects alone. A proxy would break the private fields.
    Object.seal(this);
  }

  /** @param {api.ScreenEvent} event */
  #emit(event) {
    this.#wantsEvents = this.#listeners.of('event').length > 0;
    if (this.#wantsEvents) this.#listeners.emit('event', { ...event });
    else this.#tellInterest();
  }

  /**
   * Before any listener hears of the exit.
   * @param {import('../terminal/wait').Ending} ending
   */
  #finish(ending) {
    this.#waits.end(ending);
    this.#listeners.removeWhere(() => true);
    this.#native.reportWeight();
  }

  #tellInterest() {
    this.#events.subscriber.setScreenInterest(this.#wantsEvents, this.#waits.wantsChanges);
  }

  /** @param {{ scrollback?: boolean }} [options] */
  text(options = {}) {
    const { scrollback = false } = check.type('options', options, 'object');
    return callAddon(() => this.#native.text(check.type('scrollback', scrollback, 'boolean')));
  }

  /**
   * @param {number} x
   * @param {number} y
   * @returns {api.Cell | undefined}
   */
  cell(x, y) {
    for (const [name, value] of Object.entries({ x, y })) {
      if (!Number.isInteger(value)) throw check.refuse(name, value, 'an integer');
    }
    if (Math.min(x, y) < 0 || Math.max(x, y) > MAX_POSITION) return undefined;
    const cell = callAddon(() => this.#native.cell(x, y));
    return cell ? { ...cell, foreground: cell.foreground, background: cell.background } : undefined;
  }

  get cursor() {
    return { ...callAddon(() => this.#native.cursor()) };
  }

  get isAlternate() {
    return callAddon(() => this.#native.isAlternate());
  }

  get title() {
    return callAddon(() => this.#native.title());
  }

  get cwd() {
    return callAddon(() => this.#native.cwd()) ?? undefined;
  }

  /** @type {api.IEvent<api.ScreenEvent>} */
  onEvent = (listener) => {
    check.type('listener', listener, 'function');
    const subscription = this.#listeners.add({ event: 'event', listener, call: listener, once: false });
    this.#wantsEvents = true;
    this.#tellInterest();
    return subscription;
  };

  /**
   * @param {string | RegExp} pattern
   * @param {api.WaitForOptions} [options]
   */
  async waitFor(pattern, options = {}) {
    return this.#waits.forMatch(checkPattern(pattern), checkWaitOptions(options));
  }

  /** @param {api.SettledOptions} [options] */
  async settled(options = {}) {
    const limits = checkWaitOptions(options);
    const { quietMs = DEFAULT_QUIET_MS } = options;
    return this.#waits.forQuiet(check.amount('quietMs', quietMs), limits);
  }

  snapshot() {
    return callAddon(() => this.#native.snapshot());
  }

  /**
   * @param {(data: string) => unknown} listener
   * @param {api.ViewOptions} [options]
   */
  view(listener, options = {}) {
    return this.#views.add(check.type('listener', listener, 'function'), options);
  }
}

module.exports = { Screen };
