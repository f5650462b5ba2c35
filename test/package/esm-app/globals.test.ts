import 'cdk8s-scrape/testing';
import { Testing } from 'cdk8s';
import { expect, test } from 'vitest';

test('with globals on, the import alone adds the matcher', () => {
  expect(Testing.chart()).not.toScrape();
});
