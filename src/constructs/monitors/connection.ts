/** The TLS settings and credentials of a monitor's endpoint. */

import type { IConstruct } from 'constructs';
import type { Collector } from '../../collectors/collector';
import { profileOfCollector } from '../../collectors/collector';
import type { ScrapeKind } from '../../kinds/kind';
import { TOKEN_FILE } from '../../kube/well-known';
import type { ClientTls, Credentials, ValueSource } from '../../prometheus/job';
import { ScrapeCredentials } from '../access/scrape-credentials';
import { MetricsAuth } from '../endpoints/metrics-options';
import type { ServedEndpoint } from '../endpoints/served-endpoint';
import { fromOtherCopy, isTwinOf, misuse, show } from '../props/misuse';
import type { ServiceDescription } from '../services/service-description';

/** What a monitor leads to, and for whom. */
export interface Connection {
  readonly kind: ScrapeKind;
  readonly endpoint: ServedEndpoint;
  readonly service?: ServiceDescription;
  /** The monitor's. */
  readonly namespace?: string;
  readonly collectors: readonly Collector[];
  readonly credentials?: ScrapeCredentials;
}

/** Why these collectors cannot send their own tokens, if they cannot. */
export function ownTokenObstacle(kind: ScrapeKind, collectors: readonly Collector[]): string | undefined {
  if (!kind.namesFiles) return `a ${kind.kind} cannot send the collector's own token`;
  const strict = collectors.map(profileOfCollector).find(({ settings }) => settings.deniesFiles);
  return strict && `${strict.id} refuses monitors that name its token file`;
}

export function credentialsOf(where: IConstruct, connection: Connection): Credentials | undefined {
  const { endpoint, credentials } = connection;
  if (credentials === undefined && endpoint.auth === MetricsAuth.NONE) return undefined;
  if (credentials !== undefined && !(credentials instanceof ScrapeCredentials)) {
    if (isTwinOf(credentials, ScrapeCredentials)) throw fromOtherCopy(where, 'credentials');
    throw misuse(where, `credentials is ${show(credentials)}; pass one such as ScrapeCredentials.fromSecret(secret)`);
  }
  if (!endpoint.secure) {
    throw misuse(where, 'credentials would travel over plain HTTP; remove them, or set secure in metrics');
  }
  if (!credentials && endpoint.pods.isExternal) {
    throw misuse(
      where,
      "the target asks for a token, and someone else deploys it; set credentials to say which token it may see, such as a MetricsReaderRBAC's dedicatedToken()",
    );
  }
  return { type: 'token', source: tokenSourceOf(where, connection) };
}

function tokenSourceOf(where: IConstruct, { kind, namespace, collectors, credentials }: Connection): ValueSource {
  const secret = credentials?._secret;
  if (!secret) {
    const obstacle = ownTokenObstacle(kind, collectors);
    if (!obstacle) return { file: TOKEN_FILE };
    throw misuse(
      where,
      `${obstacle}; set credentials to a MetricsReaderRBAC's dedicatedToken(), or use Scrape with no credentials, which makes one`,
    );
  }
  if (secret.namespace && secret.namespace !== namespace) {
    throw misuse(
      where,
      `the token is in namespace ${secret.namespace}, which a monitor in ${namespace} cannot read; use dedicatedToken({ namespace: '${namespace}' })`,
    );
  }
  return { store: 'Secret', name: secret.name, key: secret.key };
}

export function tlsOf(where: IConstruct, { endpoint, service, namespace }: Connection): ClientTls | undefined {
  const { secure, certificate } = endpoint;
  if (!certificate) return secure ? { insecureSkipVerify: true } : undefined;
  const serverName = certificate.serverName(where, service);
  const { source, name, key } = certificate.caIn(where, namespace);
  return { serverName, ca: { store: source === 'secret' ? 'Secret' : 'ConfigMap', name, key } };
}
