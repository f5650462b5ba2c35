// Bundles the JavaScript of lib/, since Node loads a few files much faster than hundreds.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { build, transformSync } from 'esbuild';
import { functionsCalled, splitLazyParts } from './lazy-parts.mjs';
import { notices } from './notices.mjs';

const { dependencies, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const RUNTIME = { platform: 'node', target: 'node20' };

/**
 * The JavaScript of lib/, and the licences of the packages that go with it, by file name.
 *
 * `compiled` is the folder of jsii's output. Without it, the library comes straight from the source, and loads slower.
 */
export async function bundle(compiled) {
  const modules = compiled ?? 'src';
  const [library, command, plugin] = await Promise.all([
    bundleTogether({ index: `./${modules}/index`, testing: `./${modules}/testing/index` }, 'shared'),
    bundleCommand(),
    bundleTogether({ plugin: 'src/plugin/index.ts' }),
  ]);
  const outputs = [command, plugin].flatMap(({ metafile }) => Object.values(metafile.outputs));
  const peer = outputs.flatMap(({ imports }) => imports).find(({ path }) => path in peerDependencies);
  if (peer) throw new Error(`the command or the plugin loads ${peer.path}, and must run without it`);

  const files = new Map([...library.files, ...command.files, ...plugin.files]);
  if (compiled) {
    for (const file of quickToLoad(library, `${compiled}/bundled`)) files.set(...file);
    for (const [name, text] of command.files) files.set(name, minified(text));
  }
  return files.set('THIRD-PARTY-NOTICES.txt', notices([library.metafile, command.metafile], Object.keys(dependencies)));
}

/** The command, and the part of the plugin that reads files as the command does. */
export async function bundleCommand() {
  const command = await bundleTogether({ cli: 'src/cli/index.ts', validate: 'src/plugin/validate.ts' }, 'checker');
  command.files.set('cli.js', `#!/usr/bin/env node\n${command.files.get('cli.js')}`);
  const plugin = asCommonJs(transformSync(readFileSync('src/cli/kubectl-plugin.ts'), { loader: 'ts' }).code);
  command.files.set('kubectl-scrape.js', `#!/usr/bin/env node\n${plugin}`);
  return command;
}

/** A file for each entry point, and one for the code that they share. */
async function bundleTogether(entryPoints, sharedName) {
  // esbuild splits out shared code only for ES modules, so the result is converted to CommonJS afterwards.
  const { outputFiles, metafile } = await build({
    ...RUNTIME,
    entryPoints,
    bundle: true,
    format: 'esm',
    splitting: true,
    chunkNames: sharedName,
    outdir: 'lib',
    write: false,
    metafile: true,
    // The plugin loads lib/validate.js when it is run.
    external: [...Object.keys({ ...dependencies, ...peerDependencies }), './validate'],
  });
  const modules = new Map(outputFiles.map(({ path, text }) => [basename(path), text]));
  const files = new Map([...modules].map(([name, text]) => [name, asCommonJs(text)]));
  return { modules, files, metafile };
}

function asCommonJs(text) {
  const options = { ...RUNTIME, format: 'cjs', banner: '"use strict";', supported: { 'dynamic-import': false } };
  return transformSync(text, options).code;
}

/** A smaller `shared.js`, and the parts that it loads on first use. */
function quickToLoad({ modules, files }, scratch) {
  mkdirSync(scratch);
  for (const [name, text] of files) writeFileSync(`${scratch}/${name}`, text);
  const { main, parts } = splitLazyParts(modules.get('shared.js'), functionsCalled(scratch));
  return parts.set('shared.js', minified(requiringOnce(asCommonJs(main))));
}

/** esbuild writes a `require` for each source file that imports a package. */
function requiringOnce(text) {
  const variables = new Map();
  return text.replace(/^var (\w+) = (require\("[^"]+"\));$/gm, (line, name, call) => {
    if (variables.has(call)) return `var ${name} = ${variables.get(call)};`;
    variables.set(call, name);
    return line;
  });
}

/**
 * With no `format`, esbuild shortens only local names, so a stack trace still names each function and class. The lines
 * stay short because Node prints the one that threw.
 */
function minified(text) {
  // A class that names itself is bundled as `var A = class _A`, whose inner name is a local one.
  const declared = text.replace(
    /^var (\w+) = class _\1\b(.*?^\});$/gms,
    (_, name, rest) => `class ${name}${rest.replace(new RegExp(`\\b_${name}\\b`, 'g'), name)}`,
  );
  return transformSync(declared, { ...RUNTIME, minify: true, lineLimit: 120 }).code;
}
