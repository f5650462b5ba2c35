import { version } from '../../package.json';
import { printable } from '../check/report/text';
import { fails, type Report } from '../check/results/report';
import { withoutCredentials } from '../util/masking';
import { Refusal } from '../util/refusal';
import { type Call, type CheckCall, type FixCall, HELP, parseArguments } from './arguments';
import { checkSources } from './check-sources';
import { formatAccount } from './fix/account';
import { Draft } from './fix/draft';
import { atOriginalLines, isForHelm, mend } from './fix/mend';
import { writeDrafts } from './fix/write';
import { readFiles, sourceOf } from './read/files';
import { refuseUnbuilt } from './read/kustomize';
import { type CombinedSettings, combined, readConfigFile } from './settings/config-file';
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
    const settings = combined(readConfigFile(call.configFile), call.settings);
    const report = await (call.command === 'fix' ? runFix(call, settings, host) : runCheck(call, settings, host));
    return fails(report, settings.failOn) ? 1 : 0;
  } catch (error) {
    // A parser's error goes on to quote the lines around its place.
    const [fault = ''] = withoutCredentials(`${error}`).split('\n');
    const message = error instanceof Refusal ? error.message : `internal error, please report it: ${fault}`;
    host.stderr.write(`cdk8s-scrape: ${printable(message)}\n`);
    return 2;
  }
}

async function runCheck(call: CheckCall, settings: CombinedSettings, host: Host): Promise<Report> {
  const sources = await readInput(call, settings, host, sourceOf);
  refuseUnbuilt(sources);
  const progress = new Progress(host.stderr, host.env);
  const { report, changes } = checkSources(sources, settings, { explains: call.command === 'explain', progress });
  const details = { firstFile: sources[0]?.file ?? call.paths[0], changes, failOn: settings.failOn };
  host.stdout.write(call.format(report, painter(host.stdout, host.env), details));
  return report;
}

async function runFix(call: FixCall, settings: CombinedSettings, host: Host): Promise<Report> {
  const drafts = await readInput(call, settings, host, (file, bytes) => new Draft(file, bytes));
  refuseUnbuilt(drafts.map(({ source }) => source));
  const progress = new Progress(host.stderr, host.env);
  const mending = mend(drafts, {
    check: (sources) => checkSources(sources, settings, { progress, unsafeFixes: call.unsafeFixes }),
    annotates: call.annotates || drafts.some(({ source }) => isForHelm(source)),
    obstacleTo: call.format?.obstacleTo,
  });
  if (call.writes) writeDrafts(drafts);
  const note = (text: string) => host.stderr.write(`${printable(text)}\n`);
  if (call.format) host.stdout.write(safeOn(host.stdout, call.format.print(drafts, note, mending)));
  const left = call.writes ? mending.left : atOriginalLines(mending.left, drafts);
  host.stderr.write(formatAccount(mending, left, painter(host.stderr, host.env)));
  return mending.report;
}

function readInput<T>(
  { paths }: Call,
  { excludes }: CombinedSettings,
  host: Host,
  take: (file: string, bytes: Buffer) => T,
): Promise<T[]> {
  if (!paths.length && host.stdin.isTTY) {
    throw new Refusal('no input is given; name a file or directory, or pipe manifests in');
  }
  return readFiles(paths.length ? paths : ['-'], excludes, () => host.stdin, take);
}
