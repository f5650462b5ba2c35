/** The names under which collectors list the targets of each kind. */

import { readFileSync } from 'node:fs';
import { load } from 'js-yaml';
import { expect, test } from 'vitest';
import { profileOf } from '../../src/collectors/stacks/catalogue';
import { SCRAPE_KINDS } from '../../src/kinds/catalogue';
import { showPlaceholders } from '../../src/util/placeholder';
import { conform } from '../../src/util/shape';
import { CASES } from '../check/support/cases';

function read(id, spec, { namespace = 'ns', name = 'n' } = {}) {
  const kind = SCRAPE_KINDS.find((one) => one.id === id);
  const [job] = kind.read({ namespace, name, body: conform({ spec }, kind.shape).value });
  return { kind, job };
}

function poolsOf(id, spec, metadata?, settings?) {
  const { kind, job } = read(id, spec, metadata);
  return job.endpoints.map((endpoint) => showPlaceholders(kind.scrapePool(job, endpoint, settings)));
}

const ofServices = { endpoints: [{ port: 'web' }, { port: 'admin' }] };
const ofPods = { podMetricsEndpoints: ofServices.endpoints };
const ofGoogle = { endpoints: [{ port: 'web' }, { port: 8080 }] };
const targets = ['a:1'];
const ofGroups = { staticConfigs: [{ targets }] };

/** For each kind, a spec and its pools. Each comment names the upstream source. */
const POOLS = [
  // prometheus-operator/prometheus-operator, pkg/prometheus/promcfg.go. Azure's collector embeds that code.
  ['ServiceMonitor', ofServices, ['serviceMonitor/ns/n/0', 'serviceMonitor/ns/n/1']],
  ['PodMonitor', ofPods, ['podMonitor/ns/n/0', 'podMonitor/ns/n/1']],
  ['Probe', {}, ['probe/ns/n']],
  ['ScrapeConfig', ofGroups, ['scrapeConfig/ns/n']],
  ['ServiceMonitor.azmonitoring.coreos.com', ofServices, ['serviceMonitor/ns/n/0', 'serviceMonitor/ns/n/1']],
  ['PodMonitor.azmonitoring.coreos.com', ofPods, ['podMonitor/ns/n/0', 'podMonitor/ns/n/1']],
  // VictoriaMetrics/operator, internal/controller/operator/factory/vmscrapes.
  ['VMServiceScrape', ofServices, ['serviceScrape/ns/n/0', 'serviceScrape/ns/n/1']],
  ['VMPodScrape', ofPods, ['podScrape/ns/n/0', 'podScrape/ns/n/1']],
  ['VMProbe', {}, ['probe/ns/n']],
  ['VMStaticScrape', { targetEndpoints: [{ targets }, { targets }] }, ['staticScrape/ns/n/0', 'staticScrape/ns/n/1']],
  ['VMScrapeConfig', ofGroups, ['scrapeConfig/ns/n']],
  // GoogleCloudPlatform/prometheus-engine, pkg/operator/apis/monitoring/v1: pod_config.go and pod_types.go.
  ['PodMonitoring', ofGoogle, ['PodMonitoring/ns/n/web', 'PodMonitoring/ns/n/8080']],
  ['ClusterPodMonitoring', ofGoogle, ['ClusterPodMonitoring/n/web', 'ClusterPodMonitoring/n/8080']],
  // prometheus-community/helm-charts, charts/prometheus/values.yaml.
  ['prometheus.io annotations on a Service', { 'prometheus.io/scrape': 'true' }, ['kubernetes-service-endpoints']],
  [
    'prometheus.io annotations on a Service',
    { 'prometheus.io/scrape_slow': 'true' },
    ['kubernetes-service-endpoints-slow'],
  ],
  ['prometheus.io annotations on pods', { 'prometheus.io/scrape': 'true' }, ['kubernetes-pods']],
  ['prometheus.io annotations on pods', { 'prometheus.io/scrape_slow': 'true' }, ['kubernetes-pods-slow']],
];

test('every kind is in the table', () => {
  expect(new Set(POOLS.map(([id]) => id))).toEqual(new Set(SCRAPE_KINDS.map(({ id }) => id)));
});

test.each(POOLS)('%s with %j has the pools %j', (id, spec, pools) => {
  expect(poolsOf(id, spec)).toEqual(pools);
});

test.each(POOLS)('%s with %j leaves an unstated namespace unknown', (id, spec, pools) => {
  expect(poolsOf(id, spec, { namespace: '' })).toEqual(pools.map((pool) => pool.replace('/ns/', '/<unknown>/')));
});

test.each([
  ['victoria-metrics', 'ServiceMonitor', ofServices, 'serviceScrape/ns/n/0'],
  ['victoria-metrics', 'PodMonitor', ofPods, 'podScrape/ns/n/0'],
  ['alloy', 'ScrapeConfig', ofGroups, 'scrapeConfig/ns/n/static/0'],
  ['alloy', 'ServiceMonitor', ofServices, 'serviceMonitor/ns/n/0'],
])('%s lists a %s under the kind that it runs', (preset, id, spec, pool) => {
  const { settings } = profileOf({ preset, namespace: 'monitoring', release: 'a' });
  expect(poolsOf(id, spec, undefined, settings)[0]).toBe(pool);
});

test.each([
  ['ServiceMonitor', 'serviceMonitor/ns/n/0'],
  ['VMServiceScrape', undefined],
])("a %s's rules read %s as the pool's name", (id, pool) => {
  const { kind, job } = read(id, ofServices);
  const labels = kind.targetLabels(job, job.endpoints[0], { namespace: 'ns', pod: { name: 'p' } });
  expect(labels.get('__tmp_prometheus_job_name')).toBe(pool);
});

test('each job that the real operator generated is the pool of the endpoint that it came from', () => {
  let jobs = 0;
  for (const { file, objects } of CASES.filter(({ file }) => file < '200')) {
    const recorded = load(readFileSync(new URL(`../cases/scrape-configs/${file}`, import.meta.url), 'utf8'));
    const names = recorded.scrape_configs.map(({ job_name }) => job_name);
    const monitors = objects.filter(({ kind }) => kind === 'ServiceMonitor' || kind === 'PodMonitor');
    const pools = monitors.map(({ kind, spec, metadata }) => poolsOf(kind, spec, metadata));
    // The operator takes all the endpoints of a monitor, or none.
    expect(
      pools
        .filter(([first]) => names.includes(first))
        .flat()
        .sort(),
      file,
    ).toEqual(names.sort());
    jobs += names.length;
  }
  expect(jobs).toBe(60);
});
