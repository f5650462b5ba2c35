import 'cdk8s-scrape/testing';
import { Testing } from 'cdk8s';
import { FailOn, ScrapeCheck } from 'cdk8s-scrape';
import { describe, expect, test } from 'vitest';
import { buildFor, STACKS } from './app';

describe.each(Object.entries(STACKS))('on %s', (stack, { collector }) => {
  const app = Testing.app();
  buildFor(app, stack);
  ScrapeCheck.of(app).configure({ failOn: FailOn.UNKNOWN });

  test('the YAML', async () => {
    await expect(app.synthYaml()).toMatchFileSnapshot(`snapshots/${stack}.yaml`);
  });

  test('that collector scrapes the controller, once', () => {
    expect(app.synthYaml()).toScrape();
    expect(ScrapeCheck.of(app).report().scrapes).toMatchObject([{ collector: collector.id, verdict: 'up' }]);
  });
});
