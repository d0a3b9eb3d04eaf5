'use strict';
// How each tab's last command ended, in a file a tab. ferropty tells that only to clients attached at the time.

const fs = require('node:fs');
const path = require('node:path');

/** @typedef {{ status: number | 'unknown', cwd: string | undefined }} LastCommand */

/** @param {string} folder */
function lastCommandsIn(folder) {
  fs.mkdirSync(folder, { recursive: true });
  return {
    /** @param {string} id @returns {LastCommand | undefined} */
    get(id) {
      try {
        return JSON.parse(fs.readFileSync(path.join(folder, id), 'utf8'));
      } catch {
        // There has been no command, or a crash cut the file short.
        return undefined;
      }
    },
    /** Written at once, since a crash gives no notice. */
    set(/** @type {string} */ id, /** @type {LastCommand} */ command) {
      try {
        fs.writeFileSync(path.join(folder, id), JSON.stringify(command));
      } catch (error) {
        // A full disk must not get in the way of the commands that would free it.
        console.error(error);
      }
    },
    delete: (/** @type {string} */ id) => fs.rmSync(path.join(folder, id), { force: true }),
  };
}

module.exports = { lastCommandsIn };
