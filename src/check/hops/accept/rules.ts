import { rule } from '../../results/outcome';

const DROPPED = 'so the operator drops the whole monitor';

export const invalidMonitor = rule(
  'invalid-monitor',
  'accept',
  'The API server refuses the monitor: a field is missing, malformed or of the wrong type, or breaks an admission rule.',
  (v: { text: string; fix: string }) => [`${v.text}, so the API server refuses the monitor`, v.fix],
);

export const unknownField = rule(
  'unknown-field',
  'accept',
  'The monitor has a field that its kind lacks, such as `bearerTokenFile` on a PodMonitor.',
  (v: { field: string; kind: string }) => [
    `${v.field} is not a field of a ${v.kind}, so strict validation refuses the monitor and lenient validation drops the field`,
    v.field.endsWith('File')
      ? 'refer to a Secret instead: authorization.credentials for a token, tlsConfig.ca for a CA'
      : 'remove it, or correct its spelling and indentation',
  ],
);

export const invalidEndpoint = rule(
  'invalid-endpoint',
  'accept',
  'The operator rejects the selector, or a combination of auth, TLS or proxy settings.',
  (v: { text: string; fix: string }) => [`${v.text}, ${DROPPED}`, v.fix],
);

export const fileAccessDenied = rule(
  'file-access-denied',
  'accept',
  'The monitor names a file, and the collector forbids that.',
  (v: { field: string; collector: string }) => [
    `${v.field} names a file, which ${v.collector} forbids, ${DROPPED}`,
    'refer to a Secret beside the monitor: authorization.credentials for a token, tlsConfig.ca for a CA',
  ],
);

export const referenceMissing = rule(
  'reference-missing',
  'accept',
  "A Secret, ConfigMap or key that the monitor names is not in the monitor's namespace.",
  (v: { field: string; store: string; key?: string; keys?: string[] }) =>
    v.keys
      ? [
          `${v.field} names key "${v.key}" of ${v.store}, which has ${v.keys.join(', ') || 'no keys'}`,
          'name a key that it has, or add this one',
        ]
      : [
          `${v.field} names ${v.store}, which nothing in the input creates`,
          "create it in the monitor's namespace, or name one that is there",
        ],
);

export const timeoutExceedsInterval = rule(
  'timeout-exceeds-interval',
  'accept',
  "The timeout is longer than the interval, which is the collector's if the monitor sets none.",
  (v: { field: string; timeout: string; interval: string; isInherited: boolean }) => [
    `${v.field} ${v.timeout} is longer than ${v.isInherited ? "the collector's " : ''}interval ${v.interval}, ${DROPPED}`,
    'lower the timeout or raise the interval',
  ],
);

export const invalidRelabeling = rule(
  'invalid-relabeling',
  'accept',
  'The operator rejects a relabeling rule.',
  (v: { text: string; fix: string }) => [`${v.text}, ${DROPPED}`, v.fix],
);

export const unknownScrapeClass = rule(
  'unknown-scrape-class',
  'accept',
  'The monitor names a scrape class that the collector does not define.',
  (v: { name: string; collector: string; defined: string[] }) => [
    `scrapeClass "${v.name}" is not defined on ${v.collector}, which has ${v.defined.join(', ') || 'none'}, ${DROPPED}`,
    'name a class that it defines, or remove scrapeClass',
  ],
);

export const configRefused = rule(
  'config-refused',
  'accept',
  'The operator accepts a monitor or a Prometheus, and Prometheus then refuses the configuration made from it. Every scrape of that collector is down.',
  (v: { text: string; fix: string }) => [`${v.text}, so Prometheus refuses its whole new configuration`, v.fix],
);

export const reconciliationFails = rule(
  'reconciliation-fails',
  'accept',
  "A monitor, a rule or the Prometheus object makes the operator give up before it writes the collector's configuration. Every scrape of that collector is down.",
  (v: { text: string; fix: string }) => [`${v.text}, so the operator cannot reconcile the Prometheus`, v.fix],
);

export const collectorRejects = rule(
  'collector-rejects',
  'accept',
  'A collector that reads monitors itself, such as Alloy, rejects this one.',
  (v: { collector: string; text: string; fix: string }) => [`${v.text}, so ${v.collector} drops the monitor`, v.fix],
);

export const endpointSkipped = rule(
  'endpoint-skipped',
  'accept',
  'The collector cannot load one endpoint, and goes on without it.',
  (v: { text: string; fix: string }) => [`${v.text}, so the collector skips the endpoint`, v.fix],
);

export const secretForbidden = rule(
  'secret-forbidden',
  'accept',
  'The collector reads the Secrets and ConfigMaps of a monitor itself, and lacks the right to.',
  (v: { account: string; verbs: readonly string[]; secret: string; readsAll?: boolean }) => [
    `nothing in the input lets ${v.account} ${v.verbs.join(', ')} ${v.secret}`,
    `grant that with a Role and a RoleBinding in its namespace${v.readsAll ? ', on all the Secrets there' : ''}`,
  ],
);

export const secretNotRefreshed = rule(
  'secret-not-refreshed',
  'accept',
  "A target allocator reads a monitor's Secret once, because it does not watch that namespace. It is a warning.",
  (v: { secret: string; fix: string }) => [
    `the target allocator reads ${v.secret} once, so it misses a value that is filled in or changed later`,
    v.fix,
  ],
);

export const operatorDependent = rule(
  'operator-dependent',
  'accept',
  'Some versions of the operator reject the monitor, and others accept it. Always a warning.',
  (v: { text: string; fix: string }) => [`${v.text}, so some versions of the operator drop the whole monitor`, v.fix],
);

export const settingMisread = rule(
  'setting-misread',
  undefined,
  'A collector that reads monitors itself, such as Alloy, ignores a setting or gives it another meaning.',
  (v: { text: string; fix: string }) => [v.text, v.fix],
);
