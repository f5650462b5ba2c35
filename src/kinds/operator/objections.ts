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
import { type Objection, objection, objectionTo, stopsCollector } from '../../prometheus/objection';
import {
  type LoadFailure,
  limitsFailure,
  rejectionsOf,
  ruleFailure,
  stoppageOf,
} from '../../prometheus/operator/rejections';
import { DEFAULT_INTERVAL, type MonitorEndpoint } from '../../prometheus/operator/settings';
import { isOlder, parseDuration } from '../../prometheus/values';
import { gather } from '../../util/collections';
import { showPath } from '../../util/path';
import { endpointsAsWritten, specOf } from './fields';

/** What the operator, or a collector's own reader in its place, holds against a monitor. */

export function objectionsToMonitor(written: LocatedJob, settings?: ScrapeSettings): Objection[] {
  const reader = settings?.reader;
  const job = reader?.asRead(written) ?? written;
  if (reader?.convertsTo) return [...objectionsOfAnyOperator(job, settings), ...reader.objections(written, settings)];
  const given = endpointsAsWritten(job);
  const each = (find: (endpoint: LocatedEndpoint, spec: MonitorEndpoint) => (Objection | undefined)[]) =>
    gather(job.endpoints, (endpoint) => find(endpoint, given[endpoint.position] ?? {}));
  const objections = [
    selectorObjection(job, settings),
    ...job.endpoints.map((endpoint) => fileAccess(endpoint, settings)),
    ...(reader?.objections(written) ?? []),
    ...each((endpoint, spec) =>
      reader
        ? [longTimeout(endpoint, settings), ...leftUnchecked(endpoint, spec, reader)]
        : [
            ...rejected(job, endpoint, spec),
            longTimeout(endpoint, settings),
            ...faultyRules(endpoint, settings?.version),
          ],
    ),
    missingClass(job, settings),
    ...(reader ? [] : stoppagesOfMonitor(job, settings)),
  ];
  return objections.filter((one) => one !== undefined);
}

/** What operators other than Prometheus's drop a whole job for too. */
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
  const ofRival = endpoint.rivalCredentials?.endsWith('File') ? [endpoint.rivalCredentials] : undefined;
  const path = isTokenFile ? endpoint.pathOf('credentials') : (ofRival ?? (source && endpoint.pathOf(`tls.${source}`)));
  if (!path) return undefined;
  const field = showPath(path);
  if (settings) return objection(endpoint, path, { cause: 'file-denied', field });
  return objection(endpoint, path, {
    cause: 'needs-collector',
    text: `${field} names a file, which some collectors forbid`,
  });
}

function rejected({ discovery }: LocatedJob, endpoint: LocatedEndpoint, spec: MonitorEndpoint): Objection[] {
  return [...rejectionsOf(spec)].map((rejection) => {
    const isDependent = rejection.isRecent && discovery.via === 'services';
    return objectionTo(endpoint, isDependent ? 'version-dependent' : 'invalid-setting', rejection);
  });
}

/** What the operator would reject, and another reader hands on. */
function leftUnchecked(endpoint: LocatedEndpoint, spec: MonitorEndpoint, reader: JobReader): Objection[] {
  const unchecked = [...rejectionsOf(spec)].filter(
    ({ isRecent, path }) => !isRecent && !reader.ignores?.(endpoint, path),
  );
  return unchecked.map(({ path, text, fix }) =>
    objectionTo(endpoint, 'unknown', {
      path,
      text: `${text}, which ${reader.name} lets through to its HTTP client`,
      fix,
    }),
  );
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
  if (!timeout || (parseDuration(timeout) ?? 0) <= (parseDuration(interval) ?? 0)) return undefined;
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

/** What the operator accepts in a monitor, and then stops the whole collector. */

/** The settings under which the most jobs fail to load. */
const STRICTEST: ScrapeSettings = { version: 'v2.55.0' };

export function mayStopCollector(job: LocatedJob): boolean {
  return stoppagesOfMonitor(job, STRICTEST).some(stopsCollector);
}

export function stoppagesOfMonitor(job: LocatedJob, settings?: ScrapeSettings) {
  const given = endpointsAsWritten(job);
  const names = nameSchemeOf(settings);
  const scrapeClass = scrapeClassOf(settings, job);
  const ofEndpoints = gather(job.endpoints, (endpoint) => {
    const failure =
      credentialsFailure(given[endpoint.position] ?? {}, scrapeClass) ??
      valueFlaw(endpoint) ??
      ruleFailure(endpoint, names) ??
      assetFailure(endpoint, job.source.namespace);
    return failure && [stoppageOf(endpoint, failure)];
  });
  const failure = limitsFailure(specOf(job.source), settings?.version) ?? copiedLabelsFlaw(job, names);
  return failure ? [...ofEndpoints, stoppageOf(job, failure)] : ofEndpoints;
}

function credentialsFailure(endpoint: MonitorEndpoint, scrapeClass?: ScrapeClass): LoadFailure | undefined {
  const { bearerTokenFile, bearerTokenSecret, authorization, basicAuth, oauth2 } = endpoint;
  if (bearerTokenFile && (bearerTokenSecret?.name || authorization || basicAuth || oauth2)) {
    const text = 'bearerTokenFile is set beside other credentials';
    return { path: ['bearerTokenFile'], text, fix: 'keep one of them' };
  }
  if (!scrapeClass?.credentials) return undefined;
  const other = bearerTokenSecret?.name
    ? 'bearerTokenSecret'
    : (['bearerTokenFile', 'basicAuth', 'oauth2'] as const).find((field) => endpoint[field]);
  return (
    other && {
      path: [other],
      text: `${other} is set beside the authorization of scrape class "${scrapeClass.name}"`,
      fix: `remove ${other}, or use authorization, which replaces that of the class`,
    }
  );
}

/** The operator copies each TLS file into a Secret of its own, under a key made of where it came from. */
function assetFailure({ references }: LocatedEndpoint, namespace: string): LoadFailure | undefined {
  const { path } =
    references.find(
      ({ path, name, key }) =>
        path.includes('tlsConfig') && `0_${namespace}_${name}_${key}`.length > DATA_KEY.maxLength,
    ) ?? {};
  if (!path) return undefined;
  const text = `the namespace, name and key in ${showPath(path)} are too long together for a key of a Secret`;
  return { path, text, fix: 'give that Secret or ConfigMap a shorter name', stopsOperator: true };
}
