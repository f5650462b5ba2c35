// An app of ten controllers that N collectors scrape. The library is an argument, as a test passes its source.
const { ApiObject, App, Chart } = require('cdk8s');

const CONTROLLERS = 10;
const namespace = 'monitoring';
const custom = ({ Collector }, name, options) => Collector.custom({ namespace, serviceAccountName: name, ...options });

/** Each makes one collector. */
const SHAPES = {
  custom: (library, name) => custom(library, name),
  labelled: (library, name) => custom(library, name, { monitorLabels: { [name]: 'true' } }),
  alloy: ({ Collector }, release) => Collector.alloy({ namespace, release }),
  policy: (library, name) => custom(library, name, { podLabels: { app: name } }),
  tenants: (library, name) => custom(library, name, { monitorLabels: { tenant: name } }),
  installed(library, name, chart) {
    new ApiObject(chart, name, {
      apiVersion: 'monitoring.coreos.com/v1',
      kind: 'Prometheus',
      metadata: { name: `${name}-server`, namespace },
      spec: { serviceAccountName: name, serviceMonitorSelector: {}, serviceMonitorNamespaceSelector: {} },
    });
    return custom(library, name);
  },
};

/** Gives each collector a monitor of its own. */
function scrapeAsTenants({ MetricsReaderRBAC, MetricsService, TenantMonitor }, target, collectors) {
  const service = new MetricsService(target, 'service', { target });
  new MetricsReaderRBAC(target, 'reader', { target, collectors });
  for (const collector of collectors) {
    const tenant = collector.serviceAccountName;
    new TenantMonitor(target, tenant, { service, namespaces: [tenant], collectors: [collector] });
  }
}

function buildApp(library, shape, size) {
  const { ControllerDeployment, MetricsNetworkPolicy, OtherPorts, Scrape } = library;
  const app = new App();
  const chart = new Chart(app, 'web', { namespace: 'web' });
  const collectors = Array.from({ length: size }, (_, i) => SHAPES[shape](library, `team-${i}`, chart));
  for (let i = 0; i < CONTROLLERS; i++) {
    const name = `widget-${i}`;
    const target = new ControllerDeployment(chart, name, { metadata: { name }, container: { image: 'example/a:v1' } });
    if (shape === 'tenants') scrapeAsTenants(library, target, collectors);
    else new Scrape(chart, `${name}-scrape`, { target, collectors });
    if (shape === 'policy')
      new MetricsNetworkPolicy(chart, `${name}-policy`, { target, collectors, otherPorts: OtherPorts.OPEN });
  }
  return app;
}

module.exports = { CONTROLLERS, SHAPES, buildApp };
