// Builds lib/, which holds the library, the matcher, the command, the plugin and the declarations, and the jsii assembly.
// It does nothing if the last full build is newer than the source, so whatever needs a build can ask for one.
// usage: build.mjs [--js-only | --update-api]
//   --js-only      takes a second, because it leaves out jsii: no declarations, and no other languages
//   --update-api   also rewrites the reports in api/
import { cpSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { bundle } from './build/bundle.mjs';

const INPUTS = ['package.json', 'package-lock.json', 'tsconfig.json', 'tsconfig.jsii.json', 'scripts/build.mjs'];
const INPUT_FOLDERS = ['src', 'scripts/build'];
const REPORTS = '.build/api';

const flag = { type: 'boolean' };
const { values: flags } = parseArgs({ options: { 'js-only': flag, 'update-api': flag } });
if (Object.keys(flags).length > 1) throw new Error('give either --js-only or --update-api');
process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const scratch = `.build/build-${process.pid}`;
if (!isUpToDate()) {
  mkdirSync(scratch, { recursive: true });
  // The assembly is written last, so it stands for a full build that has finished.
  rmSync('.jsii', { force: true });
  try {
    if (flags['js-only']) write('lib', await bundle());
    else await buildAll();
  } finally {
    rmSync(scratch, { recursive: true });
  }
}
if (flags['update-api']) cpSync(REPORTS, 'api', { recursive: true });

function isUpToDate() {
  const changed = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const within = (folder) => [folder, ...readdirSync(folder, { recursive: true }).map((path) => `${folder}/${path}`)];
  const built = Math.min(...['.jsii', 'lib/index.js', REPORTS].map(changed));
  return [...INPUTS, ...INPUT_FOLDERS.flatMap(within)].every((path) => changed(path) < built);
}

async function buildAll() {
  const { compileWithJsii } = await import('./build/jsii.mjs');
  const project = `${scratch}/project`;
  // API Extractor takes a while to load, which it can do while jsii runs.
  const [, { declarations }] = await Promise.all([compileWithJsii(project), import('./build/declarations.mjs')]);
  const code = await bundle(`${project}/lib`);
  const { types, reports } = declarations(`${project}/lib`, scratch);
  rmSync('lib', { recursive: true, force: true });
  write('lib', [...code, ...types]);
  write(REPORTS, reports);
  cpSync(`${project}/.jsii`, '.jsii');
}

function write(folder, files) {
  for (const [name, text] of files) {
    mkdirSync(dirname(`${folder}/${name}`), { recursive: true });
    writeFileSync(`${folder}/${name}`, text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  }
}
