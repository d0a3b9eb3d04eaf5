'use strict';
// Generates lib/addon/types.d.ts from the binding. With --check, it fails if that file is stale.

const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { exec, main, root } = require('./lib/shell');

const file = path.join(root, 'lib', 'addon', 'types.d.ts');
const HEADER = `// Generated from src/ by \`npm run format\`. Nothing here is public.

export interface JobOf<T> extends Job {
  take(): T;
}
`;

async function generate() {
  const [{ generateTypeDef }, prettier] = [await import('@napi-rs/cli'), await import('prettier')];
  // A new folder each time is also what makes cargo expand the macros again.
  const typeDefDir = fs.mkdtempSync(path.join(os.tmpdir(), 'ferropty-types-'));
  try {
    exec('cargo', ['check', '--locked', '--quiet'], {
      env: { ...process.env, NAPI_TYPE_DEF_TMP_FOLDER: typeDefDir },
    });
    const { dts } = await generateTypeDef({ typeDefDir, cwd: root, dtsHeader: HEADER, constEnum: false });
    return prettier.format(dts, { ...(await prettier.resolveConfig(file)), filepath: file });
  } finally {
    fs.rmSync(typeDefDir, { recursive: true });
  }
}

void main(async () => {
  const types = await generate();
  if (!process.argv.includes('--check')) fs.writeFileSync(file, types);
  else if (types !== fs.readFileSync(file, 'utf8'))
    throw new Error('lib/addon/types.d.ts does not match src/. Run: npm run format');
});
