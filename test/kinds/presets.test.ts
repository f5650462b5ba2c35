import { expect, test } from 'vitest';
import { profileOf } from '../../src/collectors/stacks/catalogue';
import { Collector } from '../../src/collectors/stacks/collector';

const agent = { namespace: 'observability', serviceAccountName: 'agent' };

test('a stored custom collector may have a release, which changes nothing', () => {
  expect(profileOf({ preset: 'custom', ...agent, release: 'a' })).toEqual(profileOf({ preset: 'custom', ...agent }));
});

test('a program may not give a custom collector a release', () => {
  expect(() => Collector.custom({ ...agent, release: 'a' })).toThrow('collector custom: "release" is not an option');
});
