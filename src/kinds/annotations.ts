/**
 * `prometheus.io/*` annotations, as the jobs of prometheus-community/helm-charts, charts/prometheus, read them.
 * The jobs of other charts, such as victoria-metrics-agent, differ and are not modelled.
 */

import { type Labels, stringMap } from '../kube/core-shapes';
import { isPort, sanitizeLabelName } from '../kube/names';
import { SCRAPE_ANNOTATION } from '../kube/well-known';
import { flawAt } from '../prometheus/flaws';
import {
  asWritten,
  type JobSource,
  type LocatedEndpoint,
  type LocatedJob,
  type ScrapeJob,
  type Selected,
} from '../prometheus/job';
import { type Flaw, objectionsToEndpoints } from '../prometheus/objection';
import { parseDuration } from '../prometheus/values';
import { compact, own } from '../util/collections';
import { SOME_NAME } from '../util/placeholder';
import type { DiscoveredTarget, ScrapeKind } from './interfaces/scrape-kind';

const PREFIX = 'prometheus.io/';
const SLOW = `${PREFIX}scrape_slow`;
const PARAM = `${PREFIX}param_`;
const TIMING = { usual: { interval: '1m', timeout: '10s' }, slow: { interval: '5m', timeout: '30s' } };
export const POOL_NAMES = { services: 'kubernetes-service-endpoints', pods: 'kubernetes-pods' };

const PLAIN_ONLY =
  'serve plain HTTP with no auth, as with metrics: { secure: false }, or use a collector that reads monitors';
const CHANGE_JOBS = "change the relabeling of the prometheus chart's jobs in its values instead";

const WAYS_OUT: ScrapeKind['waysOut'] = {
  credentials: PLAIN_ONLY,
  tls: PLAIN_ONLY,
  endpoints: 'give that endpoint its own Scrape and Service',
  interval: "the prometheus chart's jobs set the interval, so use 1 minute, or 5 minutes for the slow job",
  timeout: "the prometheus chart's jobs set the timeout, so remove the option",
  honorLabels: "the prometheus chart's jobs always honor labels, so remove the option",
  targetRules: CHANGE_JOBS,
  seriesRules: CHANGE_JOBS,
  jobFromLabel: 'add a label named job to the Service or pods instead',
  copiedServiceLabels: "all the Service's labels are copied anyway, so remove the option",
  copiedPodLabels: "with ScrapeVia.POD all the pods' labels are copied anyway, so remove the option",
  params: "give each parameter one value, and a name of letters, digits and '_'",
  namespaces: 'remove monitorMetadata',
};

function annotationsKind(via: Selected): ScrapeKind {
  const kind = via === 'pods' ? 'Pod' : 'Service';
  return {
    id: `prometheus.io annotations on ${via === 'pods' ? 'pods' : 'a Service'}`,
    group: '',
    kind,
    plural: via,
    storedIn: 'target',
    countsOnlyIfRead: true,
    shape: { apiVersion: 'string', kind: 'string', spec: stringMap },
    via,
    namesFiles: false,
    choosesPortBy: 'number',
    isAnonymous: true,
    limitsEndpoints: true,
    sharesJob: true,
    waysOut: WAYS_OUT,
    read: (source) => read(source, via),
    write: (job) => ({ apiVersion: 'v1', kind, spec: write(job) }),
    accept: (job) => objectionsToEndpoints(job, 'misread', (endpoint) => unusableValues(endpoint as AnnotatedEndpoint)),
    scrapePool,
    targetLabels,
  };
}

export const annotationKinds = [annotationsKind('services'), annotationsKind('pods')];

/** The checker makes the annotated Service or workload the job's source, so the endpoint keeps the annotations. */
interface AnnotatedEndpoint extends LocatedEndpoint {
  readonly given: Labels;
}

function read(source: JobSource, via: Selected): LocatedJob[] {
  const given = asWritten<Labels>(source);
  const isSlow = own(given, SLOW) === 'true';
  if (!isSlow && own(given, SCRAPE_ANNOTATION) !== 'true') return [];
  const [port = '', path, scheme = ''] = ['port', 'path', 'scheme'].map((key) => own(given, PREFIX + key));
  const params = Object.entries(given).filter(([key]) => key.startsWith(PARAM));
  const switchKey = isSlow ? SLOW : SCRAPE_ANNOTATION;
  const endpoint: AnnotatedEndpoint = {
    given,
    position: 0,
    at: ['spec'],
    pathOf: (field) => [['port', 'path', 'scheme'].includes(field) ? PREFIX + field : switchKey],
    references: [],
    port: /^\d+$/.test(port) ? { number: Number(port) } : undefined,
    path: path || undefined,
    scheme: /^https?$/.test(scheme) ? scheme : 'http',
    params: params.length
      ? Object.fromEntries(params.map(([key, value]) => [sanitizeLabelName(key.slice(PARAM.length)), [value]]))
      : undefined,
    honorLabels: true,
    ...TIMING[isSlow ? 'slow' : 'usual'],
  };
  return [{ source, at: ['spec'], pathOf: () => [switchKey], discovery: { via }, endpoints: [endpoint] }];
}

function write({ endpoints: [{ port, path, scheme, params = {}, interval } = {}] }: ScrapeJob): object {
  const isSlow = parseDuration(interval) === parseDuration(TIMING.slow.interval);
  const ofParams = Object.entries(params).filter(([name, values]) => /^\w*[a-z\d]$/i.test(name) && values[0]);
  return compact({
    [isSlow ? SLOW : SCRAPE_ANNOTATION]: 'true',
    [`${PREFIX}port`]: port?.number?.toString(),
    [`${PREFIX}path`]: path,
    [`${PREFIX}scheme`]: scheme === 'https' ? scheme : undefined,
    ...Object.fromEntries(ofParams.map(([name, [value]]) => [PARAM + name, value])),
  });
}

/** The annotations whose values the chart's jobs cannot use. */
function* unusableValues(endpoint: AnnotatedEndpoint): Generator<Flaw> {
  const [port, scheme] = ['port', 'scheme'].map((key) => own(endpoint.given, PREFIX + key));
  if (port && !endpoint.port) {
    const text = `"${port}" is not a number, so it is ignored and every port is scraped`;
    yield flawAt(endpoint, 'port', text, "write the port's number");
  } else if (port && !isPort(endpoint.port?.number)) {
    yield flawAt(endpoint, 'port', `${port} is not a valid port`, 'use a number from 1 to 65535', 'skipped');
  }
  if (scheme && scheme !== endpoint.scheme) {
    yield flawAt(endpoint, 'scheme', `"${scheme}" is ignored`, 'write http or https, in lower case');
  }
}

function scrapePool({ discovery }: LocatedJob, { interval }: LocatedEndpoint): string {
  return POOL_NAMES[discovery.via as Selected] + (interval === TIMING.slow.interval ? '-slow' : '');
}

/** All the labels of the annotated Service or pod are copied, so one named `job` replaces the job. */
function targetLabels(job: LocatedJob, endpoint: LocatedEndpoint, { namespace, pod, service }: DiscoveredTarget) {
  const annotated = service ?? pod;
  return new Map([
    ['job', scrapePool(job, endpoint)],
    ...Object.entries(annotated.labels ?? {}).map(([key, value]) => [sanitizeLabelName(key), value] as const),
    ['namespace', namespace],
    [service ? 'service' : 'pod', annotated.name],
    ['node', SOME_NAME],
  ]);
}
