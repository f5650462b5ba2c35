import 'cdk8s-scrape/testing';
import { Testing } from 'cdk8s';
import { checkManifests } from 'cdk8s-scrape';
import { expect, test } from 'vitest';
import { ADMINS, build, collectorOf } from './app';

const app = Testing.app();
build(app);
const objects = Testing.synth(app.charts[0]);

test('the YAML', async () => {
  expect(app).toScrape();
  await expect(app.synthYaml()).toMatchFileSnapshot('snapshot.yaml');
});

test('with all three collectors installed, each scrapes through its own monitor alone', () => {
  const collectors = [ADMINS, collectorOf('team-a'), collectorOf('team-b')];
  const { scrapes, findings } = checkManifests(objects, { collectors, complete: true });
  expect(scrapes.map(({ collector, verdict }) => [collector, verdict])).toEqual(collectors.map(({ id }) => [id, 'up']));
  expect(findings).toEqual([]);
});

test("nothing is put in a tenant's namespace", () => {
  expect(new Set(objects.map(({ metadata }) => metadata.namespace))).toEqual(new Set(['kueue-system', undefined]));
});

test('each collector selects the alerts of its own monitor', () => {
  const labelsOf = (kind) => objects.filter((object) => object.kind === kind).map(({ metadata }) => metadata.labels);
  const [ofAdmins, ...ofTenants] = labelsOf('ServiceMonitor');
  expect(ofTenants).toHaveLength(2);
  expect(labelsOf('PrometheusRule')).toEqual([ofAdmins, ofAdmins, ...ofTenants]);
});
