/** What the command can be called with: its options, its formats and its help. */
import { parseArgs } from 'node:util';
import { engineOptions } from '../check/check-manifests';
import { formatReport, type Paint } from '../check/report/text';
import { FailOn, type Report } from '../check/results/report';
import { PRESET_NAMES } from '../collectors/stacks/catalogue';
import type { Connection } from '../live/read/kubectl';
import { parseDuration } from '../prometheus/values';
import { own } from '../util/collections';
import { Refusal } from '../util/refusal';
import { isSimilar } from '../util/similar-words';
import { formatDiff } from './fix/diff';
import type { Draft } from './fix/draft';
import { formatKustomization } from './fix/kustomization';
import { formatManifests, type Note } from './fix/manifests';
import type { Mending } from './fix/mend';
import { formatExplanation } from './formats/explain';
import type { RunDetails } from './formats/format';
import { formatGithub } from './formats/github';
import { formatJsonReport } from './formats/json';
import { formatJunit } from './formats/junit';
import { formatMermaid } from './formats/mermaid';
import { formatSarif } from './formats/sarif';
import { exclusionsOf } from './read/files';
import { parseCollectorFlag } from './settings/collector-flag';
import { refusing, type Settings, withConfigFile } from './settings/config-file';
import { onlyOf } from './settings/only';

/** The formats of each command that only reports. */
export const FORMATS: Readonly<Record<string, Readonly<Record<string, Format>>>> = {
  check: { text: formatReport, json: formatJsonReport, sarif: formatSarif, github: formatGithub, junit: formatJunit },
  explain: { text: formatExplanation, mermaid: formatMermaid },
};

type Format = (report: Report, paint: Paint, details: RunDetails) => string;
type FixFormat = (drafts: readonly Draft[], note: Note, mending: Mending) => string;

const FIX_FORMATS: Record<string, FixFormat> = {
  yaml: formatManifests,
  diff: formatDiff,
  kustomize: formatKustomization,
};

const OPTIONS = {
  config: { type: 'string' },
  complete: { type: 'boolean' },
  'no-complete': { type: 'boolean' },
  namespace: { type: 'string', short: 'n' },
  collector: { type: 'string', multiple: true },
  exclude: { type: 'string', multiple: true },
  'default-path': { type: 'string' },
  'fail-on': { type: 'string' },
  format: { type: 'string' },
  only: { type: 'string', multiple: true },
  live: { type: 'boolean' },
  context: { type: 'string' },
  kubeconfig: { type: 'string' },
  'all-namespaces': { type: 'boolean', short: 'A' },
  wait: { type: 'string' },
  'request-timeout': { type: 'string' },
  write: { type: 'boolean' },
  'unsafe-fixes': { type: 'boolean' },
  annotate: { type: 'boolean' },
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean', short: 'v' },
} as const;

/** The options that were given, with the command and its paths. */
export type Call = ReturnType<typeof parseArgs<{ options: typeof OPTIONS }>>['values'] & {
  readonly command: string;
  readonly paths: readonly string[];
};

const FIX_OPTIONS = ['write', 'unsafe-fixes', 'annotate'] as const;
const LIVE_OPTIONS = ['context', 'kubeconfig', 'all-namespaces', 'wait', 'request-timeout'] as const;
const REQUEST_TIMEOUT = 30_000;
const LONGEST_DURATION = 24 * 3_600_000;
const SEE_HELP = 'see cdk8s-scrape --help';

export function parseArguments(args: readonly string[]): Call | 'help' | 'version' {
  refuseMisusedOptions(args);
  const { values, positionals } = parseArgs({ args: [...args], options: OPTIONS, allowPositionals: true });
  const [command, ...paths] = positionals;
  if (values.help || command === 'help') return 'help';
  if (values.version) return 'version';
  if (command === undefined) throw new Refusal(`no command was given; use check, explain or fix, or ${SEE_HELP}`);
  choose('the command', command, { ...FORMATS, fix: {} });
  if (!paths.length && values['default-path'] && !values.live) paths.push(values['default-path']);
  const call = { ...values, command, paths };
  refuseMisplacedLiveOptions(call);
  return call;
}

function refuseMisplacedLiveOptions(call: Call): void {
  const refuse = (names: readonly (keyof Call)[], text: string) => {
    const given = names.find((name) => call[name]);
    if (given) throw new Refusal(`--${given} ${text}`);
  };
  if (!call.live) return void refuse(LIVE_OPTIONS, 'needs --live');
  refuse(['complete', 'no-complete'], 'cannot be used with --live, which sees what the cluster has; leave it out');
  if (call.namespace && !call.paths.length)
    refuse(['all-namespaces'], 'and --namespace contradict each other; use one of them');
  // Invalid values are refused now, rather than after a slow login to the cluster.
  durationOf(call, 'wait');
  onlyOf(call.only);
  if (call.command !== 'fix') return;
  refuse(
    ['write', 'annotate', 'format', 'wait'],
    'cannot be used with fix --live, which prints kubectl commands; leave it out',
  );
  if (call.paths.length) throw new Refusal('fix --live takes no files; leave out --live to fix the files');
}

/** The milliseconds that an option gives. */
export function durationOf(call: Call, name: 'wait' | 'request-timeout'): number | undefined {
  const milliseconds = parseDuration(call[name]);
  if (call[name] === undefined || (milliseconds && milliseconds <= LONGEST_DURATION)) return milliseconds;
  throw new Refusal(`--${name} cannot be "${call[name]}"; give a duration of up to a day, such as 90s or 5m`);
}

export function connectionOf(call: Call, env: Connection['env']): Connection {
  const flags = (['kubeconfig', 'context'] as const).flatMap((name) => (call[name] ? `--${name}=${call[name]}` : []));
  return { flags, timeout: durationOf(call, 'request-timeout') ?? REQUEST_TIMEOUT, env };
}

export function formatOf(call: Call): Format {
  const misplaced = FIX_OPTIONS.find((name) => call[name]);
  if (misplaced) throw new Refusal(`--${misplaced} is an option of fix, not of ${call.command}`);
  return choose(`--format for ${call.command}`, call.format ?? 'text', FORMATS[call.command] ?? {});
}

/** The format in which `fix` prints. There is none where it only writes the files. */
export function fixFormatOf({ format, write, paths }: Call): FixFormat | undefined {
  const chosen = choose('--format for fix', format ?? 'yaml', FIX_FORMATS);
  if (write && (!paths.length || paths.includes('-'))) {
    throw new Refusal('--write cannot edit standard input; name files or directories, or leave out --write');
  }
  if (write && format === 'kustomize') {
    throw new Refusal('--write edits the files that --format kustomize would patch; use one of them');
  }
  return write && !format ? undefined : chosen;
}

/** The settings that the flags and the config file give together. */
export function settingsOf(call: Call): Settings {
  const { complete, 'no-complete': isPartial, namespace, collector, exclude = [], 'fail-on': failOn } = call;
  if (complete && isPartial) throw new Refusal('--complete and --no-complete contradict each other; use one of them');
  const levels = Object.fromEntries(Object.values(FailOn).map((level) => [level, level]));
  return withConfigFile(call.config, {
    explains: call.command === 'explain',
    complete: isPartial ? false : complete,
    namespace: refusing('', () => engineOptions({ namespace })).namespace,
    collectors: collector?.flatMap((text) => refusing('--collector: ', () => parseCollectorFlag(text))),
    failOn: failOn === undefined ? undefined : choose('--fail-on', failOn, levels),
    excludes: refusing('--exclude: ', () => exclusionsOf(exclude)),
  });
}

/** Node would refuse these options too, but its messages run to several lines. */
function refuseMisusedOptions(args: readonly string[]): void {
  const { tokens } = parseArgs({ args: [...args], options: OPTIONS, strict: false, tokens: true });
  for (const token of tokens) {
    if (token.kind !== 'option') continue;
    const { name, rawName, value, inlineValue } = token;
    const type = own<{ type: string }>(OPTIONS, name)?.type;
    if (!type) throw new Refusal(`${rawName} is not an option; ${adviceFor(name)}`);
    if (type === 'boolean' && value !== undefined) throw new Refusal(`${rawName} takes no value`);
    if (type === 'string' && (!value || (!inlineValue && value.startsWith('-')))) {
      throw new Refusal(`${rawName} needs a value; ${SEE_HELP}`);
    }
  }
}

function adviceFor(unknownOption: string): string {
  const similar = Object.keys(OPTIONS).find((one) => isSimilar(one, unknownOption));
  return similar ? `use --${similar}, or ${SEE_HELP}` : SEE_HELP;
}

function choose<T>(what: string, name: string, choices: Readonly<Record<string, T>>): T {
  const choice = own(choices, name);
  if (choice) return choice;
  throw new Refusal(`${what} cannot be "${name}"; use one of ${Object.keys(choices).join(', ')}`);
}

export const HELP = `Follows each Prometheus scrape through Kubernetes manifests or a cluster, and says whether it will work.

Usage:
  cdk8s-scrape check   [FILE|DIR|-]... [options]   print each scrape's verdict, then the findings
  cdk8s-scrape explain [FILE|DIR|-]... [options]   show each step of every scrape
  cdk8s-scrape fix     [FILE|DIR|-]... [options]   print the manifests with the safe fixes applied
  cdk8s-scrape check|explain --live [options]      check a cluster, and ask its collectors
  cdk8s-scrape check FILE|DIR... --live            check the files as if applied to the cluster
  cdk8s-scrape fix --live [options]                print kubectl commands that fix the cluster

With no path, or with -, the command reads standard input. Files or folders that define the same
object differently, such as staging and production, are checked separately.

Options:
  --config FILE         the config file (default: .cdk8s-scrape.yaml, if it exists); flags
                        override its settings
  --complete            treat the input as the whole cluster, so a missing object is an error
  --no-complete         treat the input as part of a cluster, whatever the config file says
  -n, --namespace NS    the namespace of objects that have none; with --live, the namespace to check
  --only OBJECT         check only the scrapes of this monitor, Service or workload, such as
                        Deployment/web/widget; may be repeated
  --collector SPEC      a collector that is installed but not in the input; may be repeated
  --exclude GLOB        files and folders to leave out, such as '**/templates/**'; may be repeated
  --default-path PATH   what to read when no path is given, in place of standard input
  --fail-on LEVEL       what makes the command fail: error (default), warning or unknown; each
                        level includes the levels before it
  --format FORMAT       check: text (default), json, sarif, github or junit;
                        explain: text or mermaid; fix: yaml (default), diff or kustomize
  --write               for fix: edit the files in place
  --unsafe-fixes        for fix: also apply the fixes that open, grant or overwrite more than the
                        scrape needs; each is reported with its risk
  --annotate            for fix: record the changes in an annotation on each changed object
  -h, --help
  -v, --version

Options with --live, which runs your kubectl and never changes the cluster:
  --context NAME        the kubeconfig context to use
  --kubeconfig FILE     the kubeconfig file to use
  -A, --all-namespaces  check every namespace (default: the context's namespace)
  --wait DURATION       check again until every scrape is up, and fail after DURATION
  --request-timeout DURATION   how long one call of kubectl may take (default: 30s)

SPEC is PRESET, PRESET:key=value,... or JSON. The presets are
${PRESET_NAMES.join(', ')
  .replace(/(.{1,90})(?: |$)/g, '  $1\n')
  .trimEnd()}

Exit status:
  0  nothing reaches the level of --fail-on
  1  something reaches that level; for fix, only what is left after the fixes counts
  2  the input cannot be read, or the arguments are invalid

Examples:
  cdk8s-scrape check dist/
  cdk8s-scrape check deploy/ --exclude '**/templates/**'
  cdk8s-scrape fix deploy/ --write
  cdk8s-scrape explain --live --only Deployment/web/widget
  kustomize build overlays/prod | cdk8s-scrape check -
  helm template ./chart | cdk8s-scrape check - --namespace web \\
    --collector kube-prometheus-stack:release=kps,namespace=monitoring
`;
