/** VictoriaMetrics' VMProbe, VMStaticScrape and VMScrapeConfig: VictoriaMetrics/operator, factory/vmscrapes. */

import { KEEP_ONE } from '../../prometheus/flaws';
import { asWritten, type JobSource, type LocatedJob, type ScrapeJob } from '../../prometheus/job';
import { type Flaw, flaw, objectionsToEndpoints } from '../../prometheus/objection';
import { type Path, showPath } from '../../util/path';
import { conform, type MapShape, type Shaped } from '../../util/shape';
import type { ScrapeKind, SpecWriter } from '../interfaces/scrape-kind';
import { monitorPool } from '../operator/kinds';
import {
  discoveryIn,
  groupOf,
  LISTING_WAYS_OUT,
  listedLabels,
  noTargets,
  PROBE_PATH,
  readListing,
  readProbing,
  readStaticConfigs,
  rulesToCallProber,
  writeListing,
} from '../operator/listing';
import { asMonitorEndpoint, asVmEndpoint, vmKind, withOwnSettings } from './kinds';
import { vmProbeSpec, vmScrapeConfigSpec, vmStaticScrapeSpec } from './shapes';

type ProbeSpec = Shaped<typeof vmProbeSpec>;

function listingKind(
  kind: string,
  spec: MapShape,
  read: ScrapeKind['read'],
  write: SpecWriter,
  { hasPoolPerEndpoint = false } = {},
) {
  const common = vmKind(kind, spec, (job) => conform(write(job), spec).value as object);
  const scrapePool: ScrapeKind['scrapePool'] = (job, endpoint) =>
    monitorPool(kind, job, hasPoolPerEndpoint ? endpoint : undefined);
  return {
    ...common,
    via: 'addresses',
    waysOut: LISTING_WAYS_OUT,
    read: (source) =>
      read(source).map((job) => ({ ...job, endpoints: job.endpoints.map((one) => withOwnSettings(one, source)) })),
    accept: (job, settings) => [
      ...objectionsToEndpoints(job, 'invalid-setting', (endpoint) => [noTargets(endpoint), ...probeFlaws(job)]),
      ...common.accept(job, settings),
    ],
    scrapePool,
    targetLabels: (job, endpoint, target) => listedLabels(scrapePool(job, endpoint), job, target),
  } satisfies ScrapeKind;
}

export const vmListingKinds: readonly ScrapeKind[] = [
  {
    ...listingKind('VMProbe', vmProbeSpec, readProbe, writeProbe),
    via: 'probes',
    unreadDiscovery: ({ source }) => targetsOf(asWritten(source)).unread,
    lastRules: rulesToCallProber,
  },
  listingKind('VMStaticScrape', vmStaticScrapeSpec, readStaticScrape, writeStaticScrape, { hasPoolPerEndpoint: true }),
  {
    ...listingKind('VMScrapeConfig', vmScrapeConfigSpec, readScrapeConfig, writeScrapeConfig),
    unreadDiscovery: ({ source }) => discoveryIn(asWritten(source)),
  },
];

/** A VMProbe probes the targets of all its sources. We follow only its list, or else its first Ingress selector. */
function targetsOf({ targets = {} }: ProbeSpec) {
  const field = targets.static ? 'static' : 'staticConfig';
  const listed = targets[field];
  const selections = (targets.kubernetes ?? []).map((given, i) => ({
    given,
    at: ['targets', 'kubernetes', i] as Path,
  }));
  if (targets.ingress) selections.push({ given: { ...targets.ingress, role: 'ingress' }, at: ['targets', 'ingress'] });
  const followed = listed ? undefined : selections.find(({ given }) => given.role === 'ingress');
  const unread = selections
    .filter((one) => one !== followed)
    .map(({ at, given }) => ({ name: `${showPath(at)} with role "${given.role ?? ''}"` }));
  return { listed, ingress: followed?.given, at: followed?.at ?? ['targets', field], unread };
}

function readProbe(source: JobSource): LocatedJob[] {
  const spec = asWritten<ProbeSpec>(source);
  const { listed, ingress, at, unread } = targetsOf(spec);
  const { url: prober, path, scheme } = spec.vmProberSpec ?? {};
  const relabelConfigs = (listed ?? ingress)?.relabelingConfigs;
  const request = { path: path || PROBE_PATH, scheme: scheme || spec.scheme, relabelConfigs };
  const settings = asMonitorEndpoint({ ...spec, ...request });
  const pathOfTarget = (_: number, position: number) => [...at, 'targets', position];
  const places = {
    prober: ['vmProberSpec', 'url'],
    path: ['vmProberSpec', 'path'],
    scheme: spec.scheme && !scheme ? ['scheme'] : ['vmProberSpec', 'scheme'],
  };
  const job = readProbing(source, spec, { at, settings, prober, listed, ingress, pathOfTarget }, places);
  return [listed || ingress || !unread.length ? job : { ...job, endpoints: [] }];
}

/** VictoriaMetrics/operator: api/operator/v1beta1/vmprobe_types.go, and factory/vmscrapes/probe.go. */
function* probeFlaws({ source, discovery }: LocatedJob): Generator<Flaw> {
  if (discovery.via !== 'probes') return;
  const spec = asWritten<ProbeSpec>(source);
  if (spec.targets?.static && spec.targets.staticConfig) {
    yield flaw(['targets', 'staticConfig'], 'targets.static and targets.staticConfig are set together', KEEP_ONE);
  }
  const [other] = targetsOf(spec).unread;
  if (other) {
    const text = `the selector and rules of ${other.name} apply to every target of the VMProbe, and the checker does not follow them`;
    yield flaw(['targets'], text, 'move that selection to another VMProbe', 'unknown');
  }
  if (!spec.path || spec.path === (spec.vmProberSpec?.path || PROBE_PATH)) return;
  yield flaw(['path'], 'VictoriaMetrics ignores the path of a VMProbe', 'set vmProberSpec.path instead', 'misread');
}

/** `staticConfig` and `ingress` are deprecated since operator 0.68, but only they work in every version. */
function writeProbe(job: ScrapeJob): object {
  const { spec, ingress, endpoints } = writeListing(job);
  const { prober: url, module, targetGroups: [group] = [] } = job.endpoints[0] ?? {};
  const { path, scheme, relabelConfigs: relabelingConfigs, ...others } = asVmEndpoint(endpoints[0] ?? {}, job);
  const targets = group
    ? { staticConfig: { ...group, relabelingConfigs } }
    : { ingress: ingress && { ...ingress, relabelingConfigs } };
  return { ...spec, vmProberSpec: { url, path, scheme }, module, targets, ...others };
}

function readStaticScrape(source: JobSource): LocatedJob[] {
  const spec = asWritten<Shaped<typeof vmStaticScrapeSpec>>(source);
  const endpoints = (spec.targetEndpoints ?? []).map((given, i) => ({
    at: ['spec', 'targetEndpoints', i],
    settings: asMonitorEndpoint(given),
    targetGroups: [groupOf(given)],
    pathOfTarget: (_: number, position: number) => ['targets', position],
  }));
  const places = { endpoints: ['targetEndpoints'], targetGroups: ['targets'] };
  return [readListing(source, 'addresses', spec, endpoints, places)];
}

function writeStaticScrape(job: ScrapeJob): object {
  const { spec, endpoints } = writeListing(job);
  const targetEndpoints = endpoints.map((endpoint, i) => ({
    ...job.endpoints[i]?.targetGroups?.[0],
    ...asVmEndpoint(endpoint, job),
  }));
  return { ...spec, targetEndpoints };
}

function readScrapeConfig(source: JobSource): LocatedJob[] {
  const spec = asWritten<Shaped<typeof vmScrapeConfigSpec>>(source);
  return readStaticConfigs(source, spec, asMonitorEndpoint(spec));
}

function writeScrapeConfig(job: ScrapeJob): object {
  const { spec, endpoints } = writeListing(job);
  const staticConfigs = job.endpoints[0]?.targetGroups;
  return { ...spec, staticConfigs, ...asVmEndpoint(endpoints[0] ?? {}, job) };
}
