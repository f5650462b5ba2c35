import { append, cached, gather, IN_HAND, memoized } from '../util/collections';
import { both, type Maybe, some } from '../util/maybe';
import { BUILTIN_BINDINGS, BUILTIN_ROLES } from './builtin-roles';
import type { Binding, Labels, PolicyRule, Role } from './core-shapes';
import { LabelIndex } from './label-index';
import { requirementsOf, selects } from './selector';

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
}

interface Named<T> {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  readonly labels: Labels;
  readonly body: T;
}

type RoleRef = NonNullable<Binding['roleRef']>;

/** Who is bound. Only unstated namespaces and messages need it. */
interface Directory {
  /** The namespaces in which an account of this name is a subject. */
  readonly homes: Map<string, string[]>;
  readonly accounts: Map<string, Account[]>;
  readonly groupHomes: string[];
  /** Where each subject has grants. */
  readonly scopes: Map<string, string[]>;
}

const CLUSTER = '*';
const ACCOUNT_PREFIX = 'User system:serviceaccount:';
const GROUP_PREFIX = 'Group system:serviceaccounts:';
const EVERY_ACCOUNT = ['Group system:serviceaccounts', 'Group system:authenticated'];

/** Answers access reviews for ServiceAccounts from a set of roles and bindings. */
export class Rbac {
  private readonly roles = new Map<string, Named<Role>>();
  private readonly clusterRoles = new Map<string, Named<Role>>();
  /** Role references by the namespace in which they apply, then by subject. */
  private readonly grants = new Map<string, Map<string, RoleRef[]>>();
  private directory?: Directory;
  private readonly namesOf = memoized(
    (account: Account) => [user(account), group(account.namespace), ...EVERY_ACCOUNT],
    IN_HAND,
  );
  private readonly aggregated = new Map<string, PolicyRule[]>();
  private byLabel?: LabelIndex<Named<Role>>;
  private readonly answers = new Map<string, Maybe>();

  constructor(roles: Iterable<Named<Role>>, bindings: Iterable<Named<Binding>>) {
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

  /** Undefined where the answer rests on a namespace that is not stated, or on a system role that we do not list. */
  allows(account: Account, request: Request): Maybe {
    const clusterWide = this.allowsIn(CLUSTER, account, request);
    if (clusterWide || request.namespace === undefined) return clusterWide;
    const local = this.allowsIn(request.namespace, account, request);
    if (local) return true;
    const elsewhere = request.namespace ? [''] : (this.subjects().scopes.get(user(account)) ?? []);
    const unplaced = both(
      some(elsewhere, (scope) => this.allowsIn(scope, account, request)),
      undefined,
    );
    return some([clusterWide, local, unplaced], (answer) => answer);
  }

  /** The accounts of a namespace that some binding names. */
  subjectsIn(namespace: string): readonly Account[] {
    return this.subjects().accounts.get(namespace) ?? [];
  }

  /** The namespaces in which bindings name an account of this name. */
  namespacesOf(name: string): readonly string[] {
    return this.subjects().homes.get(name) ?? [];
  }

  private bind(scope: string, { roleRef, subjects = [] }: Binding): void {
    const bySubject = cached(this.grants, scope, () => new Map<string, RoleRef[]>());
    for (const { kind, name = '', namespace = '' } of subjects) {
      const home = namespace || scope;
      if (!roleRef || (kind === 'ServiceAccount' && home === CLUSTER)) continue;
      append(bySubject, kind === 'ServiceAccount' ? user({ namespace: home, name }) : `${kind} ${name}`, roleRef);
    }
  }

  private subjects(): Directory {
    if (this.directory) return this.directory;
    const directory: Directory = { homes: new Map(), accounts: new Map(), groupHomes: [], scopes: new Map() };
    for (const [scope, bySubject] of this.grants)
      for (const key of bySubject.keys()) append(directory.scopes, key, scope);
    for (const key of directory.scopes.keys()) {
      if (key.startsWith(GROUP_PREFIX)) directory.groupHomes.push(key.slice(GROUP_PREFIX.length));
      if (!key.startsWith(ACCOUNT_PREFIX)) continue;
      const [namespace = '', name = ''] = key.slice(ACCOUNT_PREFIX.length).split(':');
      append(directory.homes, name, namespace);
      append(directory.accounts, namespace, { namespace, name });
    }
    this.directory = directory;
    return directory;
  }

  private allowsIn(scope: string, account: Account, request: Request): Maybe {
    if (!this.grants.has(scope)) return false;
    const isGranted = (subject: string) => this.grantedTo(subject, scope, request);
    const answer = some(this.namesOf(account), isGranted);
    if (answer !== false) return answer;
    const homes = account.namespace ? [''] : [...this.namespacesOf(account.name), ...this.subjects().groupHomes];
    const possible = gather(homes, (namespace) => [user({ namespace, name: account.name }), group(namespace)]);
    return both(some(possible, isGranted), undefined);
  }

  private grantedTo(subject: string, scope: string, request: Request): Maybe {
    const refs = this.grants.get(scope)?.get(subject);
    if (!refs) return false;
    const decide = () =>
      some(refs, ({ kind, name = '' }) => {
        const rules = kind === 'Role' ? this.roles.get(`${scope}/${name}`)?.body.rules : this.clusterRules(name);
        if (!rules) return kind === 'ClusterRole' && name.startsWith('system:') ? undefined : false;
        return rules.some((rule) => ruleAllows(rule, request));
      });
    // A collector may be bound to thousands of roles, and is asked about once for each scrape.
    if (refs.length < 8) return decide();
    return cached(
      this.answers,
      [subject, scope, request.verb, request.path, request.group, request.resource].join('\n'),
      decide,
    );
  }

  /** The aggregation controller overwrites a role's own rules, unless it gathers none. */
  private clusterRules(name: string): PolicyRule[] | undefined {
    const root = this.clusterRoles.get(name);
    if (!root?.body.aggregationRule) return root && (root.body.rules ?? []);
    return cached(this.aggregated, name, () => {
      const kept = this.gatheredBy(root).filter((role) => !this.gatheredBy(role).length);
      return (kept.length ? kept : [root]).flatMap(({ body }) => body.rules ?? []);
    });
  }

  /** The other roles with rules that a role aggregates, at any depth. */
  private gatheredBy(root: Named<Role>): Named<Role>[] {
    this.byLabel ??= new LabelIndex([...this.clusterRoles.values()], ({ labels }) => labels);
    const reached = new Set([root]);
    for (const { body } of reached) {
      for (const selector of body.aggregationRule?.clusterRoleSelectors ?? []) {
        for (const role of this.byLabel.candidates(requirementsOf(selector)))
          if (selects(selector, role)) reached.add(role);
      }
    }
    return [...reached].filter((role) => role !== root && role.body.rules?.length);
  }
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

function ruleAllows(rule: PolicyRule, { verb, path, group = '', resource = '' }: Request): boolean {
  if (!lists(rule.verbs, verb)) return false;
  if (path !== undefined) return !!rule.nonResourceURLs?.some((pattern) => pathCovers(pattern, path));
  // Lists, watches and creates name no object, which the API server compares as the empty name.
  const isForAnyName = !rule.resourceNames?.length || rule.resourceNames.includes('');
  return isForAnyName && lists(rule.apiGroups, group) && lists(rule.resources, resource);
}

function lists(values: readonly string[] | undefined, value: string): boolean {
  return !!values && (values.includes(value) || values.includes('*'));
}
