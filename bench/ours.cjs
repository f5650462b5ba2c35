// The controller, Service, monitor and RBAC of baseline.cjs, written with this library. The check is on.
const { Duration } = require('cdk8s');
const kplus = require('cdk8s-plus-28');
const { Collector, ControllerDeployment, MetricsFlags, Scrape, ScrapeCredentials } = require('cdk8s-scrape');

// This one can discover already and sends its own token, so both sides write the same eight objects.
const collectors = [Collector.kubePrometheusStack({ release: 'kps', namespace: 'monitoring' })];

function wire(chart, i) {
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
    collectors,
    credentials: ScrapeCredentials.collectorToken(),
    interval: Duration.seconds(30),
    serviceMetadata: { labels },
    monitorMetadata: { labels },
    readerMetadata: { labels },
  });
}

module.exports = { wire };
