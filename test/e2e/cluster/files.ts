import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { loadAll } from 'js-yaml';

export const ROOT = resolve(import.meta.dirname, '../../..');

/** A directory of the material that may lie beside the checkout, or undefined. */
export function shared(name) {
  const { SHARED_DIR } = process.env;
  if (SHARED_DIR && !existsSync(SHARED_DIR)) throw new Error(`SHARED_DIR is ${SHARED_DIR}, which does not exist`);
  const dir = resolve(ROOT, SHARED_DIR || '../shared', name);
  return existsSync(dir) ? dir : undefined;
}

export const yamlFiles = (dir) => readdirSync(dir).filter((name) => name.endsWith('.yaml'));
export const readObjects = (file) => loadAll(readFileSync(file, 'utf8')).filter(Boolean);
