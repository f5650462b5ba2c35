import type { Construct } from 'constructs';
import { apiAccountOf } from '../../collectors/profile';
import { profileOfCollector } from '../../collectors/stacks/collector';
import type { PolicyRule } from '../../kube/core-shapes';
import { deriveName, RBAC_NAME } from '../../kube/names';
import { type JobEndpoint, type StoredValue, TLS_SOURCES, type ValueSource } from '../../prometheus/job';
import { cached, compact, gather, unique } from '../../util/collections';
import { account, addSubjects, grant } from '../objects/grants';
import { misuse } from '../props/misuse';
import type { Connection } from './connection';

/** Lets the collectors that have no operator to do it for them read the Secrets and ConfigMaps that a monitor names. */
export class SecretGrants {
  /** The Role reads these when it renders. */
  private readonly rules: PolicyRule[] = [];
  private readonly names = new Map<StoredValue['store'], string[]>();

  /** `name` is the monitor's. */
  constructor(
    private readonly scope: Construct,
    private readonly name: string,
  ) {}

  cover(endpoint: JobEndpoint, connection: Connection): void {
    refuseUnusableSecrets(this.scope, endpoint, connection);
    if (!readersOf(connection).length) return;
    for (const { store, name } of storedValuesOf(endpoint)) {
      const names = cached(this.names, store, () => this.addRule(store, connection));
      if (!names.includes(name)) names.push(name);
    }
  }

  /** Returns the rule's list of names, which must not stay empty, as that would stand for all. */
  private addRule(store: StoredValue['store'], connection: Connection): string[] {
    const { kind, namespace } = connection;
    const readers = readersOf(connection);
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

function readersOf({ collectors }: Connection) {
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
  for (const { id, secrets } of readersOf(connection)) {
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
