'use strict';
// Turns the samples into a Markdown table and an SVG chart.

const { CASES, FIGURES } = require('./cases');
const { quantile } = require('./statistics');

/** @typedef {Record<string, Record<string, Record<string, number>[]>>} Samples By case, then contender. */
/** @typedef {ReturnType<typeof summarize>[number]} Row */

const COLUMNS = ['ferropty', 'node-pty', 'zigpty'];
const PEERS = ['node-pty', 'zigpty', 'execFile', '@myobie/pty', 'tmux'];
const CHARTED = [
  'ascii throughput',
  'mixed throughput',
  'ascii jsTime',
  'mixed jsTime',
  'echo median',
  'echo-floods p99',
  'launch-big blocked',
  'idle memory',
];
const COLORS = ['#e8772e', '#7d8799', '#b4bcc9'];

/** @param {number} value */
const rounded = (value) => Number(value.toPrecision(value < 10 ? 2 : 3));

/** @param {Samples} samples */
function summarize(samples) {
  return Object.entries(samples).flatMap(([name, byContender]) =>
    CASES[name].figures.map((figure) => {
      /** @type {Record<string, { median: number, low: number, high: number } | undefined>} */
      const cells = {};
      for (const [contender, runs] of Object.entries(byContender)) {
        const values = runs.map((run) => run[figure]).filter((value) => value !== undefined);
        const [low, median, high] = [0.25, 0.5, 0.75].map((share) => quantile(values, share));
        if (values.length > 0) cells[contender] = { median, low, high };
      }
      const ours = cells.ferropty?.median ?? NaN;
      const peers = PEERS.flatMap((peer) => cells[peer]?.median ?? []);
      const advantage = figure === 'throughput' ? ours / Math.max(...peers) : Math.min(...peers) / ours;
      return { id: `${name} ${figure}`, title: CASES[name].title, unit: FIGURES[figure], cells, advantage };
    }),
  );
}

/** @param {Row[]} rows */
function table(rows) {
  const lines = rows.map(({ title, unit, cells, advantage }, index) => {
    /** @param {string} contender */
    const show = (contender) => {
      const cell = cells[contender];
      return cell ? `${rounded(cell.median)} (${rounded(cell.low)}–${rounded(cell.high)})` : '';
    };
    const other = ['bare loop', 'execFile', '@myobie/pty', 'tmux']
      .filter(show)
      .map((name) => `${name}: ${show(name)}`)
      .join('');
    const ratio =
      advantage > 0 && Number.isFinite(advantage) ? `**${Number(advantage.toPrecision(3))}×**` : '';
    return [title === rows[index - 1]?.title ? '' : title, unit, ...COLUMNS.map(show), other, ratio];
  });
  const head = ['Case', 'Figure', ...COLUMNS, 'Other', 'Against the better peer'];
  return [head, head.map(() => '---'), ...lines].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

/** @param {Row[]} rows */
function chart(rows) {
  const [width, panelHeight, barLength] = [840, 112, 250];
  const panels = CHARTED.flatMap((id) => rows.find((row) => row.id === id) ?? []).map(
    ({ id, title, unit, cells }, index) => {
      const values = COLUMNS.map((contender) => cells[contender]?.median ?? 0);
      const bars = values.map((value, at) => {
        const [y, length] = [14 + at * 22, Math.max(2, (value / Math.max(...values)) * barLength)];
        return (
          `<text y="${y + 12}">${COLUMNS[at]}</text><rect x="72" y="${y}" width="${length.toFixed(1)}" height="16" rx="2" fill="${COLORS[at]}"/>` +
          `<text x="${(78 + length).toFixed(1)}" y="${y + 12}">${rounded(value)}</text>`
        );
      });
      const position = `${24 + (index % 2) * (width / 2 - 8)} ${32 + Math.floor(index / 2) * panelHeight}`;
      const heading = `<tspan font-weight="bold">${title}</tspan>: ${unit} ${id.endsWith('throughput') ? '↑' : '↓'}`;
      return `<g transform="translate(${position})"><text>${heading}</text>${bars.join('')}</g>`;
    },
  );
  const height = 44 + Math.ceil(panels.length / 2) * panelHeight;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" font-family="system-ui, sans-serif" font-size="13" fill="#1f2530">`,
    '<title>ferropty beside node-pty and zigpty</title><rect width="100%" height="100%" rx="8" fill="#fff"/>',
    ...panels,
    `<text x="24" y="${height - 16}" fill="#5c6575">Medians. ↑ more is better, ↓ less is better.</text></svg>\n`,
  ].join('\n');
}

module.exports = { summarize, table, chart };
