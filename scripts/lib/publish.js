'use strict';
// Publishes the packed tarballs.
//
// A trusted publisher is set in a package's settings, so the package must exist first: its first
// version needs a token (npm/cli#8544). The token is given to npm for those packages only.

const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { outputOf, exec, root } = require('./shell');
const { TARGETS } = require('./targets');

/**
 * @param {string} name
 * @param {string[]} flags
 * @returns {string[] | undefined} `undefined` if the registry has no such package.
 */
function publishedVersions(name, flags) {
  const { status, stdout, stderr } = spawnSync('npm', ['view', name, 'versions', '--json', ...flags], {
    encoding: 'utf8',
  });
  if (status === 0) return [JSON.parse(stdout)].flat();
  if (/\bcode E404\b/.test(stderr)) return undefined;
  throw new Error(`Could not find out whether ${name} exists, so nothing was published.\n${stderr}`);
}

/**
 * npm takes a token only as a setting that is named for its registry.
 * @param {string} token
 * @param {string[]} flags
 */
function tokenSetting(token, flags) {
  const { host, pathname } = new URL(outputOf('npm', ['config', 'get', 'registry', ...flags]));
  return { [`npm_config_//${host}${pathname.replace(/\/?$/, '/')}:_authToken`]: token };
}

/**
 * Skips what is published already, so a release that stopped halfway can be run again.
 * @param {string} folder Holds the tarballs.
 * @param {string[]} flags For npm.
 */
function publish(folder, flags) {
  const { name: main, version } = JSON.parse(fs.readFileSync(path.join(root, 'package.json'), 'utf8'));
  // The binaries go first, so that no install can miss one.
  const names = [...Object.keys(TARGETS).map((target) => `${main}-${target}`), main];
  /** @param {string} name */
  const tarballOf = (name) => path.resolve(folder, `${name}-${version}.tgz`);
  const unpacked = names.map(tarballOf).find((tarball) => !fs.existsSync(tarball));
  if (unpacked) throw new Error(`There is no ${unpacked}. Run dist.js pack first.`);

  const versions = new Map(names.map((name) => [name, publishedVersions(name, flags)]));
  const newNames = names.filter((name) => versions.get(name) === undefined);
  const { NPM_FIRST_PUBLISH_TOKEN: token = '', ...env } = process.env;
  if (newNames.length > 0 && !token) {
    throw new Error(
      `Nothing was published. These packages are new: ${newNames.join(', ')}. Trusted publishing cannot ` +
        'create a package: set the secret NPM_FIRST_PUBLISH_TOKEN, and run the release again.',
    );
  }

  for (const name of names) {
    if (versions.get(name)?.includes(version)) {
      console.log(`${name}@${version} is published already.`);
      continue;
    }
    const credentials = newNames.includes(name) ? tokenSetting(token, flags) : {};
    exec('npm', ['publish', tarballOf(name), ...flags], { env: { ...env, ...credentials } });
  }
  if (newNames.length > 0) {
    console.log(
      `Now name release.yml as the trusted publisher of ${newNames.join(', ')}. ` +
        'Then revoke the token, and delete the secret NPM_FIRST_PUBLISH_TOKEN.',
    );
  }
}

module.exports = { publish };
