import { version } from '../../package.json';
import { formatCaveats, printable } from '../check/report/text';
import { fails } from '../check/results/report';
import { mendCluster } from '../live/commands';
import { snapshotOf } from '../live/snapshot';
import { withoutCredentials } from '../util/masking';
import { Refusal, Refusals } from '../util/refusal';
import { type Call, fixFormatOf, formatOf, HELP, parseArguments, settingsOf } from './arguments';
import { checkSources, checkUnits } from './check-sources';
import { Draft } from './fix/draft';
import { reasonAgainstPatch } from './fix/kustomization';
import { formatMending, mend } from './fix/mend';
import { writeDrafts } from './fix/write';
import { checkCluster, withCluster } from './live';
import { readFiles } from './read/files';
import { refuseUnbuilt } from './read/kustomize';
import { readRepository } from './repository/repository';
import type { Settings } from './settings/config-file';
import { onlyOf, refuseUnfound } from './settings/only';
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
    const run = call.command !== 'fix' ? runCheck : call.live ? runLiveFix : runFix;
    const hasFailed = await run(call, host);
    return hasFailed ? 1 : 0;
  } catch (error) {
    // Only the first line is kept, because a parser's error goes on to quote the input.
    const [fault = ''] = withoutCredentials(`${error}`).split('\n');
    const refusal = error instanceof Refusal ? error : new Refusal(`internal error, please report it: ${fault}`);
    for (const { message } of refusal instanceof Refusals ? refusal.all : [refusal]) {
      host.stderr.write(`cdk8s-scrape: ${printable(message)}\n`);
    }
    return 2;
  }
}

async function runCheck(call: Call, host: Host): Promise<boolean> {
  const [format, settings] = [formatOf(call), settingsOf(call)];
  const progress = new Progress(host.stderr, host.env);
  const onBuild = (done: number, total: number) => progress.show('building kustomizations', done, total);
  const read = () =>
    readRepository(pathsOf(call, host), settings.excludes, host, onBuild).finally(() => progress.clear());
  const repository = call.live && !call.paths.length ? undefined : await read();
  const { units = [], ...found } = repository ?? {};
  const { report, changes, obstacle } = call.live
    ? await withCluster(call, settings, { env: host.env, progress, repository }, (cluster) =>
        checkCluster(call, cluster, progress),
      )
    : { ...checkUnits(units, { ...fileSettings(call, settings), ...found }, progress), obstacle: undefined };
  const details = { firstFile: units[0]?.file ?? call.paths[0], changes, failOn: settings.failOn };
  const text = format(report, painter(host.stdout, host.env), details);
  host.stdout.write(text);
  // Only the text and the JSON have a place for the caveats.
  const notes = [
    ...(/^(text|json)$/.test(call.format ?? 'text') ? [] : (report.caveats ?? [])),
    ...(obstacle ? [`not every scrape is up: ${obstacle}`] : []),
  ];
  for (const note of notes) host.stderr.write(`cdk8s-scrape: ${printable(note)}\n`);
  return fails(report, settings.failOn) || !!obstacle;
}

async function runLiveFix(call: Call, host: Host): Promise<boolean> {
  const settings = settingsOf(call);
  const context = { env: host.env, progress: new Progress(host.stderr, host.env) };
  const { script, mending } = await withCluster(call, settings, context, async ({ kubectl, options }) => {
    const mended = mendCluster(await snapshotOf(kubectl, options), options, !!call['unsafe-fixes']);
    refuseUnfound(options.only, 'the cluster');
    return mended;
  });
  const paint = painter(host.stderr, host.env);
  const sections = [formatCaveats(mending.report, paint), formatMending(mending, paint, 'to be fixed')];
  host.stdout.write(script);
  host.stderr.write(sections.filter(Boolean).join('\n\n'));
  return fails({ ...mending.report, findings: [...mending.left] }, settings.failOn);
}

function fileSettings(call: Call, settings: Settings): Settings {
  return { ...settings, only: onlyOf(call.only, settings.namespace) };
}

async function runFix(call: Call, host: Host): Promise<boolean> {
  const [format, settings] = [fixFormatOf(call), fileSettings(call, settingsOf(call))];
  const drafts = await readFiles(pathsOf(call, host), settings.excludes, host, (file, bytes) => new Draft(file, bytes));
  refuseUnbuilt(drafts.map(({ source }) => source));
  const progress = new Progress(host.stderr, host.env);
  const mending = mend(drafts, {
    check: (sources) => checkSources(sources, settings, progress),
    unsafeFixes: call['unsafe-fixes'],
    writes: call.write,
    annotates: call.annotate,
    reasonAgainst: call.format === 'kustomize' ? reasonAgainstPatch : undefined,
  });
  if (call.write) writeDrafts(drafts);
  const note = (text: string) => host.stderr.write(`${printable(text)}\n`);
  if (format) host.stdout.write(safeOn(host.stdout, format(drafts, note, mending)));
  host.stderr.write(formatMending(mending, painter(host.stderr, host.env)));
  return fails(mending.report, settings.failOn);
}

function pathsOf({ paths }: Call, host: Host): readonly string[] {
  if (paths.length) return paths;
  if (host.stdin.isTTY) throw new Refusal('no input was given; name a file or directory, or pipe manifests in');
  return ['-'];
}
