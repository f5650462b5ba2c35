import { Deployment } from 'cdk8s-plus-33';
import { Collector, MetricsProbe, Scrape, ScrapeDefaults } from 'cdk8s-scrape';
import { expect, test } from 'vitest';
import { AZURE, add, CHART, foreignDeployment, GOOGLE, KPS, newChart, stderr, synth, VICTORIA } from './support';

const targets = ['https://example.com', 'https://example.org/?a=b'];
const HTTP = { name: 'http', port: 80, targetPort: 9115 };

const BLACKBOX = foreignDeployment({
  image: 'prom/blackbox-exporter:v0.25.0',
  ports: [{ name: 'web', containerPort: 9115 }],
});

function probing(props = {}, spec = {}) {
  const chart = newChart();
  add(chart, BLACKBOX);
  const service = { selector: { app: 'theirs' }, ports: [HTTP], ...spec };
  const prober = add(chart, { apiVersion: 'v1', kind: 'Service', metadata: { name: 'blackbox' }, spec: service });
  const probe = new MetricsProbe(chart, 'sites', { prober, targets, module: 'http_2xx', collectors: [KPS], ...props });
  return Object.assign(synth(chart), { probe });
}

const urlOf = (props, spec) => probing(props, spec).one('Probe').spec.prober.url;

test("a probe names its prober in full, with the Service's port, and is up", () => {
  const { one, report, probe } = probing({ job: 'sites' });
  expect(one('Probe')).toMatchObject({
    metadata: { namespace: 'ops', labels: { release: 'kps' } },
    spec: {
      jobName: 'sites',
      module: 'http_2xx',
      prober: { url: 'blackbox.ops.svc:80', path: '/probe' },
      targets: { staticConfig: { static: targets } },
    },
  });
  expect(report).toMatchObject({ scrapes: [{ monitor: `Probe/ops/${probe.name}`, verdict: 'up' }], findings: [] });
  expect(probe.seriesSelector).toBe('job="sites"');
  expect(stderr.text).toBe('');
});

test('a cdk8s-plus Service and the default collectors serve as well', () => {
  const chart = newChart();
  ScrapeDefaults.of(chart).configure({ collectors: [VICTORIA] });
  const containers = [{ image: 'prom/blackbox-exporter:v0.25.0', portNumber: 9115 }];
  const prober = new Deployment(chart, 'blackbox', { containers }).exposeViaService();
  const probe = new MetricsProbe(chart, 'sites', { prober, targets, metadata: { name: 'sites' } });
  expect(synth(chart).one('VMProbe').spec.vmProberSpec.url).toBe(`${prober.name}.ops.svc:9115`);
  expect(probe.job).toMatch(/^probe\/ops\/sites/);
});

test('VictoriaMetrics sets the job of a probe after its rules, so a rule that changes it leaves the job open', () => {
  const props = { job: 'sites', relabelings: [{ targetLabel: 'job', replacement: 'other' }] };
  expect(probing(props).probe.job).toBe('other');
  expect(() => probing({ ...props, collectors: [VICTORIA] }).probe.job).toThrow(/is not known at synthesis/);
});

test('a module that the prober lacks fails synthesis', () => {
  expect(() => probing({ module: 'http_2x' })).toThrow(/the scrape check failed.*http_2x/s);
});

test('the port is chosen by name or number, and a headless Service has that of its pods', () => {
  const ports = [{ name: 'reloader', port: 81, targetPort: 8080 }, HTTP];
  expect(() => urlOf({}, { ports })).toThrow(
    /several ports; set port or portName to one of 81 \(reloader\), 80 \(http\)/,
  );
  expect(urlOf({ portName: 'http' }, { ports })).toBe('blackbox.ops.svc:80');
  expect(urlOf({ port: 80 }, { ports })).toBe('blackbox.ops.svc:80');
  const headless = (targetPort) => urlOf({}, { clusterIP: 'None', ports: [{ ...HTTP, targetPort }] });
  expect([headless(9115), headless('web')]).toEqual(['blackbox.ops.svc:9115', 'blackbox.ops.svc:9115']);
  expect(() => headless('other')).toThrow(
    /is headless, and its targetPort other does not resolve to a single port number/,
  );
});

test('a prober outside the app is unknown, and prints nothing', () => {
  const { one, report } = probing({ prober: undefined, proberAddress: 'prober.monitoring.svc:9115' });
  expect(one('Probe').spec.prober.url).toBe('prober.monitoring.svc:9115');
  expect(report.scrapes).toMatchObject([{ verdict: 'unknown', accepted: 'someone else deploys the prober' }]);
  expect(stderr.text).toBe('');
});

test('OpenShift reads probes, and VictoriaMetrics converts them', () => {
  const { all } = probing({ collectors: [VICTORIA, Collector.openShiftUserWorkload()] });
  expect([all('Probe').length, all('VMProbe').length]).toEqual([1, 0]);
});

test.each([GOOGLE, AZURE, CHART])('$id has no such kind, and the way out works', (collector) => {
  expect(() => probing({ collectors: [collector] })).toThrow(
    /no kind of object that lists probes; scrape the prober's/,
  );
  const chart = newChart();
  const params = { target: [targets[0]], module: ['http_2xx'] };
  new Scrape(chart, 'site', { workload: add(chart, BLACKBOX), path: '/probe', params, collectors: [collector] });
  expect(synth(chart).report).toMatchObject({ scrapes: [{ verdict: 'up' }], findings: [] });
});

test.each([
  [{ targets: [] }, /no targets are given/],
  [{ targets: ['example.com '] }, /targets\[0\] "example.com " is not valid/],
  [{ targets: ['https://a.lan/$(TOKEN)'] }, /is not valid/],
  [{ targets: ['https://me:hunter2@example.com'] }, /sites: targets\[0\] contains a login/],
  [{ module: '' }, /module "" is not valid/],
  [{ params: { target: ['a'] } }, /params.target is set by the probe itself; use targets/],
  [{ prober: undefined }, /prober is undefined; pass the prober's Service, or set proberAddress/],
  [{ prober: 'blackbox:9115' }, /prober is "blackbox:9115"; .*set proberAddress/],
  [{ labels: { site: 'home' } }, /use metadata, or relabelings for the labels of the series/],
  [{ proberAddress: 'a.b:9115' }, /prober and proberAddress are both given/],
  [{ prober: undefined, proberAddress: 'blackbox:9115' }, /write blackbox.NAMESPACE.svc/],
  [{ prober: undefined, proberAddress: 'http://a.b:9115' }, /give only the host and port/],
  [{ followRedirects: false }, /cannot express followRedirects; the operator's CRDs before 0.88 lack this field/],
  [{ port: 9115 }, /no such TCP port; set port or portName to one of 80 \(http\)/],
  [{ podTargetLabels: ['a'] }, /podTargetLabels applies to pods or Services, and a Probe selects none/],
])('what cannot work throws: %#', (props, error) => {
  expect(() => probing(props)).toThrow(error);
});
