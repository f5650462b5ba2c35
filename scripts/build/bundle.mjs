import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { build, transform } from 'esbuild';
import { notices } from './notices.mjs';

const { dependencies, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const runtime = { platform: 'node', target: 'node20' };

const common = {
  ...runtime,
  bundle: true,
  write: false,
  metafile: true,
  outdir: 'lib',
  external: Object.keys({ ...dependencies, ...peerDependencies }),
};

/** The JavaScript of lib/, and the licences of what it bundles, by file name. */
export async function bundle(entryPoints, command) {
  // esbuild splits out shared code only for ES modules, so the library is converted to CommonJS afterwards.
  const library = await build({ ...common, entryPoints, format: 'esm', splitting: true, chunkNames: 'shared' });
  const cli = await build({
    ...common,
    entryPoints: { cli: command },
    format: 'cjs',
    banner: { js: '#!/usr/bin/env node' },
  });

  const files = new Map();
  for (const { path, text } of library.outputFiles) {
    const { code } = await transform(text, { ...runtime, format: 'cjs', banner: '"use strict";' });
    files.set(basename(path), code);
  }
  files.set('cli.js', cli.outputFiles[0].text);

  const peer = cli.metafile.outputs['lib/cli.js'].imports.find(({ path }) => path in peerDependencies);
  if (peer) throw new Error(`the command loads ${peer.path}, and must run without it`);

  return files.set('THIRD-PARTY-NOTICES.txt', notices([library.metafile, cli.metafile]));
}
