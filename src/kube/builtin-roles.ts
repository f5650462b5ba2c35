/** The roles and bindings that Kubernetes provides, cut down to the rights that a scrape can need. */
import type { Binding, Labels, PolicyRule, Role } from './core-shapes';

const AGGREGATE_TO = 'rbac.authorization.k8s.io/aggregate-to-';
const listAndWatch = (...resources: string[]): PolicyRule[] =>
  resources.map((resource) => ({
    apiGroups: [resource === 'endpointslices' ? 'discovery.k8s.io' : ''],
    resources: [resource],
    verbs: ['list', 'watch'],
  }));
const get = (...nonResourceURLs: string[]): PolicyRule[] => [{ nonResourceURLs, verbs: ['get'] }];
const aggregates = (name: string): Role => ({
  aggregationRule: { clusterRoleSelectors: [{ matchLabels: { [AGGREGATE_TO + name]: 'true' } }] },
});

export const REVIEW_RULES: PolicyRule[] = [
  { apiGroups: ['authentication.k8s.io'], resources: ['tokenreviews'], verbs: ['create'] },
  { apiGroups: ['authorization.k8s.io'], resources: ['subjectaccessreviews'], verbs: ['create'] },
];

const PUBLIC_PATHS = ['/healthz', '/livez', '/readyz', '/version', '/version/'];

export const BUILTIN_ROLES: Readonly<Record<string, Role & { labels?: Labels }>> = {
  'cluster-admin': {
    rules: [
      { apiGroups: ['*'], resources: ['*'], verbs: ['*'] },
      { nonResourceURLs: ['*'], verbs: ['*'] },
    ],
  },
  admin: aggregates('admin'),
  edit: { ...aggregates('edit'), labels: { [`${AGGREGATE_TO}admin`]: 'true' } },
  view: { ...aggregates('view'), labels: { [`${AGGREGATE_TO}edit`]: 'true' } },
  'system:aggregate-to-view': {
    rules: listAndWatch('services', 'endpoints', 'pods', 'endpointslices'),
    labels: { [`${AGGREGATE_TO}view`]: 'true' },
  },
  'system:auth-delegator': { rules: REVIEW_RULES },
  'system:monitoring': {
    rules: get('/healthz', '/healthz/*', '/livez', '/livez/*', '/readyz', '/readyz/*', '/metrics', '/metrics/slis'),
  },
  'system:basic-user': {},
  'system:public-info-viewer': { rules: get(...PUBLIC_PATHS) },
  'system:discovery': { rules: get(...PUBLIC_PATHS, '/api', '/api/*', '/apis', '/apis/*', '/openapi', '/openapi/*') },
  'system:kube-scheduler': { rules: [...REVIEW_RULES, ...listAndWatch('pods', 'services', 'nodes')] },
  'system:volume-scheduler': {},
  'system:kube-controller-manager': {
    rules: [...REVIEW_RULES, { apiGroups: ['*'], resources: ['*'], verbs: ['list', 'watch'] }],
  },
  'system:node-proxier': { rules: listAndWatch('services', 'endpoints', 'endpointslices', 'nodes') },
  'system:kube-dns': { rules: listAndWatch('services', 'endpoints') },
  'system:heapster': { rules: listAndWatch('pods', 'nodes') },
};

export const BUILTIN_BINDINGS: readonly Binding[] = ['system:discovery', 'system:public-info-viewer'].map((name) => ({
  roleRef: { kind: 'ClusterRole', name },
  subjects: [{ kind: 'Group', name: 'system:authenticated' }],
}));
