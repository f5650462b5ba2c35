import { ScrapeVia } from 'cdk8s-scrape';
import { expect, test } from 'vitest';
import { AZURE, CHART, GOOGLE, KPS, scrapedApp, synth, VICTORIA } from './support';

const withJob = (options = {}) => scrapedApp({ scrape: { job: 'orders', ...options } });

test("job is set by a rule on each endpoint, before the user's own", () => {
  const { chart, scrape } = withJob({ relabelings: [{ sourceLabels: ['job'], targetLabel: 'app' }] });
  scrape.addEndpoint({ path: '/more' });
  const [first, second] = synth(chart).one('ServiceMonitor').spec.endpoints;
  const rule = { action: 'replace', targetLabel: 'job', replacement: 'orders' };
  expect(first.relabelings).toEqual([rule, { sourceLabels: ['job'], targetLabel: 'app' }]);
  expect(second.relabelings).toContainEqual(rule);
  expect(scrape.monitor.seriesSelector).toMatch(/^job="orders",/);
});

test.each([KPS, VICTORIA, AZURE, GOOGLE, CHART])('job works under $id', (collector) => {
  const { chart, monitor } = withJob({ collectors: [collector] });
  expect(monitor.job).toBe('orders');
  expect(synth(chart).report).toMatchObject({ scrapes: [{ verdict: 'up' }], findings: [] });
});

test("Google's job is the object's name, and that of annotations is a label", () => {
  expect(synth(withJob({ collectors: [GOOGLE] }).chart).one('PodMonitoring').metadata.name).toBe('orders');
  expect(synth(withJob({ collectors: [CHART] }).chart).one('Service').metadata.labels.job).toBe('orders');
});

test.each([
  [{ job: '' }, /job "" is not valid/],
  [{ job: 'a$1' }, /no '\$'/],
  [{ job: '{{pod}}' }, /is not valid/],
  [{ job: 'a\nb' }, /is not valid/],
  [{ jobLabel: 'app' }, /job and jobLabel both set the job/],
  [{ job: undefined, jobName: 'a' }, /use job$/],
  [{ collectors: [GOOGLE], job: 'shop/orders' }, /the job of a PodMonitoring "shop\/orders" is not valid/],
  [
    { collectors: [GOOGLE], via: ScrapeVia.POD, monitorMetadata: { name: 'a' } },
    /job of a PodMonitoring is its name, a/,
  ],
  [{ collectors: [CHART], job: 'shop/orders' }, /job, which goes into a label/],
  [{ collectors: [CHART], serviceMetadata: { labels: { job: 'a' } } }, /has the label job: a/],
])('a job that cannot be set throws: %#', (options, error) => {
  expect(() => withJob(options)).toThrow(error);
});

test('one endpoint cannot have a job of its own', () => {
  expect(() => withJob().scrape.addEndpoint({ path: '/a', job: 'b' })).toThrow(/job applies to all the endpoints/);
});
