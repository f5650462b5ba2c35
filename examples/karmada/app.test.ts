import { Testing } from 'cdk8s';
import { checkManifests } from 'cdk8s-scrape';
import { expect, test } from 'vitest';
import { build } from './app';
import { SEARCH_TOKEN } from './scrapes';

const app = Testing.app();
build(app);
const installations = app.charts.map((chart) => [chart.node.id, Testing.synth(chart)]);

test('the YAML', async () => {
  await expect(app.synthYaml()).toMatchFileSnapshot('snapshot.yaml');
});

test.each(installations)('%s: search is unknown and accepted, with the reason, and the others are up', (_, objects) => {
  const { scrapes, findings } = checkManifests(objects);
  const open = scrapes.filter(({ verdict }) => verdict !== 'up');
  expect([scrapes.length, findings]).toEqual([4, []]);
  expect(open).toMatchObject([{ monitor: expect.stringMatching(/karmada-search$/), verdict: 'unknown' }]);
  expect(open[0].accepted).toContain("Karmada's own API server reviews the token");
  expect(open[0].unknowns.find(({ hop }) => hop === 'auth').reason).toContain('another API server');
});

test.each(installations)('%s: search has a port named https, and gets its token from a Secret', (_, objects) => {
  expect(objects.find(({ kind }) => kind === 'Service').spec.ports).toMatchObject([{ name: 'https', port: 443 }]);
  const [endpoint] = objects.find(({ kind }) => kind === 'ServiceMonitor').spec.endpoints;
  expect([endpoint.authorization.credentials.name, endpoint.bearerTokenFile]).toEqual([SEARCH_TOKEN.name, undefined]);
});

test('both installations get the same ports and the same endpoints', () => {
  const [own, adopted] = installations.map(([, objects]) =>
    objects
      .flatMap(
        ({ spec }) => spec?.template?.spec.containers[0].ports ?? spec?.endpoints ?? spec?.podMetricsEndpoints ?? [],
      )
      .map((one) => JSON.stringify(one, Object.keys(one).sort()))
      .sort(),
  );
  expect(own).toHaveLength(8);
  expect(adopted).toEqual(own);
});
