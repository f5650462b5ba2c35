import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { build, transform } from 'esbuild';
import { notices } from './notices.mjs';

const { name, version, dependencies, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const runtime = { platform: 'node', target: 'node20' };

/** jsii tells an object's type by this tag of its class, which only jsii's own compiler writes. */
const TYPE_TAGS = `
for (const [name, value] of Object.entries(module.exports)) {
  if (typeof value !== "function" || !/^[A-Z]/.test(name)) continue;
  Object.defineProperty(value, Symbol.for("jsii.rtti"), { value: { fqn: \`${name}.\${name}\`, version: "${version}" } });
}
`;

/** The JavaScript of lib/, and the licences of what it bundles, by file name. */
export async function bundle(libraryEntries) {
  const library = await bundleTogether(libraryEntries, 'shared');
  const command = await bundleCommand();
  const plugin = await bundleTogether({ plugin: 'src/plugin/index.ts' });
  const outputs = [command, plugin].flatMap(({ metafile }) => Object.values(metafile.outputs));
  const peer = outputs.flatMap(({ imports }) => imports).find(({ path }) => path in peerDependencies);
  if (peer) throw new Error(`the command or the plugin loads ${peer.path}, and must run without it`);

  const files = new Map([...library.files, ...command.files, ...plugin.files]);
  files.set('index.js', files.get('index.js') + TYPE_TAGS);
  return files.set('THIRD-PARTY-NOTICES.txt', notices([library.metafile, command.metafile]));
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
    ...runtime,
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
  const files = new Map();
  for (const { path, text } of outputFiles) {
    const options = { ...runtime, format: 'cjs', banner: '"use strict";', supported: { 'dynamic-import': false } };
    files.set(basename(path), (await transform(text, options)).code);
  }
  return { files, metafile };
}
