/** Reads a PodMonitoring or ClusterPodMonitoring into a job. */

import type { Credentials, StoredValue } from '../../prometheus/job';
import type {
  EndpointField,
  JobField,
  JobSource,
  LocatedEndpoint,
  LocatedJob,
  Reference,
} from '../../prometheus/located-job';
import { gather, own, renamed } from '../../util/collections';
import { type Path, valueAt } from '../../util/path';
import { type GoogleEndpoint, type InSecret, LIMIT_FIELDS, specOf } from './shapes';

const ENDPOINT_PATHS: Partial<Record<EndpointField, Path>> = {
  seriesRules: ['metricRelabeling'],
  'tls.certificate': ['tls', 'cert'],
};

const CREDENTIALS_FIELDS = ['authorization', 'basicAuth', 'oauth2'] as const;

/** Where an endpoint may name a Secret. */
const SECRET_PATHS: readonly Path[] = [
  ['authorization', 'credentials'],
  ['basicAuth', 'password'],
  ['oauth2', 'clientSecret'],
  ...['ca', 'cert', 'key'].flatMap((part) => [
    ['tls', part],
    ['oauth2', 'tlsConfig', part],
  ]),
];

export function readMonitoring(source: JobSource, isClusterScoped: boolean): LocatedJob {
  const { selector, endpoints = [], filterRunning, limits = {}, targetLabels } = specOf(source);
  // The cluster's kind looks for a Secret with no namespace in `default`.
  const stored = ({ secret }: InSecret = {}): StoredValue | undefined =>
    secret && {
      store: 'Secret',
      name: secret.name ?? '',
      key: secret.key ?? '',
      ...(isClusterScoped && { namespace: secret.namespace || 'default' }),
    };
  return {
    source,
    at: ['spec'],
    pathOf: jobPathOf,
    discovery: { via: 'pods', selector, namespaces: isClusterScoped ? 'all' : undefined },
    endpoints: endpoints.map((given, position) => ({
      ...readEndpoint(given, position, stored),
      skipsFinishedPods: filterRunning,
    })),
    copiedPodLabels: targetLabels?.fromPod?.map(({ from = '' }) => from),
    ...renamed(limits, LIMIT_FIELDS),
  };
}

function jobPathOf(field: JobField): Path {
  const limit = own<string>(LIMIT_FIELDS, field);
  if (limit) return ['limits', limit];
  return field === 'copiedPodLabels' ? ['targetLabels', 'fromPod'] : [field];
}

type SecretReader = (given?: InSecret) => StoredValue | undefined;

function readEndpoint(given: GoogleEndpoint, position: number, stored: SecretReader): LocatedEndpoint {
  const { port, path, scheme, params, interval, timeout, proxyUrl, tls, metricRelabeling } = given;
  const [credentialsField = 'authorization', rivalCredentials] = CREDENTIALS_FIELDS.filter((field) => given[field]);
  const { ca, cert, key, ...otherTls } = tls ?? {};
  return {
    position,
    at: ['spec', 'endpoints', position],
    pathOf: (field) => (field === 'credentials' ? [credentialsField] : (ENDPOINT_PATHS[field] ?? field.split('.'))),
    port: typeof port === 'number' ? { number: port } : { container: port },
    path,
    scheme,
    params,
    interval,
    timeout,
    proxyUrl,
    seriesRules: metricRelabeling,
    credentials: readCredentials(given, stored),
    rivalCredentials,
    tls: tls && { ...otherTls, ca: stored(ca), certificate: stored(cert), key: stored(key) },
    references: gather(SECRET_PATHS, (at): Reference[] => {
      const value = stored(valueAt(given, at) as InSecret | undefined);
      return value ? [{ ...value, path: at, isReadAtScrape: true }] : [];
    }),
  };
}

function readCredentials(
  { authorization, basicAuth, oauth2 }: GoogleEndpoint,
  stored: SecretReader,
): Credentials | undefined {
  if (authorization) return { type: 'token', scheme: authorization.type, source: stored(authorization.credentials) };
  const password = stored(basicAuth?.password);
  if (password) return { type: 'basic', nameAsText: basicAuth?.username, password };
  const secret = stored(oauth2?.clientSecret);
  const { tokenURL: tokenUrl, clientID: nameAsText, scopes, endpointParams } = oauth2 ?? {};
  return secret && { type: 'oauth2', tokenUrl, nameAsText, secret, scopes, endpointParams };
}
