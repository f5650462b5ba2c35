/** The fields of PodMonitoring and ClusterPodMonitoring, from their CRDs. The rules that go beyond are in accept.ts. */

import { stringMap, strings } from '../../kube/core-shapes';
import { LEGACY_LABEL_NAME } from '../../prometheus/label-names';
import type { JobSource } from '../../prometheus/located-job';
import { serviceMonitorSpec } from '../../prometheus/operator/fields.generated';
import { distinct, oneOf, required } from '../../util/constraints';
import { Constrained, type Shaped } from '../../util/shape';

const inSecret = { secret: { key: required('string'), name: required('string'), namespace: 'string' } } as const;
const tlsVersion = oneOf('TLS10', 'TLS11', 'TLS12', 'TLS13');
const tls = {
  ca: inSecret,
  cert: inSecret,
  insecureSkipVerify: 'boolean',
  key: inSecret,
  maxVersion: tlsVersion,
  minVersion: tlsVersion,
  serverName: 'string',
} as const;

/** A URL with no user or password in it. */
const proxyUrl = /^[a-z][a-z\d+.-]*:\/\/[^@\s]*$/i;

const rule = {
  action: oneOf(
    'replace',
    'lowercase',
    'uppercase',
    'keep',
    'drop',
    'keepequal',
    'dropequal',
    'hashmod',
    'labeldrop',
    'labelkeep',
  ),
  modulus: 'integer',
  regex: 'string',
  replacement: 'string',
  separator: 'string',
  sourceLabels: [LEGACY_LABEL_NAME],
  targetLabel: LEGACY_LABEL_NAME,
} as const;

const endpoint = {
  authorization: { credentials: inSecret, type: 'string' },
  basicAuth: { password: inSecret, username: 'string' },
  interval: required('string'),
  metricRelabeling: [rule],
  oauth2: {
    clientID: 'string',
    clientSecret: inSecret,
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
    endpoints: new Constrained([endpoint], (list) => ((list as unknown[]).length ? undefined : 'is empty'), true),
    filterRunning: 'boolean',
    limits: { labelNameLength: 'integer', labelValueLength: 'integer', labels: 'integer', samples: 'integer' },
    selector: serviceMonitorSpec.selector,
    targetLabels: {
      fromPod: [{ from: required('string'), to: LEGACY_LABEL_NAME }],
      metadata: distinct([oneOf(...METADATA_LABELS, ...(isClusterScoped ? ['namespace'] : []))]),
    },
  } as const;
}

export type InSecret = Shaped<typeof inSecret>;
export type GoogleEndpoint = Shaped<typeof endpoint>;
export type GoogleSpec = Shaped<ReturnType<typeof specShape>>;

export function specOf({ body }: JobSource): GoogleSpec {
  return (body as { spec?: GoogleSpec }).spec ?? {};
}

/** Its names for the limits of a job. */
export const LIMIT_FIELDS = {
  sampleLimit: 'samples',
  labelLimit: 'labels',
  labelNameLengthLimit: 'labelNameLength',
  labelValueLengthLimit: 'labelValueLength',
} as const;
