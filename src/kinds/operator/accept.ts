/** What the operator, or a collector's own reader in its place, holds against a monitor. */

import type { JobReader, ScrapeSettings } from '../../collectors/settings';
import { scrapeClassOf } from '../../collectors/settings';
import { requirementsOf, selectorDefect } from '../../kube/selector';
import { parseDuration } from '../../prometheus/duration';
import { fileOf, TLS_SOURCES } from '../../prometheus/job';
import { flawOfRule, rulesOfEndpoint } from '../../prometheus/load-flaws';
import type { JobField, LocatedEndpoint, LocatedJob } from '../../prometheus/located-job';
import { fieldName } from '../../prometheus/located-job';
import type { Objection } from '../../prometheus/objection';
import { objection, objectionTo } from '../../prometheus/objection';
import { rejectionsOf } from '../../prometheus/operator/rejections';
import type { MonitorEndpoint } from '../../prometheus/operator/shapes';
import { DEFAULT_INTERVAL } from '../../prometheus/operator/shapes';
import { relabelingDefect, relabelingDoubt } from '../../prometheus/relabel-defects';
import { isOlder } from '../../prometheus/version';
import { gather } from '../../util/collections';
import { showPath } from '../../util/path';
import { endpointsAsWritten } from './fields';
import { stoppagesOfMonitor } from './stoppages';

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
