import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { bundleCommand } from '../../scripts/build/bundle.mjs';

/** Builds `cdk8s-scrape` into a folder of its own, inside the checkout so that it finds its dependencies. */
export function useBuiltCommand(): { readonly folder: string } {
  const command = { folder: '' };
  beforeAll(async () => {
    mkdirSync('.build', { recursive: true });
    command.folder = mkdtempSync(resolve('.build/cli-'));
    const { files } = await bundleCommand();
    for (const [name, text] of files) writeFileSync(join(command.folder, name), text, { mode: 0o755 });
    symlinkSync('cli.js', join(command.folder, 'cdk8s-scrape'));
  });
  afterAll(() => rmSync(command.folder, { recursive: true }));
  return command;
}
