'use strict';
// node-pty's `native` export: its addon's four functions, over ours. The caller owns the descriptors.

const { addon } = require('../addon/load');
const check = require('../options/check');
const dispatcher = require('../addon/dispatcher');
const { callAddon } = require('../errors/pty-error');
const { describeCommand, describeTerminal } = require('../options/command');

/** @type {import('../../index').NativeAddon} */
const native = {
  fork(file, args, pairs, cwd, cols, rows, uid, gid, isUtf8, _helperPath, onExit) {
    check.type('onExit', onExit, 'function');
    const env = Object.fromEntries(
      check.array('env', pairs, check.string).map((pair) => pair.split(/=(.*)/s, 2)),
    );
    const { command } = describeCommand(file, args, { env, envMode: 'exact', cwd, uid, gid }, true);
    const spec = describeTerminal({ cols, rows }, Boolean(isUtf8));
    const id = dispatcher.newId();
    const { exit, ...terminal } = callAddon(() => addon.rawFork(dispatcher.doorbell, id, command, spec));
    void dispatcher
      .resultOf(id, exit)
      .then(({ exitCode, signal }) => process.nextTick(onExit, exitCode, signal));
    return terminal;
  },
  open: (cols, rows) =>
    callAddon(() => ({ ...addon.rawOpen(check.size('cols', cols), check.size('rows', rows)) })),
  resize: (fd, cols, rows, width, height) =>
    callAddon(() =>
      addon.rawResize(check.type('fd', fd, 'number'), ...check.newSize(cols, rows, { width, height })),
    ),
  process: (fd) => callAddon(() => addon.rawTitle(check.type('fd', fd, 'number'))) ?? undefined,
};

module.exports = { native };
