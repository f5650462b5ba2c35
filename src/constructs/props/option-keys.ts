/** Refuses an option that would be silently ignored. Nothing checks types under tsx, bun or plain JavaScript. */

import { isRecord } from '../../util/collections';
import { isSimilar, withoutPunctuation } from '../../util/similar-words';
import { misuse, type Where } from './checks';

/** For each of our options, how the CRDs and Prometheus spell it. Where two share a spelling, the first is suggested. */
const OTHER_SPELLINGS: Record<string, string> = {
  timeout: 'scrapeTimeout',
  interval: 'scrapeInterval evaluationInterval',
  relabelings: 'relabelConfigs relabelingConfigs relabeling',
  metricRelabelings: 'metricRelabelConfigs metricRelabeling metricsRelabelings',
  'namespaces in pods or services': 'namespaceSelector namespaces anyNamespace',
  namespace: 'namespaceSelector',
  namespaces: 'namespace namespaceSelector matchNames',
  anyNamespace: 'any',
  expressions: 'matchExpressions',
  addresses: 'address staticConfigs targets',
  proberAddress: 'url proberUrl',
  'pods or services': 'selector',
  workload: 'selector',
  service: 'selector',
  target: 'selector',
  labels: 'selector matchLabels',
  podLabels: 'selector matchLabels',
  port: 'targetPort portNumber containerPort',
  path: 'metricsPath',
  secure: 'scheme',
  tls: 'tlsConfig insecureSkipVerify',
  credentials: 'authorization basicAuth oauth2 bearerToken bearerTokenFile bearerTokenSecret',
  attachNodeMetadata: 'attachMetadata',
  scrapeClass: 'scrapeClassName',
  scrapeClassicHistograms: 'alwaysScrapeClassicHistograms',
  serviceDiscoveryRole: 'discoveryRole',
  bodySizeLimit: 'maxScrapeSize',
  sampleLimit: 'limits',
  job: 'jobName',
  monitorMetadata: 'metadata name labels annotations',
  metadata: 'monitorMetadata name namespace labels annotations',
  duration: 'for',
  issuer: 'issuerRef',
  'addEndpoint()': 'endpoints podMetricsEndpoints',
};

/** Options that a monitor takes from its target. */
const OF_TARGET = ['namespace', 'port', 'portName', 'path', 'secure', 'auth', 'tls'];

function wayOut(key: string, known: readonly string[]): string {
  const isSame = (other: string) => withoutPunctuation(other) === withoutPunctuation(key);
  const ours = Object.keys(OTHER_SPELLINGS).filter((one) => OTHER_SPELLINGS[one]?.split(' ').some(isSame));
  const isMonitor = known.includes('relabelings');
  // An entry of several words applies where its last word is an option.
  const applies = (one: string) => known.includes(one.replace(/.* /, '')) || (isMonitor && one.endsWith('()'));
  const found = known.find(isSame) ?? ours.find(applies);
  if (found)
    return `use ${found}${key === 'labels' && isMonitor ? ', or relabelings for the labels of the series' : ''}`;
  const ofTarget = OF_TARGET.find((one) => isSame(one) || ours.includes(one));
  if (ofTarget && (isMonitor || known.includes('metrics'))) {
    return `set ${ofTarget} ${isMonitor ? 'where the target is described' : 'in metrics'}`;
  }
  const similar = known.find((one) => isSimilar(one, key));
  return similar ? `use ${similar}` : `use only ${known.join(', ')}`;
}

/** The compiler refuses a list of keys that leaves one of the type's out. */
type AllKeys<T, K> = readonly K[] & ([keyof T] extends [K] ? unknown : never);

/** Throws on a key that is not known. `what` names the prop that holds the options, if they are nested in one. */
export function checkKeys<T extends object, K extends keyof T & string>(
  where: Where,
  options: T | undefined,
  known: AllKeys<T, K>,
  what?: string,
): void {
  refuseOtherKeys(where, options, known, what);
}

/** Like `checkKeys`, for a list of keys that is not that of one type. */
export function refuseOtherKeys(where: Where, options: unknown, known: readonly string[], what?: string) {
  if (!isRecord(options)) return;
  const key = Object.keys(options).find((one) => options[one] != null && !known.includes(one));
  if (key !== undefined)
    throw misuse(where, `${key} is not an option${what ? ` of ${what}` : ''}; ${wayOut(key, known)}`);
}

/** A copy with only the given keys, such as the props that a construct passes on to one of its parts. */
export function picked<T extends object, K extends keyof T>(all: T, keys: readonly K[]): Pick<T, K> {
  const part = {} as Pick<T, K>;
  for (const key of keys) if (all[key] !== undefined) part[key] = all[key];
  return part;
}
