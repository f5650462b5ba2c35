import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { explainSystemError } from '../read/files';
import { Refusal } from '../refusal';
import type { Draft } from './draft';

/** Writes a copy of each changed file beside it, and only then puts the copies in their places, each in one step. */
export function writeDrafts(drafts: readonly Draft[]): void {
  const copies: { file: string; real: string; copy: string }[] = [];
  try {
    for (const draft of drafts.filter(({ isChanged }) => isChanged)) {
      const { file } = draft;
      onFile(file, () => {
        if (!fs.statSync(file).isFile())
          throw new Refusal(`${file}: this is no regular file, so --write cannot edit it`);
        const real = fs.realpathSync(file);
        const copy = join(dirname(real), `.cdk8s-scrape-${randomUUID()}`);
        copies.push({ file, real, copy });
        writeLike(real, copy, draft.bytes());
      });
    }
    for (const { file, real, copy } of copies) onFile(file, () => fs.renameSync(copy, real));
  } finally {
    for (const { copy } of copies) fs.rmSync(copy, { force: true });
  }
}

function writeLike(model: string, copy: string, bytes: Buffer): void {
  // Replacing a file takes only the right to write its folder.
  fs.accessSync(model, fs.constants.W_OK);
  const { mode, uid, gid } = fs.statSync(model);
  fs.writeFileSync(copy, bytes, { flag: 'wx', mode: 0o600, flush: true });
  if (process.getuid?.() === 0) fs.chownSync(copy, uid, gid);
  fs.chmodSync(copy, mode);
}

function onFile(file: string, act: () => void): void {
  try {
    act();
  } catch (error) {
    throw explainSystemError(file, error);
  }
}
