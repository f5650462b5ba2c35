/** The rules of the hop `listen`, each with its message. */

import { goingBy, rule } from '../../results/outcome';

export const podNotRunning = rule(
  'pod-not-running',
  'listen',
  "A live pod's status shows that it does not run, as with Pending, ImagePullBackOff or CrashLoopBackOff.",
  (v: { container?: string; state: string }) => [
    `${v.container ? `container ${v.container}` : 'the pod'} is not running: its state is ${v.state}`,
    "find the cause in the pod's events and logs",
  ],
);

export const podCannotStart = rule(
  'pod-cannot-start',
  'listen',
  'The pod needs a ServiceAccount, Secret, ConfigMap or key that does not exist.',
  (v: { needs: string }) => [
    `the pod needs ${v.needs}, which nothing in the input creates`,
    'create it, or correct the name',
  ],
);

export const processExits = rule(
  'process-exits',
  'listen',
  'A flag, a config value or a missing volume stops the program at start-up. A warning where only some releases of it are known to stop.',
  (v: { container: string; text: string; fix: string }) => [
    `container ${v.container} exits at start-up: ${v.text}`,
    v.fix,
  ],
);

export const tokenNotMounted = rule(
  'token-not-mounted',
  'listen',
  'The controller has no ServiceAccount token, so it cannot start or review tokens.',
  (v: { container: string }) => [
    `container ${v.container} needs the API server, but automountServiceAccountToken is false`,
    'have the token mounted, or project one',
  ],
);

export const flagsNotParsed = rule(
  'flags-not-parsed',
  'listen',
  'The metrics flag comes after a word that ends flag parsing, as in `--leader-elect true`.',
  (v: { container: string; word: string; flag: string }) => [
    `container ${v.container} stops reading flags at ${v.word}, so ${v.flag} has no effect and metrics stay off`,
    `remove ${v.word}, or join it to its flag with =`,
  ],
);

export const metricsDisabled = rule(
  'metrics-disabled',
  'listen',
  'The metrics address is `0`, or a switch turns the metrics off. A warning where that is only the default of a program.',
  (v: { container: string; setting: string; is: string; example: string }) => [
    `container ${v.container} serves no metrics, because ${v.setting} is ${v.is}`,
    `set ${v.setting}${v.setting.startsWith('-') ? '=' : ' to '}${v.example}`,
  ],
);

export const loopbackBind = rule(
  'loopback-bind',
  'listen',
  'The server binds a loopback address, and no proxy stands in front of it.',
  (v: { container: string; address: string; isDefault: boolean; choices: string }) => [
    `container ${v.container} binds ${v.address}${v.isDefault ? ' by default' : ''}, which nothing outside the pod can reach`,
    v.choices,
  ],
);

export const wrongPort = rule(
  'wrong-port',
  'listen',
  'The scrape reaches a port on which the pod serves nothing, or something other than metrics.',
  (v: {
    via: string;
    port: number;
    container: string;
    setting: string;
    serves: number;
    role?: string;
    choices: string;
  }) => [
    `${v.via} leads to port ${v.port}${v.role ? `, which is ${v.role}` : ''}, but container ${v.container} serves metrics on ${v.serves} (${v.setting})`,
    v.choices,
  ],
);

export const portInDoubt = rule(
  'port-in-doubt',
  'listen',
  "The pod's annotation names another port, a Service's names its own port, or the pod declares ports and never mentions this one. Always a warning.",
  (v: { via: string; port: number; but: string; fix: string }) => [
    `${v.via} leads to port ${v.port}, but ${v.but}`,
    v.fix,
  ],
);

export interface WrongPath {
  path: string;
  container: string;
  paths: readonly string[];
  by?: string;
  redirects?: boolean;
  isProxy?: boolean;
  isRelabeled?: boolean;
}

function pathChoices({ path, paths, isProxy, isRelabeled }: WrongPath): string {
  if (isProxy && /[*?[]/.test(paths.join(''))) return `add ${path} to --allow-paths, where a * stops at a slash`;
  if (isProxy) return `add ${path} to --allow-paths, or scrape a path that is there`;
  const served = paths.length > 1 ? 'one of those' : paths[0];
  if (isRelabeled) return `have relabeling set __metrics_path__ to ${served}`;
  return `set path to ${served}${path.includes('?') ? ', and move the query to params' : ''}`;
}

export const wrongPath = rule(
  'wrong-path',
  'listen',
  'The scrape asks for a path that the server does not serve metrics on.',
  (v: WrongPath) => [
    v.redirects
      ? `container ${v.container} redirects ${v.path} to ${v.paths[0]}, and followRedirects is false`
      : `the scrape asks for ${v.path}, but container ${v.container} serves ${v.paths.join(', ')}${goingBy(v.by)}`,
    pathChoices(v),
  ],
);

export const probeTargetMissing = rule(
  'probe-target-missing',
  'listen',
  'The path is one at which an exporter probes another target, and the scrape names none. Always a warning.',
  (v: { container: string; path: string }) => [
    `container ${v.container} probes a target at ${v.path}, and the scrape has no parameter target`,
    'add target to params, or scrape /metrics for the metrics of the exporter itself',
  ],
);

export const queryInPath = rule(
  'query-in-path',
  'listen',
  'The path has a query, which Prometheus escapes. Always a warning; where the paths are known, it is `wrong-path`.',
  (v: { path: string }) => [
    `Prometheus asks for ${v.path.replaceAll('?', '%3F')}, with no query`,
    `set path: ${v.path.split('?')[0]}, and move the query to params`,
  ],
);

export const initContainerTarget = rule(
  'init-container-target',
  'listen',
  'An init container becomes a target, and nothing shows what else listens on its port. Always a warning.',
  (v: { container: string; port: number }) => [
    `init container ${v.container} is a target too, on port ${v.port}, though it has finished by then`,
    'have the endpoint name a port that only the running container declares',
  ],
);

export const dialectGuessed = rule(
  'dialect-guessed',
  'listen',
  "A workload was adopted with no `flags`, and nothing in it shows that it takes kubebuilder's. Always a warning.",
  (v: { container: string; account: string }) => [
    `nothing shows that container ${v.container} takes kubebuilder's flags, yet it is given them, and with token auth ${v.account} may review tokens`,
    'set flags in metrics: MetricsFlags.kubebuilder() if it does, or MetricsFlags.none() to leave its command alone',
  ],
);

export const brokenUpstream = rule(
  'broken-upstream',
  'listen',
  "A proxy sidecar's upstream does not reach the metrics server.",
  (v: { upstream: string; container: string; serves: string }) => [
    `the proxy forwards to ${v.upstream}, but container ${v.container} serves ${v.serves}`,
    'make --upstream and the metrics address agree, with plain HTTP on loopback',
  ],
);
