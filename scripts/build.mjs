// Builds lib/, which holds the library, the matcher, the command, the plugin and the declarations, and the jsii assembly.
// It does nothing if the last full build is newer than the source, so whatever needs a build can ask for one.
// usage: build.mjs [--js-only | --update-api]
//   --js-only      takes a second, because it leaves out jsii: no declarations, and no other languages
//   --update-api   also rewrites the reports in api/
import { cpSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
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
    if (flags['js-only']) publish('lib', await bundle('src'));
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
  const files = new Map([...code, ...types]);
  publish('lib', files);
  for (const name of readdirSync('lib')) if (!files.has(name)) rmSync(`lib/${name}`, { recursive: true });
  publish(REPORTS, reports);
  cpSync(`${project}/.jsii`, '.jsii');
}

/** Renames each file into place, so that a program that loads lib/ meanwhile never sees half of one. */
function publish(folder, files) {
  mkdirSync(folder, { recursive: true });
  for (const [name, text] of files) {
    writeFileSync(`${scratch}/${name}`, text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  }
  for (const name of files.keys()) renameSync(`${scratch}/${name}`, `${folder}/${name}`);
}
