/** What each kind of collector is and needs. The constructs write from these facts, and the checker reads with them. */

import { type LabelSelector, type Labels, stringMap, strings } from '../kube/core-shapes';
import { DNS_LABEL, DNS_SUBDOMAIN, LABEL_KEY, LABEL_VALUE } from '../kube/names';
import { DURATION } from '../prometheus/duration';
import type { PrometheusSpec } from '../prometheus/operator/shapes';
import { own } from '../util/collections';
import { showPath } from '../util/path';
import { conform, type Shaped } from '../util/shape';

export const descriptorShape = {
  preset: 'string',
  namespace: 'string',
  release: 'string',
  name: 'string',
  serviceAccountName: 'string',
  monitorLabels: stringMap,
  ruleLabels: stringMap,
  podLabels: stringMap,
  allowFileAccess: 'boolean',
  clusterWideDiscovery: 'boolean',
  ignoreNamespaceSelectors: 'boolean',
  overrideHonorLabels: 'boolean',
  enforcedNamespaceLabel: 'string',
  scrapeInterval: DURATION,
  scrapeClasses: strings,
} as const;

/** A preset's name and options: the form in which a collector is stored in an annotation or typed after a flag. */
export type Descriptor = Shaped<typeof descriptorShape>;

/** The operator's interval for a collector that sets none. */
export const DEFAULT_INTERVAL = '30s';
export const DEFAULT_TIMEOUT = '10s';

export interface CollectorProfile {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  /** Its settings, in the terms of a Prometheus object. */
  readonly spec: PrometheusSpec;
  /** The labels by which a NetworkPolicy of ours admits its pods. */
  readonly podLabels: Labels;
  /** Further labels of its pods and of its namespace, by which others' policies may select it. */
  readonly otherPodLabels?: Labels;
  readonly namespaceLabels?: Labels;
  readonly monitorLabels: Labels;
  readonly ruleLabels: Labels;
  /** Where its own installation lets it list targets: everywhere, or in these namespaces. */
  readonly discovers: true | readonly string[];
  /** Whether that right covers EndpointSlices and not Endpoints. */
  readonly lacksEndpoints?: boolean;
  /** The URL paths that its own installation lets it get. */
  readonly reads: readonly string[];
  readonly listsNodes?: boolean;
  /** Whether `spec.scrapeClasses` is all there can be. */
  readonly hasFixedClasses?: boolean;
  /** Files that it holds, with the OpenShift service CA in them. */
  readonly serviceCaFiles?: readonly string[];
  /** Whether it reads monitors with Alloy's code, and not with the operator's. */
  readonly isAlloy?: boolean;
  /** Whether the user described it, so that it stands for no known stack. */
  readonly isCustom?: boolean;
}

/** The labels that the operator gives the pods of a Prometheus, PrometheusAgent, Alertmanager or ThanosRuler. */
export function operatorPodLabels(kind: string, name: string): Labels {
  const app = kind.replace(/\B[A-Z]/, '-$&').toLowerCase();
  return {
    'app.kubernetes.io/name': app,
    'app.kubernetes.io/instance': name,
    'app.kubernetes.io/managed-by': 'prometheus-operator',
    ...(kind !== 'PrometheusAgent' && { [app]: name }),
    ...(kind.startsWith('Prometheus') && { 'operator.prometheus.io/name': name, 'operator.prometheus.io/shard': '0' }),
  };
}

function partOf(stack: string, name: string): Labels {
  const labels = { 'app.kubernetes.io/component': 'prometheus', 'app.kubernetes.io/part-of': stack };
  return { ...operatorPodLabels('Prometheus', name), ...labels };
}

function selecting(monitors: LabelSelector, namespaces: LabelSelector = {}, rules = monitors): PrometheusSpec {
  return {
    ruleSelector: rules,
    ruleNamespaceSelector: namespaces,
    serviceMonitorSelector: monitors,
    podMonitorSelector: monitors,
    serviceMonitorNamespaceSelector: namespaces,
    podMonitorNamespaceSelector: namespaces,
  };
}

function prometheus(
  namespace: string,
  name: string,
  spec: PrometheusSpec,
  rest: Partial<CollectorProfile>,
): CollectorProfile {
  const podLabels = { 'app.kubernetes.io/name': 'prometheus', 'app.kubernetes.io/instance': name };
  const defaults = { podLabels, monitorLabels: {}, ruleLabels: {}, discovers: true, reads: ['/metrics'] } as const;
  return { kind: 'Prometheus', namespace, name, spec, ...defaults, ...rest };
}

/** Helm's usual name for a release of a chart. */
function fullName(release: string, chart: string, max: number): string {
  return (release.includes(chart) ? release : `${release}-${chart}`).slice(0, max).replace(/-$/, '');
}

const PLATFORM_LABEL = 'openshift.io/cluster-monitoring';
const PLATFORM_CA = '/etc/prometheus/configmaps/serving-certs-ca-bundle/service-ca.crt';
const PLATFORM_CLIENT = '/etc/prometheus/secrets/metrics-client-certs';
const WITH_SLIS = ['/metrics', '/metrics/slis'];
const MINIMAL_PROFILE = { key: 'monitoring.openshift.io/collection-profile', operator: 'NotIn', values: ['minimal'] };
/** User workload monitoring gives all other rules to a Thanos Ruler. */
const LEAF_RULES = { 'openshift.io/prometheus-rule-evaluation-scope': 'leaf-prometheus' };
const OPTED_OUT = { key: 'openshift.io/user-monitoring', operator: 'NotIn', values: ['false'] };

function onOpenShift(namespace: string, name: string): Partial<CollectorProfile> {
  return {
    hasFixedClasses: true,
    reads: WITH_SLIS,
    otherPodLabels: partOf('openshift-monitoring', name),
    namespaceLabels: { name: namespace, [PLATFORM_LABEL]: 'true', 'network.openshift.io/policy-group': 'monitoring' },
  };
}

interface Preset {
  readonly required?: readonly (keyof Descriptor)[];
  readonly optional?: readonly (keyof Descriptor)[];
  build(options: Descriptor): CollectorProfile;
}

const PRESETS: Readonly<Record<string, Preset>> = {
  'kube-prometheus': {
    optional: ['namespace'],
    build: ({ namespace = 'monitoring' }) =>
      prometheus(
        namespace,
        'k8s',
        { ...selecting({}), serviceAccountName: 'prometheus-k8s', serviceDiscoveryRole: 'EndpointSlice' },
        {
          discovers: ['default', 'kube-system', namespace],
          lacksEndpoints: true,
          reads: WITH_SLIS,
          otherPodLabels: partOf('kube-prometheus', 'k8s'),
        },
      ),
  },
  'kube-prometheus-stack': {
    required: ['release', 'namespace'],
    optional: ['name', 'serviceAccountName'],
    build({ release = '', namespace = '', ...overrides }) {
      const derived = `${fullName(release, 'kube-prometheus-stack', 26)}-prometheus`;
      const { name = derived, serviceAccountName = derived } = overrides;
      const spec = { ...selecting({ matchLabels: { release } }), serviceAccountName };
      return prometheus(namespace, name, spec, {
        monitorLabels: { release },
        ruleLabels: { release },
        listsNodes: true,
        reads: ['/metrics', '/metrics/cadvisor'],
        otherPodLabels: operatorPodLabels('Prometheus', name),
      });
    },
  },
  'openshift-platform': {
    build: () =>
      prometheus(
        'openshift-monitoring',
        'k8s',
        {
          ...selecting({ matchExpressions: [MINIMAL_PROFILE] }, { matchLabels: { [PLATFORM_LABEL]: 'true' } }, {}),
          serviceAccountName: 'prometheus-k8s',
          scrapeClasses: [
            {
              name: 'tls-client-certificate-auth',
              tlsConfig: {
                caFile: PLATFORM_CA,
                certFile: `${PLATFORM_CLIENT}/tls.crt`,
                keyFile: `${PLATFORM_CLIENT}/tls.key`,
              },
            },
          ],
        },
        {
          discovers: ['default', 'kube-system', 'openshift-monitoring', 'openshift-user-workload-monitoring'],
          ...onOpenShift('openshift-monitoring', 'k8s'),
          listsNodes: true,
          serviceCaFiles: [PLATFORM_CA],
        },
      ),
  },
  'openshift-user-workload': {
    build: () =>
      prometheus(
        'openshift-user-workload-monitoring',
        'user-workload',
        {
          ...selecting(
            { matchExpressions: [OPTED_OUT] },
            { matchExpressions: [{ key: PLATFORM_LABEL, operator: 'NotIn', values: ['true'] }, OPTED_OUT] },
            { matchLabels: LEAF_RULES, matchExpressions: [OPTED_OUT] },
          ),
          serviceAccountName: 'prometheus-user-workload',
          arbitraryFSAccessThroughSMs: { deny: true },
          ignoreNamespaceSelectors: true,
          enforcedNamespaceLabel: 'namespace',
          overrideHonorLabels: true,
          scrapeClasses: [{ name: 'global-config', default: true }],
        },
        onOpenShift('openshift-user-workload-monitoring', 'user-workload'),
      ),
  },
  alloy: {
    required: ['namespace'],
    optional: ['release', 'serviceAccountName', 'monitorLabels', 'allowFileAccess'],
    build({ namespace = '', release = 'alloy', serviceAccountName, monitorLabels = {}, allowFileAccess }) {
      const name = fullName(release, 'alloy', 63);
      const spec = {
        ...selecting({ matchLabels: monitorLabels }),
        serviceAccountName: serviceAccountName ?? name,
        arbitraryFSAccessThroughSMs: { deny: !allowFileAccess },
        scrapeInterval: '1m',
      };
      const podLabels = { 'app.kubernetes.io/name': 'alloy', 'app.kubernetes.io/instance': release };
      const facts = { kind: 'Alloy', isAlloy: true, hasFixedClasses: true, listsNodes: true };
      return prometheus(namespace, name, spec, { ...facts, podLabels, monitorLabels });
    },
  },
  custom: {
    required: ['namespace', 'serviceAccountName'],
    optional: Object.keys(descriptorShape) as (keyof Descriptor)[],
    build(options) {
      const { namespace = '', serviceAccountName = '', monitorLabels = {}, podLabels = {} } = options;
      const { ignoreNamespaceSelectors, overrideHonorLabels, enforcedNamespaceLabel, scrapeInterval } = options;
      const { ruleLabels = monitorLabels } = options;
      const spec = {
        ...selecting({ matchLabels: monitorLabels }, {}, { matchLabels: ruleLabels }),
        ...{
          serviceAccountName,
          ignoreNamespaceSelectors,
          overrideHonorLabels,
          enforcedNamespaceLabel,
          scrapeInterval,
        },
        arbitraryFSAccessThroughSMs: { deny: options.allowFileAccess === false },
        scrapeClasses: options.scrapeClasses?.map((name) => ({ name })),
      };
      return prometheus(namespace, options.name ?? serviceAccountName, spec, {
        podLabels,
        monitorLabels,
        ruleLabels,
        isCustom: true,
        discovers: options.clusterWideDiscovery || [],
        reads: [],
      });
    },
  },
};

export const PRESET_NAMES = Object.keys(PRESETS);

export function collectorId({ kind, namespace, name }: CollectorProfile): string {
  return `${kind}/${namespace}/${name}`;
}

/** Throws an error that says what is wrong with the descriptor. */
export function profileOf(input: unknown): CollectorProfile {
  const { value: options, defects } = conform(input, descriptorShape, true);
  const preset = own(PRESETS, options.preset ?? '');
  if (!preset) throw new Error(`"${options.preset ?? ''}" is not a collector; use one of ${PRESET_NAMES.join(', ')}`);
  const refuse = (text: string) => new Error(`collector ${options.preset}: ${text}`);

  const { required = [], optional = [] } = preset;
  const known = new Set<string>([...required, ...optional]);
  known.delete('preset');
  const extra = Object.entries(input as object).find(
    ([key, value]) => value != null && key !== 'preset' && !known.has(key),
  );
  if (extra) throw refuse(`"${extra[0]}" is not an option; it takes ${[...known].join(', ') || 'none'}`);
  if (defects[0]) throw refuse(`${showPath(defects[0].path)} ${defects[0].text}`);
  const missing = required.filter((key) => !options[key]);
  if (missing.length) throw refuse(`no ${missing.join(' or ')} is given; pass the value that it was installed with`);

  const { namespace, release, name, serviceAccountName, monitorLabels, ruleLabels, podLabels } = options;
  const labels = [monitorLabels, ruleLabels, podLabels].flatMap((map) => Object.entries(map ?? {}));
  const names = [
    ['namespace', namespace, DNS_LABEL] as const,
    ['release', release, DNS_SUBDOMAIN] as const,
    ['release', release, LABEL_VALUE] as const,
    ['name', name, DNS_SUBDOMAIN] as const,
    ['serviceAccountName', serviceAccountName, DNS_SUBDOMAIN] as const,
    ...labels.flatMap(([key, value]) => [
      ['label key', key, LABEL_KEY] as const,
      ['label value', value, LABEL_VALUE] as const,
    ]),
  ];
  for (const [what, value, rule] of names) {
    if (value !== undefined && !rule.test(value)) throw refuse(`${what} "${value}" is not valid; use ${rule.allows}`);
  }
  return preset.build(options);
}

/** Whether the collector's own installation lets it list targets in a namespace, or with none, in all. */
export function discoversIn({ discovers }: CollectorProfile, namespace: string | undefined): boolean {
  return discovers === true || (namespace !== undefined && discovers.includes(namespace));
}
