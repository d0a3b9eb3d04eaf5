'use strict';
// Each tab's last status, in a file of its own. ferropty tells a status only to those attached at the time.

const fs = require('node:fs');
const path = require('node:path');

/** @typedef {number | 'unknown'} Status It is unknown from a command's start until its end is seen. */

/** @param {string} folder */
function statusesIn(folder) {
  fs.mkdirSync(folder, { recursive: true });
  /** @type {Map<string, Status>} */
  const statuses = new Map();
  for (const id of fs.readdirSync(folder)) {
    const status = parseInt(fs.readFileSync(path.join(folder, id), 'utf8'));
    statuses.set(id, Number.isNaN(status) ? 'unknown' : status);
  }
  return {
    get: (/** @type {string} */ id) => statuses.get(id),
    /** Written at once, since a crash gives no notice. */
    set(/** @type {string} */ id, /** @type {Status} */ status) {
      statuses.set(id, status);
      fs.writeFileSync(path.join(folder, id), String(status));
    },
    delete(/** @type {string} */ id) {
      statuses.delete(id);
      fs.rmSync(path.join(folder, id), { force: true });
    },
  };
}

module.exports = { statusesIn };
