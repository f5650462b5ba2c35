import { expect, test } from 'vitest';
import { isSimilar } from '../../src/util/similar-words';
import { meta, partial, spec } from './support/changes';
import { type Change, check, verdicts } from './support/setup';

test.each([
  ['cart-metrics', 'Cart_Metrics', true],
  ['a.b', 'ab', true],
  ['metrics', 'metric', true],
  ['metrics', 'matrics', true],
  ['metrics', 'mertics', true],
  ['metrics', 'matrix', false],
  ['api', 'app', false],
  ['shard-1', 'shard-2', false],
  ['cart', 'cart2', false],
])('%s and %s are similar: %s', (a, b, answer) => {
  expect([isSimilar(a, b), isSimilar(b, a)]).toEqual([answer, answer]);
});

test('in a crowded namespace, only a rare label shows what was meant', () => {
  const crowd: Change = (s) => {
    for (let i = 0; i < 64; i++) s.copy(s.service, `other-${i}`).metadata.labels = { tier: 'web' };
  };
  const verdictsFor = (matchLabels: object) =>
    verdicts(
      check(
        partial,
        meta('service', { labels: { scrape: 'cart', tier: 'web' } }),
        crowd,
        spec('monitor', { selector: { matchLabels } }),
      ),
    );
  expect(verdictsFor({ scrape: 'cart', team: 'search' })).toEqual(['down']);
  expect(verdictsFor({ tier: 'web', team: 'search' })).toEqual(['unknown']);
});
