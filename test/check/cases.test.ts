import { expect, test } from 'vitest';
import { checkManifests } from '../../src/check/check-manifests';
import { CASES } from './support/cases';

test.each(CASES)('$file', ({ objects, expected }) => {
  const { scrapes, findings } = checkManifests(objects, { complete: true });
  expect(scrapes).toHaveLength(expected.length);
  for (const { monitor, endpoint, verdict, hops, targets } of expected) {
    const index = scrapes.findIndex((scrape) => scrape.monitor === monitor && scrape.endpoint === endpoint);
    const errors = findings.filter((finding) => finding.severity === 'error' && finding.scrapes.includes(index));
    expect(scrapes[index]).toMatchObject(targets ? { verdict, targets } : { verdict });
    expect(errors).toHaveLength(verdict === 'down' ? 1 : 0);
    for (const { hop } of errors) expect(hops).toContain(hop);
  }
});

test.each(CASES)('$file, read as part of a cluster, is never contradicted', ({ objects, expected }) => {
  const { scrapes } = checkManifests(objects);
  for (const { monitor, endpoint, verdict } of expected) {
    const scrape = scrapes.find((s) => s.monitor === monitor && s.endpoint === endpoint);
    expect([verdict, 'unknown']).toContain(scrape?.verdict);
  }
});
