import { Testing } from 'cdk8s';
import { ScrapeCheck } from 'cdk8s-scrape';
import { expect, test } from 'vitest';
import { build } from './app';

const app = Testing.app();
build(app);

test('the YAML', async () => {
  await expect(app.synthYaml()).toMatchFileSnapshot('snapshot.yaml');
});

test('the workloads that show metrics are up, and the web app is left alone', () => {
  const { scrapes } = ScrapeCheck.of(app).report();
  const up = scrapes.filter(({ verdict, monitor }) => verdict === 'up' && monitor.startsWith('ServiceMonitor/'));
  expect(up.flatMap(({ targets }) => targets.map(({ workload, port }) => `${workload}:${port}`)).sort()).toEqual([
    'DaemonSet/platform/node:9100',
    'Deployment/platform/api:9090',
    'Deployment/platform/blackbox:9115',
  ]);
  expect(JSON.stringify(scrapes)).not.toContain('Deployment/platform/web');
});

test('the check follows the probe to the exporter, and accepts what it cannot see of the database and the NAS', () => {
  const { scrapes } = ScrapeCheck.of(app).report();
  expect(scrapes.filter(({ monitor }) => !monitor.startsWith('ServiceMonitor/'))).toMatchObject([
    { monitor: 'PodMonitor/platform/db-metrics', verdict: 'unknown', accepted: expect.any(String) },
    { monitor: 'Probe/platform/sites', verdict: 'up', targets: [{ workload: 'Deployment/platform/blackbox' }] },
    { monitor: 'ScrapeConfig/platform/nas', verdict: 'unknown', wired: true, accepted: expect.any(String) },
  ]);
});
