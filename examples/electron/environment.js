'use strict';
// The user's own environment, without what `npm start` and Electron have added to this process's.

const isUnderNpm = 'npm_lifecycle_event' in process.env;
const ADDED = isUnderNpm ? /^(npm_.*|CHROME_DESKTOP|INIT_CWD|NODE|COLOR)$/ : /^(npm_.*|CHROME_DESKTOP)$/;

const USER_ENV = Object.fromEntries(
  Object.entries(process.env)
    .filter(([name]) => !ADDED.test(name))
    // The last folder that npm puts in front of the user's is node-gyp-bin.
    .map(([name, value]) => [name, /^path$/i.test(name) ? value?.replace(/^.*node-gyp-bin[:;]/, '') : value]),
);

module.exports = { USER_ENV };
