'use strict';
// Microsoft's ConPTY in the Windows packages.

const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { verify } = require('../../scripts/lib/conpty');
const { pack } = require('../../scripts/lib/pack');
const { TARGETS } = require('../../scripts/lib/targets');
const { version } = require('../../package.json');
const { assert, test, scratch, scratchFile, MiB } = require('../support');

const PE_MACHINES = { 'win32-x64-msvc': 0x8664, 'win32-arm64-msvc': 0xaa64 };
const machineOf = (program) => program.readUInt16LE(program.readUInt32LE(0x3c) + 4);

test('each Windows package has the ConPTY of its processor, with its licence, and no other has', () => {
  const [binaries, destination] = [scratch(), scratch()];
  for (const name of [
    'spawn-helper',
    'ferropty-holder',
    'ferropty-holder.exe',
    ...Object.keys(TARGETS).map((target) => `ferropty.${target}.node`),
  ])
    fs.writeFileSync(path.join(binaries, name), 'not run');
  pack(() => binaries, destination);
  const tar = (...args) => execFileSync('tar', args, { cwd: destination, maxBuffer: 8 * MiB });

  const carriers = fs.readdirSync(destination).filter((name) => /\.(dll|exe)$/m.test(tar('-tzf', name)));
  const tarballOf = (target) => `ferropty-${target}-${version}.tgz`;
  assert.deepEqual(carriers.sort(), Object.keys(PE_MACHINES).map(tarballOf).sort());

  for (const [target, machine] of Object.entries(PE_MACHINES)) {
    const read = (name) => tar('-xzOf', tarballOf(target), `package/conpty/${name}`);
    const library = read('conpty.dll');
    assert.deepEqual([machineOf(library), machineOf(read('OpenConsole.exe'))], [machine, machine]);
    for (const verb of ['Create', 'Resize', 'Clear', 'Close'])
      assert.ok(library.includes(`Conpty${verb}PseudoConsole\0`), verb);
    assert.match(`${read('LICENSE')}`, /Microsoft Corporation[^]*Permission is hereby granted/);
    assert.match(`${read('NOTICE')}`, /Microsoft Corporation/);
  }
});

test('a download with another hash is refused', () => {
  const ofNothing =
    'sha512-z4PhNX7vuL3xVChQ1m2AB9Yg5AULVxXcg/SpIdNs6c5H0NE8XYXysP+DGNKHfuwvY7kxvUdBeoGlODJ6+SfaPg==';
  verify(scratchFile('expected.tgz', ''), ofNothing);
  assert.throws(() => verify(scratchFile('changed.tgz', 'x'), ofNothing), /changed\.tgz has the hash/);
});
