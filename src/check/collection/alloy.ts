/** Where Alloy reads a monitor otherwise than the operator does: internal/component/prometheus/operator/configgen. */

import { DEFAULT_TIMEOUT } from '../../collectors/presets';
import { parseDuration } from '../../prometheus/duration';
import { type Endpoint, type MonitorSpec, RELABELING_LISTS, type Relabeling } from '../../prometheus/operator/shapes';
import { actionOf, regexOf } from '../../prometheus/relabel';
import { relabelingDefect } from '../../prometheus/relabel-defects';
import { copiedLabelFailure, relabelingFailure, valueFailure } from './load-failures';
import type { Rejection } from './rejections';

/** The monitor without what Alloy ignores. */
export function asAlloyReads(spec: MonitorSpec): MonitorSpec {
  const { endpoints, podMetricsEndpoints } = spec;
  return {
    ...spec,
    scrapeClass: undefined,
    serviceDiscoveryRole: undefined,
    selectorMechanism: undefined,
    endpoints: endpoints?.map(endpointAsAlloyReads),
    podMetricsEndpoints: podMetricsEndpoints?.map(endpointAsAlloyReads),
  };
}

export function endpointAsAlloyReads(endpoint: Endpoint): Endpoint {
  const { tlsConfig, relabelings, metricRelabelings } = endpoint;
  const withDefaults = (rule: Relabeling) => ({
    ...rule,
    replacement: rule.replacement || undefined,
    separator: rule.separator || undefined,
  });
  return {
    ...endpoint,
    noProxy: undefined,
    proxyFromEnvironment: undefined,
    proxyConnectHeader: undefined,
    tlsConfig: tlsConfig && { ...tlsConfig, minVersion: undefined, maxVersion: undefined },
    relabelings: relabelings?.map(withDefaults),
    metricRelabelings: metricRelabelings?.map(withDefaults),
  };
}

/** Prometheus lowers its default timeout to a shorter interval. Alloy keeps it, and then refuses the pair. */
export function needsTimeout({ interval, scrapeTimeout }: Endpoint): boolean {
  return !scrapeTimeout && (parseDuration(interval) ?? Infinity) < (parseDuration(DEFAULT_TIMEOUT) as number);
}

/** Why Alloy drops the monitor for this endpoint, as it reads it. `isOnSpec` says where the path starts. */
export function alloyRejectionOf(spec: MonitorSpec, endpoint: Endpoint): (Rejection & { isOnSpec?: true }) | undefined {
  if (needsTimeout(endpoint)) {
    const text = `interval ${endpoint.interval} is shorter than the default timeout of ${DEFAULT_TIMEOUT}`;
    return { path: ['interval'], text, fix: `set scrapeTimeout: ${endpoint.interval}` };
  }
  for (const list of RELABELING_LISTS) {
    for (const [i, rule] of (endpoint[list] ?? []).entries()) {
      const defect = relabelingDefect(rule);
      if (defect) return { path: [list, i], text: `${list}[${i}]: ${defect}`, fix: 'correct or remove this rule' };
    }
  }
  const onSpec = copiedLabelFailure(spec, 'legacy-targets');
  if (onSpec) return { ...onSpec, isOnSpec: true };
  return valueFailure(endpoint) ?? relabelingFailure(endpoint, 'legacy-targets');
}

/** The rules of an endpoint, as it was written, that do something else under Alloy. */
export function* alloyMisreadingsOf(endpoint: Endpoint): Generator<Rejection> {
  for (const list of RELABELING_LISTS) {
    for (const [i, rule] of (endpoint[list] ?? []).entries()) {
      const misreading = misreadingOf(rule);
      if (misreading) yield { path: [list, i], text: `${list}[${i}]: ${misreading.text}`, fix: misreading.fix };
    }
  }
}

function misreadingOf(rule: Relabeling): { text: string; fix: string } | undefined {
  const { sourceLabels = [], regex = '(.*)', replacement, separator } = rule;
  const action = actionOf(rule);
  if (action === 'replace' && replacement === '' && sourceLabels.length && /\((?!\?[:is])/.test(regex || '(')) {
    const fix = 'use labeldrop, or a regex with no capturing group';
    return { text: 'Alloy reads an empty replacement as $1, and so keeps the label', fix };
  }
  if (separator === '' && sourceLabels.length > 1) {
    return { text: 'Alloy reads an empty separator as ";"', fix: 'remove separator, and allow for ";" in the regex' };
  }
  const readsSlices = sourceLabels.length > 0 && sourceLabels.every((name) => name.includes('_endpointslice_'));
  if (action === 'keep' && readsSlices && !regexOf(rule).test(sourceLabels.map(() => '').join(';'))) {
    const fix = 'use the __meta_kubernetes_endpoint_ or __meta_kubernetes_service_ labels';
    return { text: 'Alloy discovers through Endpoints, so no target has these EndpointSlice labels', fix };
  }
  return undefined;
}
