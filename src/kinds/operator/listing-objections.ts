/** The operator's further checks of a Probe or ScrapeConfig, and the flaws that it passes on to Prometheus. */

import type { ScrapeSettings } from '../../collectors/profile';
import { isHostName, isIpAddress, splitHostPort } from '../../kube/address';
import { isPort } from '../../kube/names';
import { requirementsOf } from '../../kube/selector';
import { flawAt, LEGACY_CHARACTERS } from '../../prometheus/flaws';
import { asWritten, type LocatedEndpoint, type LocatedJob } from '../../prometheus/job';
import { type Flaw, flaw, type Objection, objectionsToEndpoints, stopsCollector } from '../../prometheus/objection';
import type { probeSpec, scrapeConfigSpec } from '../../prometheus/operator/fields.generated';
import { connectionRejections } from '../../prometheus/operator/rejections';
import { Regex } from '../../prometheus/regex';
import { isBadLabelName, isOlder } from '../../prometheus/values';
import type { Shaped } from '../../util/shape';
import { noTargets } from './listing';
import { inAllocator, mayStopCollector, objectionsToMonitor, underOperator } from './objections';

type Spec = Shaped<typeof probeSpec> & Shaped<typeof scrapeConfigSpec>;

/** prometheus-operator/prometheus-operator, checkProbe and checkScrapeConfig in pkg/prometheus/resource_selector.go. */
export function objectionsToListing(job: LocatedJob, settings?: ScrapeSettings): Objection[] {
  const spec = asWritten<Spec>(job.source);
  const own = objectionsToEndpoints(job, 'invalid-setting', (endpoint) => [
    repeatedParam(spec),
    noTargets(endpoint),
    ...(settings?.reader ? [] : operatorFlaws(job, endpoint, settings)),
  ]);
  return [...(settings?.hasAllocator ? own.map(inAllocator) : own), ...objectionsToMonitor(job, settings)];
}

export function listingMayStopCollector(job: LocatedJob): boolean {
  const strictest = [{ version: 'v2.55.0' }, { storesLegacyNames: true }];
  const stops = (settings: ScrapeSettings) => objectionsToListing(job, { ...settings, operatorVersion: '0.1' });
  return mayStopCollector(job) || strictest.some((settings) => stops(settings).some(stopsCollector));
}

function* operatorFlaws(job: LocatedJob, endpoint: LocatedEndpoint, settings: ScrapeSettings = {}) {
  const spec = asWritten<Spec>(job.source);
  const badLabel = labelFlaw(job, endpoint, settings.version);
  if (job.discovery.via === 'addresses') return yield* [badLabel, escapingFlaw(spec, settings)];

  const { staticConfig, ingress } = spec.targets ?? {};
  if (!staticConfig && !ingress)
    yield flaw(['targets'], 'targets has neither staticConfig nor ingress', 'add one of them');
  yield proberFlaw(endpoint, settings.operatorVersion);
  yield* connectionRejections(spec.prober ?? {}, ['prober']);
  yield badLabel && underOperator({ ...badLabel, cause: 'config-refused', checkedSince: 92 }, settings.operatorVersion);
  yield selectorRegexFlaw(job);
  if (!staticConfig || !ingress) return;
  const text = 'the operator ignores targets.ingress when targets.staticConfig is set';
  yield flaw(['targets', 'ingress'], text, 'move one of them to a second Probe', 'misread');
}

function repeatedParam({ params }: Spec): Flaw | undefined {
  if (!Array.isArray(params) || new Set(params.map(({ name }) => name)).size === params.length) return undefined;
  return flaw(['params'], 'params lists a name twice', 'put all the values for that name in one entry', 'refused');
}

function isProber(url: string): boolean {
  const { host = url, port = '80' } = splitHostPort(url) ?? {};
  return (isIpAddress(host) || isHostName(host)) && /^\d+$/.test(port) && isPort(Number(port));
}

/** The flaw does not quote the URL, which may hold a password. */
function proberFlaw(endpoint: LocatedEndpoint, operatorVersion?: string): Flaw | undefined {
  const { prober = '', scheme = 'http' } = endpoint;
  if (isProber(prober)) {
    if (!/:.*:/.test(prober) || (operatorVersion && !isOlder(operatorVersion, 0, 89))) return undefined;
    const text = 'is an IPv6 address, which operators before 0.89 reject';
    return flawAt(endpoint, 'prober', text, 'use a host name', 'version-dependent');
  }
  const fix = 'write it as host:port, and put any scheme in prober.scheme and any path in prober.path';
  const value = prober.replace(`${scheme}://`, '').replace(/\/$/, '');
  const change = isProber(value) ? { field: 'url', value } : undefined;
  return { ...flawAt(endpoint, 'prober', 'is not a host with an optional port', fix), change };
}

function labelFlaw({ discovery }: LocatedJob, endpoint: LocatedEndpoint, version?: string): Flaw | undefined {
  const names = isOlder(version, 3, 0) ? 'legacy' : 'any';
  for (const [i, { labels = {} }] of (endpoint.targetGroups ?? []).entries()) {
    const name = Object.keys(labels).find((one) => isBadLabelName(one, names));
    if (name === undefined) continue;
    const path = [...endpoint.pathOf('targetGroups'), ...(discovery.via === 'probes' ? [] : [i]), 'labels', name];
    const text = `"${name}" is not a valid label name${names === 'legacy' ? ` in Prometheus ${version}` : ''}`;
    return flaw(path, text, LEGACY_CHARACTERS);
  }
  return undefined;
}

/** The operator does not parse a Probe's selector, and puts its values into regexes as they are. */
function selectorRegexFlaw(job: LocatedJob): Flaw | undefined {
  const bad = requirementsOf(job.discovery.selector).find(({ values }) => Regex.of(`(${values.join('|')})`).error);
  const text = `has a value for ${bad?.key} that is not a valid regex`;
  return bad && flawAt(job, 'selector', text, "use the label's literal value", 'config-refused');
}

/** prometheus/prometheus, config/config.go. The operator passes the scheme only to Prometheus 3.4 and later. */
function escapingFlaw(spec: Spec, { version, storesLegacyNames }: ScrapeSettings): Flaw | undefined {
  const isLegacy = spec.nameValidationScheme ? spec.nameValidationScheme === 'Legacy' : storesLegacyNames;
  if (spec.nameEscapingScheme !== 'AllowUTF8' || !isLegacy || isOlder(version, 3, 4)) return undefined;
  const text = 'nameEscapingScheme is AllowUTF8 while only legacy names are valid';
  return flaw(['nameEscapingScheme'], text, 'set nameValidationScheme: UTF8', 'config-refused');
}
