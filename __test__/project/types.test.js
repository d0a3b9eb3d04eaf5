'use strict';

const path = require('node:path');
const ts = require('typescript');
const { assert, root, test } = require('../support');

const options = {
  strict: true,
  noEmit: true,
  esModuleInterop: true,
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.CommonJS,
  types: ['node'],
};
const program = ts.createProgram([path.join(__dirname, 'usage.ts')], options);

test('real usage compiles, and wrong usage does not', () => {
  assert.deepEqual(
    ts
      .getPreEmitDiagnostics(program)
      .map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, '\n')),
    [],
  );
});

test('every member of every interface is documented', () => {
  const interfaces = program
    .getSourceFile(path.join(root, 'index.d.ts'))
    .statements.filter(ts.isInterfaceDeclaration);
  const members = interfaces.flatMap(({ members }) => [...members]).filter((member) => member.name);
  assert.ok(members.length > 100);
  assert.deepEqual(
    members.filter((member) => !member.jsDoc).map((member) => member.name.getText()),
    [],
  );
});
