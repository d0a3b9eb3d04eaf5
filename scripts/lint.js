'use strict';
// `npm run lint`: formatting, clippy for all three systems, the addon's types, ESLint and strict types.

const path = require('node:path');
const { crossClippy } = require('./lib/cross');
const { ensureDependencies, exec, main, npm, root } = require('./lib/shell');

void main(() => {
  for (const folder of ['.', 'examples/web-terminal', 'examples/electron'])
    ensureDependencies(path.join(root, folder));
  exec('cargo', ['fmt', '--all', '--check']);
  for (const target of /** @type {const} */ (['linux-x64-gnu', 'darwin-arm64', 'win32-x64-msvc']))
    crossClippy(target);
  exec(process.execPath, ['scripts/addon-types.js', '--check']);
  for (const tool of ['prettier --check .', 'eslint --max-warnings 0 .', 'tsc', 'tsc -p examples'])
    npm(['exec', '--no', '--', ...tool.split(' ')]);
});
