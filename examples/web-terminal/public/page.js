// Joins the header, the shell, the job that is open and the panel.

import { find, setText } from './dom.js';
import { showJobs, showPorts } from './job-list.js';
import { Pane } from './pane.js';
import { press } from './touch.js';

/** @import { Job } from './job-list.js' */

const name = location.hash.slice(1) || 'main';
/** The job that covers the shell. @type {{ id: number, pane: Pane } | undefined} */
let opened;
let lastJobCommand = '';

const shell = new Pane(
  { name },
  {
    ready: () => enableControls(true),
    offline: () => enableControls(false),
    status: showStatus,
    exit() {
      showStatus({});
      setText(find('#last-command'), '');
    },
    command({ phase, status, durationMs }) {
      const duration =
        durationMs < 1000 ? `${Math.round(durationMs)} ms` : `${(durationMs / 1000).toFixed(1)} s`;
      const result = phase === 'end' ? `status ${status} · ${duration}` : '';
      setText(find('#last-command'), result);
      find('#last-command').className = status === 0 ? 'succeeded' : 'failed';
    },
    declined({ reason }) {
      setText(find('#declined'), reason);
      find('#start input').value ||= lastJobCommand;
    },
  },
);
const visiblePane = () => opened?.pane ?? shell;

/** @param {boolean} isOnline */
function enableControls(isOnline) {
  find('#start button').disabled = find('#end').disabled = find('#jobs').inert = !isOnline;
}

/** @param {{ foreground?: string, folder?: string, ports?: number[], jobs?: Job[] }} status */
function showStatus({ foreground = '', folder = '', ports = [], jobs = [] }) {
  setText(find('#foreground'), foreground);
  setText(find('#folder bdi'), folder);
  document.title = [foreground, folder.split(/[\\/]/).at(-1), 'ferropty'].filter(Boolean).join(' · ');
  showPorts(find('#shell-ports'), ports);
  showJobs(jobs, { open: show, stop: ({ id }) => shell.send({ type: 'stop', id }) });
  if (opened && !jobs.some(({ id }) => id === opened?.id)) show();
}

/** @param {Job} [job] Without one, the shell is shown. */
function show(job) {
  opened?.pane.dispose();
  find('#job-bar').hidden = !job;
  setText(find('#job-bar code'), job?.command ?? '');
  shell.element.hidden = Boolean(job);
  opened = job && { id: job.id, pane: new Pane({ name, job: `${job.id}` }) };
  visiblePane().focus();
}

find('#job-bar button').onclick = () => show();
find('#new').onclick = () => open(`#${crypto.randomUUID().slice(0, 8)}`, '_blank', 'noopener');
find('#end').onclick = () =>
  confirm('End this terminal, its jobs and everything that they started?') && shell.send({ type: 'end' });

find('#start').onsubmit = (/** @type {SubmitEvent} */ event) => {
  event.preventDefault();
  setText(find('#declined'), '');
  lastJobCommand = find('#start input').value;
  if (shell.send({ type: 'start', command: lastJobCommand })) find('#start').reset();
};

for (const button of find('#keys').children) {
  // The focus stays in the terminal, so that the phone's keyboard stays open.
  button.onmousedown = (/** @type {MouseEvent} */ event) => event.preventDefault();
  button.onclick = () => {
    visiblePane().claimSize();
    press(visiblePane().terminal, button.dataset.key);
  };
}

// The terminal takes Tab, so another key has to lead out of it.
addEventListener(
  'keydown',
  (event) => {
    if (!event.ctrlKey || event.key !== 'F6') return;
    event.preventDefault();
    event.stopPropagation();
    (find('#panes').contains(document.activeElement) ? find('#start input') : visiblePane()).focus();
  },
  { capture: true },
);
addEventListener('hashchange', () => location.reload());
// A browser may keep a page that was left, with its socket open, and the terminal would never expire.
addEventListener('pagehide', () => [shell, opened?.pane].forEach((pane) => pane?.dispose()));
addEventListener('pageshow', ({ persisted }) => persisted && location.reload());

shell.focus();
