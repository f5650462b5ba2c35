import { version } from '../../package.json';
import type { Checked } from '../check/engine';
import { checkApart } from '../check/environments/check-apart';
import { fails, type Report } from '../check/report/report';
import { printable } from '../check/report/text';
import { type Call, type CheckCall, type FixCall, parseArguments } from './arguments';
import { formatAccount } from './fix/account';
import { Draft } from './fix/draft';
import { atOriginalLines, mend } from './fix/mend';
import { writeDrafts } from './fix/write';
import { HELP } from './help';
import { readFiles, sourceOf } from './read/files';
import { partsOf } from './read/inputs';
import { refuseUnbuilt } from './read/kustomize';
import type { Source } from './read/source';
import { Refusal } from './refusal';
import { type EnvVars, type Output, Progress, painter, safeOn } from './terminal';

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
    const report = await (call.command === 'fix' ? runFix(call, host) : runCheck(call, host));
    return fails(report, call.failOn) ? 1 : 0;
  } catch (error) {
    const message = error instanceof Refusal ? error.message : `internal error, please report it: ${error}`;
    host.stderr.write(`cdk8s-scrape: ${printable(message)}\n`);
    return 2;
  }
}

async function runCheck(call: CheckCall, host: Host): Promise<Report> {
  const sources = await readInput(call, host, sourceOf);
  refuseUnbuilt(sources);
  const { report, changes } = checkSources(sources, call, host);
  host.stdout.write(call.format(report, painter(host.stdout, host.env), sources[0]?.file ?? call.paths[0], changes));
  return report;
}

async function runFix(call: FixCall, host: Host): Promise<Report> {
  const drafts = await readInput(call, host, (file, bytes) => new Draft(file, bytes));
  refuseUnbuilt(drafts.map(({ source }) => source));
  const mending = mend(drafts, (sources) => checkSources(sources, call, host));
  const { report } = mending;
  if (call.writes) writeDrafts(drafts);
  const note = (text: string) => host.stderr.write(`${printable(text)}\n`);
  if (call.format) host.stdout.write(safeOn(host.stdout, call.format(drafts, mending, note)));
  const left = call.writes ? report.findings : atOriginalLines(report.findings, drafts);
  host.stderr.write(formatAccount(mending, left, painter(host.stderr, host.env)));
  return report;
}

function readInput<T>({ paths, excludes }: Call, host: Host, take: (file: string, bytes: Buffer) => T): Promise<T[]> {
  if (!paths.length && host.stdin.isTTY) {
    throw new Refusal('no input is given; name a file or directory, or pipe manifests in');
  }
  return readFiles(paths.length ? paths : ['-'], excludes, () => host.stdin, take);
}

function checkSources(sources: readonly Source[], { options }: Call, host: Host): Checked {
  const progress = new Progress(host.stderr, host.env);
  try {
    const parts = partsOf(sources, (count) => progress.show('reading objects', count));
    const onProgress = (done: number, total: number) => progress.show('following monitors', done, total);
    return checkApart(parts, { ...options, onProgress });
  } finally {
    progress.clear();
  }
}
