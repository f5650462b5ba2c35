/** What the operator drops a monitor for, and what it accepts in one that then stops the whole collector. */

import {
  type JobReader,
  nameSchemeOf,
  type ScrapeClass,
  type ScrapeSettings,
  scrapeClassOf,
} from '../../collectors/profile';
import { DATA_KEY } from '../../kube/names';
import { requirementsOf, selectorDefect } from '../../kube/selector';
import {
  copiedLabelsFlaw,
  flawOfRule,
  KEEP_ONE,
  relabelingDefect,
  relabelingDoubt,
  rulesOfEndpoint,
  valueFlaw,
} from '../../prometheus/flaws';
import {
  fieldName,
  fileOf,
  type JobField,
  type LocatedEndpoint,
  type LocatedJob,
  TLS_SOURCES,
} from '../../prometheus/job';
import {
  type Flaw,
  flaw,
  type Objection,
  objection,
  objectionsTo,
  objectionTo,
  stoppageOf,
  stoppingOperator,
  stopsCollector,
} from '../../prometheus/objection';
import { rejectionsOf, unloadableLimit, unloadableRule } from '../../prometheus/operator/rejections';
import { DEFAULT_INTERVAL, type MonitorEndpoint } from '../../prometheus/operator/settings';
import { isLonger, isOlder } from '../../prometheus/values';
import { gather } from '../../util/collections';
import { showPath } from '../../util/path';
import { endpointAsWritten, specOf } from './fields';

export function objectionsToMonitor(written: LocatedJob, settings?: ScrapeSettings): Objection[] {
  const reader = settings?.reader;
  const job = reader?.asRead(written) ?? written;
  if (reader?.convertsTo) return [...objectionsOfAnyOperator(job, settings), ...reader.objections(written, settings)];
  const objections = [
    selectorObjection(job, settings),
    ...job.endpoints.map((endpoint) => fileAccess(endpoint, settings)),
    ...(reader?.objections(written) ?? []),
    ...gather(job.endpoints, (endpoint) => {
      const timeout = longTimeout(endpoint, settings);
      if (reader) return [timeout, ...leftUnchecked(job, endpoint, reader)];
      return [...rejected(job, endpoint), timeout, ...faultyRules(endpoint, settings?.version)];
    }),
    missingClass(job, settings),
    ...(reader ? [] : stoppagesOf(job, settings)),
  ];
  return objections.filter((one) => one !== undefined);
}

/** The flaws for which VictoriaMetrics' operator drops a whole job, just as Prometheus's does. */
export function objectionsOfAnyOperator(job: LocatedJob, settings?: ScrapeSettings): Objection[] {
  const files = job.endpoints.map((endpoint) => fileAccess(endpoint, settings));
  return [selectorObjection(job, settings), ...files, missingClass(job, settings)].filter((one) => one !== undefined);
}

function selectorObjection(job: LocatedJob, settings?: ScrapeSettings): Objection | undefined {
  const invalid = (field: JobField, text: string, fix: string) =>
    objectionTo(job, 'invalid-setting', { path: job.pathOf(field), text, fix });
  const defect = selectorDefect(requirementsOf(job.discovery.selector));
  if (defect) return invalid('selector', `the selector does not parse: ${defect}`, 'correct the selector');
  if (!job.discovery.isSelectedByApi || !isOlder(settings?.version, 2, 17)) return undefined;
  return invalid('isSelectedByApi', 'RoleSelector needs Prometheus 2.17', 'remove selectorMechanism');
}

function fileAccess(endpoint: LocatedEndpoint, settings?: ScrapeSettings) {
  if (settings && !settings.deniesFiles) return undefined;
  const { credentials, tls } = endpoint;
  const source = TLS_SOURCES.find((one) => fileOf(tls?.[one]));
  const isTokenFile = credentials?.type === 'token' && fileOf(credentials.source);
  const ofSecond = endpoint.secondCredentials?.endsWith('File') ? [endpoint.secondCredentials] : undefined;
  const path = isTokenFile
    ? endpoint.pathOf('credentials')
    : (ofSecond ?? (source && endpoint.pathOf(`tls.${source}`)));
  if (!path) return undefined;
  const field = showPath(path);
  if (settings) return objection(endpoint, path, { cause: 'file-denied', field });
  const text = `${field} names a file, which some collectors forbid`;
  return objection(endpoint, path, { cause: 'needs-collector', text });
}

function rejected(job: LocatedJob, endpoint: LocatedEndpoint): Objection[] {
  const isServiceMonitor = job.discovery.via === 'services';
  return [...rejectionsOf(endpointAsWritten(job, endpoint))].map((one) =>
    objectionTo(endpoint, (isServiceMonitor && one.cause) || 'invalid-setting', one),
  );
}

/** The settings that every operator would reject, and that another reader hands on to its HTTP client. */
function leftUnchecked(job: LocatedJob, endpoint: LocatedEndpoint, reader: JobReader): Objection[] {
  const flaws = [...rejectionsOf(endpointAsWritten(job, endpoint))]
    .filter(({ cause, path }) => cause !== 'version-dependent' && !reader.ignores?.(endpoint, path))
    .map(({ path, text, fix }) => flaw(path, `${text}, which ${reader.name} lets through to its HTTP client`, fix));
  return objectionsTo(endpoint, 'unknown', flaws);
}

function faultyRules(endpoint: LocatedEndpoint, version: string | undefined): Objection[] {
  return gather(rulesOfEndpoint(endpoint), ({ rule, path }) => {
    const defect = relabelingDefect(rule, version);
    if (defect) return [objectionTo(endpoint, 'invalid-rule', flawOfRule(path, defect))];
    const doubt = relabelingDoubt(rule, version);
    return doubt && [objectionTo(endpoint, 'version-dependent', { ...doubt, path })];
  });
}

function longTimeout(endpoint: LocatedEndpoint, settings?: ScrapeSettings): Objection | undefined {
  const { timeout } = endpoint;
  const interval = endpoint.interval || settings?.interval || DEFAULT_INTERVAL;
  if (!timeout || !isLonger(timeout, interval)) return undefined;
  const [path, field, isInherited] = [endpoint.pathOf('timeout'), fieldName(endpoint, 'timeout'), !endpoint.interval];
  if (settings || !isInherited)
    return objection(endpoint, path, { cause: 'long-timeout', field, timeout, interval, isInherited });
  const text = `${field} ${timeout} may be longer than the collector's interval`;
  return objection(endpoint, path, { cause: 'needs-collector', text });
}

function missingClass(job: LocatedJob, settings?: ScrapeSettings): Objection | undefined {
  const { scrapeClass: name } = job;
  if (!name || scrapeClassOf(settings, job)) return undefined;
  const path = job.pathOf('scrapeClass');
  const defined = settings?.scrapeClasses?.map((one) => one.name);
  if (defined) return objection(job, path, { cause: 'no-such-class', name, defined });
  const text = `nothing shows that the collector defines scrape class "${name}"`;
  return objectionTo(job, 'unknown', { path, text, fix: "add the collector's own object to the input" });
}

/** The settings under which the most jobs fail to load. */
const STRICTEST: ScrapeSettings = { version: 'v2.55.0' };

export function mayStopCollector(job: LocatedJob): boolean {
  return stoppagesOf(job, STRICTEST).some(stopsCollector);
}

function stoppagesOf(job: LocatedJob, settings?: ScrapeSettings): Objection[] {
  const names = nameSchemeOf(settings);
  const scrapeClass = scrapeClassOf(settings, job);
  const ofEndpoints = gather(job.endpoints, (endpoint) => {
    const found =
      conflictingCredentials(endpointAsWritten(job, endpoint), scrapeClass) ??
      valueFlaw(endpoint) ??
      unloadableRule(endpoint, names) ??
      overlongTlsKey(endpoint, job.source.namespace);
    return found && [stoppageOf(endpoint, found)];
  });
  const ofJob = unloadableLimit(specOf(job.source), settings?.version) ?? copiedLabelsFlaw(job, names);
  return ofJob ? [...ofEndpoints, stoppageOf(job, ofJob)] : ofEndpoints;
}

function conflictingCredentials(endpoint: MonitorEndpoint, scrapeClass?: ScrapeClass): Flaw | undefined {
  const { bearerTokenFile, bearerTokenSecret, authorization, basicAuth, oauth2 } = endpoint;
  if (bearerTokenFile && (bearerTokenSecret?.name || authorization || basicAuth || oauth2)) {
    return flaw(['bearerTokenFile'], 'bearerTokenFile is set beside other credentials', KEEP_ONE);
  }
  if (!scrapeClass?.credentials) return undefined;
  const other = bearerTokenSecret?.name
    ? 'bearerTokenSecret'
    : (['bearerTokenFile', 'basicAuth', 'oauth2'] as const).find((field) => endpoint[field]);
  if (!other) return undefined;
  const text = `${other} is set beside the authorization of scrape class "${scrapeClass.name}"`;
  return flaw([other], text, `remove ${other}, or use authorization, which replaces that of the class`);
}

/** The operator copies each TLS file into a Secret of its own, under a key made of where the file came from. */
function overlongTlsKey({ references }: LocatedEndpoint, namespace: string): Flaw | undefined {
  const overlong = references.find(
    ({ path, name, key }) => path.includes('tlsConfig') && `0_${namespace}_${name}_${key}`.length > DATA_KEY.maxLength,
  );
  if (!overlong) return undefined;
  const text = `the namespace, name and key in ${showPath(overlong.path)} are too long together for a key of a Secret`;
  return stoppingOperator(flaw(overlong.path, text, 'give that Secret or ConfigMap a shorter name'));
}
