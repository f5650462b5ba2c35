// Builds lib/, which holds the library, the matcher, the command, the plugin and the declarations, and the jsii assembly.
// usage: build.mjs [--js-only | --update-api | --check-api]
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { bundle } from './build/bundle.mjs';

const flag = { type: 'boolean' };
const { values: flags } = parseArgs({ options: { 'js-only': flag, 'update-api': flag, 'check-api': flag } });
if (Object.keys(flags).length > 1) throw new Error('give one of --js-only, --update-api and --check-api');
process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const entries = { index: 'src/index.ts', testing: 'src/testing/index.ts' };

const scratch = `.build/build-${process.pid}`;
mkdirSync(scratch, { recursive: true });
try {
  const code = await bundle(entries);
  publish(code);
  if (!flags['js-only']) {
    const { declarations } = await import('./build/declarations.mjs');
    const { files, reports } = declarations(entries, scratch);
    publish(files);
    for (const name of readdirSync('lib')) {
      if (!code.has(name) && !files.has(name)) rmSync(`lib/${name}`, { recursive: true });
    }
    const { assembly } = await import('./build/assembly.mjs');
    writeFileSync('.jsii', assembly(files.get('index.d.ts'), scratch));
    for (const [name, report] of reports) updateOrCheckReport(`api/${name}`, report);
  }
} finally {
  rmSync(scratch, { recursive: true });
}

/** Renames each file into place, so that a program that loads lib/ meanwhile never sees half of one. */
function publish(files) {
  mkdirSync('lib', { recursive: true });
  for (const [name, text] of files) {
    writeFileSync(`${scratch}/${name}`, text);
    if (text.startsWith('#!')) chmodSync(`${scratch}/${name}`, 0o755);
  }
  for (const name of files.keys()) renameSync(`${scratch}/${name}`, `lib/${name}`);
}

function updateOrCheckReport(path, report) {
  if (flags['update-api']) writeFileSync(path, report);
  if (flags['check-api'] && !(existsSync(path) && readFileSync(path, 'utf8').replaceAll('\r\n', '\n') === report)) {
    console.error(`the public API differs from ${path}; if that is meant, run "npm run api" and commit the result`);
    process.exitCode = 1;
  }
}
