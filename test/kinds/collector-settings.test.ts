import { expect, test } from 'vitest';
import { profileOf } from '../../src/collectors/stacks/catalogue';
import { Collector } from '../../src/collectors/stacks/collector';
import { serviceMonitorKind } from '../../src/kinds/operator/kinds';

const agent = { namespace: 'observability', serviceAccountName: 'agent' };

test('a stored custom collector may have a release, which changes nothing', () => {
  expect(profileOf({ preset: 'custom', ...agent, release: 'a' })).toEqual(profileOf({ preset: 'custom', ...agent }));
});

test('a program may not give a custom collector a release', () => {
  expect(() => Collector.custom({ ...agent, release: 'a' })).toThrow('collector custom: "release" is not an option');
});

test("a collector's interval in a spelling of Go's is not taken to be shorter than every timeout", () => {
  const body = { spec: { endpoints: [{ port: 'web', scrapeTimeout: '10s' }] } };
  const [job] = serviceMonitorKind.read({ namespace: 'ns', name: 'n', body });
  const causesWith = (interval) => serviceMonitorKind.accept(job, { interval }).map(({ cause }) => cause);
  expect([causesWith('1.5m'), causesWith('5s')]).toEqual([[], ['long-timeout']]);
});
