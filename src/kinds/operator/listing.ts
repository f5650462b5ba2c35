/** What the kinds that list their targets share. Each is read as a monitor whose fields have other paths. */

import { flawAt } from '../../prometheus/flaws';
import type {
  JobEndpoint,
  JobSource,
  Listed,
  LocatedEndpoint,
  LocatedJob,
  ScrapeJob,
  TargetGroup,
} from '../../prometheus/job';
import type { Flaw } from '../../prometheus/objection';
import type { MonitorEndpoint, MonitorSpec } from '../../prometheus/operator/settings';
import type { RelabelRule } from '../../prometheus/relabel';
import { own } from '../../util/collections';
import { type Path, valueAt } from '../../util/path';
import type { DiscoveredTarget, ListedTarget, ScrapeKind, UnreadDiscovery } from '../interfaces/scrape-kind';
import { readMonitor, writeMonitor } from './fields';

/** The path in this kind for each field of a monitor that is named or placed differently. */
type Places = Readonly<Record<string, Path>>;

type ListingSpec = MonitorSpec & { jobName?: string; module?: string };

interface ListingEndpoint extends Pick<LocatedEndpoint, 'at' | 'targetGroups' | 'pathOfTarget' | 'prober' | 'module'> {
  /** The endpoint's other settings, under a monitor's names. */
  readonly settings: MonitorEndpoint;
}

export const PROBE_PATH = '/probe';

export const LISTING_WAYS_OUT = {
  endpoints: 'give each endpoint its own Scrape or MetricsProbe',
  targetGroups: 'give each set of labels its own Scrape or MetricsProbe',
  jobFromLabel: 'set job instead',
} satisfies ScrapeKind['waysOut'];

export function readListing(
  source: JobSource,
  via: Listed,
  spec: ListingSpec,
  endpoints: readonly ListingEndpoint[],
  places: Places,
): LocatedJob {
  const job = readMonitor(source, 'services', { ...spec, endpoints: endpoints.map(({ settings }) => settings) });
  const moved = ([first = '', ...rest]: Path) => [...(own(places, `${first}`) ?? [first]), ...rest];
  return {
    ...job,
    pathOf: (field) => moved(job.pathOf(field)),
    jobName: spec.jobName || undefined,
    discovery: { via, selector: job.discovery.selector, namespaces: job.discovery.namespaces },
    endpoints: job.endpoints.map((endpoint, i) => {
      const { settings, ...ofListing } = endpoints[i] as ListingEndpoint;
      const references = endpoint.references.map((one) => ({ ...one, path: moved(one.path) }));
      return { ...endpoint, ...ofListing, references, pathOf: (field) => moved(endpoint.pathOf(field)) };
    }),
  };
}

/** What a Probe and a VMProbe have in common. `at` is the path of their list of targets, or of `ingress`. */
interface Probing extends Pick<ListingEndpoint, 'at' | 'settings' | 'prober' | 'pathOfTarget'> {
  readonly listed?: Partial<TargetGroup>;
  readonly ingress?: MonitorSpec;
}

export function readProbing(source: JobSource, spec: ListingSpec, probing: Probing, places: Places): LocatedJob {
  const { at, listed = {}, ingress, ...request } = probing;
  const targetGroups = ingress ? undefined : [groupOf(listed)];
  const endpoint = { ...request, at: ['spec'], module: spec.module || undefined, targetGroups };
  return readListing(source, 'probes', { ...spec, ...(ingress && { selector: {}, ...ingress }) }, [endpoint], {
    ...places,
    endpoints: ['targets'],
    targetGroups: at,
    relabelings: [...at, 'relabelingConfigs'],
    selector: [...at, 'selector'],
    namespaceSelector: [...at, 'namespaceSelector'],
  });
}

/** Reads a ScrapeConfig or VMScrapeConfig. If it has discovery and lists no target, its job has no endpoint. */
export function readStaticConfigs(
  source: JobSource,
  spec: MonitorSpec & { staticConfigs?: Partial<TargetGroup>[] },
  settings: MonitorEndpoint,
  places?: Places,
): LocatedJob[] {
  const targetGroups = (spec.staticConfigs ?? []).map(groupOf);
  const isOnlyDiscovery = !hasTargets(targetGroups) && discoveryIn(spec).length > 0;
  const at = ['staticConfigs'];
  const pathOfTarget = (group: number, position: number) => [...at, group, 'targets', position];
  const endpoints = isOnlyDiscovery ? [] : [{ at: ['spec'], settings, targetGroups, pathOfTarget }];
  return [readListing(source, 'addresses', spec, endpoints, { ...places, endpoints: at, targetGroups: at })];
}

/** Writes a job with a monitor's field names. Empty lists are left out, because some kinds refuse them. */
export function writeListing(job: ScrapeJob) {
  const { endpoints = [], selector, namespaceSelector, ...spec } = writeMonitor(job, 'services');
  const withoutEmpty = <Part extends object>(part: Part) =>
    Object.fromEntries(Object.entries(part).filter(([, value]) => !Array.isArray(value) || value.length)) as Part;
  return {
    spec: { jobName: job.jobName, ...withoutEmpty(spec) },
    ingress: selector && { selector, namespaceSelector },
    endpoints: endpoints.map(withoutEmpty),
  };
}

export function groupOf({ targets = [], labels }: Partial<TargetGroup>): TargetGroup {
  return { targets, labels };
}

function hasTargets(groups: readonly TargetGroup[]): boolean {
  return groups.some(({ targets }) => targets.length);
}

export function noTargets(endpoint: LocatedEndpoint): Flaw | undefined {
  if (!endpoint.targetGroups || hasTargets(endpoint.targetGroups)) return undefined;
  return flawAt(endpoint, 'targetGroups', 'lists no target', 'add a target, or remove the object', 'skipped');
}

/** The discovery in the spec of a ScrapeConfig or VMScrapeConfig. */
export function discoveryIn(spec: object): UnreadDiscovery[] {
  const isOfPods = (config: unknown) => !/^(node|ingress)$/i.test(String(valueAt(config, ['role'])));
  return Object.entries(spec)
    .filter(([name, list]) => name.endsWith('SDConfigs') && list.length)
    .map(([name, list]) => ({ name, findsPods: name === 'kubernetesSDConfigs' && list.some(isOfPods) }));
}

/** The labels of a listed target before any rule. A label of its group replaces the pool's name as `job`. */
export function listedLabels(pool: string, { jobName, discovery }: ScrapeJob, target: DiscoveredTarget | ListedTarget) {
  const { address = '', labels = {} } = target as Partial<ListedTarget>;
  const all = new Map([['job', pool], ...Object.entries(labels).filter(([, value]) => value)]);
  all.set('__address__', address);
  if (discovery.via === 'probes') all.set('__param_target', address);
  return jobName ? all.set('job', jobName) : all;
}

/** VictoriaMetrics sets these labels after a probe's own rules: factory/vmscrapes/probe.go. */
export function rulesToCallProber({ jobName }: ScrapeJob, { prober = '' }: JobEndpoint): RelabelRule[] {
  return [
    ...(jobName ? [{ targetLabel: 'job', replacement: jobName }] : []),
    { sourceLabels: ['__param_target'], targetLabel: 'instance' },
    { targetLabel: '__address__', replacement: prober },
  ];
}
