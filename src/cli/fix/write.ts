/** Writes the changed files, all or none. Each is overwritten, because replacing a file would lose links and owners. */
import * as fs from 'node:fs';
import { attempt } from '../../util/attempt';
import { cached } from '../../util/collections';
import { Refusal } from '../../util/refusal';
import { onFile } from '../read/files';
import type { Draft } from './draft';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export function writeDrafts(drafts: readonly Draft[]): void {
  const changed = drafts.filter(({ isChanged }) => isChanged);
  const begun: Draft[] = [];
  // A signal that has a listener does not end the process, so none can stop it between two files.
  const carryOn = () => {};
  for (const signal of STOP_SIGNALS) process.on(signal, carryOn);
  try {
    for (const draft of changed) onFile(draft.file, () => refuseUnwritable(draft));
    refuseDivergingLinks(drafts);
    for (const draft of changed) {
      begun.push(draft);
      onFile(draft.file, () => overwrite(draft.file, draft.bytes()));
    }
  } catch (error) {
    const left = begun.filter((draft) => !restore(draft)).map(({ file }) => file);
    const outcome = left.length ? `these files could not be restored: ${left.join(', ')}` : 'no file was changed';
    throw error instanceof Refusal ? new Refusal(`${error.message}; ${outcome}`) : error;
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, carryOn);
  }
}

function refuseUnwritable({ file, originalBytes }: Draft): void {
  if (!fs.statSync(file).isFile()) throw new Refusal(`${file}: this is not a regular file, so --write cannot edit it`);
  fs.accessSync(file, fs.constants.W_OK);
  if (!fs.readFileSync(file).equals(originalBytes))
    throw new Refusal(`${file}: the file has changed since it was read`);
}

/** Two names of one file may belong to environments that need different changes. */
function refuseDivergingLinks(drafts: readonly Draft[]): void {
  const byInode = new Map<string, Draft>();
  for (const draft of drafts) {
    const stats = fs.statSync(draft.file, { bigint: true, throwIfNoEntry: false });
    if (!stats || stats.nlink < 2n) continue;
    const first = cached(byInode, `${stats.dev}:${stats.ino}`, () => draft);
    if (first.source.text === draft.source.text) continue;
    const cause = `this file is a hard link to ${first.file}, which needs different changes`;
    throw new Refusal(`${draft.file}: ${cause}; replace the link with a copy`);
  }
}

/** The file is not emptied first, so that it keeps the space that its old bytes need on a full disk. */
function overwrite(file: string, bytes: Buffer): void {
  fs.writeFileSync(file, bytes, { flag: 'r+' });
  fs.truncateSync(file, bytes.length);
}

/** Writes the old bytes back, and tells whether the file has them again. */
function restore({ file, originalBytes }: Draft): boolean {
  // This write may fail at the same byte as the first did, but by then it has undone the first write.
  attempt(() => overwrite(file, originalBytes));
  return !!attempt(() => fs.readFileSync(file).equals(originalBytes));
}
