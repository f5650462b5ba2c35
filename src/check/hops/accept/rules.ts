import { rulesOf } from '../../results/outcome';

export const RULES = {
  ...rulesOf('accept', {
    'invalid-monitor':
      'The API server refuses the monitor, because a field is missing, malformed or of the wrong type, or breaks an admission policy.',
    'unknown-field':
      'The monitor has a field that does not exist for its kind, such as `bearerTokenFile` on a PodMonitor.',
    'invalid-endpoint':
      'The operator rejects the monitor because of its selector, or because of a combination of auth, TLS or proxy settings.',
    'file-access-denied':
      'The monitor names a token or TLS file, and the collector does not allow monitors to read its files.',
    'reference-missing': "The monitor names a Secret, ConfigMap or key that does not exist in the monitor's namespace.",
    'timeout-exceeds-interval':
      "The scrape timeout is longer than the scrape interval. A monitor that sets no interval gets the collector's.",
    'invalid-relabeling': 'The operator rejects the monitor because one of its relabeling rules is invalid.',
    'unknown-scrape-class': 'The monitor names a scrape class that the collector does not define.',
    'config-refused':
      'The operator accepts a monitor or a Prometheus object, but Prometheus or the target allocator refuses the generated configuration. Every scrape of that collector is down, though a running Prometheus keeps its last good configuration.',
    'reconciliation-fails':
      'A monitor, a PrometheusRule or the Prometheus object stops the operator from generating the configuration. Every scrape of that collector is down, though a running Prometheus keeps its last good configuration.',
    'collector-rejects':
      'A collector that reads monitors without the Prometheus operator, such as Alloy, rejects the monitor.',
    'endpoint-skipped':
      'The collector cannot load one endpoint of the monitor, so it skips that endpoint and scrapes the others.',
    'token-malformed':
      'The bearer token contains a line break, which is not allowed in an HTTP header, so the collector sends no request.',
    'secret-forbidden':
      'The collector has to read a Secret or ConfigMap that the monitor names, and RBAC does not allow it to.',
    'secret-not-refreshed':
      "The target allocator does not watch Secrets in the monitor's namespace, so it misses later changes to the monitor's Secret. This is always a warning.",
    'monitor-rejected':
      "In a live cluster, the monitor's status or an event says that the operator rejected the monitor. This is a warning if an event is the only evidence.",
    'reload-failed':
      'In a live cluster, the collector failed to load its latest configuration, and still runs an older one.',
    'operator-dependent':
      'Some versions of the operator reject the monitor, and others accept it. This is always a warning.',
  }),
  ...rulesOf(undefined, {
    'setting-misread':
      'A collector other than Prometheus, such as Alloy or vmagent, ignores a setting or gives it another meaning. The rule also covers a `prometheus.io` annotation whose value the collector ignores.',
  }),
};
