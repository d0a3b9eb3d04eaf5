'use strict';

const fs = require('node:fs');
const path = require('node:path');
const { assert, root, inHost, scratch, test } = require('../support');

test("the package loads from a folder whose path is longer than Windows's 260 characters", () => {
  const folder = path.join(scratch(), ...Array(6).fill('x'.repeat(50)));
  for (const name of ['package.json', 'lib', 'build/Release'])
    fs.cpSync(path.join(root, name), path.join(folder, name), { recursive: true });
  const found = inHost((_, folder, require) => require(`${folder}/lib/utils`).loadNativeModule().dir, {
    data: folder,
  });
  assert.equal(found, path.join(folder, 'build/Release'));
});
