import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { bundle } from '../../scripts/build/bundle.mjs';

/** Builds `cdk8s-scrape` into a folder of its own, inside the checkout so that it finds its dependencies. */
export function useBuiltCommand(): { readonly folder: string } {
  const command = { folder: '' };
  beforeAll(async () => {
    mkdirSync('.build', { recursive: true });
    command.folder = mkdtempSync(resolve('.build/cli-'));
    const files = await bundle({}, 'src/cli/index.ts');
    writeFileSync(join(command.folder, 'cdk8s-scrape'), files.get('cli.js'), { mode: 0o755 });
  });
  afterAll(() => rmSync(command.folder, { recursive: true }));
  return command;
}
