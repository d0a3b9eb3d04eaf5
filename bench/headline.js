'use strict';
// The README's few figures, from the same samples as the full table.

/** What the README calls each, and the row that it comes from. */
const HEADLINES = [
  ['JavaScript-thread time in a flood', 'ascii jsTime'],
  ['Throughput in raw mode', 'ascii throughput'],
  ['Throughput in cooked mode, the default', 'cooked throughput'],
  ['JavaScript blocked by a launch from a 1 GiB host', 'launch-big blocked'],
  ['With a screen: throughput', 'screen-log throughput', 'node-pty into xterm.js'],
  ['With a screen: memory for 10,000 lines', 'screen-history memory', 'node-pty into xterm.js'],
  ['Persistent: time to start', 'persistent-start time', '@myobie/pty'],
  ['Persistent: idle memory', 'persistent-idle memory', '@myobie/pty'],
];

/** @param {import('./report').Row[]} rows */
function headline(rows) {
  const lines = HEADLINES.map(([title, id, peer = 'The better of node-pty and zigpty']) => {
    const advantage = rows.find((row) => row.id === id)?.advantage;
    if (!advantage) throw new Error(`The README needs the figure "${id}", which this run lacks`);
    return `| ${title} | ${peer} | ${Number(advantage.toPrecision(2))}× |`;
  });
  return ['| On Linux | Against | Better by |', '|---|---|---|', ...lines].join('\n');
}

module.exports = { headline };
