import type { ApiObject } from 'cdk8s';
import type { Construct } from 'constructs';
import { deriveName, RBAC_NAME } from '../../kube/names';
import { ScrapeCredentials } from '../access/scrape-credentials';
import { addTokenAccount } from '../access/token-account';
import { account, grant } from '../objects/grants';
import { needNamespace } from '../props/checks';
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

  /** `name` is the monitor's. */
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
