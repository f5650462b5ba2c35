import type { Construct } from 'constructs';
import { profileOfCollector } from '../../collectors/collector';
import { apiAccountOf } from '../../collectors/profile';
import { deriveName } from '../../kube/derived-names';
import { RBAC_NAME } from '../../kube/names';
import type { JobEndpoint, ValueSource } from '../../prometheus/job';
import { TLS_SOURCES } from '../../prometheus/job';
import { compact, gather, unique } from '../../util/collections';
import { account, addSubjects, grant } from '../objects/grants';
import type { Connection } from './connection';

/** Lets the collectors that have no operator to do it for them read the Secrets that a monitor names. */
export class SecretGrants {
  /** The Role reads this when it renders. */
  private readonly names: string[] = [];

  /** `name` is the monitor's. */
  constructor(
    private readonly scope: Construct,
    private readonly name: string,
  ) {}

  cover(endpoint: JobEndpoint, { kind, namespace, collectors }: Connection): void {
    const readers = collectors.map(profileOfCollector).filter(({ secrets }) => secrets);
    const names = readers.length ? secretsOf(endpoint).filter((name) => !this.names.includes(name)) : [];
    if (names.length && !this.names.length) {
      const rule = compact({
        apiGroups: [''],
        resources: ['secrets'],
        resourceNames: readers.some(({ secrets }) => secrets?.readsAll) ? undefined : this.names,
        verbs: unique(gather(readers, ({ secrets }) => secrets?.verbs)),
      });
      const metadata = { name: deriveName(`${this.name}-${kind.id.toLowerCase()}`, '-secrets', RBAC_NAME), namespace };
      const subjects = readers.map(apiAccountOf).map((one) => account(one.namespace, one.name));
      grant(this.scope, 'Secrets', 'Role', metadata, [rule], addSubjects([], subjects));
    }
    this.names.push(...names);
  }
}

function secretsOf({ credentials, tls }: JobEndpoint): string[] {
  const sources: (ValueSource | undefined)[] = TLS_SOURCES.map((field) => tls?.[field]);
  if (credentials?.type === 'token') sources.push(credentials.source);
  if (credentials?.type === 'basic') sources.push(credentials.username, credentials.password);
  if (credentials?.type === 'oauth2') sources.push(credentials.clientId, credentials.secret);
  return unique(gather(sources, (one) => (one && 'store' in one && one.store === 'Secret' ? [one.name] : undefined)));
}
