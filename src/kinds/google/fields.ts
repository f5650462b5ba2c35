/** The fields of PodMonitoring and ClusterPodMonitoring, from their CRDs, and how they map to a job and back. */

import { stringMap, strings } from '../../kube/core-shapes';
import { sanitizeLabelName } from '../../kube/names';
import {
  asWritten,
  type ClientTls,
  type Credentials,
  type EndpointField,
  type JobEndpoint,
  type JobField,
  type JobSource,
  type LocatedEndpoint,
  type LocatedJob,
  portAskedFor,
  type ScrapeJob,
  type StoredValue,
  type ValueSource,
} from '../../prometheus/job';
import { filled } from '../../prometheus/list-shapes';
import { monitorSelector, relabelConfig, safeTlsConfig } from '../../prometheus/operator/fields.generated';
import { inSecret } from '../../prometheus/operator/settings';
import { actionOf } from '../../prometheus/relabel';
import { ACTIONS } from '../../prometheus/rule-flaws';
import { DEFAULT_INTERVAL, LEGACY_LABEL_NAME } from '../../prometheus/values';
import { compact, inverted, own, renamed } from '../../util/collections';
import { type Path, valueAt } from '../../util/path';
import { distinct, oneOf, required, type Shaped } from '../../util/shape';

const secretSelector = { secret: { key: required('string'), name: required('string'), namespace: 'string' } } as const;
const { keySecret, ...operatorTls } = safeTlsConfig;
const tls = { ...operatorTls, ca: secretSelector, cert: secretSelector, key: secretSelector } as const;

/** A URL with no user or password in it. */
const proxyUrl = /^[a-z][a-z\d+.-]*:\/\/[^@\s]*$/i;

/** Google's relabeling has no `labelmap`, and takes an action in lower case only. */
const rule = {
  ...relabelConfig,
  action: oneOf(...ACTIONS.filter((action) => action !== 'labelmap')),
  sourceLabels: [LEGACY_LABEL_NAME],
  targetLabel: LEGACY_LABEL_NAME,
} as const;

const endpoint = {
  authorization: { credentials: secretSelector, type: 'string' },
  basicAuth: { password: secretSelector, username: 'string' },
  interval: required('string'),
  metricRelabeling: [rule],
  oauth2: {
    clientID: 'string',
    clientSecret: secretSelector,
    endpointParams: stringMap,
    proxyUrl,
    scopes: strings,
    tlsConfig: tls,
    tokenURL: 'string',
  },
  params: { '*': strings },
  path: 'string',
  port: required('intOrString'),
  proxyUrl,
  scheme: oneOf('http', 'https'),
  timeout: 'string',
  tls,
} as const;

const METADATA_LABELS = ['container', 'node', 'pod', 'top_level_controller_name', 'top_level_controller_type'];

export function specShape(isClusterScoped: boolean) {
  return {
    endpoints: required(filled([endpoint])),
    filterRunning: 'boolean',
    limits: { labelNameLength: 'integer', labelValueLength: 'integer', labels: 'integer', samples: 'integer' },
    selector: required(monitorSelector),
    targetLabels: {
      fromPod: [{ from: required('string'), to: LEGACY_LABEL_NAME }],
      metadata: distinct([oneOf(...METADATA_LABELS, ...(isClusterScoped ? ['namespace'] : []))]),
    },
  } as const;
}

type SecretSelector = Shaped<typeof secretSelector>;
type GoogleEndpoint = Shaped<typeof endpoint>;
export type GoogleSpec = Shaped<ReturnType<typeof specShape>>;

/** Google's names for the limits of a job. */
const LIMIT_FIELDS = {
  sampleLimit: 'samples',
  labelLimit: 'labels',
  labelNameLengthLimit: 'labelNameLength',
  labelValueLengthLimit: 'labelValueLength',
} as const;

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
  const { selector, endpoints = [], filterRunning, limits = {}, targetLabels } = asWritten<GoogleSpec>(source);
  return {
    source,
    at: ['spec'],
    pathOf: jobPathOf,
    discovery: { via: 'pods', selector, namespaces: isClusterScoped ? 'all' : undefined },
    endpoints: endpoints.map((given, position) => ({
      skipsFinishedPods: filterRunning,
      ...readEndpoint(given, position, isClusterScoped),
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

function readEndpoint(given: GoogleEndpoint, position: number, isClusterScoped: boolean): LocatedEndpoint {
  const { port, metricRelabeling, tls, authorization, basicAuth, oauth2, ...alike } = given;
  const { ca, cert, key, ...otherTls } = tls ?? {};
  const [credentialsField = 'authorization', secondCredentials] = CREDENTIALS_FIELDS.filter((field) => given[field]);
  const stored: SecretReader = ({ secret } = {}) =>
    // In a ClusterPodMonitoring, a Secret with no namespace is in `default`.
    secret && { ...inSecret(secret), ...(isClusterScoped && { namespace: secret.namespace || 'default' }) };
  return {
    position,
    at: ['spec', 'endpoints', position],
    pathOf: (field) => (field === 'credentials' ? [credentialsField] : (ENDPOINT_PATHS[field] ?? field.split('.'))),
    port: typeof port === 'number' ? { number: port } : { container: port },
    seriesRules: metricRelabeling,
    credentials: readCredentials(given, stored),
    secondCredentials,
    tls: tls && { ...otherTls, ca: stored(ca), certificate: stored(cert), key: stored(key) },
    references: SECRET_PATHS.flatMap((path) => {
      const value = stored(valueAt(given, path) as SecretSelector | undefined);
      return value ? { ...value, path, isReadAtScrape: true } : [];
    }),
    ...alike,
  };
}

type SecretReader = (given?: SecretSelector) => StoredValue | undefined;

function readCredentials(given: GoogleEndpoint, stored: SecretReader): Credentials | undefined {
  const { authorization, basicAuth = {}, oauth2 = {} } = given;
  if (authorization) return { type: 'token', scheme: authorization.type, source: stored(authorization.credentials) };
  const [password, secret] = [stored(basicAuth.password), stored(oauth2.clientSecret)];
  if (password) return { type: 'basic', nameAsText: basicAuth.username, password };
  const { tokenURL: tokenUrl, clientID: nameAsText, scopes, endpointParams } = oauth2;
  return secret && { type: 'oauth2', tokenUrl, nameAsText, secret, scopes, endpointParams };
}

export function writeMonitoring(job: ScrapeJob): GoogleSpec {
  const limits = renamed(job, inverted(LIMIT_FIELDS));
  const fromPod = job.copiedPodLabels?.map((from) => ({ from, to: sanitizeLabelName(from) }));
  return compact({
    selector: job.discovery.selector,
    endpoints: job.endpoints.map(writeEndpoint),
    filterRunning: job.endpoints[0]?.skipsFinishedPods,
    limits: Object.keys(limits).length ? limits : undefined,
    targetLabels: fromPod && { fromPod },
  });
}

function writeEndpoint(endpoint: JobEndpoint): GoogleEndpoint {
  // Google requires an interval, so an endpoint with none gets the Prometheus operator's default.
  const { path, scheme, params, interval = DEFAULT_INTERVAL, timeout, proxyUrl, credentials, tls } = endpoint;
  const alike = { path, scheme, params, interval, timeout, proxyUrl };
  return compact({
    port: portAskedFor(endpoint),
    ...alike,
    ...(credentials && writeCredentials(credentials)),
    tls: tls && writeTls(tls),
    metricRelabeling: endpoint.seriesRules?.map((rule) => compact({ ...rule, action: rule.action && actionOf(rule) })),
  });
}

function writeCredentials(credentials: Credentials): GoogleEndpoint | undefined {
  if (credentials.type === 'token') {
    const stored = writeSecret(credentials.source);
    return stored && { authorization: { type: credentials.scheme ?? 'Bearer', credentials: stored } };
  }
  if (credentials.type === 'header' || credentials.nameAsText === undefined) return undefined;
  if (credentials.type === 'basic') {
    return { basicAuth: { username: credentials.nameAsText, password: writeSecret(credentials.password) } };
  }
  const { nameAsText: clientID, secret, tokenUrl: tokenURL, scopes, endpointParams } = credentials;
  return { oauth2: compact({ clientID, clientSecret: writeSecret(secret), tokenURL, scopes, endpointParams }) };
}

function writeTls({ ca, certificate, key, ...others }: ClientTls): GoogleEndpoint['tls'] {
  return compact({ ...others, ca: writeSecret(ca), cert: writeSecret(certificate), key: writeSecret(key) });
}

function writeSecret(source: ValueSource | undefined): SecretSelector | undefined {
  if (!source || 'file' in source || source.store !== 'Secret') return undefined;
  return { secret: compact({ name: source.name, key: source.key, namespace: source.namespace }) };
}
