/** VictoriaMetrics' VMServiceScrape, VMPodScrape and VMRule: VictoriaMetrics/operator, factory/vmscrapes. */

import type { ScrapeSettings } from '../../collectors/profile';
import { objectionsOfAgent, preferringFiles, readVmRule } from '../../collectors/stacks/victoria-metrics';
import {
  asWritten,
  type JobSource,
  type LocatedEndpoint,
  type LocatedJob,
  type ScrapeJob,
  type Selected,
} from '../../prometheus/job';
import { objectionsToEndpoints } from '../../prometheus/objection';
import { tokenUrlFlaw } from '../../prometheus/operator/rejections';
import type { MonitorEndpoint } from '../../prometheus/operator/settings';
import { compact, own, renamed } from '../../util/collections';
import type { Path } from '../../util/path';
import type { MapShape } from '../../util/shape';
import type { RuleKind } from '../interfaces/rule-kind';
import { customResource, type ScrapeKind, type SpecWriter } from '../interfaces/scrape-kind';
import { ENDPOINT_LISTS, readMonitor, writeMonitor } from '../operator/fields';
import { monitorPool, monitorTargetLabels } from '../operator/kinds';
import { objectionsOfAnyOperator } from '../operator/objections';
import { ENDPOINT_SHAPES, OAUTH2_NAMES, OWN_NAMES, SPEC_SHAPES, type VmEndpoint, type VmSpec } from './shapes';

const GROUP = 'operator.victoriametrics.com';
const VERSION = 'v1beta1';

/** The members that all of VictoriaMetrics' kinds of scrape share. */
export function vmKind(kind: string, spec: MapShape, writeSpec: SpecWriter) {
  return {
    ...customResource(GROUP, kind, [VERSION], spec, writeSpec),
    choosesPortBy: 'declaration' as const,
    namesFiles: true,
    trimsSecrets: true,
    waysOut: {},
    accept: (job: LocatedJob, settings?: ScrapeSettings) => [
      ...objectionsOfAnyOperator(job, settings),
      ...objectionsOfAgent(job, settings),
      ...objectionsToEndpoints(job, 'unknown', (endpoint) => [tokenUrlFlaw(endpoint)]),
    ],
  };
}

function scrapeKind(kind: string, via: Selected): ScrapeKind {
  return {
    ...vmKind(kind, SPEC_SHAPES[via], (job) => writeScrape(job, via)),
    via,
    read: (source) => [readScrape(source, via)],
    scrapePool: (job, endpoint) => monitorPool(kind, job, endpoint),
    targetLabels: monitorTargetLabels,
  };
}

export const victoriaMetricsKinds = [scrapeKind('VMServiceScrape', 'services'), scrapeKind('VMPodScrape', 'pods')];

export const vmRuleKind: RuleKind = {
  kind: 'VMRule',
  group: GROUP,
  version: VERSION,
  plural: 'vmrules',
  takesMetricsQl: true,
};

const ROLES = { endpoints: 'endpoints', endpointslice: 'endpointslice', endpointslices: 'endpointslice' } as const;

/** Reads a VMServiceScrape or VMPodScrape as the equivalent monitor, and adds the settings that a monitor lacks. */
function readScrape(source: JobSource, via: Selected): LocatedJob {
  const spec = asWritten<VmSpec>(source);
  const given: readonly VmEndpoint[] = spec[ENDPOINT_LISTS[via]] ?? [];
  const job = readMonitor(source, via, { ...spec, [ENDPOINT_LISTS[via]]: given.map(asMonitorEndpoint) });
  return {
    ...job,
    pathOf: (field) => inOwnNames(job.pathOf(field)),
    discovery: {
      ...job.discovery,
      role: own(ROLES, spec.discoveryRole ?? ''),
      isAtServiceAddress: spec.discoveryRole === 'service',
      attachesNodes: given.some((endpoint) => endpoint.attach_metadata?.node) || spec.attach_metadata?.node,
    },
    endpoints: job.endpoints.map((endpoint) => withOwnSettings(endpoint, source)),
  };
}

function inOwnNames(path: Path): Path {
  return path.map((step) => own(OWN_NAMES, `${step}`) ?? step);
}

export function asMonitorEndpoint(given: VmEndpoint): MonitorEndpoint {
  return {
    ...given,
    interval: given.scrape_interval || given.interval,
    followRedirects: given.follow_redirects,
    proxyUrl: given.proxyURL,
    relabelings: given.relabelConfigs?.map(readVmRule),
    metricRelabelings: given.metricRelabelConfigs?.map(readVmRule),
    oauth2: given.oauth2 && renamed(given.oauth2, OAUTH2_NAMES),
  };
}

export function withOwnSettings(asMonitor: LocatedEndpoint, source: JobSource): LocatedEndpoint {
  const endpoint = preferringFiles(asMonitor, source);
  const given = asWritten<VmEndpoint>(source, endpoint.at);
  const hasHeader = given.vm_scrape_params?.headers?.some((header) => /^authorization:/i.test(header));
  const references = endpoint.references.map((one) => ({ ...one, path: inOwnNames(one.path) }));
  return {
    ...endpoint,
    pathOf: (field) =>
      field === 'interval' && given.scrape_interval ? ['scrape_interval'] : inOwnNames(endpoint.pathOf(field)),
    credentials: endpoint.credentials ?? (hasHeader ? { type: 'header' } : undefined),
    // Basic auth may leave out its user or password, or take it from a file, so a reference may have no name.
    references: references.filter(({ name }) => name),
    sampleLimit: given.sampleLimit,
    bodySizeLimit: given.max_scrape_size,
  };
}

/** Writes a job as a monitor's spec, and then gives the fields VictoriaMetrics' names. */
function writeScrape(job: ScrapeJob, via: Selected): object {
  const { role } = job.discovery;
  const monitor = writeMonitor(job, via);
  const endpoints = monitor[ENDPOINT_LISTS[via]]?.map((endpoint) => asVmEndpoint(endpoint, job, via));
  return renamedTo(SPEC_SHAPES[via], { ...monitor, serviceDiscoveryRole: role, [ENDPOINT_LISTS[via]]: endpoints });
}

export function asVmEndpoint(endpoint: MonitorEndpoint, job: ScrapeJob, via: Selected = 'services'): VmEndpoint {
  const { oauth2, tlsConfig, ...others } = endpoint;
  const shape = ENDPOINT_SHAPES[via];
  const nested = {
    oauth2: oauth2 && renamedTo(shape.oauth2, oauth2),
    tlsConfig: tlsConfig && renamedTo(shape.tlsConfig, tlsConfig),
  };
  return renamedTo(shape, { ...others, ...nested, bodySizeLimit: job.bodySizeLimit });
}

/** Gives a monitor's fields VictoriaMetrics' names, and drops those that the shape lacks. */
function renamedTo(shape: MapShape, fields: object): object {
  const entries = Object.entries(compact(fields)).map(([name, value]) => [own(OWN_NAMES, name) ?? name, value]);
  return Object.fromEntries(entries.filter(([name]) => own(shape, name)));
}
