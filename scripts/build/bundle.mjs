// Bundles the JavaScript of lib/, since Node loads a few files much faster than hundreds.
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { build, transform } from 'esbuild';
import { notices } from './notices.mjs';

const { dependencies, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const RUNTIME = { platform: 'node', target: 'node20' };
const COMMON_JS = { ...RUNTIME, format: 'cjs', banner: '"use strict";', supported: { 'dynamic-import': false } };

/** Less text is parsed sooner. Names stay for stack traces, and lines stay short because Node prints the one that threw. */
const MINIFIED = { minifyWhitespace: true, minifySyntax: true, lineLimit: 120 };

/**
 * The JavaScript of lib/, and the licences of the packages that go with it, by file name.
 *
 * `modules` is the folder that the library and the matcher are taken from: jsii's output, or `src`.
 */
export async function bundle(modules) {
  const [library, command, plugin] = await Promise.all([
    bundleTogether({ index: `./${modules}/index`, testing: `./${modules}/testing/index` }, 'shared'),
    bundleCommand(),
    bundleTogether({ plugin: 'src/plugin/index.ts' }),
  ]);
  const outputs = [command, plugin].flatMap(({ metafile }) => Object.values(metafile.outputs));
  const peer = outputs.flatMap(({ imports }) => imports).find(({ path }) => path in peerDependencies);
  if (peer) throw new Error(`the command or the plugin loads ${peer.path}, and must run without it`);

  const files = new Map([...library.files, ...command.files, ...plugin.files]);
  return files.set('THIRD-PARTY-NOTICES.txt', notices([library.metafile, command.metafile], Object.keys(dependencies)));
}

/** The command, and the part of the plugin that reads files as the command does. */
export async function bundleCommand() {
  const command = await bundleTogether({ cli: 'src/cli/index.ts', validate: 'src/plugin/validate.ts' }, 'checker');
  command.files.set('cli.js', `#!/usr/bin/env node\n${command.files.get('cli.js')}`);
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
    // The CommonJS build of jsonc-parser hides its imports from a bundler.
    mainFields: ['module', 'main'],
    // The plugin loads lib/validate.js when it is run.
    external: [...Object.keys({ ...dependencies, ...peerDependencies }), './validate'],
  });
  const files = new Map();
  for (const { path, text } of outputFiles) {
    const name = basename(path);
    // An entry point stays as it is, because Node finds its exports for `import` in a line that minifying would drop.
    files.set(name, (await transform(text, { ...COMMON_JS, ...(name === `${sharedName}.js` && MINIFIED) })).code);
  }
  return { files, metafile };
}
