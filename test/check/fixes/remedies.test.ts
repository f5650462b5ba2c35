import { expect, test } from 'vitest';
import { policy, unplaced, without } from '../support/changes';
import { LEFT, MENDED, RISKS } from '../support/faults';
import { mend, mendUnsafely } from '../support/mending';
import { check, verdicts } from '../support/setup';

const matching = (fix) => (typeof fix === 'string' ? fix : expect.stringMatching(fix));

test.each(Object.entries(MENDED))('%s is mended', (name, [fault, ...fixes]) => {
  expect(verdicts(check(fault))).toEqual(['down']);
  const { mended, report } = mendUnsafely(fault);
  expect(mended.map(({ fix }) => fix)).toEqual(fixes.map(matching));
  expect(verdicts(report)).toEqual(['up']);
  expect(mended.find(({ risk }) => risk)?.risk).toEqual(RISKS[name] && matching(RISKS[name]));
  expect(verdicts(mend(fault).report)).toEqual([RISKS[name] ? 'down' : 'up']);
});

test.each(Object.entries(LEFT))('%s is left to a person', (_, [fault, choices]) => {
  const errors = check(fault).findings.filter(({ severity }) => severity === 'error');
  expect(errors).toMatchObject([{ fix: matching(choices), patches: [], unsafePatches: [] }]);
});

const created = (...changes) =>
  check(...changes).findings.flatMap(({ patches }) => patches.map(({ create }) => create));

test('a grant gives one account the one right that it lacks', () => {
  const name = expect.stringMatching(/^prometheus-discovery-[\da-f]{8}$/);
  expect(created((s) => s.discoveryRole.rules[0].resources.pop())).toMatchObject([
    { kind: 'Role', metadata: { name, namespace: 'shop' }, rules: [{ resources: ['pods'], verbs: ['list', 'watch'] }] },
    { kind: 'RoleBinding', roleRef: { name }, subjects: [{ name: 'prometheus', namespace: 'monitoring' }] },
  ]);
});

test('an account whose namespace is not known gets no grant', () => {
  expect(created(without('reviewBinding'), unplaced)).toEqual([]);
});

test('a new policy opens one port to the collector, on pods that are isolated already', () => {
  const matchExpressions = [{ key: 'app', operator: 'Exists' }];
  const [{ spec }] = created(policy('shop/deny', { podSelector: { matchExpressions } }));
  expect(spec).toEqual({
    podSelector: { matchExpressions, matchLabels: { app: 'cart' } },
    policyTypes: ['Ingress'],
    ingress: [
      {
        from: [
          {
            namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'monitoring' } },
            podSelector: { matchLabels: expect.objectContaining({ 'app.kubernetes.io/instance': 'main' }) },
          },
        ],
        ports: [{ protocol: 'TCP', port: 8443 }],
      },
    ],
  });
});

test('a policy for all shards of a Prometheus names none of them', () => {
  const [{ spec }] = created(policy('shop/deny', {}));
  expect(Object.keys(spec.ingress[0].from[0].podSelector.matchLabels)).not.toContain('operator.prometheus.io/shard');
});
