import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

/** Runs promtool beside these files, each written as JSON. Returns what it printed if it failed. */
export function promtoolObjection(args, files) {
  const dir = mkdtempSync(join(tmpdir(), 'promtool-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(dir, name), JSON.stringify(content));
  const { stdout, stderr, error, status } = spawnSync('promtool', args, { cwd: dir, encoding: 'utf8' });
  if (error) throw error;
  return status === 0 ? undefined : stdout + stderr;
}
