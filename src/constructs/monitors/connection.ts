/** The TLS settings and credentials of a monitor's endpoint. */

import type { IConstruct } from 'constructs';
import { type Collector, profileOfCollector } from '../../collectors/stacks/collector';
import type { ScrapeKind } from '../../kinds/interfaces/scrape-kind';
import { TOKEN_FILE } from '../../kube/well-known';
import type { ClientTls, Credentials } from '../../prometheus/job';
import { type CredentialsSpec, ScrapeCredentials } from '../access/scrape-credentials';
import { MetricsAuth } from '../endpoints/endpoint-options';
import type { ServedEndpoint } from '../endpoints/served-endpoint';
import { checkInstance, misuse } from '../props/checks';
import type { ServiceDescription } from '../services/service-description';
import { cannotHold } from './option-names';

/** How one endpoint of a monitor reaches its pods, and for which collectors. */
export interface Connection {
  readonly kind: ScrapeKind;
  readonly endpoint: ServedEndpoint;
  readonly service?: ServiceDescription;
  /** A Service that the monitor goes past, and that the certificate may be for. */
  readonly bypassed?: ServiceDescription;
  /** The monitor's namespace. */
  readonly namespace?: string;
  readonly collectors: readonly Collector[];
  readonly credentials?: ScrapeCredentials;
}

/** Why these collectors cannot send their own tokens, if they cannot. */
function ownTokenObstacle(kind: ScrapeKind, collectors: readonly Collector[]): string | undefined {
  if (!kind.namesFiles) return `a ${kind.kind} cannot send the collector's own token`;
  const strict = collectors.map(profileOfCollector).find(({ settings }) => settings.deniesFiles);
  return strict && `${strict.id} refuses monitors that name its token file`;
}

/** Whether the endpoint has this cluster review tokens, so that a role here can let someone read it. */
export function isReviewedHere({ auth, pods }: ServedEndpoint): boolean {
  return auth === MetricsAuth.TOKEN && !pods.reviewsElsewhere;
}

/** Whether the default is a dedicated token. A collector's own can do much more, so only a verified server gets that. */
export function needsDedicatedToken({ kind, endpoint, collectors, credentials }: Connection): boolean {
  if (credentials !== undefined || !isReviewedHere(endpoint)) return false;
  // `credentialsOf` throws on these, as no token that we could choose suits them.
  if (kind.isAnonymous || endpoint.pods.isExternal) return false;
  return !endpoint.certificate || !!ownTokenObstacle(kind, collectors);
}

/** The given credentials, once they are known to suit the endpoint and the monitor. */
function checkedCredentials(
  where: IConstruct,
  { endpoint, namespace, credentials }: Connection,
): CredentialsSpec | undefined {
  if (credentials === undefined) return undefined;
  checkInstance(where, 'credentials', credentials, ScrapeCredentials, 'ScrapeCredentials.fromSecret(secret)');
  const { source, allowPlainHttp, namespace: home } = credentials._spec;
  if (!endpoint.secure && !allowPlainHttp) throw misuse(where, sayPlainHttp(source));
  if (source === 'basicAuth' && endpoint.auth === MetricsAuth.TOKEN) {
    throw misuse(where, 'the target asks for a token, and credentials is a password; remove credentials, or auth');
  }
  if (!home || home === namespace) return credentials._spec;
  if (source === 'dedicatedToken') {
    throw misuse(
      where,
      `the token is in namespace ${home}, which a monitor in ${namespace} cannot read; use dedicatedToken({ namespace: '${namespace}' })`,
    );
  }
  if (!namespace) return credentials._spec;
  throw misuse(
    where,
    `the credentials' Secret is in namespace ${home}, which a monitor in ${namespace} cannot read; put both in one namespace`,
  );
}

function sayPlainHttp(source: CredentialsSpec['source']): string {
  if (source === 'clientCertificate') return 'a client certificate needs HTTPS; set secure if the target serves that';
  const fix = source.endsWith('Token')
    ? 'remove them, or set secure in metrics'
    : `set secure if the target serves HTTPS, or pass allowPlainHttp to ScrapeCredentials.${source}`;
  return `credentials would travel over plain HTTP; ${fix}`;
}

export function credentialsOf(where: IConstruct, connection: Connection): Credentials | undefined {
  const { kind, endpoint, collectors } = connection;
  const spec = checkedCredentials(where, connection);
  if (spec && spec.source !== 'collectorToken') return spec.header;
  if (!spec && endpoint.auth === MetricsAuth.NONE) return undefined;
  if (kind.isAnonymous) throw cannotHold(where, kind, 'a token', 'credentials');
  if (!spec && endpoint.pods.isExternal) {
    throw misuse(
      where,
      "the target asks for a token, and someone else deploys it; set credentials to say which token it may see, such as a MetricsReaderRBAC's dedicatedToken()",
    );
  }
  if (!spec && endpoint.pods.reviewsElsewhere) {
    throw misuse(
      where,
      "the target has its tokens reviewed by another API server, where the collectors' mean nothing; set credentials to ScrapeCredentials.fromSecret(...)",
    );
  }
  const obstacle = ownTokenObstacle(kind, collectors);
  if (!obstacle) return { type: 'token', source: { file: TOKEN_FILE } };
  throw misuse(where, `${obstacle}; remove credentials, so that it sends a dedicated token`);
}

export function tlsOf(
  where: IConstruct,
  { endpoint, service, bypassed, namespace, credentials }: Connection,
): ClientTls | undefined {
  const { secure, certificate } = endpoint;
  const client = credentials?._spec?.tls;
  if (!certificate) return secure ? { insecureSkipVerify: true, ...client } : undefined;
  const serverName = certificate.serverName(where, service ?? bypassed);
  const { source, name, key } = certificate.caIn(where, namespace);
  return { serverName, ca: { store: source === 'secret' ? 'Secret' : 'ConfigMap', name, key }, ...client };
}
