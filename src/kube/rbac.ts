/** Answers access reviews for ServiceAccounts, from roles and bindings and those that Kubernetes provides. */

import { append, cached, FEW_RESULTS, gather, lazy, memoized } from '../util/collections';
import { type Maybe, some } from '../util/maybe';
import type { Binding, Labels, PolicyRule, Role } from './core-shapes';
import { LabelIndex, requirementsOf, selects } from './selector';

export interface Account {
  readonly namespace: string;
  readonly name: string;
}

/** A request for a resource, or with `path` for a non-resource URL. With no namespace it is cluster-wide. */
export interface Request {
  readonly verb: string;
  readonly path?: string;
  readonly group?: string;
  readonly resource?: string;
  readonly namespace?: string;
  /** The one object that the request asks for, by its URL or by a field selector. */
  readonly name?: string;
}

interface RbacObject<T> {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  readonly labels: Labels;
  readonly body: T;
}

type RoleRef = NonNullable<Binding['roleRef']>;

/** The scope of a ClusterRoleBinding. A RoleBinding's scope is its namespace, which is empty if it is unstated. */
const CLUSTER = '*';
const ACCOUNT_PREFIX = 'User system:serviceaccount:';
const GROUP_PREFIX = 'Group system:serviceaccounts:';
const EVERY_ACCOUNT = ['Group system:serviceaccounts', 'Group system:authenticated'];
/** Answers are cached for a subject with this many roles or more, as a collector may have thousands. */
const MANY_ROLES = 8;

export class Rbac {
  private readonly roles = new Map<string, RbacObject<Role>>();
  private readonly clusterRoles = new Map<string, RbacObject<Role>>();
  /** Role references by scope, then by subject. */
  private readonly grants = new Map<string, Map<string, RoleRef[]>>();
  /** Only messages and unstated namespaces need this index. */
  private readonly subjects = lazy(() => indexSubjects(this.grants));
  private readonly subjectsFor = memoized(
    (account: Account) => [user(account), group(account.namespace), ...EVERY_ACCOUNT],
    FEW_RESULTS,
  );
  private readonly byLabel = lazy(() => new LabelIndex([...this.clusterRoles.values()], ({ labels }) => labels));
  private readonly aggregated = new Map<string, PolicyRule[]>();
  private readonly answers = new Map<string, Maybe>();

  constructor(roles: Iterable<RbacObject<Role>>, bindings: Iterable<RbacObject<Binding>>) {
    for (const [name, { labels = {}, ...body }] of Object.entries(BUILTIN_ROLES)) {
      this.clusterRoles.set(name, { kind: 'ClusterRole', namespace: '', name, labels, body });
    }
    for (const role of roles) {
      if (role.kind === 'ClusterRole') this.clusterRoles.set(role.name, role);
      else this.roles.set(`${role.namespace}/${role.name}`, role);
    }
    for (const body of BUILTIN_BINDINGS) this.bind(CLUSTER, body);
    for (const { kind, namespace, body } of bindings) this.bind(kind === 'RoleBinding' ? namespace : CLUSTER, body);
  }

  /** The answer is undefined if it depends on an unstated namespace, or on a system role that we do not list. */
  allows(account: Account, request: Request): Maybe {
    const clusterWide = this.allowsIn(CLUSTER, account, request);
    if (clusterWide || request.namespace === undefined) return clusterWide;
    const local = this.allowsIn(request.namespace, account, request);
    if (local) return true;
    // An unstated namespace may turn out to be any other, so a grant across the two is possible but never sure.
    const possibleScopes = request.namespace ? [''] : (this.subjects().scopesBySubject.get(user(account)) ?? []);
    const possible = some(possibleScopes, (scope) => this.allowsIn(scope, account, request));
    return [clusterWide, local, possible].every((answer) => answer === false) ? false : undefined;
  }

  /** All the rules that are bound to the account or its namespace's group. Undefined if a role is not known. */
  rulesOf(account: Account): PolicyRule[] | undefined {
    const lists = gather([user(account), group(account.namespace)], (subject) =>
      gather(this.subjects().scopesBySubject.get(subject) ?? [], (scope) => {
        const refs = this.grants.get(scope)?.get(subject);
        return refs?.map((ref) => this.rulesIn(ref, scope));
      }),
    );
    return lists.every((rules) => !!rules) ? lists.flat() : undefined;
  }

  /** The accounts of a namespace that some binding names. */
  subjectsIn(namespace: string): readonly Account[] {
    return this.subjects().accountsByNamespace.get(namespace) ?? [];
  }

  /** The namespaces in which bindings name an account of this name. */
  namespacesOf(name: string): readonly string[] {
    return this.subjects().namespacesByName.get(name) ?? [];
  }

  private bind(scope: string, { roleRef, subjects = [] }: Binding): void {
    const bySubject = cached(this.grants, scope, () => new Map<string, RoleRef[]>());
    for (const { kind, name = '', namespace = '' } of subjects) {
      const account = { namespace: namespace || scope, name };
      if (!roleRef || (kind === 'ServiceAccount' && account.namespace === CLUSTER)) continue;
      append(bySubject, kind === 'ServiceAccount' ? user(account) : `${kind} ${name}`, roleRef);
    }
  }

  private allowsIn(scope: string, account: Account, request: Request): Maybe {
    if (!this.grants.has(scope)) return false;
    const isGranted = (subject: string) => this.grantedTo(subject, scope, request);
    const answer = some(this.subjectsFor(account), isGranted);
    if (answer !== false) return answer;
    // Where the account or a subject has no stated namespace, the two may turn out to be the same.
    const namespaces = account.namespace
      ? ['']
      : [...this.namespacesOf(account.name), ...this.subjects().groupNamespaces];
    const possible = gather(namespaces, (namespace) => [user({ namespace, name: account.name }), group(namespace)]);
    return some(possible, isGranted) === false ? false : undefined;
  }

  private grantedTo(subject: string, scope: string, request: Request): Maybe {
    const refs = this.grants.get(scope)?.get(subject);
    if (!refs) return false;
    const decide = () => some(refs, (ref) => this.roleAllows(ref, scope, request));
    if (refs.length < MANY_ROLES) return decide();
    const key = [subject, scope, request.verb, request.path, request.group, request.resource, request.name].join('\n');
    return cached(this.answers, key, decide);
  }

  private rulesIn({ kind, name = '' }: RoleRef, scope: string): PolicyRule[] | undefined {
    return kind === 'Role' ? this.roles.get(`${scope}/${name}`)?.body.rules : this.clusterRules(name);
  }

  private roleAllows(ref: RoleRef, scope: string, request: Request): Maybe {
    const rules = this.rulesIn(ref, scope);
    if (!rules) return ref.kind === 'ClusterRole' && ref.name?.startsWith('system:') ? undefined : false;
    return rules.some((rule) => ruleAllows(rule, request));
  }

  /** The aggregation controller overwrites a role's own rules, unless the roles that it selects have none. */
  private clusterRules(name: string): PolicyRule[] | undefined {
    const root = this.clusterRoles.get(name);
    if (!root?.body.aggregationRule) return root && (root.body.rules ?? []);
    return cached(this.aggregated, name, () => {
      const leaves = this.aggregatedBy(root).filter((role) => !this.aggregatedBy(role).length);
      return (leaves.length ? leaves : [root]).flatMap(({ body }) => body.rules ?? []);
    });
  }

  /** The roles that `root` aggregates, at any depth, leaving out itself and those with no rules. */
  private aggregatedBy(root: RbacObject<Role>): RbacObject<Role>[] {
    const reached = new Set([root]);
    for (const { body } of reached) {
      for (const selector of body.aggregationRule?.clusterRoleSelectors ?? []) {
        const candidates = this.byLabel().candidates(requirementsOf(selector));
        for (const role of candidates) if (selects(selector, role)) reached.add(role);
      }
    }
    return [...reached].filter((role) => role !== root && role.body.rules?.length);
  }
}

function indexSubjects(grants: ReadonlyMap<string, ReadonlyMap<string, unknown>>) {
  const scopesBySubject = new Map<string, string[]>();
  for (const [scope, bySubject] of grants) {
    for (const subject of bySubject.keys()) append(scopesBySubject, subject, scope);
  }
  // The namespaces whose accounts are bound as a group, and those in which an account of each name is bound.
  const groupNamespaces: string[] = [];
  const namespacesByName = new Map<string, string[]>();
  const accountsByNamespace = new Map<string, Account[]>();
  for (const subject of scopesBySubject.keys()) {
    if (subject.startsWith(GROUP_PREFIX)) groupNamespaces.push(subject.slice(GROUP_PREFIX.length));
    if (!subject.startsWith(ACCOUNT_PREFIX)) continue;
    const [namespace = '', name = ''] = subject.slice(ACCOUNT_PREFIX.length).split(':');
    append(namespacesByName, name, namespace);
    append(accountsByNamespace, namespace, { namespace, name });
  }
  return { scopesBySubject, groupNamespaces, namespacesByName, accountsByNamespace };
}

function user({ namespace, name }: Account): string {
  return `${ACCOUNT_PREFIX}${namespace}:${name}`;
}

function group(namespace: string): string {
  return GROUP_PREFIX + namespace;
}

/** Whether a pattern, which may end in `*`, covers a URL path. */
export function pathCovers(pattern: string, path: string): boolean {
  let end = pattern.length;
  while (pattern[end - 1] === '*') end--;
  return pattern === path || (end < pattern.length && path.startsWith(pattern.slice(0, end)));
}

function ruleAllows(rule: PolicyRule, { verb, path, group = '', resource = '', name = '' }: Request): boolean {
  if (!includesOrWildcard(rule.verbs, verb)) return false;
  if (path !== undefined) return !!rule.nonResourceURLs?.some((pattern) => pathCovers(pattern, path));
  // The API server compares a request that names no object as one for the empty name.
  const coversName = !rule.resourceNames?.length || rule.resourceNames.includes(name);
  return coversName && includesOrWildcard(rule.apiGroups, group) && includesOrWildcard(rule.resources, resource);
}

function includesOrWildcard(values: readonly string[] | undefined, value: string): boolean {
  return !!values && (values.includes(value) || values.includes('*'));
}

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

/** The roles that Kubernetes provides, cut down to the rights that a scrape can need. */
const BUILTIN_ROLES: Readonly<Record<string, Role & { labels?: Labels }>> = {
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
  'system:aggregate-to-edit': {
    rules: [{ apiGroups: [''], resources: ['pods'], verbs: ['patch', 'update'] }],
    labels: { [`${AGGREGATE_TO}edit`]: 'true' },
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

const BUILTIN_BINDINGS: readonly Binding[] = ['system:discovery', 'system:public-info-viewer'].map((name) => ({
  roleRef: { kind: 'ClusterRole', name },
  subjects: [{ kind: 'Group', name: 'system:authenticated' }],
}));
