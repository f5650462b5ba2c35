import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pack } from './projects';

/** Packs the checkout once for all test files, into the folder that also holds their projects. */
export default async function setup({ provide }) {
  const root = mkdtempSync(join(tmpdir(), 'cdk8s-scrape-package-'));
  provide('packed', { root, tarball: await pack(root) });
  return () => rmSync(root, { recursive: true });
}
