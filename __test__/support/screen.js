'use strict';

const { Terminal } = require('@xterm/headless');
const { until } = require('.');

/** Attaches a terminal emulator to `pty`. */
function screenOf(pty) {
  const terminal = new Terminal({ cols: pty.cols, rows: pty.rows, allowProposedApi: true });
  pty.onData((chunk) => terminal.write(chunk));
  terminal.onData((answer) => pty.write(answer));
  const text = () => {
    const { active } = terminal.buffer;
    return Array.from({ length: terminal.rows }, (_, row) =>
      active
        .getLine(active.baseY + row)
        .translateToString(true)
        .trimEnd(),
    ).join('\n');
  };
  return {
    shows: (pattern) => until(() => pattern.test(text()), { toString: () => `${pattern} on\n${text()}` }),
    resize(cols, rows) {
      terminal.resize(cols, rows);
      pty.resize(cols, rows);
    },
  };
}

module.exports = { screenOf };
