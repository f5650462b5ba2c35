/** Finds the faults in a Prometheus object that keep all of its monitors from being scraped. */

import {
  BASIC_AUTHORIZATION,
  copiedLabelFlaw,
  KEEP_ONE,
  LEGACY_CHARACTERS,
  SHORTEN_TIMEOUT,
  selectorFlaw,
  setTogether,
} from '../../prometheus/flaws';
import type { Reference } from '../../prometheus/job';
import { type Flaw, flaw, type Objection, objectionsTo, stoppingOperator } from '../../prometheus/objection';
import { connectionRejections, isBasic, unloadableLimit } from '../../prometheus/operator/rejections';
import { referencesOf, secretAt } from '../../prometheus/operator/settings';
import { refusedByPrometheus, rejectedByOperator } from '../../prometheus/rule-flaws';
import { DEFAULT_INTERVAL, isLonger, isOlder, LEGACY_LABEL_NAME, type NameScheme } from '../../prometheus/values';
import { gather } from '../../util/collections';
import { type Path, showPath, valueAt } from '../../util/path';
import type { PrometheusSpec, Remote, ScrapeClassSpec } from './prometheus-shape';

const SELECTED = ['serviceMonitor', 'podMonitor', 'probe', 'scrapeConfig', 'rule'] as const;
const AUTH_METHODS = ['authorization', 'basicAuth', 'oauth2', 'sigv4', 'azureAd'] as const;
const RELABELINGS = ['relabelings', 'metricRelabelings', 'alertRelabelings', 'writeRelabelConfigs'] as const;

/** A part of the spec with credentials, TLS settings and relabelings of its own. */
type Section = Remote & ScrapeClassSpec;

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

export function prometheusObjection(spec: PrometheusSpec, names: NameScheme): Objection | undefined {
  const inSections = sectionsOf(spec).flatMap(({ path, section }) =>
    [...[...connectionFlaws(section)].map(stoppingOperator), ...relabelingFlaws(section, spec.version, names)].map(
      (one) => one && { ...one, path: [...path, ...one.path], text: `${showPath(path)}: ${one.text}` },
    ),
  );
  return objectionsTo({ at: ['spec'] }, 'config-refused', [
    ...[...operatorFlaws(spec)].map(stoppingOperator),
    ...configFlaws(spec),
    ...inSections,
    unloadableLimit(spec, spec.version),
    copiedLabelFlaw(['podTargetLabels'], spec.podTargetLabels, names),
  ])[0];
}

/** The flaws that make the operator stop reconciling a Prometheus object. */
function* operatorFlaws(spec: PrometheusSpec): Generator<Flaw> {
  const { version, scrapeTimeout, scrapeClasses = [] } = spec;
  if (version && !/^\s*v?0*[23](\.\d+(\.\d+([-+][\w.+-]+)?)?)?\s*$/.test(version)) {
    const text = `version "${version}" is not a release of Prometheus 2 or 3`;
    yield flaw(['version'], text, 'use a version such as v3.7.3');
  }
  const interval = spec.scrapeInterval || DEFAULT_INTERVAL;
  if (isLonger(scrapeTimeout, interval)) {
    const text = `scrapeTimeout ${scrapeTimeout} is longer than scrapeInterval ${interval}`;
    yield { ...flaw(['scrapeTimeout'], text, SHORTEN_TIMEOUT), change: { field: 'scrapeTimeout', value: interval } };
  }
  if (scrapeClasses.filter((one) => one.default).length > 1) {
    yield flaw(['scrapeClasses'], 'several scrape classes are the default', 'keep default: true on only one class');
  }
  for (const field of SELECTED.flatMap((kind) => [`${kind}Selector`, `${kind}NamespaceSelector`] as const)) {
    const found = selectorFlaw(field, spec[field]);
    if (found) yield found;
  }
}

/** The settings that the operator writes into the configuration, and that Prometheus then refuses. */
function* configFlaws(spec: PrometheusSpec): Generator<Flaw> {
  const { version, externalLabels = {}, nameValidationScheme, nameEscapingScheme } = spec;
  const badLabel = Object.keys(externalLabels).find((name) => !LEGACY_LABEL_NAME.test(name));
  if (badLabel !== undefined && isOlder(version, 3, 0)) {
    const text = `external label "${badLabel}" is not a valid label name in Prometheus ${version}`;
    yield flaw(['externalLabels', badLabel], text, LEGACY_CHARACTERS);
  }
  if (nameValidationScheme === 'Legacy' && nameEscapingScheme === 'AllowUTF8' && !isOlder(version, 3, 4)) {
    const text = 'nameEscapingScheme asks for names that nameValidationScheme forbids';
    yield flaw(['nameEscapingScheme'], text, 'remove one of them');
  }
  for (const field of ['remoteWrite', 'remoteRead'] as const) {
    const names = (spec[field] ?? []).flatMap(({ name }) => name || []);
    if (new Set(names).size === names.length) continue;
    yield flaw([field], `two entries of ${field} have the same name`, 'give each entry a different name');
  }
}

/** The flaws in a section's credentials, TLS settings or proxy that make the operator stop reconciling. */
function* connectionFlaws(section: Section): Generator<Flaw> {
  const { authorization } = section;
  const methods = AUTH_METHODS.filter((field) => section[field]);
  if (methods.length > 1) yield setTogether(methods.slice(0, 2));
  if (isBasic(authorization)) yield BASIC_AUTHORIZATION;
  if (authorization?.credentials && authorization.credentialsFile) {
    yield flaw(['authorization'], 'authorization has both credentials and credentialsFile', KEEP_ONE);
  }
  yield* connectionRejections(section, []);
}

function relabelingFlaws(section: Section, version: string | undefined, names: NameScheme): (Flaw | undefined)[] {
  return gather(RELABELINGS, (list) =>
    section[list]?.map((rule, i) => {
      // The operator does not check the rules of a remote write, so Prometheus refuses a bad one instead.
      const isChecked = list !== 'writeRelabelConfigs';
      const defect = rejectedByOperator(rule, [list, i], isChecked ? version : undefined);
      if (defect && isChecked) return stoppingOperator(defect);
      return defect ?? refusedByPrometheus(rule, names, [list, i]);
    }),
  );
}

/** The keys that the operator must read from the collector's namespace before it writes any configuration. */
export function prometheusReferences(spec: PrometheusSpec): Reference[] {
  const inSections = sectionsOf(spec).flatMap(({ path, section }) => {
    // A class's token is looked up only for the monitors that use it.
    const read = path[0] === 'scrapeClasses' ? { tlsConfig: section.tlsConfig } : section;
    const keys = Object.entries(section.sigv4 ?? {}).flatMap(([field, key]) => secretAt(key, 'sigv4', field));
    return [...referencesOf(read), ...keys].map((one) => ({ ...one, path: ['spec', ...path, ...one.path] }));
  });
  const isNeeded = ({ path }: Reference) => !valueAt({ spec }, [...path, 'optional']);
  return [...inSections, ...additionalConfigs(spec).filter(isNeeded)];
}

/** The keys of Secrets whose text the operator adds to the configuration. */
export function additionalConfigs(spec: PrometheusSpec): Reference[] {
  const fields = ['additionalScrapeConfigs', 'additionalAlertRelabelConfigs', 'additionalAlertManagerConfigs'] as const;
  return fields.flatMap((field) => secretAt(spec[field], 'spec', field));
}
