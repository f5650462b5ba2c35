import { Collector, MetricsAuth, MetricsCa, MetricsTls, PodMonitor, Scrape, ScrapeCredentials } from 'cdk8s-scrape';
import { expect, test } from 'vitest';
import { EVERY_OPTION } from './every-option';
import { AZURE, CHART, GOOGLE, KPS, newChart, OTEL, stderr, synth, VICTORIA } from './support';

function scraping(props = {}, chart = newChart()) {
  const scrape = new Scrape(chart, 'nas', { addresses: ['nas.lan:9100'], collectors: [KPS], ...props });
  return Object.assign(synth(chart), { scrape });
}

const specOf = (props) => scraping(props).one('ScrapeConfig').spec;

test('an address takes one ScrapeConfig and no rights, is wired, and prints nothing', () => {
  const { objects, report, scrape } = scraping({ job: 'nas', collectors: [KPS, Collector.kubePrometheus()] });
  expect(objects).toMatchObject([
    {
      kind: 'ScrapeConfig',
      metadata: { name: expect.stringMatching(/^chart-nas-\w{8}$/), namespace: 'ops', labels: { release: 'kps' } },
      spec: { jobName: 'nas', staticConfigs: [{ targets: ['nas.lan:9100'] }], metricsPath: '/metrics' },
    },
  ]);
  expect(report).toMatchObject({ scrapes: [{ wired: true }, { wired: true }], findings: [], notFollowed: [] });
  expect(scrape.monitor.seriesSelector).toBe('job="nas"');
  expect(stderr.text).toBe('');
});

test('VictoriaMetrics gets its own kind, unless it can convert that of another collector', () => {
  expect(scraping({ collectors: [VICTORIA] }).objects.map(({ kind }) => kind)).toEqual(['VMStaticScrape']);
  expect(scraping({ collectors: [VICTORIA, KPS] }).objects.map(({ kind }) => kind)).toEqual(['ScrapeConfig']);
});

test.each([[VICTORIA, KPS], [Collector.alloy({ namespace: 'alloy' })]])(
  'a collector that ignores jobName gets the job as a label: %#',
  (...collectors) => {
    const { one, scrape, report } = scraping({ job: 'nas', collectors });
    expect(one('ScrapeConfig').spec).toMatchObject({ jobName: 'nas', staticConfigs: [{ labels: { job: 'nas' } }] });
    expect([scrape.monitor.job, report.findings]).toEqual(['nas', []]);
  },
);

test('Rancher gets the label that it asks of this kind, though it asks none of a monitor', () => {
  const { one, report } = scraping({ collectors: [Collector.rancher()] });
  expect(one('ScrapeConfig').metadata.labels).toEqual({ release: 'rancher-monitoring' });
  expect(report.scrapes).toMatchObject([{ wired: true }]);
});

test('the default job names the object, wherever that is', () => {
  const { scrape } = scraping({ monitorMetadata: { name: 'nas', namespace: 'home' } });
  expect(scrape.monitor.job).toBe('scrapeConfig/home/nas');
});

test.each([GOOGLE, AZURE, CHART, Collector.openShiftUserWorkload()])('$id has no such kind', (collector) => {
  expect(() => scraping({ collectors: [KPS, collector] })).toThrow(
    `${collector.id} reads no kind of object that lists addresses; scrape the addresses through an exporter or a proxy`,
  );
});

test.each([OTEL, Collector.alloy({ namespace: 'alloy' })])('what $id needs for it is printed', (collector) => {
  scraping({ collectors: [collector] });
  expect(stderr.text).toMatch(/unknown +ScrapeConfig/);
});

test('port is for the addresses that have none', () => {
  const addresses = ['a.lan', '[fd00::1]', '10.0.0.1:9101', 'a.lan:9100'];
  expect(specOf({ addresses, port: 9100 }).staticConfigs).toEqual([
    { targets: ['a.lan:9100', '[fd00::1]:9100', '10.0.0.1:9101'] },
  ]);
});

test('HTTPS is verified for the host itself, unless tls says otherwise', () => {
  expect(specOf({ secure: true })).toMatchObject({ scheme: 'https' });
  expect(specOf({ addresses: ['nas.lan:443'] }).scheme).toBe('https');
  expect(specOf({ secure: true }).tlsConfig).toBeUndefined();
  expect(specOf({ tls: MetricsTls.unverified() })).toMatchObject({
    scheme: 'https',
    tlsConfig: { insecureSkipVerify: true },
  });
  const ca = MetricsCa.fromConfigMap({ name: 'home-ca' }, 'ca.crt');
  expect(specOf({ tls: MetricsTls.fromSecret({ name: 'nas' }, { ca }) }).tlsConfig).toEqual({
    ca: { configMap: { name: 'home-ca', key: 'ca.crt' } },
  });
});

test.each(Object.entries(EVERY_OPTION))('%s changes the object or throws', (key, value) => {
  for (const collector of [KPS, VICTORIA]) {
    const plain = scraping({ collectors: [collector] }).objects[0].spec;
    let spec = {};
    try {
      ({ spec } = scraping({ collectors: [collector], [key]: value }).objects[0]);
    } catch (error) {
      expect(error.message).toContain(key);
    }
    expect(spec).not.toEqual(plain);
  }
});

const login = ScrapeCredentials.basicAuth({ name: 'login' });

test.each([
  [{ addresses: [] }, /addresses is empty/],
  [{ addresses: 'nas.lan:9100' }, /pass a list of strings/],
  [{ addresses: ['http://nas.lan:9100/metrics'] }, /give only the host and port, and set secure and path/],
  [{ addresses: ['https://me:hunter2@nas.lan'] }, /addresses\[0\] "https:\/\/\*\*\*@nas.lan" is not valid/],
  [{ addresses: ['nas.lan:0'] }, /is not valid; use a host and port/],
  [{ addresses: ['nas.lan:metrics'] }, /is not valid/],
  [{ addresses: ['fd00::1'] }, /\[fd00::1\]:9100/],
  [{ addresses: ['nas.lan :9100'] }, /is not valid/],
  [{ port: 80 }, /port would be ignored/],
  [{ portName: 'metrics' }, /portName does not apply to addresses/],
  [{ namespace: 'home' }, /namespace would be ignored because addresses is given/],
  [{ pods: { labels: { a: 'b' } } }, /pods and addresses are both given/],
  [{ credentials: login }, /credentials would travel over plain HTTP/],
  [{ auth: MetricsAuth.TOKEN }, /set credentials to a token that its owners may see/],
  [
    { secure: true, credentials: ScrapeCredentials.collectorToken() },
    /cannot send the collector's own token; set cred/,
  ],
  [{ tls: MetricsTls.certManager() }, /use MetricsTls.fromSecret/],
])('what cannot work throws: %#', (props, error) => {
  expect(() => scraping(props)).toThrow(error);
});

test('the addresses have one path, and are no pods', () => {
  const { scrape } = scraping();
  expect(() => scrape.addEndpoint({ path: '/more' })).toThrow(/a ScrapeConfig scrapes one path/);
  expect(() => new PodMonitor(scrape, 'pods', { target: scrape.target })).toThrow(/pods behind these addresses/);
});
