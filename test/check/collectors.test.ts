import { expect, test } from 'vitest';
import { Collector } from '../../src/collectors/stacks/collector';
import { ANNOTATIONS } from '../../src/kube/own-keys';
import { chartOnly, collectors, meta, partial, spec, tokenSecret, without } from './support/changes';
import { type Change, check, errors } from './support/setup';

const stack = Collector.kubePrometheusStack({ release: 'kps', namespace: 'monitoring' });
const labelled = meta('monitor', { labels: { release: 'kps' } });
const writtenFor = (...list: Collector[]) =>
  meta('monitor', { annotations: { [ANNOTATIONS.collectors]: JSON.stringify(list.map((one) => one._descriptor)) } });
const seen = (...changes: Change[]) => check(...changes).scrapes.map(({ collector, verdict }) => [collector, verdict]);

test('with none, the scrape is still followed to its end', () => {
  const [scrape] = check(chartOnly, tokenSecret).scrapes;
  expect(scrape).toMatchObject({ collector: undefined, verdict: 'unknown', hops: { select: 'unknown', auth: 'pass' } });
  expect(scrape.unknowns.map(({ settle }) => settle)).toEqual(Array(2).fill(expect.stringContaining('--collector')));
});

test('one comes from the options, and is named as an assumption', () => {
  const [scrape] = check(collectors(stack), labelled).scrapes;
  expect(scrape).toMatchObject({ collector: stack.id, verdict: 'up' });
  expect(scrape.assumptions).toContainEqual(expect.stringContaining(stack.id));
});

test("one comes from the monitor's annotation", () => {
  expect(seen(chartOnly, writtenFor(stack), labelled)).toEqual([[stack.id, 'up']]);
});

test('one that the monitor was written for must select it', () => {
  expect(seen(writtenFor(stack))).toEqual([
    ['Prometheus/monitoring/main', 'up'],
    [stack.id, 'down'],
  ]);
});

test('one that is given twice counts once', () => {
  expect(seen(collectors(stack, stack), writtenFor(stack), labelled)).toEqual([[stack.id, 'up']]);
});

test('each has a verdict of its own', () => {
  const alloy = Collector.alloy({ namespace: 'monitoring' });
  expect(seen(collectors(stack, alloy), labelled)).toEqual([
    [stack.id, 'up'],
    [alloy.id, 'down'],
  ]);
});

test('a Prometheus object overrides the preset that describes it', () => {
  const described = writtenFor(Collector.custom({ namespace: 'monitoring', serviceAccountName: 'prometheus' }));
  const report = check(described, spec('prometheus', { arbitraryFSAccessThroughSMs: { deny: true } }));
  expect(report.scrapes).toMatchObject([{ collector: 'Prometheus/monitoring/main' }]);
  expect(errors(report)).toEqual(['file-access-denied']);
});

test("a preset's rights stand in for RBAC in a chart, and not beside its object in a whole cluster", () => {
  const custom = Collector.custom({
    namespace: 'monitoring',
    serviceAccountName: 'prometheus',
    clusterWideDiscovery: true,
  });
  const changes = [writtenFor(custom), without('discoveryBinding')];
  expect(check(partial, ...changes).scrapes[0].hops.discover).toBe('pass');
  expect(check(...changes).scrapes[0].hops.discover).toBe('fail');
});
