/** The rights that a monitor brings with it: its own token, and what its collectors need to discover and scrape. */

import type { ApiObject } from 'cdk8s';
import type { Construct } from 'constructs';
import { apiAccountOf, type CollectorRights, discoversIn } from '../../collectors/profile';
import { profileOfCollector } from '../../collectors/stacks/collector';
import type { PolicyRule } from '../../kube/core-shapes';
import { deriveName, RBAC_NAME } from '../../kube/names';
import { rulesToWatch, WATCHED } from '../../prometheus/discovery';
import {
  type JobEndpoint,
  type ScrapeJob,
  type StoredValue,
  TLS_SOURCES,
  type ValueSource,
} from '../../prometheus/job';
import { cached, compact, gather, unique } from '../../util/collections';
import { ScrapeCredentials } from '../access/scrape-credentials';
import { account, accountsOf, addSubjects, addTokenAccount, grant } from '../objects/grants';
import { misuse, needNamespace } from '../props/checks';
import { type Connection, needsDedicatedToken } from './connection';

/**
 * The dedicated token of a monitor that is given no credentials. It may read that monitor's paths, and nothing else.
 *
 * It is named after the monitor, as a reader of the same endpoint may be made before or after it.
 */
export class MonitorToken {
  /** Absent until an endpoint needs it. */
  secret?: ApiObject;
  /** The ClusterRole reads this when it renders. */
  private readonly paths: string[] = [];

  /** `name` is the monitor's name. */
  constructor(
    private readonly scope: Construct,
    private readonly name: string,
  ) {}

  /** The connection, with this token as its credentials if it needs them. */
  supply(connection: Connection): Connection {
    if (!needsDedicatedToken(connection)) return connection;
    const { kind, endpoint } = connection;
    const namespace = needNamespace(this.scope, connection.namespace, 'a dedicated token is bound by its namespace');
    if (!this.paths.includes(endpoint.path)) this.paths.push(endpoint.path);
    this.secret ??= this.create(`${this.name}-${kind.id.toLowerCase()}`, namespace);
    return { ...connection, credentials: ScrapeCredentials._dedicated(namespace, this.secret.name) };
  }

  private create(stem: string, namespace: string): ApiObject {
    const name = deriveName(stem, '-reader');
    const metadata = { name: deriveName(`${namespace}.${stem}`, '-reader', RBAC_NAME) };
    const rules = [{ nonResourceURLs: this.paths, verbs: ['get'] }];
    grant(this.scope, 'Reader', 'ClusterRole', metadata, rules, [account(namespace, name)]);
    return addTokenAccount(this.scope, '', name, { name, namespace });
  }
}

// A collector's own settings decide whether it reads Endpoints or EndpointSlices, so both are granted.
const DISCOVERY_RULES = {
  services: rulesToWatch([...WATCHED.endpoints, ...WATCHED.endpointslice]),
  pods: rulesToWatch(WATCHED.pod),
};
const DISCOVERY_SUFFIXES = { services: '-service-discovery', pods: '-pod-discovery' };

/** Lets the collectors that cannot yet list the job's targets do so. `name` is the monitor's name. */
export function grantDiscovery(scope: Construct, name: string, { discovery }: ScrapeJob, connection: Connection): void {
  const { endpoint, namespace, collectors } = connection;
  const { via, role, attachesNodes } = discovery;
  const those = (lacks: (rights: CollectorRights) => unknown) =>
    accountsOf(collectors.filter((collector) => lacks(profileOfCollector(collector).rights)));

  const lacking = those((rights) => !discoversIn(rights, endpoint.namespace) || (role && rights.discovers !== true));
  if (lacking.length) {
    const stem = namespace === endpoint.namespace ? name : `${namespace}.${name}`;
    const metadata = { name: deriveName(stem, DISCOVERY_SUFFIXES[via], RBAC_NAME), namespace: endpoint.namespace };
    grant(scope, 'Discovery', 'Role', metadata, DISCOVERY_RULES[via], lacking);
  }

  const lackingNodes = attachesNodes ? those(({ listsNodes }) => !listsNodes) : [];
  if (lackingNodes.length) {
    const stem = `${needNamespace(scope, namespace, "a ClusterRole's name includes it")}.${name}`;
    const metadata = { name: deriveName(stem, DISCOVERY_SUFFIXES[via], RBAC_NAME) };
    grant(scope, 'NodeDiscovery', 'ClusterRole', metadata, rulesToWatch(WATCHED.node), lackingNodes);
  }
}

/** Lets collectors read the Secrets and ConfigMaps that a monitor names, where no operator reads those for them. */
export class SecretGrants {
  /** The Role reads these when it renders. */
  private readonly rules: PolicyRule[] = [];
  private readonly names = new Map<StoredValue['store'], string[]>();

  /** `name` is the monitor's name. */
  constructor(
    private readonly scope: Construct,
    private readonly name: string,
  ) {}

  cover(endpoint: JobEndpoint, connection: Connection): void {
    refuseUnusableSecrets(this.scope, endpoint, connection);
    if (!secretReadersOf(connection).length) return;
    for (const { store, name } of storedValuesOf(endpoint)) {
      const names = cached(this.names, store, () => this.addRule(store, connection));
      if (!names.includes(name)) names.push(name);
    }
  }

  /** Returns the rule's list of names. The caller must fill it, since an empty list allows every name. */
  private addRule(store: StoredValue['store'], connection: Connection): string[] {
    const { kind, namespace } = connection;
    const readers = secretReadersOf(connection);
    if (!this.rules.length) {
      const metadata = { name: deriveName(`${this.name}-${kind.id.toLowerCase()}`, '-secrets', RBAC_NAME), namespace };
      const subjects = readers.map(apiAccountOf).map((one) => account(one.namespace, one.name));
      grant(this.scope, 'Secrets', 'Role', metadata, this.rules, addSubjects([], subjects));
    }
    const names: string[] = [];
    const needs = gather(readers, ({ secrets, configMaps }) => [store === 'Secret' ? secrets : configMaps]);
    this.rules.push(
      compact({
        apiGroups: [''],
        resources: [`${store.toLowerCase()}s`],
        resourceNames: needs.some((one) => one?.readsAll) ? undefined : names,
        verbs: unique(gather(needs, (one) => one?.verbs)),
      }),
    );
    return names;
  }
}

function secretReadersOf({ collectors }: Connection) {
  return collectors.map(profileOfCollector).filter(({ secrets }) => secrets);
}

function storedValuesOf({ credentials, tls }: JobEndpoint): StoredValue[] {
  const sources: (ValueSource | undefined)[] = TLS_SOURCES.map((field) => tls?.[field]);
  if (credentials?.type === 'token') sources.push(credentials.source);
  if (credentials?.type === 'basic') sources.push(credentials.username, credentials.password);
  if (credentials?.type === 'oauth2') sources.push(credentials.clientId, credentials.secret);
  return sources.filter((one): one is StoredValue => !!one && 'store' in one);
}

/** Throws where a stack, as it is installed, cannot use a Secret that the endpoint names. */
function refuseUnusableSecrets(where: Construct, endpoint: JobEndpoint, connection: Connection): void {
  const { credentials, tls } = endpoint;
  const secretIn = (part: JobEndpoint) => storedValuesOf(part).find(({ store }) => store === 'Secret');
  for (const { id, secrets } of secretReadersOf(connection)) {
    if (!secrets?.obstacle) continue;
    const { text, wayOut, sparesCertificates } = secrets.obstacle;
    const login = secretIn({ credentials, tls: { key: tls?.key } });
    const ca = sparesCertificates ? undefined : secretIn({ tls: { ca: tls?.ca } });
    if (!login && !ca) continue;
    const choices = [wayOut, ...waysWithoutSecret(connection, !!login, !sparesCertificates)];
    throw misuse(where, `the monitor needs Secret ${(login ?? ca)?.name}, and ${id} ${text}; ${choices.join('; or ')}`);
  }
}

function waysWithoutSecret({ kind, endpoint, credentials }: Connection, isLogin: boolean, avoidsCa: boolean): string[] {
  const inConfigMap = 'a ca from MetricsCa.fromConfigMap';
  if (!isLogin) return [`give MetricsTls ${inConfigMap}`];
  if (credentials?._spec.source !== 'dedicatedToken') return [];
  const route = kind.namesFiles ? '' : 'scrape through a Service and ';
  const verified = endpoint.certificate ? 'keep TLS verified' : 'verify TLS with tls in metrics';
  return [
    `${route}${verified}${avoidsCa ? `, with ${inConfigMap}` : ''}, so that the collector may send its own token`,
    `${route}set credentials to ScrapeCredentials.collectorToken(), which sends that token to whoever answers`,
  ];
}
