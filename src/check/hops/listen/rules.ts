import { rulesOf } from '../../results/outcome';

export const RULES = rulesOf('listen', {
  'pod-not-running':
    'The status of a Pod shows that it is not running, for example because it is in Pending, ImagePullBackOff or CrashLoopBackOff.',
  'pod-cannot-start':
    'The pod needs a ServiceAccount, PriorityClass, RuntimeClass, Secret, ConfigMap or key that does not exist.',
  'pod-security':
    'The pod violates the Pod Security level that its Namespace enforces. This is a warning if the input is partial, or has a webhook that mutates pods.',
  'process-exits':
    'The program exits at start-up because of a flag, a value in its config file or a missing volume. This is a warning if only some releases of the program are known to exit.',
  'token-not-mounted':
    "The controller's pod has no ServiceAccount token, so the controller cannot start, or cannot review the tokens of scrapes.",
  'flags-not-parsed':
    'The program never reads its metrics flag, because an earlier argument ends flag parsing, as `true` does in `--leader-elect true`.',
  'metrics-disabled':
    "The program serves no metrics, because its metrics address is `0` or a setting turns them off. This is a warning if only the program's default turns them off.",
  'loopback-bind':
    'The metrics server listens on a loopback address, which the collector cannot reach, and no proxy in the pod forwards to it.',
  'wrong-port': 'The scrape goes to a port on which the pod serves nothing, or something other than metrics.',
  'port-in-doubt':
    "The scrape probably goes to the wrong port: a `prometheus.io/port` annotation suggests another port, the pod declares other ports and never mentions the scraped one, or the port is a database's own. This is always a warning.",
  'wrong-path':
    "The scrape asks for a path other than the server's metrics path, or a Probe asks for a path other than the prober's probe path.",
  'probe-target-missing':
    "The scrape asks an exporter's probe path, such as `/probe`, without the parameter that names the target to probe. This is always a warning.",
  'module-not-found':
    "The scrape asks a prober for a module that is not in the prober's config file. This is only a warning if the checker does not know the built-in modules of that version of the image.",
  'query-in-path':
    'The `path` includes a query string, whose `?` Prometheus escapes. This is a warning. For a known program, you get the error `wrong-path` instead.',
  'init-container-target':
    'The endpoint also matches an init container, which becomes a target although it has exited. This is always a warning.',
  'dialect-guessed':
    "The constructs adopted a workload without the `flags` option and gave it kubebuilder's metrics flags, but nothing shows that the program accepts them. This is always a warning.",
  'connection-refused': 'In a live cluster, the target refuses the connection, and the objects do not show why.',
  'scrape-timeout': 'In a live cluster, the target does not answer within the scrape timeout.',
  'not-metrics':
    'In a live cluster, the target answers with something other than metrics, such as HTML. This is a warning if vmagent accepts the answer and stores nothing.',
  'scrape-failed': 'In a live cluster, the scrape fails with an error that no other rule describes.',
  'broken-upstream':
    'A proxy sidecar, such as kube-rbac-proxy, forwards scrapes to a host, port or scheme that the metrics server does not listen on.',
});
