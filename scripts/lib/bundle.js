'use strict';
// Joins the package's JavaScript into lib/bundle.js. Node takes longer to find and open many small
// files than to compile them.

const fs = require('node:fs');
const path = require('node:path');
const { ensureDependencies, root } = require('./shell');

function bundle() {
  if (!fs.existsSync(path.join(root, 'node_modules', 'esbuild')))
    ensureDependencies(root, ['--ignore-scripts', '--include=dev']);
  const { outputFiles } = require('esbuild').buildSync({
    absWorkingDir: root,
    // An entry point's own names are global to the bundle, and esbuild would rename each class and
    // function that shares one: errors would print as `PtyError2`. So the entry point has none.
    stdin: { contents: "module.exports = require('./lib/exports');", resolveDir: root },
    banner: { js: "'use strict';" },
    bundle: true,
    packages: 'external',
    platform: 'node',
    target: 'node18',
    logLevel: 'warning',
    write: false,
  });
  const file = path.join(root, 'lib', 'bundle.js');
  const code = preferGetBuiltinModule(outputFiles[0].text);
  // One test may be loading the file while another packs the package, which builds it again.
  if (fs.existsSync(file) && fs.readFileSync(file, 'utf8') === code) return;
  fs.writeFileSync(file, code);
}

/**
 * An app that is bundled as an ES module has no `require`. Node 20.16 and later can do without.
 * @param {string} code
 */
const preferGetBuiltinModule = (code) =>
  code.replace(/\brequire\(("node:[\w/]+")\)/g, '(process.getBuiltinModule?.($1) ?? require($1))');

module.exports = { bundle };
