'use strict';
// A screen's views. Each is a subscriber of its own, with its own queue and window in the addon.

const { afterLoopTurn } = require('../addon/loop-turn');
const { callAddon } = require('../errors/pty-error');
const check = require('../options/check');
const { describeView } = require('../options/screen');
const { TerminalEvents } = require('../terminal/events');

/** @import * as api from '../../index' */

class Views {
  /** @type {Set<TerminalEvents>} */
  #open = new Set();
  #screen;
  #terminalEvents;

  /**
   * @param {import('../addon/types').Screen} screen
   * @param {TerminalEvents} terminalEvents
   */
  constructor(screen, terminalEvents) {
    this.#screen = screen;
    this.#terminalEvents = terminalEvents;
  }

  /**
   * @param {(data: string) => unknown} listener
   * @param {api.ViewOptions} options
   */
  add(listener, options) {
    const { terminal, encoding, exitEvent } = this.#terminalEvents;
    const argument = describeView(options, encoding);
    const subscriber = callAddon(() => this.#screen.view(argument));
    const events = new TerminalEvents({ terminal, subscriber }, { encoding });
    // While the child lives, it is for the terminal to keep the event loop alive or not.
    events.setKeepsAlive(exitEvent !== undefined);
    events.subscribe('data', listener);
    if (options.onResize) events.subscribe('resize', options.onResize);
    if (argument.lag === 'redraw' && !argument.ackWindow) giveOneChunkEachTurn(events);
    this.#open.add(events);
    return handleOf(events, this.#open);
  }

  flush() {
    for (const events of this.#open) events.flush();
  }

  dispose() {
    for (const events of this.#open) events.detach();
  }
}

/**
 * With no window, a busy event loop is the only sign that an emulator is falling behind.
 * @param {TerminalEvents} events
 */
function giveOneChunkEachTurn(events) {
  events.watch(
    'data',
    () => {
      events.setPaused(true);
      afterLoopTurn(() => events.setPaused(false));
    },
    { isReader: false },
  );
}

/**
 * Once the view has ended, its handle holds nothing.
 * @param {TerminalEvents | undefined} events
 * @param {Set<TerminalEvents>} open
 * @returns {api.View}
 */
function handleOf(events, open) {
  const dispose = () => {
    if (events) open.delete(events);
    events?.leave();
    events = undefined;
  };
  events?.watch('exit', dispose);
  return {
    ack(length) {
      check.amount('length', length);
      events?.subscriber.acknowledge(length);
    },
    dispose,
  };
}

module.exports = { Views };
