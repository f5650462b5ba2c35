import { expect, test } from 'vitest';
import { check } from '../../src/check/engine';
import { args } from './support/changes';
import { setUp } from './support/setup';

function checked(ambiguous, ...changes) {
  const setup = setUp(...changes);
  const inputs = setup.objects.map((object) => ({
    object,
    origin: { ambiguousField: object === ambiguous(setup) ? ['spec', 'replicas'] : undefined },
  }));
  const { scrapes, findings } = check(inputs, { complete: true }).report;
  return [scrapes[0].verdict, ...findings.map(({ severity, rule }) => `${severity} ${rule}`)];
}

test('a scrape that may depend on an ambiguous object is unknown, whichever way kubectl would have it', () => {
  const loopback = args('--metrics-bind-address=127.0.0.1:8443');
  expect(checked((s) => s.workload)).toEqual(['unknown', 'warning ambiguous-field']);
  expect(checked((s) => s.workload, loopback)).toEqual(['unknown', 'warning ambiguous-field', 'warning loopback-bind']);
});

test('one in another namespace is only a warning', () => {
  const elsewhere = (s) => s.add('ConfigMap/far/other');
  expect(checked((s) => s.objects.at(-1), elsewhere)).toEqual(['up', 'warning ambiguous-field']);
});
