// Stand-ins for real programs' metrics servers. They share nothing with src/, so that they can disagree with it.
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { goFlags, pflags } from './flags.mjs';
import { replay } from './recordings.mjs';
import { apiServer, tokenAuth } from './reviews.mjs';
import { CONTROLLER, HTML, kueueSeries, manySeries, TRUSTYAI } from './series.mjs';
import { keyPair, keyPairOrSelfSigned, selfSigned, serve } from './server.mjs';

const textOf = (page) => (typeof page === 'function' ? page() : page);
const only = (path, page) => (asked) => (asked === path ? textOf(page) : undefined);
const health = (address) => serve({ address, page: only('/healthz', 'ok') });

function controllerRuntime({ address, secure = true, certDir, tls, series = CONTROLLER }) {
  const server = apiServer();
  const dir = certDir || '/tmp/k8s-metrics-server/serving-certs';
  const guards = secure && {
    tls: tls ?? keyPairOrSelfSigned(`${dir}/tls.crt`, `${dir}/tls.key`),
    auth: tokenAuth(server, 500),
  };
  serve({ address: address || ':8080', page: only('/metrics', series), ...guards });
}

const TLS_FLAGS = { 'tls-cert-file': '', 'tls-private-key-file': '' };
const WEBHOOK_CERTS = '/tmp/k8s-webhook-server/serving-certs';
const pairIn = (directory) => keyPair(`${directory}/tls.crt`, `${directory}/tls.key`);
const tlsOf = (flags) =>
  flags['tls-cert-file']
    ? keyPair(flags['tls-cert-file'], flags['tls-private-key-file'])
    : selfSigned(flags['cert-dir']);

function kubebuilder(args, series = CONTROLLER) {
  const flags = goFlags(args, {
    'metrics-bind-address': '0',
    'metrics-secure': true,
    'metrics-cert-path': '',
    'health-probe-bind-address': ':8081',
  });
  const { 'metrics-bind-address': address, 'metrics-secure': secure, 'metrics-cert-path': certDir } = flags;
  controllerRuntime({ address, secure, certDir, series });
  health(flags['health-probe-bind-address']);
}

const programs = {
  kubebuilder,
  // Its series never come.
  slow: (args) => kubebuilder(args, new Promise(() => {})),
  html: (args) => kubebuilder(args, HTML),
  verbose: (args) => kubebuilder(args, manySeries),

  kubebuilderV3(args) {
    const flags = goFlags(args, { 'metrics-bind-address': ':8080' });
    controllerRuntime({ address: flags['metrics-bind-address'], secure: false });
  },

  llmisvc(args) {
    const flags = goFlags(args, { 'metrics-addr': ':8443', 'metrics-secure': true, 'health-probe-addr': ':8081' });
    pairIn(WEBHOOK_CERTS);
    controllerRuntime({ address: flags['metrics-addr'], secure: flags['metrics-secure'] });
    health(flags['health-probe-addr']);
  },

  kueue(args, recorded) {
    const flags = goFlags(args, { config: '', 'feature-gates': '' });
    const { load } = createRequire(import.meta.url)('js-yaml');
    const { metrics, internalCertManagement, featureGates } = flags.config
      ? load(readFileSync(flags.config, 'utf8'))
      : {};
    if (featureGates && flags['feature-gates']) throw new Error('feature gates are set both in a flag and in the file');
    const isGated =
      featureGates?.LocalQueueMetrics === false || flags['feature-gates'].includes('LocalQueueMetrics=false');
    const isManaged = internalCertManagement?.enable !== false;
    // The real one fills the mounted Secret and waits for its files. No Secret is written here.
    if (isManaged) readdirSync(WEBHOOK_CERTS);
    else pairIn(WEBHOOK_CERTS);
    if (featureGates?.VisibilityOnDemand !== false && !flags['feature-gates'].includes('VisibilityOnDemand=false')) {
      (isManaged ? selfSigned : pairIn)('/visibility');
    }
    controllerRuntime({
      address: metrics?.bindAddress || ':8443',
      tls: isManaged ? undefined : pairIn('/etc/kueue/metrics/certs'),
      series: recorded ?? kueueSeries(!isGated && (metrics?.localQueueMetrics ?? { enable: true }).enable),
    });
  },

  karmada(args, series = CONTROLLER) {
    const flags = pflags(args, { 'metrics-bind-address': ':8080', 'health-probe-bind-address': ':10357' });
    serve({ address: flags['metrics-bind-address'], page: only('/metrics', series) });
    health(flags['health-probe-bind-address']);
  },

  recordedKueue: (args) => programs.kueue(args, replay('kueue')),
  recordedManager: (args) => programs.karmada(args, replay('karmada-controller-manager')),
  recordedScheduler: (args) => programs.karmada(args, replay('karmada-scheduler')),

  karmadaSearch(args) {
    const flags = pflags(args, {
      'bind-address': '0.0.0.0',
      'secure-port': '443',
      'authentication-kubeconfig': '',
      'authorization-kubeconfig': '',
      'cert-dir': 'apiserver.local.config/certificates',
      ...TLS_FLAGS,
    });
    serve({
      address: `${flags['bind-address']}:${flags['secure-port']}`,
      tls: tlsOf(flags),
      auth: tokenAuth(apiServer(flags['authentication-kubeconfig']), 401),
      page: only('/metrics', CONTROLLER),
    });
  },

  kubeRbacProxy(args) {
    const flags = pflags(args, {
      'secure-listen-address': '',
      upstream: '',
      'allow-paths': '',
      'ignore-paths': '',
      ...TLS_FLAGS,
    });
    if (flags['allow-paths'] && flags['ignore-paths'])
      throw new Error('cannot use --allow-paths and --ignore-paths together');
    const forward = async (path) => {
      const response = await fetch(new URL(path, flags.upstream));
      return response.ok ? response.text() : undefined;
    };
    serve({
      address: flags['secure-listen-address'],
      tls: tlsOf(flags),
      auth: tokenAuth(apiServer(), 401),
      page: (path) => forward(path).catch(console.error),
    });
  },

  trustyai() {
    const setting = (name) => process.env[`QUARKUS_HTTP_${name}`];
    const missing = ['SERVICE_STORAGE_FORMAT', 'SERVICE_METRICS_SCHEDULE'].find((name) => !process.env[name]);
    if (missing) throw new Error(`${missing} is required`);
    const page = only('/q/metrics', TRUSTYAI);
    serve({ address: `:${setting('PORT') ?? 8080}`, page });
    if (!setting('SSL_CERTIFICATE_FILES')) return;
    const tls = keyPair(setting('SSL_CERTIFICATE_FILES'), setting('SSL_CERTIFICATE_KEY_FILES'));
    serve({ address: `:${setting('SSL_PORT') ?? 8443}`, page, tls });
  },
};

const [name, ...args] = process.argv.slice(2);
programs[name](args);
