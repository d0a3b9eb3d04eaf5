'use strict';
// Joins the package's JavaScript into lib/bundle.js. Node takes longer to find and open many small
// files than to compile them.

const fs = require('node:fs');
const path = require('node:path');
const { ensureDependencies, root } = require('./shell');

function bundle() {
  if (!fs.existsSync(path.join(root, 'node_modules', 'esbuild')))
    ensureDependencies(root, ['--ignore-scripts', '--include=dev']);
  require('esbuild').buildSync({
    absWorkingDir: root,
    entryPoints: ['lib/exports.js'],
    outfile: path.join(root, 'lib', 'bundle.js'),
    bundle: true,
    packages: 'external',
    platform: 'node',
    target: 'node18',
    logLevel: 'warning',
  });
}

module.exports = { bundle };
