import type { NotFollowed } from '../../check/results/report';
import { portablePath } from '../../util/file-path';
import { quoted } from '../../util/shell-word';

/** A gap is a file or folder that is not followed. */
export function gapAt(path: string, reason: string): NotFollowed {
  return { object: portablePath(path) || '.', reason };
}

export function adviceToPipe(command: string): string {
  return `run: ${command} | cdk8s-scrape check -`;
}

/** A path as a shell argument. Some paths need `./`, or they would be read as a flag or a Git repository. */
export function pathArgument(path: string): string {
  return quoted(portablePath(path).replace(/^(?=-|[^/]*@|github\.com)/i, './') || '.');
}
