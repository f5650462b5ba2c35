/** What a Prometheus object says about the jobs that it selects. */

import type { RuleList } from '../../prometheus/job';
import { readAuthorization, readTls, tlsPathOf } from '../../prometheus/operator/connection';
import { endpointsRoleOf, RULE_LIST_NAMES } from '../../prometheus/operator/shapes';
import { isOlder } from '../../prometheus/version';
import { own } from '../../util/collections';
import type { CollectorLimit, LimitName, ScrapeClass, ScrapeSettings } from '../settings';
import { LIMIT_NAMES, limitValue } from '../settings';
import type { PrometheusSpec, ScrapeClassSpec } from './prometheus-shape';

const KIND_OF_RESOURCE: Record<string, string> = { servicemonitors: 'ServiceMonitor', podmonitors: 'PodMonitor' };

export function settingsOfPrometheus(spec: PrometheusSpec): ScrapeSettings {
  return {
    version: spec.version,
    interval: spec.scrapeInterval,
    timeout: spec.scrapeTimeout,
    role: endpointsRoleOf(spec.serviceDiscoveryRole),
    copiedPodLabels: spec.podTargetLabels,
    limits: Object.fromEntries(LIMIT_NAMES.map((name) => [name, limitOf(spec, name)])),
    scrapeClasses: (spec.scrapeClasses ?? []).map(readScrapeClass),
    deniesFiles: spec.arbitraryFSAccessThroughSMs?.deny,
    staysInNamespace: spec.ignoreNamespaceSelectors,
    overridesHonorLabels: spec.overrideHonorLabels,
    enforcedNamespaceLabel: spec.enforcedNamespaceLabel,
    exemptJobs: spec.excludedFromEnforcement?.map(({ resource = '', namespace, name }) => ({
      kind: own(KIND_OF_RESOURCE, resource) ?? resource,
      namespace,
      name,
    })),
    writesLegacyNames: writesLegacyNames(spec),
  };
}

export function writesLegacyNames({ version, nameValidationScheme }: PrometheusSpec): boolean {
  return nameValidationScheme === 'Legacy' && !isOlder(version, 3, 7);
}

function limitOf(spec: PrometheusSpec, name: LimitName): CollectorLimit {
  const read = (field: LimitName | `enforced${Capitalize<LimitName>}`) => {
    const value = limitValue(spec[field]);
    return value ? { value, field, path: ['spec', field] } : undefined;
  };
  const cap = read(`enforced${name.replace(/^./, (first) => first.toUpperCase()) as Capitalize<LimitName>}`);
  // The operator gives each monitor the enforced body size, which then hides the collector's own.
  const isInherited = !isOlder(spec.version, 2, 45) && !(cap && name === 'bodySizeLimit');
  return { cap, usual: isInherited ? read(name) : undefined };
}

function readScrapeClass(spec: ScrapeClassSpec, position: number): ScrapeClass {
  const tls = spec.tlsConfig && readTls(spec.tlsConfig);
  return {
    name: spec.name ?? '',
    isDefault: spec.default,
    tls,
    credentials: spec.authorization && readAuthorization(spec.authorization),
    targetRules: spec.relabelings,
    seriesRules: spec.metricRelabelings,
    attachesNodes: spec.attachMetadata?.node,
    location: {
      at: ['spec', 'scrapeClasses', position],
      pathOf: (field) => tlsPathOf(tls, field) ?? [RULE_LIST_NAMES[field as RuleList]],
    },
  };
}
