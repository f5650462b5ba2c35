import { expect, test } from 'vitest';
import { build } from '../../../examples/platform/app';
import { useCluster } from '../cluster/cluster';
import { synth } from '../fixtures/synth';

const cluster = useCluster();

// The cluster is never settled, so no pod runs and nothing calls the example's targets.
test('the API server takes all but the database, whose CRD it lacks', () => {
  const objects = synth(build).filter(({ apiVersion }) => !apiVersion.startsWith('postgresql.cnpg.io/'));
  const created = cluster.apply(objects).match(/\S+(?= created$)/gm);
  expect(created).toHaveLength(objects.length);
  expect(created).toEqual(
    expect.arrayContaining(['probe', 'scrapeconfig'].map((kind) => expect.stringMatching(`^${kind}\\.monitoring`))),
  );
});
