/** What is wrong with a Prometheus object, so that none of its monitors is scraped. */

import { requirementsOf, selectorDefect } from '../../kube/selector';
import {
  copiedLabelFlaw,
  flawOfRule,
  type NameScheme,
  relabelingDefect,
  relabelingRefusal,
} from '../../prometheus/flaws';
import type { Reference } from '../../prometheus/job';
import type { Objection } from '../../prometheus/objection';
import {
  type LoadFailure,
  limitsFailure,
  proxyRejections,
  stoppageOf,
  tlsRejections,
} from '../../prometheus/operator/rejections';
import { DEFAULT_INTERVAL, referencesOf, secretAt } from '../../prometheus/operator/settings';
import type { RelabelRule } from '../../prometheus/relabel';
import { isOlder, LEGACY_LABEL_NAME, parseDuration } from '../../prometheus/values';
import { type Path, showPath } from '../../util/path';
import { nameSchemeOf } from '../profile';
import { type PrometheusSpec, type Remote, type ScrapeClassSpec, writesLegacyNames } from './prometheus-shape';

const SELECTED = ['serviceMonitor', 'podMonitor', 'probe', 'scrapeConfig', 'rule'] as const;
const AUTH_METHODS = ['authorization', 'basicAuth', 'oauth2', 'sigv4', 'azureAd'] as const;
const RELABELINGS = ['relabelings', 'metricRelabelings', 'alertRelabelings', 'writeRelabelConfigs'] as const;
const ADDITIONAL_CONFIGS = [
  'additionalScrapeConfigs',
  'additionalAlertRelabelConfigs',
  'additionalAlertManagerConfigs',
] as const;

/** A part of the spec with credentials, TLS settings and relabelings of its own. */
type Section = Remote & ScrapeClassSpec;

function stops(path: Path, text: string, fix: string): LoadFailure {
  return { path, text, fix, stopsOperator: true };
}

function sectionsOf(spec: PrometheusSpec): { path: Path; section: Section }[] {
  const each = (list: Section[] = [], ...path: Path) => list.map((section, i) => ({ path: [...path, i], section }));
  return [
    ...each(spec.scrapeClasses, 'scrapeClasses'),
    ...each(spec.remoteWrite, 'remoteWrite'),
    ...each(spec.remoteRead, 'remoteRead'),
    ...each(spec.alerting?.alertmanagers, 'alerting', 'alertmanagers'),
    ...(spec.apiserverConfig ? [{ path: ['apiserverConfig'], section: spec.apiserverConfig }] : []),
  ];
}

export function prometheusObjection(spec: PrometheusSpec): Objection | undefined {
  const [inSection] = sectionsOf(spec).flatMap(({ path, section }) =>
    [...sectionDefects(section, spec)].map((defect) => ({
      ...defect,
      path: [...path, ...defect.path],
      text: `${showPath(path)}: ${defect.text}`,
    })),
  );
  const [own] = [...operatorDefects(spec), ...configDefects(spec)];
  const failure =
    own ??
    inSection ??
    limitsFailure(spec, spec.version) ??
    copiedLabelFlaw(['podTargetLabels'], spec.podTargetLabels, namesOf(spec));
  return failure && stoppageOf({ at: ['spec'] }, failure);
}

function namesOf(spec: PrometheusSpec): NameScheme {
  return nameSchemeOf({ version: spec.version, writesLegacyNames: writesLegacyNames(spec) });
}

function* operatorDefects(spec: PrometheusSpec): Generator<LoadFailure> {
  const { version, scrapeTimeout, scrapeClasses = [] } = spec;
  if (version && !/^\s*v?0*[23](\.\d+(\.\d+([-+][\w.+-]+)?)?)?\s*$/.test(version)) {
    yield stops(['version'], `version "${version}" is no release of Prometheus 2 or 3`, 'write one such as v3.7.3');
  }
  const interval = spec.scrapeInterval || DEFAULT_INTERVAL;
  if ((parseDuration(scrapeTimeout) ?? 0) > (parseDuration(interval) ?? 0)) {
    const text = `scrapeTimeout ${scrapeTimeout} is longer than scrapeInterval ${interval}`;
    const change = { field: 'scrapeTimeout', value: interval };
    yield { ...stops(['scrapeTimeout'], text, 'lower the timeout or raise the interval'), change };
  }
  if (scrapeClasses.filter((one) => one.default).length > 1) {
    yield stops(['scrapeClasses'], 'several scrape classes are the default', 'keep default: true on one');
  }
  for (const field of SELECTED.flatMap((kind) => [`${kind}Selector`, `${kind}NamespaceSelector`] as const)) {
    const defect = selectorDefect(requirementsOf(spec[field]));
    if (defect) yield stops([field], `${field} does not parse: ${defect}`, 'correct the selector');
  }
}

function* configDefects(spec: PrometheusSpec): Generator<LoadFailure> {
  const { version, externalLabels = {}, nameValidationScheme, nameEscapingScheme } = spec;
  const badLabel = Object.keys(externalLabels).find((name) => !LEGACY_LABEL_NAME.test(name));
  if (badLabel !== undefined && isOlder(version, 3, 0)) {
    const text = `external label "${badLabel}" is not a label name in Prometheus ${version}`;
    yield { path: ['externalLabels', badLabel], text, fix: "use only letters, digits and '_'" };
  }
  if (nameValidationScheme === 'Legacy' && nameEscapingScheme === 'AllowUTF8' && !isOlder(version, 3, 4)) {
    const text = 'nameEscapingScheme asks for names that nameValidationScheme forbids';
    yield { path: ['nameEscapingScheme'], text, fix: 'remove one of them' };
  }
  for (const field of ['remoteWrite', 'remoteRead'] as const) {
    const names = (spec[field] ?? []).flatMap(({ name }) => name || []);
    if (new Set(names).size === names.length) continue;
    yield { path: [field], text: `two entries of ${field} have one name`, fix: 'give each a name of its own' };
  }
}

function* sectionDefects(section: Section, spec: PrometheusSpec): Generator<LoadFailure> {
  const { authorization, tlsConfig } = section;
  const [first, second] = AUTH_METHODS.filter((field) => section[field]);
  if (second) yield stops([second], `${first} and ${second} are set together`, 'keep one of them');
  if (authorization?.type?.trim().toLowerCase() === 'basic') {
    yield stops(['authorization', 'type'], 'authorization.type is Basic', 'use basicAuth');
  }
  if (authorization?.credentials && authorization.credentialsFile) {
    yield stops(['authorization'], 'authorization has both credentials and credentialsFile', 'keep one of them');
  }
  for (const { path, text, fix } of [...tlsRejections(tlsConfig, ['tlsConfig']), ...proxyRejections(section, [])]) {
    yield stops(path, text, fix);
  }
  for (const list of RELABELINGS) yield* relabelingDefects(list, section[list] ?? [], spec);
}

function* relabelingDefects(list: string, rules: readonly RelabelRule[], spec: PrometheusSpec): Generator<LoadFailure> {
  // The operator hands the rules of a remote write on unread.
  const stopsOperator = list !== 'writeRelabelConfigs';
  for (const [i, rule] of rules.entries()) {
    const defect = relabelingDefect(rule, stopsOperator ? spec.version : undefined);
    if (defect) yield { ...flawOfRule([list, i], defect), stopsOperator };
    const refusal = relabelingRefusal(rule, namesOf(spec));
    if (refusal) yield flawOfRule([list, i], refusal);
  }
}

/** The keys that the operator must read from the collector's namespace before it writes any configuration. */
export function prometheusReferences(spec: PrometheusSpec): Reference[] {
  const inSections = sectionsOf(spec).flatMap(({ path, section }) => {
    // A class's token is looked up only for the monitors that use it.
    const read = path[0] === 'scrapeClasses' ? { tlsConfig: section.tlsConfig } : section;
    const keys = Object.entries(section.sigv4 ?? {}).flatMap(([field, key]) => secretAt(key, 'sigv4', field));
    return [...referencesOf(read), ...keys].map((one) => ({ ...one, path: ['spec', ...path, ...one.path] }));
  });
  const needed = ADDITIONAL_CONFIGS.filter((field) => !spec[field]?.optional);
  return [...inSections, ...additionalConfigs(spec, needed)];
}

export function additionalConfigs(
  spec: PrometheusSpec,
  fields: readonly (typeof ADDITIONAL_CONFIGS)[number][] = ADDITIONAL_CONFIGS,
): Reference[] {
  return fields.flatMap((field) => secretAt(spec[field], 'spec', field));
}
