/** What the operator accepts in a monitor, and then stops the whole collector. */

import { DATA_KEY, sanitizeLabelName } from '../../kube/names';
import { MAX_MILLISECONDS, parseDuration } from '../../prometheus/duration';
import { LEGACY_LABEL_NAME } from '../../prometheus/label-names';
import {
  COUNT_FIELDS,
  type Endpoint,
  type MonitorSpec,
  type PrometheusSpec,
  RELABELING_LISTS,
  type ScrapeClass,
} from '../../prometheus/operator/shapes';
import { Regex } from '../../prometheus/regex';
import { isOlder, type NameScheme, relabelingRefusal } from '../../prometheus/relabel-defects';
import { parseSize } from '../../prometheus/size';
import { type Path, showPath } from '../../util/path';
import { referencesOf } from './rejections';

export interface LoadFailure {
  /** From the object's `spec`. */
  readonly path: Path;
  readonly text: string;
  readonly fix: string;
  /** Whether it is the operator that gives up. Otherwise Prometheus refuses what the operator writes. */
  readonly stopsOperator?: boolean;
}

export interface Reader {
  readonly settings?: PrometheusSpec;
  readonly scrapeClass?: ScrapeClass;
}

export function nameSchemeOf({ version, nameValidationScheme }: PrometheusSpec): NameScheme {
  if (isOlder(version, 3, 0)) return 'legacy';
  return nameValidationScheme === 'Legacy' && !isOlder(version, 3, 7) ? 'legacy-targets' : 'any';
}

/** The first such fault of a monitor in `namespace`. */
export function loadFailureOf(spec: MonitorSpec, namespace: string, reader: Reader = {}): LoadFailure | undefined {
  const { settings = {}, scrapeClass } = reader;
  const list = spec.endpoints ? 'endpoints' : 'podMetricsEndpoints';
  for (const [i, endpoint] of (spec[list] ?? []).entries()) {
    const failure =
      credentialsFailure(endpoint, scrapeClass) ??
      valueFailure(endpoint) ??
      relabelingFailure(endpoint, nameSchemeOf(settings)) ??
      assetFailure(endpoint, namespace);
    if (failure) return { ...failure, path: [list, i, ...failure.path] };
  }
  return commonFailure(spec, settings);
}

/** For the fields that a Prometheus has too, as defaults for its monitors. */
export function commonFailure(spec: MonitorSpec, settings: PrometheusSpec): LoadFailure | undefined {
  const { bodySizeLimit, scrapeProtocols } = spec;
  const negative = COUNT_FIELDS.find((field) => (spec[field] ?? 0) < 0);
  if (negative) return unreadableNumber([negative]);
  if (bodySizeLimit && parseSize(bodySizeLimit) === undefined) {
    const text = `bodySizeLimit "${bodySizeLimit}" is not a size that Prometheus can hold`;
    return { path: ['bodySizeLimit'], text, fix: 'write one such as 10MiB' };
  }
  // The operator leaves out the format that Prometheus 2 lacks, even if that empties the list.
  const readsProtocols = isOlder(settings.version, 3, 0) && !isOlder(settings.version, 2, 49);
  if (readsProtocols && scrapeProtocols?.join() === 'PrometheusText1.0.0') {
    const text = `scrapeProtocols has no format that Prometheus ${settings.version} knows`;
    return { path: ['scrapeProtocols'], text, fix: 'add PrometheusText0.0.4' };
  }
  return copiedLabelFailure(spec, nameSchemeOf(settings));
}

export function copiedLabelFailure(spec: MonitorSpec, names: NameScheme): LoadFailure | undefined {
  for (const field of ['targetLabels', 'podTargetLabels'] as const) {
    for (const [i, key] of (spec[field] ?? []).entries()) {
      if (key && (names === 'any' || LEGACY_LABEL_NAME.test(sanitizeLabelName(key)))) continue;
      const fix = 'remove it, or copy the label under another name with a relabeling';
      return { path: [field, i], text: `"${key}" in ${field} does not give a label name`, fix };
    }
  }
  return undefined;
}

function credentialsFailure(endpoint: Endpoint, scrapeClass?: ScrapeClass): LoadFailure | undefined {
  const { bearerTokenFile, bearerTokenSecret, authorization, basicAuth, oauth2 } = endpoint;
  if (bearerTokenFile && (bearerTokenSecret?.name || authorization || basicAuth || oauth2)) {
    const text = 'bearerTokenFile is set beside other credentials';
    return { path: ['bearerTokenFile'], text, fix: 'keep one of them' };
  }
  if (!scrapeClass?.authorization) return undefined;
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

export function valueFailure({ port, portNumber, targetPort, interval }: Endpoint): LoadFailure | undefined {
  const [field, name] = port || portNumber ? ['port', port] : ['targetPort', targetPort];
  if (typeof name === 'string' && Regex.of(name).error) {
    return { path: [field], text: `${field} "${name}" is not a valid regex`, fix: "write the port's name" };
  }
  if ((parseDuration(interval) ?? 0) <= MAX_MILLISECONDS) return undefined;
  return { path: ['interval'], text: `interval ${interval} is more than Prometheus can count`, fix: 'lower it' };
}

export function relabelingFailure(
  holder: Pick<Endpoint, 'relabelings' | 'metricRelabelings'>,
  names: NameScheme,
): LoadFailure | undefined {
  for (const list of RELABELING_LISTS) {
    for (const [i, rule] of (holder[list] ?? []).entries()) {
      if ((rule.modulus ?? 0) < 0) return unreadableNumber([list, i, 'modulus']);
      const refusal = relabelingRefusal(rule, names);
      if (refusal) return { path: [list, i], text: `${list}[${i}]: ${refusal.text}`, fix: refusal.fix };
    }
  }
  return undefined;
}

/** The operator copies each TLS file into a Secret of its own, under a key made of where it came from. */
function assetFailure(endpoint: Endpoint, namespace: string): LoadFailure | undefined {
  if (!endpoint.tlsConfig && !endpoint.oauth2) return undefined;
  for (const { path, ref } of referencesOf(endpoint)) {
    if (!path.includes('tlsConfig') || `0_${namespace}_${ref.name}_${ref.key}`.length <= DATA_KEY.maxLength) continue;
    const text = `the namespace, name and key in ${showPath(path)} are too long together for a key of a Secret`;
    return { path, text, fix: 'give that Secret or ConfigMap a shorter name', stopsOperator: true };
  }
  return undefined;
}

/** The CRDs allow a negative number where the operator's own types do not. */
function unreadableNumber(path: Path): LoadFailure {
  return { path, text: `${showPath(path)} is negative`, fix: 'use 0 or more', stopsOperator: true };
}
