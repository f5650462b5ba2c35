import { ApiObject, Chart, Testing } from 'cdk8s';
import { Collector, ControllerDeployment, checkManifests, Scrape } from 'cdk8s-scrape';
import { onTestFinished, vi } from 'vitest';

export const KPS = Collector.kubePrometheusStack({ release: 'kps', namespace: 'monitoring' });
export const GOOGLE = Collector.googleManaged();
export const AZURE = Collector.azureManaged({ allowSecretAccess: true });
export const VICTORIA = Collector.victoriaMetrics({ release: 'vm', namespace: 'vm' });
export const OTEL = Collector.openTelemetry({ name: 'otel', namespace: 'otel', allocatorMtls: true });
export const CHART = Collector.prometheusChart({ release: 'obs', namespace: 'obs' });
export const TOKEN_FILE = '/var/run/secrets/kubernetes.io/serviceaccount/token';

/** What the check at synthesis has written to standard error during this test, since `captureStderr`. */
export const stderr = { text: '' };

/** Collects standard error in `stderr` until the running test ends. */
export function captureStderr() {
  if (vi.isMockFunction(process.stderr.write)) return;
  const spy = vi.spyOn(process.stderr, 'write').mockImplementation((text) => {
    stderr.text += text;
    return true;
  });
  onTestFinished(() => {
    spy.mockRestore();
    stderr.text = '';
  });
}

export function newChart(props = { namespace: 'ops' }, app = Testing.app(), id = 'chart') {
  captureStderr();
  return new Chart(app, id, props);
}

export function controllerIn(scope, metrics = {}, props = {}, id = 'controller') {
  const container = { image: 'example/controller:v1' };
  return new ControllerDeployment(scope, id, { metadata: { name: 'ctl' }, container, metrics, ...props });
}

/** One working scrape, with any of its parts changed. */
export function working({ metrics = {}, controller: props = {}, scrape: options = {} } = {}) {
  const chart = newChart();
  const controller = controllerIn(chart, metrics, props);
  const scrape = new Scrape(chart, 'scrape', { target: controller, collectors: [KPS], ...options });
  return { chart, controller, scrape };
}

export function add(scope, manifest) {
  return new ApiObject(
    scope,
    `${manifest.kind}-${manifest.metadata.name}-${manifest.metadata.namespace ?? ''}`,
    manifest,
  );
}

export function synth(chart) {
  captureStderr();
  const objects = Testing.synth(chart);
  const all = (kind) => objects.filter((object) => object.kind === kind);
  const one = (kind, name) => {
    const found = all(kind).filter(({ metadata }) => name === undefined || metadata.name === name);
    if (found.length !== 1) throw new Error(`${found.length} objects are ${kind} ${name ?? ''}`);
    return found[0];
  };
  return {
    objects,
    all,
    one,
    ids: objects.map(({ kind, metadata }) => [kind, metadata.namespace, metadata.name].filter(Boolean).join('/')),
    get pod() {
      return one('Deployment').spec.template.spec;
    },
    get container() {
      return this.pod.containers[0];
    },
    get endpoint() {
      const [{ spec }] = [...all('ServiceMonitor'), ...all('PodMonitor')];
      return (spec.endpoints ?? spec.podMetricsEndpoints)[0];
    },
    get report() {
      return checkManifests(objects);
    },
    get verdicts() {
      return this.report.scrapes.map(({ verdict }) => verdict);
    },
  };
}

/** A Deployment as a chart would render it. */
export function foreignDeployment(container = {}, pod = {}, metadata = {}) {
  const labels = { app: 'theirs' };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'theirs', ...metadata },
    spec: {
      selector: { matchLabels: labels },
      template: {
        metadata: { labels: { ...labels, version: '1' } },
        spec: {
          serviceAccountName: 'their-account',
          containers: [{ name: 'main', image: 'example/theirs:v1', ...container }],
          ...pod,
        },
      },
    },
  };
}

export const METRICS_PORT = { name: 'metrics', containerPort: 9090 };

/** A chart with one plain Deployment, and its scrape in one statement. */
export function scrapedApp({ container = {}, pod = {}, scrape: options = {}, chart = newChart() } = {}) {
  const workload = add(chart, foreignDeployment({ ports: [METRICS_PORT], ...container }, pod));
  const scrape = new Scrape(chart, 'scrape', { workload, collectors: [KPS], ...options });
  return { chart, workload, scrape, monitor: scrape.monitor };
}
