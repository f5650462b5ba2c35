/** What the operator drops a monitor for, and what it accepts in one that then stops the whole collector. */

import { nameSchemeOf, type ScrapeClass, type ScrapeSettings, scrapeClassOf } from '../../collectors/profile';
import { DATA_KEY } from '../../kube/names';
import { requirementsOf, selectorDefect } from '../../kube/selector';
import { copiedLabelsFlaw, KEEP_ONE, longTimeout, valueFlaw } from '../../prometheus/flaws';
import { asWritten, fileOf, type LocatedEndpoint, type LocatedJob, TLS_SOURCES } from '../../prometheus/job';
import {
  type Flaw,
  flaw,
  type Objection,
  objectionsTo,
  objectionsToEndpoints,
  stoppingOperator,
  type UnwordedFlaw,
} from '../../prometheus/objection';
import { rejectionsOf, unloadableLimit, unloadableRule } from '../../prometheus/operator/rejections';
import type { MonitorEndpoint } from '../../prometheus/operator/settings';
import { actionOf, type RelabelRule } from '../../prometheus/relabel';
import { rejectedByOperator, ruleFlaws } from '../../prometheus/rule-flaws';
import { isOlder } from '../../prometheus/values';
import { type Path, showPath } from '../../util/path';

export function objectionsToMonitor(job: LocatedJob, settings?: ScrapeSettings): Objection[] {
  const reader = settings?.reader;
  if (reader) return [...objectionsOfAnyOperator(reader.asRead(job), settings), ...reader.objections(job, settings)];
  const ofEndpoints = objectionsToEndpoints(job, 'invalid-setting', (endpoint) => [
    ...rejectedSettings(job, endpoint),
    longTimeout(endpoint, settings),
    ...ruleFlaws(endpoint, (rule, at) => faultyRule(rule, at, settings?.version)),
  ]);
  return [...objectionsOfAnyOperator(job, settings), ...ofEndpoints, ...stoppingFlaws(job, settings)];
}

/** The flaws for which any collector that reads monitors, or objects like them, drops a whole job. */
export function objectionsOfAnyOperator(job: LocatedJob, settings?: ScrapeSettings): Objection[] {
  return [
    ...objectionsTo(job, 'invalid-setting', [selectorFlaw(job, settings)]),
    ...objectionsToEndpoints(job, 'invalid-setting', (endpoint) => [fileAccess(endpoint, settings)]),
    ...objectionsTo(job, 'unknown', [missingClass(job, settings)]),
  ];
}

function selectorFlaw({ discovery, pathOf }: LocatedJob, settings?: ScrapeSettings): Flaw | undefined {
  const defect = selectorDefect(requirementsOf(discovery.selector));
  if (defect) return flaw(pathOf('selector'), `the selector does not parse: ${defect}`, 'correct the selector');
  if (!discovery.isSelectedByApi || !isOlder(settings?.version, 2, 17)) return undefined;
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

/** Older operators are lenient with a ServiceMonitor alone, so no flaw of a PodMonitor depends on the version. */
function rejectedSettings({ source, discovery }: LocatedJob, endpoint: LocatedEndpoint): Flaw[] {
  const flaws = [...rejectionsOf(asWritten(source, endpoint.at))];
  return discovery.via === 'services' ? flaws : flaws.map((one) => ({ ...one, cause: 'invalid-setting' }));
}

function faultyRule(rule: RelabelRule, path: Path, version?: string): Flaw | undefined {
  const defect = rejectedByOperator(rule, path, version);
  if (defect) return { ...defect, cause: 'invalid-rule' };
  if (actionOf(rule) !== 'labelmap' || !rule.replacement?.includes('$') || !isOlder(version, 3, 0)) return undefined;
  // Operator 0.87 rejects this rule, and 0.93 accepts it.
  const text = `a labelmap's replacement refers to a group, for Prometheus ${version}`;
  const fix = 'capture the whole new name in the regex and remove replacement, or run Prometheus 3';
  return { cause: 'version-dependent', path, text, fix };
}

export function mayStopCollector(job: LocatedJob): boolean {
  // This is the version under which the most jobs fail to load.
  return stoppingFlaws(job, { version: 'v2.55.0' }).length > 0;
}

/** The flaws that the operator lets through in a job, and that then stop every scrape of the collector. */
function stoppingFlaws(job: LocatedJob, settings?: ScrapeSettings): Objection[] {
  const names = nameSchemeOf(settings);
  const scrapeClass = scrapeClassOf(settings, job);
  const ofEndpoints = objectionsToEndpoints(job, 'config-refused', (endpoint) => [
    conflictingCredentials(asWritten(job.source, endpoint.at), scrapeClass) ??
      valueFlaw(endpoint) ??
      unloadableRule(endpoint, names) ??
      overlongTlsKey(endpoint, job.source.namespace),
  ]);
  const ofJob = unloadableLimit(asWritten(job.source), settings?.version) ?? copiedLabelsFlaw(job, names);
  return [...ofEndpoints, ...objectionsTo(job, 'config-refused', [ofJob])];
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
