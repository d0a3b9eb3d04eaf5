// The panel's list. Rows are updated in place, so that a click or the focus is never lost to an update.

import { copyOf, find, setText } from './dom.js';

/** @typedef {Awaited<ReturnType<import('../jobs').Jobs['survey']>>['jobs'][number]} Job */

/** @type {Map<number, HTMLElement>} */
const rows = new Map();

/**
 * @param {Job[]} jobs
 * @param {{ open: (job: Job) => void, stop: (job: Job) => void }} actions
 */
export function showJobs(jobs, { open, stop }) {
  for (const [id, row] of rows) {
    if (jobs.some((job) => job.id === id)) continue;
    if (row.contains(document.activeElement) && !matchMedia('(pointer: coarse)').matches)
      find('#start input').focus();
    row.remove();
    rows.delete(id);
  }
  for (const job of jobs) {
    const row = rows.get(job.id) ?? find('#jobs').appendChild(copyOf('#job'));
    rows.set(job.id, row);
    const { tone, summary, action } = describe(job);
    setText(find('code', row), job.command);
    setText(find('small', row), summary);
    setText(find('.stop', row), action);
    find('code', row).title = job.command;
    find('small', row).className = tone;
    find('.stop', row).ariaDisabled = `${job.stopping}`;
    // The second half of a double click may land on the job that has moved up.
    find('.stop', row).onclick = (/** @type {MouseEvent} */ { detail }) =>
      (detail < 2 || job.names.length === 0) && stop(job);
    find('.open', row).hidden = job.lost;
    find('.open', row).onclick = () => open(job);
    showPorts(find('.ports', row), job.ports);
  }
}

/** @param {Job} job */
function describe({ pid, names, shellStatus, lost, stopping }) {
  if (stopping) return { tone: 'waiting', summary: 'stopping…', action: 'Stop' };
  if (lost) return { tone: 'failed', summary: 'was lost, with its output', action: 'Clear' };
  if (shellStatus === undefined)
    return { tone: 'running', summary: `pid ${pid} · ${names.join(', ')}`, action: 'Stop' };
  const tone = shellStatus === 0 ? 'succeeded' : 'failed';
  const leftOver = names.length > 0 ? ` · still running: ${names.join(', ')}` : '';
  return { tone, summary: `ended with status ${shellStatus}${leftOver}`, action: 'Clear' };
}

/** @param {HTMLElement} container @param {number[]} ports */
export function showPorts(container, ports) {
  if (container.dataset.ports === `${ports}`) return;
  container.dataset.ports = `${ports}`;
  container.replaceChildren(
    ...ports.map((port) =>
      // To a browser, localhost is another site than this page's 127.0.0.1.
      Object.assign(document.createElement('a'), {
        href: `http://localhost:${port}/`,
        target: '_blank',
        rel: 'noopener noreferrer',
        textContent: `Preview :${port}`,
      }),
    ),
  );
}
