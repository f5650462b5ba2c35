/** How programs are told to serve metrics. The constructs write from these facts, and the checker reads with them. */

import { parseBool } from '../kube/flags';
import { isRecord } from '../util/collections';
import { conform, type Shaped } from '../util/shape';

/** Plain HTTP, HTTPS with no auth, or HTTPS with a token that the server reviews. */
export type Mode = 'plain' | 'tls' | 'token';

const flagNames = {
  /** Takes `host:port`. */
  address: 'string',
  host: 'string',
  port: 'string',
  /** A boolean that turns HTTPS on. */
  secure: 'string',
  certDir: 'string',
  certFile: 'string',
  keyFile: 'string',
} as const;

export interface DialectFlags extends Shaped<typeof flagNames> {
  /** A boolean that turns HTTPS off. */
  insecure?: string;
  /** A boolean that turns token auth on, where HTTPS alone does not. */
  auth?: string;
  /** File names inside the certificate directory. */
  certName?: string;
  keyName?: string;
  /** Lists the paths that need no token. */
  openPaths?: string;
  /** Points token reviews at an API server of its own. */
  reviewKubeconfig?: string;
  health?: string;
  config?: string;
}

export interface Dialect {
  readonly name: string;
  readonly flags: DialectFlags;
  readonly parser?: 'go' | 'pflag';
  /** What it can serve; the first is its default. */
  readonly modes: readonly Mode[];
  /** What the program binds when nothing says. `0` is off. */
  readonly defaultAddress?: string;
  /** Where the program looks for tls.crt and tls.key when no flag says. */
  readonly defaultCertDir?: string;
  /** Every path that it can serve metrics on. Without this, a program may add its own. */
  readonly paths?: readonly string[];
  /** Exits when it has neither a mounted token nor a kubeconfig. */
  readonly needsApiServer?: boolean;
  /** Exits on an argument that is no flag. */
  readonly refusesWords?: boolean;
  /** Flags that its relatives have, and that it exits on. */
  readonly lacks?: readonly string[];
  /** Its other servers, which exit the program if the metrics take their port. */
  readonly otherServers?: readonly OtherServer[];
  /** Signs its own certificate when the files that it is given are missing. */
  readonly signsWhenMissing?: boolean;
  /** Takes each flag that it is not given from a variable of the same name, in upper case. */
  readonly readsVariables?: boolean;
  /** Where it answers readiness probes, if not at `/readyz`. */
  readonly readinessPath?: string;
  /** What else it needs in order to start, which no manifest proves. */
  readonly needs?: string;
}

export interface OtherServer {
  readonly serves: string;
  /** Takes a port, or `host:port`. */
  readonly flag: string;
  /** Its port without that flag. */
  readonly port?: number;
  /** The flag that shows it to run, if it does not always. */
  readonly shownBy?: string;
}

const health = (flag: string, port = 8081): OtherServer => ({ serves: 'health probes', flag, port });
const WEBHOOK: OtherServer = { serves: 'webhooks', flag: 'webhook-port', port: 9443 };

const WEBHOOK_CERT_DIR = '/tmp/k8s-webhook-server/serving-certs';

const controllerRuntime = {
  parser: 'go',
  modes: ['token', 'plain'],
  defaultCertDir: '/tmp/k8s-metrics-server/serving-certs',
  needsApiServer: true,
} as const;

const dialects = {
  kubebuilder: {
    ...controllerRuntime,
    flags: {
      address: 'metrics-bind-address',
      secure: 'metrics-secure',
      certDir: 'metrics-cert-path',
      certName: 'metrics-cert-name',
      keyName: 'metrics-cert-key',
      health: 'health-probe-bind-address',
      reviewKubeconfig: 'kubeconfig',
    },
    defaultAddress: '0',
    otherServers: [health('health-probe-bind-address'), { ...WEBHOOK, shownBy: 'webhook-cert-path' }],
  },
  'kserve-llmisvc': {
    ...controllerRuntime,
    flags: {
      address: 'metrics-addr',
      secure: 'metrics-secure',
      health: 'health-probe-addr',
      reviewKubeconfig: 'kubeconfig',
    },
    defaultAddress: ':8443',
    paths: ['/metrics'],
    lacks: ['metrics-bind-address', 'metrics-cert-path', 'health-probe-bind-address'],
    otherServers: [health('health-probe-addr'), WEBHOOK],
    needs: `its CRDs, and a webhook certificate in ${WEBHOOK_CERT_DIR}`,
  },
  kueue: {
    ...controllerRuntime,
    flags: { config: 'config', reviewKubeconfig: 'kubeconfig' },
    modes: ['token'],
    needs: 'its CRDs, its webhook configurations and the rights of its own manifests',
    defaultAddress: ':8443',
    paths: ['/metrics'],
  },
  karmada: {
    flags: { address: 'metrics-bind-address', health: 'health-probe-bind-address' },
    parser: 'pflag',
    modes: ['plain'],
    refusesWords: true,
    readinessPath: '/healthz',
    needs: 'a runAsUser wherever runAsNonRoot is set, as its image names no user',
    defaultAddress: ':8080',
    paths: ['/metrics'],
  },
  'kube-component': {
    flags: {
      host: 'bind-address',
      port: 'secure-port',
      certFile: 'tls-cert-file',
      keyFile: 'tls-private-key-file',
      openPaths: 'authorization-always-allow-paths',
      reviewKubeconfig: 'authentication-kubeconfig',
    },
    refusesWords: true,
    parser: 'pflag',
    modes: ['token', 'tls'],
    paths: ['/metrics', '/metrics/slis', '/metrics/resources'],
  },
  'kube-rbac-proxy': {
    flags: {
      address: 'secure-listen-address',
      certFile: 'tls-cert-file',
      keyFile: 'tls-private-key-file',
      openPaths: 'ignore-paths',
      reviewKubeconfig: 'kubeconfig',
    },
    parser: 'pflag',
    modes: ['token', 'tls'],
    needsApiServer: true,
    refusesWords: true,
    otherServers: [{ serves: 'health probes', flag: 'proxy-endpoints-port' }],
  },
  'external-secrets': {
    ...controllerRuntime,
    flags: {
      address: 'metrics-addr',
      secure: 'metrics-secure',
      auth: 'metrics-auth',
      certDir: 'metrics-cert-dir',
      certName: 'metrics-cert-name',
      keyName: 'metrics-key-name',
    },
    parser: 'pflag',
    modes: ['plain', 'tls', 'token'],
    defaultAddress: ':8080',
    signsWhenMissing: true,
  },
  'opentelemetry-operator': {
    ...controllerRuntime,
    flags: {
      address: 'metrics-addr',
      secure: 'metrics-secure',
      certFile: 'metrics-tls-cert-file',
      keyFile: 'metrics-tls-key-file',
    },
    signsWhenMissing: true,
    readsVariables: true,
    otherServers: [health('health-probe-addr')],
    parser: 'pflag',
    defaultAddress: ':8443',
  },
  'cluster-api': {
    ...controllerRuntime,
    flags: { address: 'diagnostics-address', insecure: 'insecure-diagnostics' },
    otherServers: [health('health-addr', 9440), WEBHOOK],
    parser: 'pflag',
    defaultAddress: ':8443',
  },
  none: { flags: {}, modes: ['plain', 'tls', 'token'] },
} satisfies Record<string, Omit<Dialect, 'name'>>;

export const DIALECTS = Object.fromEntries(
  Object.entries(dialects).map(([name, facts]): [string, Dialect] => [name, { name, ...facts }]),
) as Record<keyof typeof dialects, Dialect>;

/** Which dialect a set of flags points to. The first match wins: it has all of `all`, and one of `any`. */
export const SPELLINGS: readonly { dialect: Dialect; all: string[]; any?: string[] }[] = [
  { dialect: DIALECTS['kube-rbac-proxy'], all: ['upstream', 'secure-listen-address'] },
  {
    dialect: DIALECTS.kubebuilder,
    all: ['metrics-bind-address'],
    // The certificate flags came in kubebuilder 4.4, well after HTTPS became the default.
    any: ['metrics-secure', 'metrics-cert-path', 'webhook-cert-path'],
  },
  {
    dialect: DIALECTS['external-secrets'],
    all: ['metrics-addr', 'metrics-secure'],
    any: ['metrics-auth', 'metrics-cert-dir', 'metrics-key-name'],
  },
  {
    dialect: DIALECTS['opentelemetry-operator'],
    all: ['metrics-addr', 'metrics-tls-cert-file', 'metrics-tls-key-file'],
  },
  { dialect: DIALECTS['kserve-llmisvc'], all: ['metrics-addr', 'metrics-secure'] },
  { dialect: DIALECTS['cluster-api'], all: ['diagnostics-address'] },
  {
    dialect: DIALECTS['kube-component'],
    all: ['secure-port'],
    any: [
      'authentication-kubeconfig',
      'authorization-always-allow-paths',
      'cert-dir',
      'tls-cert-file',
      'requestheader-client-ca-file',
    ],
  },
];

/** What a Kubernetes component serves with no token, unless its `openPaths` flag says otherwise. */
export const COMPONENT_OPEN_PATHS = ['/healthz', '/readyz', '/livez'];

export const KUEUE = {
  apiVersion: 'config.kueue.x-k8s.io/v1beta2',
  /** JobSet and LeaderWorkerSet read their metrics settings from the same keys. */
  family: /^config\.(kueue|jobset|lws)\.x-k8s\.io\//,
  configPath: '/controller_manager_config.yaml',
  certDir: '/etc/kueue/metrics/certs',
  webhookCertDir: WEBHOOK_CERT_DIR,
  /** Its own certificate management fills this Secret, and then waits for the files to appear in `webhookCertDir`. */
  webhookSecret: 'kueue-webhook-server-cert',
  /** Its visibility server writes a key pair here, or reads one where that management is off. */
  visibilityDir: '/visibility',
  /** Its relatives have these flags, and Kueue exits on them. */
  lacks: ['metrics-bind-address', 'metrics-secure', 'health-probe-bind-address', 'leader-elect'],
} as const;

/** Whether Kueue runs its visibility server, given its `--feature-gates` and the gates of its config file. */
export function servesVisibility(flag: string | undefined, gates: unknown): boolean {
  const byFlag = /(?:^|,)\s*VisibilityOnDemand\s*=\s*(\w+)/.exec(flag ?? '')?.[1];
  if (byFlag) return parseBool(byFlag) !== false;
  return !isRecord(gates) || gates.VisibilityOnDemand !== false;
}

/** Where a Kubernetes component keeps the key pair that it signs itself. */
export const COMPONENT_CERT_DIR_FLAG = 'cert-dir';

export function customDialect(flags: DialectFlags): Dialect {
  return { name: 'custom', flags, modes: flags.secure ? ['token', 'tls', 'plain'] : ['plain', 'tls', 'token'] };
}

const statement = {
  dialect: 'string',
  container: 'string',
  path: 'string',
  flags: flagNames,
  port: 'integer',
  mode: /^(plain|tls|token)$/,
  certDir: 'string',
  /** Set where adoption fell back on the default dialect, and nothing in the workload showed it. */
  guessed: 'boolean',
} as const;

/** What the dialect annotation says of one endpoint. `flags`, `port`, `mode` and `certDir` are for `custom` and `none`. */
export type Statement = Shaped<typeof statement>;

export function dialectOf({ dialect = '', flags }: Statement): Dialect | undefined {
  if (dialect === 'custom') return customDialect(flags ?? {});
  return Object.hasOwn(DIALECTS, dialect) ? DIALECTS[dialect as keyof typeof DIALECTS] : undefined;
}

/** Reads the dialect annotation; undefined if it is malformed. */
export function parseStatements(annotation: string): Statement[] | undefined {
  try {
    const listed = annotation.trim().startsWith('[') ? JSON.parse(annotation) : [{ dialect: annotation.trim() }];
    const { value, defects } = conform(listed, [statement] as const);
    return defects.length || !value.every(dialectOf) ? undefined : value;
  } catch {
    return undefined;
  }
}
