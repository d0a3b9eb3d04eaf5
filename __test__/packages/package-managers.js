'use strict';
// How each package manager is run, and given the override of docs/switching.md.

const path = require('node:path');
const { version } = require('../../package.json');
const { fromNpm } = require('../../scripts/lib/tools');
const { NODE, scratch } = require('../support');
const { env } = require('../support/install');

const overrides = { 'node-pty': `npm:ferropty@^${version}` };
const script = (name, spec, file) => [NODE, path.join(fromNpm(name, [spec]), file)];
const yarn = () => script('yarn-4', '@yarnpkg/cli-dist@4', '@yarnpkg/cli-dist/bin/yarn.js');
const PNPM = `@pnpm/exe.${process.platform}-${process.arch}`;

/** The commands that install the app and that start Node in it, and where the override is written. */
const MANAGERS = {
  npm: () => ({ install: ['npm', 'install'], fields: { overrides } }),
  'pnpm 10': () => ({
    install: [...script('pnpm-10', 'pnpm@10', 'pnpm/bin/pnpm.cjs'), 'install'],
    fields: { pnpm: { overrides } },
  }),
  'pnpm 12': () => ({
    install: [path.join(fromNpm('pnpm-12', [`${PNPM}@12`]), PNPM, 'pnpm'), 'install'],
    workspace: { overrides, minimumReleaseAge: 0 },
  }),
  'Yarn 1': () => ({
    install: [...script('yarn-1', 'yarn@1', 'yarn/bin/yarn.js'), 'install'],
    fields: { resolutions: overrides },
  }),
  "Yarn 4 with Plug'n'Play": () => ({
    install: [...yarn(), 'install'],
    node: [...yarn(), 'node'],
    fields: { resolutions: overrides },
  }),
};

/** An environment with none of the user's settings or caches, in which every manager uses `url`. */
const isolated = (url) => ({
  ...Object.fromEntries(
    Object.entries(env).filter(([name]) => !/^(npm_|pnpm_|yarn_|xdg_|ci$)|proxy$/i.test(name)),
  ),
  HOME: scratch(),
  npm_config_registry: url,
  npm_config_update_notifier: 'false',
  pnpm_config_registry: url,
  pnpm_config_update_notifier: 'false',
  YARN_NPM_REGISTRY_SERVER: url,
  YARN_UNSAFE_HTTP_WHITELIST: '127.0.0.1',
  YARN_NPM_MINIMAL_AGE_GATE: '0',
  YARN_ENABLE_TELEMETRY: '0',
  YARN_ENABLE_IMMUTABLE_INSTALLS: '0',
});

module.exports = { MANAGERS, isolated };
