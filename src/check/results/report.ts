/** One step of a scrape. */
export type Hop =
  'accept' | 'select' | 'discover' | 'match' | 'port' | 'relabel' | 'network' | 'listen' | 'tls' | 'auth';
/** What the checker found at a hop. `skipped` means that it was not reached. */
export type HopStatus = 'pass' | 'fail' | 'unknown' | 'skipped';
/** `down` if any hop fails, `up` if all pass, and otherwise `unknown`. */
export type Verdict = 'up' | 'down' | 'unknown';
/** A finding is an error only where it makes a scrape `down`. */
export type Severity = 'error' | 'warning';

/** The keys are in the order in which a scrape takes the hops. */
export const NO_HOP_REACHED: Readonly<Record<Hop, HopStatus>> = {
  accept: 'skipped',
  select: 'skipped',
  discover: 'skipped',
  match: 'skipped',
  port: 'skipped',
  relabel: 'skipped',
  network: 'skipped',
  listen: 'skipped',
  tls: 'skipped',
  auth: 'skipped',
};
export const HOPS = Object.keys(NO_HOP_REACHED) as readonly Hop[];

/** What the checker found. */
export interface Report {
  /** The version of this format. */
  readonly version: 1;
  /** Whether the input was declared to be the whole cluster. */
  readonly complete: boolean;
  /** Each endpoint of each monitor, once for each collector that selects it. */
  readonly scrapes: ScrapeResult[];
  /** The errors and warnings, suppressed ones included. */
  readonly findings: Finding[];
  /** Everything that may configure a scrape, and that the checker did not follow. The checker always sets it. */
  readonly notFollowed?: NotFollowed[];
  /** Only for a live cluster: which objects or collectors could not be read, and what to do about it. */
  readonly caveats?: string[];
}

/** An object, file or folder that may configure a scrape, and that the checker did not follow. */
export interface NotFollowed {
  /** An object, named as in a finding, or the path of a file or folder. */
  readonly object: string;
  /** Why it was not followed, and how to have it checked. */
  readonly reason: string;
  /** The object's file, if the object came from a file. */
  readonly file?: string;
  /** The object's line, from 1. */
  readonly line?: number;
  /** The construct's path at synthesis. */
  readonly construct?: string;
  /** The reason in the object's `cdk8s-scrape/accept-unknown` annotation, if it has one. */
  readonly accepted?: string;
}

/** One endpoint of one monitor, as seen by one collector. */
export interface ScrapeResult {
  /** `Kind/namespace/name`, or `Kind/name` with no namespace. Other objects are named the same way. */
  readonly monitor: string;
  /** The endpoint's position in the monitor, from 0. */
  readonly endpoint: number;
  /** Absent when no known collector selects the monitor. */
  readonly collector?: string;
  /** The file, folder or chart that the scrape belongs to, if the input has variants that are checked separately. */
  readonly environment?: string;
  /** The worst verdict of its targets. */
  readonly verdict: Verdict;
  /**
   * True if the verdict is `unknown` only because the input does not show how the scraped program behaves.
   *
   * Every hop up to `network` passes, and nothing suggests a fault.
   */
  readonly wired?: boolean;
  /** The status of each of the ten hops. With several targets, it is the worst status among them. */
  readonly hops: Record<string, HopStatus>;
  /** What the verdict assumes, such as which program a container runs. */
  readonly assumptions: string[];
  /** Why each `unknown` hop is unknown. */
  readonly unknowns: UnknownHop[];
  /** If an annotation on the monitor accepts an `unknown` verdict: the reason in that annotation. */
  readonly accepted?: string;
  /** One entry for each workload and URL that the scrape reaches. */
  readonly targets: TargetResult[];
  /** What the running collector reports about the scrape. Only `--live` sets it. */
  readonly observed?: Observation;
}

/** `down` if any target fails, and `absent` if the collector has no target or no job. */
export type Health = 'up' | 'down' | 'absent';

/** What a running collector reports about a scrape. */
export interface Observation {
  /** The worst health of its targets. */
  readonly health: Health;
  /** How many targets the collector has. */
  readonly targets: number;
  /** The collector's error for the first target that fails, with credentials masked. */
  readonly lastError?: string;
}

/** The reason why a hop is `unknown`. */
export interface UnknownHop {
  /** The hop that is `unknown`. */
  readonly hop: Hop;
  /** What is not known. */
  readonly reason: string;
  /** How to find out. Absent if only a real scrape can show it. */
  readonly settle?: string;
}

/** The pods of one workload at one URL, or a static address that leads to no pods in the input. */
export interface TargetResult {
  /** The pods' topmost owner, or else the address. For a probe, it is the prober's. */
  readonly workload: string;
  /** Absent when relabeling gives a port that cannot be known. */
  readonly port?: number;
  /** `http` or `https`. */
  readonly scheme: string;
  /** The URL path, after relabeling. */
  readonly path: string;
  /** The verdict on this target alone. */
  readonly verdict: Verdict;
}

/** An error or a warning. Each cause is reported once, however many scrapes it affects. */
export interface Finding {
  /** The rule's id, which a suppression names. */
  readonly rule: string;
  /** Absent for a finding that belongs to no hop. */
  readonly hop?: Hop;
  /** `error` only where it makes a scrape down. */
  readonly severity: Severity;
  /** Whether an annotation on the object, or the config file, accepts this finding. */
  readonly suppressed: boolean;
  /** The affected scrapes, as positions in the report's `scrapes`. */
  readonly scrapes: number[];
  /** The object to change. Absent for a finding about the input as a whole. */
  readonly object?: string;
  /** Absent for objects that did not come from a file. Standard input is `<stdin>`. */
  readonly file?: string;
  /** The line of the field to change, from 1. */
  readonly line?: number;
  /** The path of the field to change, for an object of a live cluster. */
  readonly field?: string;
  /** The path of the construct that made the object. It is set only at synthesis. */
  readonly construct?: string;
  /** The environment, as for a scrape. Absent if the finding's file already identifies the environment. */
  readonly environment?: string;
  /** What is wrong, with the values that were found. */
  readonly message: string;
  /** The change to make, or the changes to choose from. */
  readonly fix: string;
  /**
   * The fix as patches, if it is safe. The checker has tried them on the input, and always sets this field.
   *
   * The list is empty if a person must choose the fix, or if a patch would quote a file or script that may contain a credential.
   */
  readonly patches?: Patch[];
  /** The fix as patches, if it is unsafe. The command `fix` applies these only with `--unsafe-fixes`. */
  readonly unsafePatches?: Patch[];
  /** For an unsafe fix: what the change opens, grants or overwrites. */
  readonly risk?: string;
  /** A link to the rule's entry in the manual. The checker always sets it. */
  readonly docs?: string;
}

/** A change to one object, or a new object. */
export interface Patch {
  /** The object to change, named as in a finding. */
  readonly object?: string;
  /** The JSON Patch (RFC 6902) to apply to that object. */
  readonly operations?: PatchOperation[];
  /** The manifest to add, in place of the other two fields. */
  readonly create?: Record<string, unknown>;
}

/** One step of a JSON Patch. */
export interface PatchOperation {
  /** What the step does at `path`. */
  readonly op: 'add' | 'replace' | 'remove';
  /** A JSON Pointer into the object as it was given. */
  readonly path: string;
  /** Absent for `remove`. */
  readonly value?: unknown;
}

/** What makes a check fail. Each level includes the ones before it. */
export enum FailOn {
  /** A scrape is down. */
  ERROR = 'error',
  /** Something is probably a fault, or works but is wrong. */
  WARNING = 'warning',
  /** A scrape is `unknown` or `wired`, or something that may configure a scrape was not followed. */
  UNKNOWN = 'unknown',
}

export function fails(report: Pick<Report, 'scrapes' | 'findings' | 'notFollowed'>, level: FailOn): boolean {
  const { scrapes, findings } = report;
  if (findings.some((f) => !f.suppressed && (f.severity === 'error' || level !== FailOn.ERROR))) return true;
  return level === FailOn.UNKNOWN && (scrapes.some(isUnsettled) || unaccepted(report).length > 0);
}

/** What was not followed, except for what an annotation accepts. */
export function unaccepted({ notFollowed = [] }: Pick<Report, 'notFollowed'>): NotFollowed[] {
  return notFollowed.filter(({ accepted }) => accepted === undefined);
}

/** The findings that are not suppressed. */
export function activeFindings(findings: readonly Finding[]): Finding[] {
  return findings.filter(({ suppressed }) => !suppressed);
}

/** Whether a scrape is `unknown`, and nobody has accepted that. */
export function isUnsettled({ verdict, accepted }: ScrapeResult): boolean {
  return verdict === 'unknown' && accepted === undefined;
}

/** The part of a report about the scrapes that `keep` chooses. `keepOther` chooses among what belongs to no scrape. */
export function narrowReport(
  report: Report,
  keep: (index: number) => boolean,
  keepOther: (other: Finding | NotFollowed) => boolean,
): Report {
  const positions = new Map([...report.scrapes.keys()].filter(keep).map((before, after) => [before, after]));
  const scrapes = report.scrapes.filter((_, i) => positions.has(i));
  const findings = report.findings
    .filter((finding) => (finding.scrapes.length ? finding.scrapes.some(keep) : keepOther(finding)))
    .map((finding) => ({ ...finding, scrapes: finding.scrapes.flatMap((i) => positions.get(i) ?? []) }));
  return { ...report, scrapes, findings, notFollowed: report.notFollowed?.filter(keepOther) };
}
