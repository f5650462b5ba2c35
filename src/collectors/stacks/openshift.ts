/** The two collectors of openshift/cluster-monitoring-operator. */

import type { LabelSelector } from '../../kube/core-shapes';
import { operatedPrometheus, readingMonitors, selection } from '../operated';
import type { Preset } from '../preset';
import type { ScrapeClass } from '../profile';

const PLATFORM = 'openshift-monitoring';
const USER_WORKLOAD = 'openshift-user-workload-monitoring';
const PLATFORM_LABEL = 'openshift.io/cluster-monitoring';
const POLICY_GROUP = 'network.openshift.io/policy-group';
const PLATFORM_CA = '/etc/prometheus/configmaps/serving-certs-ca-bundle/service-ca.crt';
const PLATFORM_CLIENT = '/etc/prometheus/secrets/metrics-client-certs';
const PATHS = ['/metrics', '/metrics/slis'];
const MINIMAL_PROFILE = { key: 'monitoring.openshift.io/collection-profile', operator: 'NotIn', values: ['minimal'] };
/** The Prometheus for user workloads evaluates only the rules with this label. A Thanos Ruler evaluates the others. */
const LEAF_RULES = { 'openshift.io/prometheus-rule-evaluation-scope': 'leaf-prometheus' };
const OPTED_OUT = { key: 'openshift.io/user-monitoring', operator: 'NotIn', values: ['false'] };
const USER_NAMESPACES = { matchExpressions: [{ key: PLATFORM_LABEL, operator: 'NotIn', values: ['true'] }, OPTED_OUT] };

function prometheusIn(namespace: string, name: string, serviceCaFiles?: string[]) {
  const prometheus = operatedPrometheus(namespace, name, `prometheus-${name}`, 'openshift-monitoring');
  const namespaceLabels = { name: namespace, [PLATFORM_LABEL]: 'true', [POLICY_GROUP]: 'monitoring' };
  return { ...prometheus, pods: { ...prometheus.pods, namespaceLabels, serviceCaFiles } };
}

/** Neither Prometheus has a scrapeConfigSelector, and OpenShift offers no way to set one. */
function readingNoScrapeConfigs(monitors: LabelSelector, namespaces: LabelSelector, rules: LabelSelector) {
  const { reads, readsRules } = readingMonitors(monitors, namespaces, rules);
  const { ScrapeConfig, ...others } = reads;
  return { reads: others, readsRules };
}

const CLIENT_CERTIFICATE_CLASS: ScrapeClass = {
  name: 'tls-client-certificate-auth',
  tls: {
    ca: { file: PLATFORM_CA },
    certificate: { file: `${PLATFORM_CLIENT}/tls.crt` },
    key: { file: `${PLATFORM_CLIENT}/tls.key` },
  },
};

export const openShiftPlatform: Preset = {
  name: 'openshift-platform',
  build: () => ({
    ...prometheusIn(PLATFORM, 'k8s', [PLATFORM_CA]),
    ...readingNoScrapeConfigs(
      { matchExpressions: [MINIMAL_PROFILE] },
      { matchLabels: { [PLATFORM_LABEL]: 'true' } },
      {},
    ),
    settings: { scrapeClasses: [CLIENT_CERTIFICATE_CLASS] },
    rights: { discovers: ['default', 'kube-system', PLATFORM, USER_WORKLOAD], listsNodes: true, paths: PATHS },
  }),
};

export const openShiftUserWorkload: Preset = {
  name: 'openshift-user-workload',
  build: () => ({
    ...prometheusIn(USER_WORKLOAD, 'user-workload'),
    ...readingNoScrapeConfigs({ matchExpressions: [OPTED_OUT] }, USER_NAMESPACES, {
      matchLabels: LEAF_RULES,
      matchExpressions: [OPTED_OUT],
    }),
    rulerReads: selection('rule', { matchExpressions: [OPTED_OUT] }, USER_NAMESPACES),
    settings: {
      deniesFiles: true,
      staysInNamespace: true,
      enforcedNamespaceLabel: 'namespace',
      overridesHonorLabels: true,
      scrapeClasses: [{ name: 'global-config', isDefault: true }],
    },
    rights: { discovers: true, lacksIngresses: true, paths: PATHS },
  }),
};
