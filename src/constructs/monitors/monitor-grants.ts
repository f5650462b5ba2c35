/** The rights that a monitor brings with it: its own token, and what its collectors need to discover and scrape. */

import type { ApiObject } from 'cdk8s';
import type { Construct } from 'constructs';
import { apiAccountOf, type CollectorProfile, type CollectorRights, discoversIn } from '../../collectors/profile';
import { type Collector, profileOfCollector } from '../../collectors/stacks/collector';
import type { PolicyRule } from '../../kube/core-shapes';
import { deriveName, RBAC_NAME } from '../../kube/names';
import { rulesToWatch, WATCHED } from '../../prometheus/discovery';
import {
  isListed,
  type JobDiscovery,
  type JobEndpoint,
  type StoredValue,
  TLS_SOURCES,
  type ValueSource,
} from '../../prometheus/job';
import { gather, unique } from '../../util/collections';
import { ScrapeCredentials } from '../access/scrape-credentials';
import { account, accountsOf, addSubjects, addTokenAccount, grant } from '../objects/grants';
import { misuse, needNamespace } from '../props/checks';
import { type Connection, needsDedicatedToken } from './connection';

// A collector's own settings decide whether it reads Endpoints or EndpointSlices, so both are granted.
const DISCOVERY = {
  services: { suffix: '-service-discovery', rules: rulesToWatch([...WATCHED.endpoints, ...WATCHED.endpointslice]) },
  pods: { suffix: '-pod-discovery', rules: rulesToWatch(WATCHED.pod) },
};

interface DiscoveryGrant {
  /** The role's name is the monitor's name with this suffix. */
  readonly suffix: string;
  readonly rules: PolicyRule[];
  /** The monitor's namespace. */
  readonly home?: string;
  readonly to: readonly Collector[];
}

/** These objects are named after the monitor, so they never clash with a `MetricsReaderRBAC` of the same endpoint. */
export class MonitorGrants {
  /** The Secret of the monitor's dedicated token. It is absent until an endpoint needs it. */
  token?: ApiObject;
  // The roles read these two lists when they render, so that endpoints can still be added.
  private readonly tokenPaths: string[] = [];
  private readonly secretRules: PolicyRule[] = [];

  constructor(
    private readonly scope: Construct,
    private readonly monitorName: string,
  ) {}

  /** Adds the monitor's token to a connection that needs one. That token may read only the monitor's own paths. */
  withToken(connection: Connection): Connection {
    const { kind, endpoint, credentials } = connection;
    if (credentials !== undefined || !needsDedicatedToken(connection, endpoint)) return connection;
    const namespace = needNamespace(
      this.scope,
      connection.namespace,
      "a dedicated token's ServiceAccount needs a namespace",
    );
    if (!this.tokenPaths.includes(endpoint.path)) this.tokenPaths.push(endpoint.path);
    if (!this.token) {
      const stem = `${this.monitorName}-${kind.id.toLowerCase()}`;
      const name = deriveName(stem, '-reader');
      const metadata = { name: deriveName(`${namespace}.${stem}`, '-reader', RBAC_NAME) };
      const rules = [{ nonResourceURLs: this.tokenPaths, verbs: ['get'] }];
      grant(this.scope, 'Reader', 'ClusterRole', metadata, rules, [account(namespace, name)]);
      this.token = addTokenAccount(this.scope, '', name, { name, namespace });
    }
    return { ...connection, credentials: ScrapeCredentials._dedicated(namespace, this.token.name) };
  }

  /** Grants discovery to collectors that cannot yet list the job's targets. `isAsked` is `grantDiscovery: true`. */
  allowDiscovery({ via, role, attachesNodes, namespaces }: JobDiscovery, connection: Connection, isAsked: boolean) {
    const { namespace: home, collectors } = connection;
    if (isListed(via)) return;
    const { suffix, rules } = DISCOVERY[via];
    const lackingIf = (lacks: (rights: CollectorRights) => unknown) =>
      collectors.filter((collector) => lacks(profileOfCollector(collector).rights));

    for (const [i, namespace] of (namespaces === 'all' ? [] : (namespaces ?? [home])).entries()) {
      const lacking = lackingIf((rights) => !discoversIn(rights, namespace) || (role && rights.discovers !== true));
      this.grantIn(namespace, i ? `Discovery-${namespace}` : 'Discovery', { suffix, rules, home, to: lacking });
    }
    const confined = lackingIf(({ discovers }) => namespaces === 'all' && discovers !== true);
    if (confined[0] && !isAsked) {
      throw misuse(
        this.scope,
        `${confined[0].id} may not list ${via} in every namespace; list the namespaces, or set grantDiscovery to true, which lets the collector read every pod in the cluster, or to false if it already has that right`,
      );
    }
    this.grantEverywhere('ClusterDiscovery', { suffix: `-cluster${suffix}`, rules, home, to: confined });
    const lackingNodes = lackingIf(({ listsNodes }) => attachesNodes && !listsNodes);
    this.grantEverywhere('NodeDiscovery', { suffix, rules: rulesToWatch(WATCHED.node), home, to: lackingNodes });
  }

  private grantIn(namespace: string | undefined, id: string, { suffix, rules, home, to }: DiscoveryGrant): void {
    if (!to.length) return;
    const stem = home && home !== namespace ? `${home}.${this.monitorName}` : this.monitorName;
    grant(this.scope, id, 'Role', { name: deriveName(stem, suffix, RBAC_NAME), namespace }, rules, accountsOf(to));
  }

  private grantEverywhere(id: string, { suffix, rules, home, to }: DiscoveryGrant): void {
    if (!to.length) return;
    const stem = `${needNamespace(this.scope, home, "the ClusterRole's name includes a namespace")}.${this.monitorName}`;
    grant(this.scope, id, 'ClusterRole', { name: deriveName(stem, suffix, RBAC_NAME) }, rules, accountsOf(to));
  }

  /** Lets collectors read the Secrets and ConfigMaps that an endpoint names, where no operator reads those for them. */
  allowSecrets(endpoint: JobEndpoint, connection: Connection): void {
    const { kind, namespace, collectors } = connection;
    const readers = collectors.map(profileOfCollector).filter(({ secrets }) => secrets);
    if (!readers.length) return;
    for (const reader of readers) refuseUnusableSecrets(this.scope, reader, endpoint, connection);
    const values = storedValuesOf(endpoint);
    if (values.length && !this.secretRules.length) {
      const name = deriveName(`${this.monitorName}-${kind.id.toLowerCase()}`, '-secrets', RBAC_NAME);
      const subjects = readers.map(apiAccountOf).map((one) => account(one.namespace, one.name));
      grant(this.scope, 'Secrets', 'Role', { name, namespace }, this.secretRules, addSubjects([], subjects));
    }
    for (const value of values) addToRules(this.secretRules, value, readers);
  }
}

/** Secrets and ConfigMaps have one rule each. It lists them by name, unless one of the readers must read them all. */
function addToRules(rules: PolicyRule[], { store, name }: StoredValue, readers: CollectorProfile[]): void {
  const resource = `${store.toLowerCase()}s`;
  const rule = rules.find(({ resources }) => resources?.includes(resource));
  if (rule) {
    if (!rule.resourceNames?.includes(name)) rule.resourceNames?.push(name);
    return;
  }
  const needs = readers.map(({ secrets, configMaps }) => (store === 'Secret' ? secrets : configMaps));
  const names = !needs.some((one) => one?.readsAll) && { resourceNames: [name] };
  rules.push({ apiGroups: [''], resources: [resource], ...names, verbs: unique(gather(needs, (one) => one?.verbs)) });
}

function storedValuesOf({ credentials, tls }: JobEndpoint): StoredValue[] {
  const sources: (ValueSource | undefined)[] = TLS_SOURCES.map((field) => tls?.[field]);
  if (credentials?.type === 'token') sources.push(credentials.source);
  if (credentials?.type === 'basic') sources.push(credentials.username, credentials.password);
  if (credentials?.type === 'oauth2') sources.push(credentials.clientId, credentials.secret);
  return sources.filter((one): one is StoredValue => !!one && 'store' in one);
}

/** Throws where a stack, as it is installed, cannot use a Secret that the endpoint names. */
function refuseUnusableSecrets(where: Construct, reader: CollectorProfile, asked: JobEndpoint, connection: Connection) {
  if (!reader.secrets?.obstacle) return;
  const { text, wayOut, sparesCertificates } = reader.secrets.obstacle;
  const secretIn = (part: JobEndpoint) => storedValuesOf(part).find(({ store }) => store === 'Secret');
  const login = secretIn({ credentials: asked.credentials, tls: { key: asked.tls?.key } });
  const secret = login ?? (sparesCertificates ? undefined : secretIn({ tls: { ca: asked.tls?.ca } }));
  if (!secret) return;
  const choices = [wayOut, ...waysWithoutSecret(connection, !!login, !sparesCertificates)];
  throw misuse(where, `the monitor needs Secret ${secret.name}, and ${reader.id} ${text}; ${choices.join('; or ')}`);
}

function waysWithoutSecret({ kind, endpoint, credentials }: Connection, isLogin: boolean, avoidsCa: boolean): string[] {
  const inConfigMap = 'a ca from MetricsCa.fromConfigMap';
  if (!isLogin) return [`give MetricsTls ${inConfigMap}`];
  if (credentials?._spec.source !== 'dedicatedToken') return [];
  const route = kind.namesFiles ? '' : 'scrape through a Service and ';
  const verified = endpoint.certificate ? 'keep TLS verified' : 'verify TLS with tls in metrics';
  return [
    `${route}${verified}${avoidsCa ? `, with ${inConfigMap}` : ''}, so that the collector may send its own token`,
    `${route}set credentials to ScrapeCredentials.collectorToken(), which sends the collector's token to whoever answers`,
  ];
}
