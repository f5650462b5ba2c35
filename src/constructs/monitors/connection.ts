/** The scheme, TLS and credentials of a monitor's endpoint. */
import type { IConstruct } from 'constructs';
import type { Collector } from '../../collectors/collector';
import { TOKEN_FILE } from '../../kube/well-known';
import type { Endpoint as EndpointSpec, MonitorKind, TlsConfig } from '../../prometheus/operator/shapes';
import { ScrapeCredentials } from '../access/scrape-credentials';
import { MetricsAuth } from '../endpoints/metrics-options';
import type { ServedEndpoint } from '../endpoints/served-endpoint';
import { fromOtherCopy, isTwinOf, misuse, show } from '../props/misuse';
import type { ServiceFacts } from '../tls/certificate';

export interface Connection {
  readonly kind: MonitorKind;
  readonly endpoint: ServedEndpoint;
  readonly service?: ServiceFacts;
  /** The monitor's. */
  readonly namespace?: string;
  readonly collectors: readonly Collector[];
  readonly credentials?: ScrapeCredentials;
}

/** Why these collectors cannot send their own tokens, if they cannot. */
export function ownTokenObstacle(kind: MonitorKind, collectors: readonly Collector[]): string | undefined {
  if (kind === 'PodMonitor') return "a PodMonitor cannot send the collector's own token";
  const strict = collectors.find(({ _profile }) => _profile.spec.arbitraryFSAccessThroughSMs?.deny);
  return strict && `${strict.id} refuses monitors that name its token file`;
}

export function authOf(
  where: IConstruct,
  { kind, endpoint, namespace, collectors, credentials }: Connection,
): EndpointSpec {
  if (credentials === undefined && endpoint.auth === MetricsAuth.NONE) return {};
  if (credentials !== undefined && !(credentials instanceof ScrapeCredentials)) {
    if (isTwinOf(credentials, ScrapeCredentials)) throw fromOtherCopy(where, 'credentials');
    throw misuse(where, `credentials is ${show(credentials)}; pass one such as ScrapeCredentials.fromSecret(secret)`);
  }
  if (!endpoint.secure) {
    throw misuse(where, 'credentials would travel over plain HTTP; remove them, or set secure in metrics');
  }
  if (!credentials && endpoint.facts.isExternal) {
    throw misuse(
      where,
      "the target asks for a token, and someone else deploys it; set credentials to say which token it may see, such as a MetricsReaderRBAC's dedicatedToken()",
    );
  }
  const secret = credentials?._secret;
  if (!secret) {
    const obstacle = ownTokenObstacle(kind, collectors);
    if (!obstacle) return { bearerTokenFile: TOKEN_FILE };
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
  return { authorization: { type: 'Bearer', credentials: { name: secret.name, key: secret.key } } };
}

export function tlsOf(where: IConstruct, { endpoint, service, namespace }: Connection): TlsConfig | undefined {
  const { secure, certificate } = endpoint;
  if (!certificate) return secure ? { insecureSkipVerify: true } : undefined;
  const serverName = certificate.serverName(where, service);
  const { source, name, key } = certificate.caIn(where, namespace);
  return { serverName, ca: { [source]: { name, key } } };
}
