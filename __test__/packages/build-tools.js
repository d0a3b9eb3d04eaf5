'use strict';
// Bundles an app with each tool's default settings, and fails on any error or warning.

const path = require('node:path');
const { promisify } = require('node:util');
const { fromNpm } = require('../../scripts/lib/tools');
const { assert } = require('../support');

const assertClean = ({ errors, warnings }) =>
  assert.deepEqual({ errors, warnings }, { errors: [], warnings: [] });

/** Test files run side by side, so each installs the tools that it uses under a `name` of its own. */
function buildTools(name, specs) {
  const tools = fromNpm(name, specs);

  async function esbuild(entry, outfile, options) {
    const settings = { entryPoints: [entry], outfile, bundle: true, platform: 'node', minify: true };
    assertClean(await require(`${tools}/esbuild`).build({ ...settings, ...options }));
  }

  async function webpack(entry, file) {
    const output = { path: path.dirname(file), filename: path.basename(file) };
    const stats = await promisify(require(`${tools}/webpack`))({
      entry,
      output,
      target: 'node',
      mode: 'production',
    });
    assertClean(stats.toJson());
  }

  const nodeFileTrace = (files, options) => require(`${tools}/@vercel/nft`).nodeFileTrace(files, options);

  return { esbuild, webpack, nodeFileTrace };
}

module.exports = { buildTools };
