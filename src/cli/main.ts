import { version } from '../../package.json';
import { checkApart } from '../check/environments/check-apart';
import { fails, type Report } from '../check/report/report';
import { printable } from '../check/report/text';
import { type Call, parseArguments } from './arguments';
import { HELP } from './help';
import { readSources } from './read/files';
import { partsOf } from './read/inputs';
import { refuseUnbuilt } from './read/kustomize';
import type { Source } from './read/source';
import { Refusal } from './refusal';
import { type EnvVars, type Output, Progress, painter } from './terminal';

/** The part of `process` that the command uses. */
export interface Host {
  readonly stdin: AsyncIterable<Buffer> & { readonly isTTY?: boolean };
  readonly stdout: Output;
  readonly stderr: Output;
  readonly env: EnvVars;
}

/** Runs the command, and returns its exit status. */
export async function main(args: readonly string[], host: Host): Promise<0 | 1 | 2> {
  try {
    const call = parseArguments(args);
    if (typeof call === 'string') {
      host.stdout.write(call === 'help' ? HELP : `${version}\n`);
      return 0;
    }
    const sources = await readInput(call, host);
    const report = checkSources(sources, call, host);
    host.stdout.write(call.format(report, painter(host.stdout, host.env), sources[0]?.file ?? call.paths[0]));
    return fails(report, call.failOn) ? 1 : 0;
  } catch (error) {
    const message = error instanceof Refusal ? error.message : `internal error, please report it: ${error}`;
    host.stderr.write(`cdk8s-scrape: ${printable(message)}\n`);
    return 2;
  }
}

async function readInput({ paths, excludes }: Call, host: Host): Promise<Source[]> {
  if (!paths.length && host.stdin.isTTY) {
    throw new Refusal('no input is given; name a file or directory, or pipe manifests in');
  }
  const sources = await readSources(paths.length ? paths : ['-'], excludes, () => host.stdin);
  refuseUnbuilt(sources);
  return sources;
}

function checkSources(sources: readonly Source[], { options }: Call, host: Host): Report {
  const progress = new Progress(host.stderr, host.env);
  try {
    const parts = partsOf(sources, (count) => progress.show('reading objects', count));
    const onProgress = (done: number, total: number) => progress.show('following monitors', done, total);
    return checkApart(parts, { ...options, onProgress }).report;
  } finally {
    progress.clear();
  }
}
