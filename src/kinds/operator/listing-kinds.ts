/** The Prometheus operator's Probe and ScrapeConfig: pkg/prometheus/promcfg.go. */

import type { ScrapeSettings } from '../../collectors/profile';
import {
  asWritten,
  type JobEndpoint,
  type JobSource,
  type Listed,
  type LocatedJob,
  type ScrapeJob,
} from '../../prometheus/job';
import { probeSpec, proxyConfig, scrapeConfigSpec } from '../../prometheus/operator/fields.generated';
import { compact } from '../../util/collections';
import { SOME_NAME } from '../../util/placeholder';
import { conform, type MapShape, type Shaped } from '../../util/shape';
import { customResource, type ListedTarget, type ScrapeKind, type SpecWriter } from '../interfaces/scrape-kind';
import { GROUP, monitorPool } from './kinds';
import {
  discoveryIn,
  LISTING_WAYS_OUT,
  listedLabels,
  PROBE_PATH,
  readProbing,
  readStaticConfigs,
  rulesToCallProber,
  writeListing,
} from './listing';
import { listingMayStopCollector, objectionsToListing } from './listing-objections';
import { NEW_FIELDS } from './objections';

const FILE_SETTINGS = ['credentials', 'tls.ca', 'tls.certificate', 'tls.key'];
const IN_SECRET = "put the value in a Secret in the object's namespace, and refer to that Secret";

function listingKind(kind: string, via: Listed, version: string, spec: MapShape, writeSpec: SpecWriter) {
  // The API server would refuse a field that its CRD lacks, so we read the newest fields but never write them.
  const newest = Object.entries(NEW_FIELDS[via]);
  const written = Object.fromEntries(Object.entries(spec).filter(([field]) => !(field in NEW_FIELDS[via])));
  const lackedBefore = (minor: number) =>
    `the operator's CRDs before 0.${minor} lack this field, so add it with a JsonPatch if yours are newer`;
  return {
    ...customResource(GROUP, kind, [version], spec, (job) => conform(writeSpec(job), written).value as object),
    via,
    choosesPortBy: 'declaration',
    namesFiles: false,
    waysOut: {
      ...LISTING_WAYS_OUT,
      ...Object.fromEntries(newest.map(([field, minor]) => [field, lackedBefore(minor)])),
      ...Object.fromEntries(FILE_SETTINGS.map((field) => [field, IN_SECRET])),
    },
    asRead: (job, settings) => settings?.reader?.asRead(job) ?? job,
    accept: objectionsToListing,
    mayStopCollector: listingMayStopCollector,
  } satisfies Partial<ScrapeKind>;
}

export const probeKind: ScrapeKind = {
  ...listingKind('Probe', 'probes', 'v1', probeSpec, writeProbe),
  read: (source) => [readProbe(source)],
  scrapePool: (job) => monitorPool('Probe', job),
  targetLabels(job, { prober = '' }, target, settings) {
    const labels = operatorLabels(monitorPool('Probe', job), job, target);
    if (settings?.reader?.convertsTo) return labels;
    if (!labels.has('namespace')) labels.set('namespace', job.source.namespace || SOME_NAME);
    return labels.set('instance', labels.get('__address__') as string).set('__address__', prober);
  },
  lastRules: (job, endpoint, settings) => (settings?.reader?.convertsTo ? rulesToCallProber(job, endpoint) : []),
};

export const scrapeConfigKind: ScrapeKind = {
  ...listingKind('ScrapeConfig', 'addresses', 'v1alpha1', scrapeConfigSpec, writeScrapeConfig),
  read: readScrapeConfig,
  unreadDiscovery: ({ source }) => discoveryIn(asWritten(source)),
  scrapePool: scrapeConfigPool,
  targetLabels(job, endpoint, target, settings) {
    const pool = scrapeConfigPool(job, endpoint, settings, (target as ListedTarget).group);
    // Neither Alloy nor VictoriaMetrics takes jobName from a ScrapeConfig.
    return operatorLabels(pool, settings?.reader ? { ...job, jobName: undefined } : job, target);
  },
};

function scrapeConfigPool(job: LocatedJob, { targetGroups }: JobEndpoint, settings?: ScrapeSettings, group?: number) {
  const pool = monitorPool('ScrapeConfig', job);
  if (!settings?.reader?.poolsEachGroup) return pool;
  return `${pool}/static/${group ?? (targetGroups?.length === 1 ? 0 : SOME_NAME)}`;
}

const operatorLabels: typeof listedLabels = (pool, job, target) =>
  listedLabels(pool, job, target).set('__tmp_prometheus_job_name', (target as ListedTarget).labels?.job || pool);

const IN_PROBER = Object.fromEntries(
  ['path', 'scheme', ...Object.keys(proxyConfig)].map((one) => [one, ['prober', one]]),
);

function readProbe(source: JobSource): LocatedJob {
  const { prober = {}, params, targets = {}, ...spec } = asWritten<Shaped<typeof probeSpec>>(source);
  const { staticConfig } = targets;
  // The operator ignores the Ingresses of a Probe that lists targets too.
  const ingress = staticConfig ? undefined : targets.ingress;
  const at = ['targets', ingress ? 'ingress' : 'staticConfig'];
  const settings = {
    ...spec,
    ...prober,
    path: prober.path ?? PROBE_PATH,
    params: params && Object.fromEntries(params.map(({ name, values = [] }) => [name, values])),
    relabelings: (staticConfig ?? ingress)?.relabelingConfigs,
  };
  const listed = { targets: staticConfig?.static, labels: staticConfig?.labels };
  const pathOfTarget = (_: number, position: number) => [...at, 'static', position];
  const places = { ...IN_PROBER, prober: ['prober', 'url'] };
  return readProbing(source, spec, { at, settings, prober: prober.url, listed, ingress, pathOfTarget }, places);
}

function writeProbe(job: ScrapeJob): object {
  const { spec, ingress, endpoints } = writeListing(job);
  const { prober: url, module, targetGroups: [group] = [] } = job.endpoints[0] ?? {};
  const { path, scheme, proxyUrl, noProxy, proxyFromEnvironment, ...others } = endpoints[0] ?? {};
  const params = Object.entries(others.params ?? {}).map(([name, values]) => ({ name, values }));
  const relabelingConfigs = others.relabelings;
  return {
    ...spec,
    prober: { url, path, scheme, proxyUrl, noProxy, proxyFromEnvironment },
    module,
    targets: group
      ? { staticConfig: { static: group.targets, labels: group.labels, relabelingConfigs } }
      : { ingress: ingress && { ...ingress, relabelingConfigs } },
    ...others,
    params: params.length ? params : undefined,
  };
}

function readScrapeConfig(source: JobSource): LocatedJob[] {
  const spec = asWritten<Shaped<typeof scrapeConfigSpec>>(source);
  const settings = { ...spec, path: spec.metricsPath, interval: spec.scrapeInterval, enableHttp2: spec.enableHTTP2 };
  const places = { path: ['metricsPath'], interval: ['scrapeInterval'], enableHttp2: ['enableHTTP2'] };
  return readStaticConfigs(source, spec, settings, places);
}

function writeScrapeConfig(job: ScrapeJob): object {
  const { spec, endpoints } = writeListing(job);
  const { path: metricsPath, interval: scrapeInterval, enableHttp2: enableHTTP2, ...others } = endpoints[0] ?? {};
  const staticConfigs = job.endpoints[0]?.targetGroups;
  return compact({ ...spec, staticConfigs, metricsPath, scrapeInterval, enableHTTP2, ...others });
}
