import { rulesOf } from '../../results/outcome';

export const RULES = {
  ...rulesOf('accept', {
    'invalid-monitor':
      'The API server refuses the monitor: a field is missing, malformed or of the wrong type, or breaks an admission rule.',
    'unknown-field': 'The monitor has a field that its kind lacks, such as `bearerTokenFile` on a PodMonitor.',
    'invalid-endpoint': 'The operator rejects the selector, or a combination of auth, TLS or proxy settings.',
    'file-access-denied': 'The monitor names a file, and the collector forbids that.',
    'reference-missing': "A Secret, ConfigMap or key that the monitor names is not in the monitor's namespace.",
    'timeout-exceeds-interval':
      "The timeout is longer than the interval, which is the collector's if the monitor sets none.",
    'invalid-relabeling': 'The operator rejects a relabeling rule.',
    'unknown-scrape-class': 'The monitor names a scrape class that the collector does not define.',
    'config-refused':
      'The operator accepts a monitor or a Prometheus, and Prometheus or a target allocator then refuses the configuration made from it. Every scrape of that collector is down.',
    'reconciliation-fails':
      "A monitor, a rule or the Prometheus object makes the operator give up before it writes the collector's configuration. Every scrape of that collector is down.",
    'collector-rejects': 'A collector that reads monitors itself, such as Alloy, rejects this one.',
    'endpoint-skipped': 'The collector cannot load one endpoint, and goes on without it.',
    'token-malformed': 'The token has a line break, which no HTTP header can hold, so the collector sends no request.',
    'secret-forbidden': 'The collector reads the Secrets and ConfigMaps of a monitor itself, and lacks the right to.',
    'secret-not-refreshed':
      "A target allocator reads a monitor's Secret once, because it does not watch that namespace. It is a warning.",
    'monitor-rejected':
      "In a live cluster, the operator's event or the monitor's status says that the operator rejected it. It is a warning where only an event says so.",
    'reload-failed': 'In a live cluster, the collector could not load its latest configuration, and runs an older one.',
    'operator-dependent': 'Some versions of the operator reject the monitor, and others accept it. Always a warning.',
  }),
  ...rulesOf(undefined, {
    'setting-misread':
      'A collector that reads monitors itself, such as Alloy, ignores a setting or gives it another meaning.',
  }),
};
