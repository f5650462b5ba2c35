/** The same app as wide.py. */
import * as cdk8s from 'cdk8s';
import * as plus from 'cdk8s-plus-28';
import * as scrape from 'cdk8s-scrape';
import { Construct } from 'constructs';

export const app = new cdk8s.App();
const chart = new cdk8s.Chart(app, 'wide', { namespace: 'shop' });
const collectors = [
  scrape.Collector.kubePrometheus(),
  scrape.Collector.victoriaMetrics({ release: 'vm', namespace: 'vm' }),
];
const operator = collectors.slice(0, 1);
scrape.ScrapeDefaults.of(app).configure({ collectors: operator, interval: cdk8s.Duration.minutes(1) });

const controller = new scrape.ControllerDeployment(chart, 'controller', {
  container: { image: 'example/controller:v1' },
  metrics: { tls: scrape.MetricsTls.certManager() },
});
controller.container.mount('/cache', plus.Volume.fromEmptyDir(chart, 'cache', 'cache'));
const interval = cdk8s.Duration.seconds(20);
const main = new scrape.Scrape(chart, 'scrape', { target: controller, collectors: operator, interval });
new scrape.ScrapeAlerts(chart, 'alerts', { monitor: main.monitor });
new scrape.MetricsRules(chart, 'rules', { monitor: main.monitor, rules: [{ record: 'job:up', expr: 'sum(up)' }] });
const otherPorts = scrape.OtherPorts.OPEN;
new scrape.ControllerAlerts(chart, 'on-call', { monitor: main.monitor, panics: { threshold: 2 } });
const grafana = scrape.Grafana.operator({ namespace: 'grafana', instanceLabels: { dashboards: 'grafana' } });
new scrape.ControllerDashboard(chart, 'dashboard', { monitor: main.monitor, grafana });
const json = { panels: [{ datasource: '${DS_PROMETHEUS}', id: 1 }], title: 'Shop' };
new scrape.MetricsDashboard(chart, 'board', { json, grafana: scrape.Grafana.sidecar({ namespace: 'grafana' }) });
new scrape.MetricsNetworkPolicy(chart, 'policy', { target: controller, collectors: operator, otherPorts });
main.reader.bind(new plus.ServiceAccount(chart, 'debugger'));

const secret = new plus.Secret(chart, 'login', { stringData: { username: 'a', password: 'b' } });
const web = new plus.Deployment(chart, 'web', { containers: [{ image: 'example/web:v1', portNumber: 8080 }] });
new scrape.Scrape(chart, 'web-scrape', {
  workload: web,
  collectors,
  via: scrape.ScrapeVia.POD,
  credentials: scrape.ScrapeCredentials.basicAuth(secret, { allowPlainHttp: true }),
  metricRelabelings: [{ action: scrape.RelabelAction.LABEL_DROP, regex: 'id' }],
  acceptUnknown: 'the app checks the password',
});

const ca = plus.ConfigMap.fromConfigMapName(chart, 'ca', 'company-ca');
const certificate = { name: 'old-tls' };
const old = new plus.Deployment(chart, 'old', {
  containers: [{ image: 'example/old:v1' }],
  serviceAccount: new plus.ServiceAccount(chart, 'account'),
});
const tls = scrape.MetricsTls.fromSecret(certificate, {
  ca: scrape.MetricsCa.fromConfigMap(ca),
  serverName: 'old.shop.svc',
});
const adopted = scrape.MetricsTarget.adopt(chart, 'adopted', {
  workload: old,
  metrics: { flags: scrape.MetricsFlags.kubebuilder(), tls },
});
const service = new scrape.MetricsService(chart, 'service', { target: adopted });
new scrape.ServiceMonitor(chart, 'monitor', { service, collectors: operator, acceptUnknown: 'the CA is outside' });
new scrape.MetricsReaderRBAC(chart, 'reader', { target: adopted, collectors: operator });

const platform = new cdk8s.Chart(app, 'platform', { namespace: 'platform' });
const onVictoria = new Construct(platform, 'victoria');
scrape.ScrapeDefaults.of(onVictoria).configure({ collectors: collectors.slice(1) });

const blackbox = new plus.Deployment(platform, 'blackbox', {
  containers: [{ image: 'prom/blackbox-exporter:v0.27.0', portNumber: 9115 }],
});
const prober = blackbox.exposeViaService();
new plus.Deployment(platform, 'quiet', { containers: [{ image: 'example/quiet:v1', portNumber: 8080 }] });
const [found] = scrape.Scrape.all(platform, { timeout: cdk8s.Duration.seconds(5) });
new scrape.ScrapeAlerts(platform, 'found-alerts', { monitor: found.monitor });

const expressions = [{ key: 'tier', operator: scrape.SelectorOperator.IN, values: ['a', 'b'] }];
const pods = { labels: { 'cnpg.io/cluster': 'pg' }, expressions, anyNamespace: true };
new scrape.Scrape(platform, 'pg', { pods, port: 9187, job: 'pg', grantDiscovery: true });
new scrape.Scrape(onVictoria, 'nginx', { services: { expressions, namespaces: ['a', 'b'] }, portName: 'metrics' });
const nas = new scrape.Scrape(onVictoria, 'nas', { addresses: ['nas.example.com:9100'], job: 'nas' });

const targets = ['https://example.com'];
const sites = new scrape.MetricsProbe(platform, 'sites', { prober, targets, module: 'http_2xx', job: 'sites' });
new scrape.ScrapeAlerts(platform, 'sites-alerts', { monitor: sites });
new scrape.MetricsProbe(onVictoria, 'sites', { prober: cdk8s.ApiObject.of(prober), targets });

const down = { alert: 'NasDown', expr: `up{${nas.monitor.seriesSelector}} == 0`, duration: cdk8s.Duration.minutes(15) };
new scrape.MetricsRules(onVictoria, 'rules', {
  groups: [
    { name: 'nas', rules: [down], interval: cdk8s.Duration.minutes(2) },
    { name: 'metricsql', rules: [{ record: 'job:up', expr: 'sum(up) default 0' }] },
  ],
});

scrape.ScrapeCheck.of(app).configure({ failOn: scrape.FailOn.UNKNOWN });
