// One synthesis of N llmisvc controllers, wired with this library or with the baseline.
// usage: synth-app.cjs ours|baseline N OUTDIR
const { App, Chart } = require('cdk8s');

/** The same controller, Service, monitor and RBAC as baseline.cjs, with the check on. */
function wire(chart, i) {
  const kplus = require('cdk8s-plus-28');
  const { Duration } = require('cdk8s');
  const { Collector, ControllerDeployment, MetricsFlags, Scrape } = require('cdk8s-scrape');
  const name = `llmisvc-${i}`;
  const labels = { 'app.kubernetes.io/name': name, 'app.kubernetes.io/component': 'controller' };
  const target = new ControllerDeployment(chart, `${name}-deployment`, {
    metadata: { name, labels },
    podMetadata: { labels },
    selectorLabels: { 'control-plane': name },
    container: {
      image: 'kserve/llmisvc-controller:v0.16.0',
      command: ['/manager'],
      args: ['--leader-elect'],
      ports: [{ name: 'webhook-server', number: 9443 }],
      liveness: kplus.Probe.fromHttpGet('/healthz', { port: 8081 }),
      readiness: kplus.Probe.fromHttpGet('/readyz', { port: 8081 }),
      resources: { cpu: { request: kplus.Cpu.millis(100) } },
    },
    metrics: { flags: MetricsFlags.kserveLlmisvc() },
  });
  new Scrape(chart, `${name}-scrape`, {
    target,
    // It can discover already, so both sides write the same eight objects.
    collectors: [Collector.kubePrometheusStack({ release: 'kps', namespace: 'monitoring' })],
    interval: Duration.seconds(30),
    serviceMetadata: { labels },
    monitorMetadata: { labels },
    readerMetadata: { labels },
  });
}

const [side, count, outdir] = process.argv.slice(2);
const add = side === 'ours' ? wire : require('./baseline.cjs').wire;
const app = new App({ outdir });
const chart = new Chart(app, 'fleet', { namespace: 'kserve' });
for (let i = 0; i < Number(count); i++) add(chart, i);
app.synth();
