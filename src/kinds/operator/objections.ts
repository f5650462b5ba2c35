/** The flaws that make the operator drop a monitor, and the flaws that it misses and that stop the whole collector. */

import { nameSchemeOf, type ScrapeClass, type ScrapeSettings, scrapeClassOf } from '../../collectors/profile';
import { DATA_KEY } from '../../kube/names';
import { copiedLabelsFlaw, KEEP_ONE, longTimeout, selectorFlaw, valueFlaw } from '../../prometheus/flaws';
import { asWritten, fileOf, isListed, type LocatedEndpoint, type LocatedJob, TLS_SOURCES } from '../../prometheus/job';
import {
  type Flaw,
  flaw,
  type Objection,
  objectionsTo,
  objectionsToEndpoints,
  type UnwordedFlaw,
} from '../../prometheus/objection';
import {
  rejectionsOf,
  tokenUrlFlaw,
  unloadableLimit,
  unloadableRule,
  writtenMethods,
} from '../../prometheus/operator/rejections';
import type { MonitorEndpoint } from '../../prometheus/operator/settings';
import { actionOf, type RelabelRule } from '../../prometheus/relabel';
import { nameTemplateOf, rejectedByOperator, ruleFlaws } from '../../prometheus/rule-flaws';
import { isOlder } from '../../prometheus/values';
import { type Path, showPath, valueAt } from '../../util/path';

/** The version that we assume if the input does not show the operator's. We measured the operator's behaviour on it. */
export const USUAL_OPERATOR = '0.87';

export function objectionsToMonitor(job: LocatedJob, settings?: ScrapeSettings): Objection[] {
  const { reader, operatorVersion, hasAllocator } = settings ?? {};
  // The CRDs refuse such a URL from 0.92 on.
  const cause = isOlder(operatorVersion ?? USUAL_OPERATOR, 0, 92) ? 'version-dependent' : 'refused';
  const ofUrls = objectionsToEndpoints(job, cause, (endpoint) => [tokenUrlFlaw(endpoint)]);
  if (reader) {
    return [...ofUrls, ...objectionsOfAnyOperator(reader.asRead(job), settings), ...reader.objections(job, settings)];
  }
  const ofEndpoints = objectionsToEndpoints(job, 'invalid-setting', (endpoint) => [
    ...rejectedSettings(job, endpoint, operatorVersion),
    longTimeout(endpoint, settings),
    ...ruleFlaws(endpoint, (rule, at) => faultyRule(rule, at, settings?.version)),
  ]);
  const ofJob = [...objectionsOfAnyOperator(job, settings), ...objectionsTo(job, 'unknown', [newField(job, settings)])];
  const all = [...ofUrls, ...ofJob, ...ofEndpoints, ...stoppingFlaws(job, settings)];
  return hasAllocator ? all.map(inAllocator) : all;
}

/** The fields that are newer than `USUAL_OPERATOR`, each with the minor version that added it. */
export const NEW_FIELDS = {
  services: { scrapeNativeHistograms: 88 },
  pods: { scrapeNativeHistograms: 88 },
  probes: { scrapeNativeHistograms: 88, enableHttp2: 88, followRedirects: 88 },
  addresses: { scrapeNativeHistograms: 88, bodySizeLimit: 89 },
};

function newField(job: LocatedJob, settings?: ScrapeSettings): Flaw | undefined {
  const isTooNew = ([field, since]: [string, number]) =>
    isOlder(settings?.operatorVersion, 0, since) && valueAt(asWritten(job.source), [field]) !== undefined;
  const [field, since] = Object.entries(NEW_FIELDS[job.discovery.via]).find(isTooNew) ?? [];
  if (!field) return undefined;
  const text = `${field} needs the operator's CRDs of 0.${since} or later, and nothing shows that the cluster has them`;
  return flaw([field], text, 'add the Deployment of such an operator to the input');
}

/**
 * A target allocator has the operator's checks and Prometheus's parser, but reconciles nothing, and looks for files
 * only after it has parsed every monitor: cmd/otel-allocator/internal/watcher/promOperator.go.
 */
export function inAllocator(one: Objection): Objection {
  if (one.cause === 'file-denied') {
    const text = `${one.field} names a file, which the target allocator forbids`;
    return { ...one, cause: 'skipped', text, fix: "refer to a Secret in the monitor's namespace" };
  }
  if (one.cause !== 'reconciliation-fails') return one;
  return { ...one, cause: 'unknown', text: `${one.text}, which the target allocator may not be able to load` };
}

/** The flaws for which any collector that reads monitors, or objects like them, drops a whole job. */
export function objectionsOfAnyOperator(job: LocatedJob, settings?: ScrapeSettings): Objection[] {
  return [
    ...objectionsTo(job, 'invalid-setting', [discoveryFlaw(job, settings)]),
    ...objectionsToEndpoints(job, 'invalid-setting', (endpoint) => [fileAccess(endpoint, settings)]),
    ...objectionsTo(job, 'unknown', [missingClass(job, settings)]),
  ];
}

function discoveryFlaw({ discovery, pathOf }: LocatedJob, settings?: ScrapeSettings): Flaw | undefined {
  if (isListed(discovery.via)) return undefined;
  const found = selectorFlaw('selector', discovery.selector);
  if (found || !discovery.isSelectedByApi || !isOlder(settings?.version, 2, 17)) return found;
  return flaw(pathOf('isSelectedByApi'), 'RoleSelector needs Prometheus 2.17', 'remove selectorMechanism');
}

function fileAccess(endpoint: LocatedEndpoint, settings?: ScrapeSettings): UnwordedFlaw | undefined {
  const path = (!settings || settings.deniesFiles) && pathOfFile(endpoint);
  if (!path) return undefined;
  if (settings) return { cause: 'file-denied', path, field: showPath(path) };
  return { cause: 'needs-collector', path, text: `${showPath(path)} names a file, which some collectors forbid` };
}

/** The first setting that names a file in the collector's pod. */
function pathOfFile({ credentials, secondCredentials, tls, pathOf }: LocatedEndpoint): Path | undefined {
  if (credentials?.type === 'token' && fileOf(credentials.source)) return pathOf('credentials');
  if (secondCredentials?.endsWith('File')) return [secondCredentials];
  const source = TLS_SOURCES.find((one) => fileOf(tls?.[one]));
  return source && pathOf(`tls.${source}`);
}

function missingClass(job: LocatedJob, settings?: ScrapeSettings): Flaw | UnwordedFlaw | undefined {
  const { scrapeClass: name } = job;
  if (!name || scrapeClassOf(settings, job)) return undefined;
  const path = job.pathOf('scrapeClass');
  const defined = settings?.scrapeClasses?.map((one) => one.name);
  if (defined) return { cause: 'no-such-class', path, name, defined };
  const text = `nothing shows that the collector defines scrape class "${name}"`;
  return flaw(path, text, "add the collector's own object to the input");
}

/** What an operator of this version rejects in the endpoint's credentials, TLS and proxy. */
function rejectedSettings({ source, discovery }: LocatedJob, endpoint: LocatedEndpoint, version?: string): Flaw[] {
  return [...rejectionsOf(asWritten(source, endpoint.at), discovery.via)].map((one) => underOperator(one, version));
}

/** Gives a flaw that only newer operators check for the consequence that it has under this version. */
export function underOperator(one: Flaw, version?: string): Flaw {
  const { checkedSince = 0, cause, text } = one;
  const isLetThrough = isOlder(version ?? USUAL_OPERATOR, 0, checkedSince);
  if (checkedSince === Infinity || (isLetThrough && cause === 'version-dependent')) return one;
  // The job fails under every operator. If the version is not known, we do not claim that other jobs fail too.
  if (!isLetThrough || !version) return { ...one, cause: 'invalid-setting' };
  return { ...one, text: `${text}, which operators before 0.${checkedSince} do not check` };
}

function faultyRule(rule: RelabelRule, path: Path, version?: string): Flaw | undefined {
  const defect = rejectedByOperator(rule, path, version);
  if (defect) return { ...defect, cause: 'invalid-rule' };
  if (!nameTemplateOf(rule)?.includes('$') || !isOlder(version, 3, 0)) return undefined;
  // Operator 0.87 rejects such a rule, and 0.85 accepts it.
  const [field, change] =
    actionOf(rule) === 'labelmap'
      ? ["a labelmap's replacement", 'capture the whole new name in the regex and remove replacement']
      : ['targetLabel', "write out the label's name"];
  const text = `${field} refers to a regex group while the collector runs Prometheus ${version}`;
  return flaw(path, text, `${change}, or run Prometheus 3`, 'version-dependent');
}

export function mayStopCollector(job: LocatedJob): boolean {
  // The oldest operator and Prometheus 2 are assumed, because the most jobs fail to load under them.
  const stops = (endpoint: LocatedEndpoint) =>
    // An empty client id stops Prometheus too, but the id is in a Secret that we cannot see here.
    endpoint.credentials?.type === 'oauth2' ||
    rejectedSettings(job, endpoint, '0.1').some(({ cause }) => cause === 'config-refused');
  return stoppingFlaws(job, { version: 'v2.55.0' }).length > 0 || job.endpoints.some(stops);
}

/** The flaws that the operator does not check for, and that stop every scrape of the collector. */
function stoppingFlaws(job: LocatedJob, settings?: ScrapeSettings): Objection[] {
  const names = nameSchemeOf(settings);
  const scrapeClass = scrapeClassOf(settings, job);
  const ofEndpoints = objectionsToEndpoints(job, 'config-refused', (endpoint) => [
    conflictingCredentials(asWritten(job.source, endpoint.at), scrapeClass) ??
      valueFlaw(endpoint) ??
      unloadableRule(endpoint, names, settings?.version) ??
      overlongTlsKey(endpoint, job.source.namespace),
  ]);
  const ofJob = unloadableLimit(asWritten(job.source), settings?.version) ?? copiedLabelsFlaw(job, names);
  return [...ofEndpoints, ...objectionsTo(job, 'config-refused', [ofJob])];
}

function conflictingCredentials(endpoint: MonitorEndpoint, scrapeClass?: ScrapeClass): Flaw | undefined {
  const { bearerTokenFile, bearerTokenSecret } = endpoint;
  if (bearerTokenFile && writtenMethods(endpoint).length) {
    return flaw(['bearerTokenFile'], 'bearerTokenFile is set together with other credentials', KEEP_ONE);
  }
  if (!scrapeClass?.credentials) return undefined;
  const other = bearerTokenSecret?.name
    ? 'bearerTokenSecret'
    : (['bearerTokenFile', 'basicAuth', 'oauth2'] as const).find((field) => endpoint[field]);
  if (!other) return undefined;
  const text = `${other} is set together with the authorization of scrape class "${scrapeClass.name}"`;
  return flaw([other], text, `remove ${other}, or use authorization, which overrides the class's authorization`);
}

/** The operator copies each TLS file into one Secret, under a key that joins the source's namespace, name and key. */
function overlongTlsKey({ references }: LocatedEndpoint, namespace: string): Flaw | undefined {
  const overlong = references.find(
    ({ path, name, key }) => path.includes('tlsConfig') && `0_${namespace}_${name}_${key}`.length > DATA_KEY.maxLength,
  );
  if (!overlong) return undefined;
  const text = `the namespace, name and key in ${showPath(overlong.path)} are too long together for a key of a Secret`;
  return flaw(overlong.path, text, 'give that Secret or ConfigMap a shorter name', 'reconciliation-fails');
}
