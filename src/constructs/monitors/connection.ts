/** How one endpoint of a monitor reaches its pods: by which port, with which TLS settings and with which credentials. */

import type { IConstruct } from 'constructs';
import { profileOfCollector } from '../../collectors/stacks/collector';
import { TOKEN_FILE } from '../../kube/well-known';
import type { ClientTls, Credentials } from '../../prometheus/job';
import { type CredentialsSpec, ScrapeCredentials } from '../access/scrape-credentials';
import { MetricsAuth } from '../endpoints/endpoint-options';
import type { ServedEndpoint } from '../endpoints/served-endpoint';
import { checkInstance, misuse } from '../props/checks';
import type { KindChoice } from '../props/collectors';
import type { ServiceDescription } from '../services/service-description';
import { sayLost } from './refusals';

/** One endpoint of a monitor, with the monitor's kind and collectors. */
export interface Connection extends KindChoice {
  /** The monitor's namespace. */
  readonly namespace?: string;
  readonly endpoint: ServedEndpoint;
  /** The Service that leads to the endpoint. It is absent for a kind that selects pods. */
  readonly service?: ServiceDescription;
  /** A Service that the monitor does not scrape through, but whose name the certificate may hold. */
  readonly bypassed?: ServiceDescription;
  readonly credentials?: ScrapeCredentials;
}

export function portOf(where: IConstruct, { kind, endpoint: { port, pods }, service }: Connection) {
  if (pods.listed) return undefined;
  if (kind.choosesPortBy === 'number') {
    // Someone else's Service cannot be annotated at all. `annotate` throws that error, which is the more helpful one.
    if (!pods.isPortUnknown || service?.isExternal) return { number: port };
    throw misuse(where, "annotations need the port's number, which is unknown; set port where the target is described");
  }
  // A monitor can ask for a Service's port by its name alone, so a number is that of the container's port.
  if (service?.isNameUnknown && typeof pods.targetPort === 'number') return { container: port };
  if (service) return { service: service.portName };
  const hasNoName = pods.isUndeclared || typeof pods.targetPort === 'number';
  if (kind.choosesPortBy === 'either' && hasNoName) return { number: port };
  if (!pods.isUndeclared) return { container: pods.targetPort };
  throw misuse(
    where,
    `no container declares port ${port}, so only a Service can lead to it; declare it, or scrape through a Service`,
  );
}

export function tlsOf(where: IConstruct, connection: Connection): ClientTls | undefined {
  const { endpoint, namespace, credentials } = connection;
  const { certificate, secure, pods } = endpoint;
  const client = credentials?._spec?.tls;
  if (certificate)
    return { serverName: serverNameOf(where, connection), ca: certificate.caIn(where, namespace), ...client };
  if (!secure) return undefined;
  // Unlike a pod's IP address, a listed host is one that a public certificate can name.
  return pods.listed && !pods.listed.isUnverified ? client : { insecureSkipVerify: true, ...client };
}

/** The name to verify in the endpoint's certificate. A listed host is verified under its own name by default. */
export function serverNameOf(where: IConstruct, { endpoint, service, bypassed }: Connection): string | undefined {
  const { certificate, settings, pods } = endpoint;
  return pods.listed ? settings.tls?.serverName : certificate?.serverName(where, service ?? bypassed);
}

/** Whether the endpoint has this cluster review tokens, so that a role here can let someone read it. */
export function isReviewedHere({ auth, pods }: ServedEndpoint): boolean {
  return auth === MetricsAuth.TOKEN && !pods.reviewsElsewhere;
}

/** Whether the default is a dedicated token. A collector's token has more rights, so only a verified server gets it. */
export function needsDedicatedToken(choice: KindChoice, endpoint: ServedEndpoint): boolean {
  // `credentialsOf` throws on an anonymous kind and on someone else's pods, as no token that we could choose suits them.
  if (!isReviewedHere(endpoint) || choice.kind.isAnonymous || endpoint.pods.isExternal) return false;
  return !endpoint.certificate || !!ownTokenObstacle(choice);
}

/** Why these collectors cannot send their own tokens, if they cannot. */
function ownTokenObstacle({ kind, collectors }: KindChoice): string | undefined {
  if (!kind.namesFiles) return `a ${kind.kind} cannot send the collector's own token`;
  const strict = collectors.map(profileOfCollector).find(({ settings }) => settings.deniesFiles);
  return strict && `${strict.id} refuses monitors that refer to its token file`;
}

/** The given credentials, or else the collector's own token if the endpoint asks for a token. */
export function credentialsOf(where: IConstruct, connection: Connection): Credentials | undefined {
  const { endpoint, credentials } = connection;
  if (credentials !== undefined) {
    checkInstance(where, 'credentials', credentials, ScrapeCredentials, 'ScrapeCredentials.fromSecret(secret)');
    const unsuitable = whyUnsuitable(credentials._spec, connection);
    if (unsuitable) throw misuse(where, unsuitable);
    if (credentials._spec.source !== 'collectorToken') return credentials._spec.header;
  } else if (endpoint.auth === MetricsAuth.NONE) {
    return undefined;
  }
  const refusal = whyNotOwnToken(connection);
  if (refusal) throw misuse(where, refusal);
  return { type: 'token', source: { file: TOKEN_FILE } };
}

function whyUnsuitable(spec: CredentialsSpec, { endpoint, namespace }: Connection): string | undefined {
  const { source, allowPlainHttp, namespace: home } = spec;
  if (!endpoint.secure && !allowPlainHttp) {
    if (source === 'clientCertificate')
      return 'a client certificate needs HTTPS; set secure if the target serves HTTPS';
    const fix = source.endsWith('Token')
      ? 'remove them, or set secure in metrics'
      : `set secure if the target serves HTTPS, or pass allowPlainHttp to ScrapeCredentials.${source}`;
    return `credentials would travel over plain HTTP; ${fix}`;
  }
  if (source === 'basicAuth' && endpoint.auth === MetricsAuth.TOKEN) {
    return 'the target asks for a token, and credentials is a password; remove either credentials or auth';
  }
  if (!home || home === namespace) return undefined;
  const away = `is in namespace ${home}, which a monitor in ${namespace} cannot read`;
  if (source === 'dedicatedToken') return `the token ${away}; use dedicatedToken({ namespace: '${namespace}' })`;
  return namespace && `the credentials' Secret ${away}; put the Secret and the monitor in one namespace`;
}

function whyNotOwnToken(connection: Connection): string | undefined {
  const { kind, endpoint, credentials } = connection;
  if (kind.isAnonymous) return sayLost(kind, 'credentials', 'a token');
  if (!credentials && endpoint.pods.isExternal) {
    return "the target asks for a token, and someone else deploys it; set credentials to a token that its owners may see, such as a MetricsReaderRBAC's dedicatedToken()";
  }
  if (!credentials && endpoint.pods.reviewsElsewhere) {
    return "the target has its tokens reviewed by another API server, which does not accept the collectors' tokens; set credentials to ScrapeCredentials.fromSecret(...)";
  }
  const obstacle = ownTokenObstacle(connection);
  const fix = endpoint.pods.isExternal
    ? "set credentials to a token in a Secret, such as a MetricsReaderRBAC's dedicatedToken()"
    : 'remove credentials, so that the monitor sends a dedicated token';
  return obstacle && `${obstacle}; ${fix}`;
}
