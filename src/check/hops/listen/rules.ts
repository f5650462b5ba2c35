import { rulesOf } from '../../results/outcome';

export const RULES = rulesOf('listen', {
  'pod-not-running':
    "A live pod's status shows that it does not run, as with Pending, ImagePullBackOff or CrashLoopBackOff.",
  'pod-cannot-start':
    'The pod needs a ServiceAccount, PriorityClass, RuntimeClass, Secret, ConfigMap or key that does not exist.',
  'pod-security':
    'The pod breaks the Pod Security level that its Namespace enforces. A warning where the input is partial, or has a webhook that changes pods.',
  'process-exits':
    'A flag, a config value or a missing volume stops the program at start-up. A warning where only some releases of it are known to stop.',
  'token-not-mounted': 'The controller has no ServiceAccount token, so it cannot start or review tokens.',
  'flags-not-parsed': 'The metrics flag comes after a word that ends flag parsing, as in `--leader-elect true`.',
  'metrics-disabled':
    'The metrics address is `0`, or a switch turns the metrics off. A warning where that is only the default of a program.',
  'loopback-bind': 'The server binds a loopback address, and no proxy stands in front of it.',
  'wrong-port': 'The scrape reaches a port on which the pod serves nothing, or something other than metrics.',
  'port-in-doubt':
    "The pod's annotation names another port, a Service's names its own port, or the pod declares ports and never mentions this one. Always a warning.",
  'wrong-path':
    'The scrape asks for a path that the server does not serve metrics on, or that a prober does not probe at.',
  'probe-target-missing':
    'The path is one at which an exporter probes another target, and the scrape names none. Always a warning.',
  'module-not-found':
    'The scrape asks a prober for a module that its config file lacks. It is a warning where that file is the one in an image that is newer than we know, or has no version.',
  'query-in-path':
    'The path has a query, which Prometheus escapes. Always a warning; where the paths are known, it is `wrong-path`.',
  'init-container-target':
    'An init container becomes a target, and nothing shows what else listens on its port. Always a warning.',
  'dialect-guessed':
    "A workload was adopted with no `flags`, and nothing in it shows that it takes kubebuilder's. Always a warning.",
  'connection-refused': 'In a live cluster, the target refuses the connection, and no object shows why.',
  'scrape-timeout': 'In a live cluster, the target does not answer within the timeout.',
  'not-metrics':
    'In a live cluster, the target answers with something other than metrics, such as HTML. It is a warning where vmagent takes the answer and stores nothing.',
  'scrape-failed': 'In a live cluster, the scrape fails with an error that no other rule describes.',
  'broken-upstream': "A proxy sidecar's upstream does not reach the metrics server.",
});
