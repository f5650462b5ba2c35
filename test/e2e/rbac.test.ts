import { randomUUID } from 'node:crypto';
import { beforeAll, expect, test } from 'vitest';
import { Rbac } from '../../src/kube/rbac';
import { useCluster } from './cluster/cluster';
import { until } from './cluster/until';
import { ACCOUNTS, NAMESPACES, REQUESTS, randomRoles } from './fixtures/random-roles';
import { matches } from './stand-ins/selection';

const SEED = Number(process.env.E2E_SEED ?? 1);
const ROUNDS = Number(process.env.E2E_ROUNDS ?? 30);

const cluster = useCluster();
const resourceOf = ({ kind }) => `${kind.toLowerCase()}s`;
const bind = (kind, metadata, roleKind, roleName, account) => ({
  kind,
  metadata,
  roleRef: { kind: roleKind, name: roleName },
  subjects: [{ kind: 'ServiceAccount', ...account }],
});

beforeAll(() => Promise.all(NAMESPACES.map((name) => cluster.api.create('namespaces', { metadata: { name } }))));

/** Waits until each aggregated role that selects any rules holds exactly those. */
function aggregated() {
  const rulesOf = (roles) => new Set(roles.flatMap(({ rules }) => rules ?? []).map((rule) => JSON.stringify(rule)));
  return until(async () => {
    const roles = await cluster.api.list('clusterroles');
    for (const role of roles.filter(({ aggregationRule }) => aggregationRule)) {
      const parts = roles.filter((part) => role.aggregationRule.clusterRoleSelectors.some((s) => matches(s, part)));
      if (rulesOf(parts).size) expect(rulesOf([role])).toEqual(rulesOf(parts));
    }
  });
}

/** The authorizer reads each kind through an ordered watch, so once it sees these grants it has seen all before them. */
async function seenByAuthorizer() {
  const account = { namespace: 'default', name: randomUUID() };
  for (const [kind, namespace] of [['Role', 'default'], ['ClusterRole']]) {
    const metadata = { name: account.name, namespace };
    const role = { kind, metadata, rules: [{ verbs: [kind], apiGroups: [''], resources: ['markers'] }] };
    for (const object of [role, bind(`${kind}Binding`, metadata, kind, account.name, account)]) {
      await cluster.api.create(resourceOf(object), object);
    }
    await until(async () =>
      expect(await cluster.api.allows(account, { verb: kind, resource: 'markers', namespace })).toBe(true),
    );
  }
}

/** Both sides' answers to each request by each account, while the objects exist. */
async function answers(objects, accounts) {
  const named = objects.map(({ kind, metadata: { name, namespace = '', labels = {} }, ...body }) => ({
    kind,
    name,
    namespace,
    labels,
    body,
  }));
  const ours = new Rbac(
    named.filter(({ body }) => !body.roleRef),
    named.filter(({ body }) => body.roleRef),
  );
  for (const object of objects) await cluster.api.create(resourceOf(object), object);
  await aggregated();
  await seenByAuthorizer();
  const questions = accounts.flatMap((account) => REQUESTS.map((request) => ({ account, request })));
  const results = await Promise.all(
    questions.map(async ({ account, request }) => ({
      question: JSON.stringify({ account, request }),
      real: await cluster.api.allows(account, request),
      ours: ours.allows(account, request),
    })),
  );
  await Promise.all(objects.map((object) => cluster.api.delete(resourceOf(object), object)));
  return results;
}

test('the evaluator answers as the API server does on random roles', async () => {
  const all = [];
  for (let seed = SEED; seed < SEED + ROUNDS; seed++) {
    const objects = randomRoles(seed);
    const results = await answers(objects, ACCOUNTS);
    expect
      .soft(results.filter(({ real, ours }) => real !== ours).slice(0, 3), `seed ${seed}: ${JSON.stringify(objects)}`)
      .toEqual([]);
    all.push(...results);
  }
  // Roles that allowed nearly everything or nearly nothing would prove little.
  const allowed = all.filter(({ real }) => real).length / all.length;
  expect(allowed).toBeGreaterThan(0.15);
  expect(allowed).toBeLessThan(0.85);
});

test('what the evaluator claims to know of the built-in roles is true', async () => {
  const builtIn = (await cluster.api.list('clusterroles')).filter(
    ({ metadata }) => metadata.labels?.['kubernetes.io/bootstrapping'],
  );
  const accounts = builtIn.map(({ metadata }) => ({ namespace: 'north', name: metadata.name.replaceAll(':', '.') }));
  const bindings = accounts.map((account, i) =>
    bind('ClusterRoleBinding', { name: `holder-${account.name}` }, 'ClusterRole', builtIn[i].metadata.name, account),
  );
  const known = (await answers(bindings, accounts)).filter(({ ours }) => ours !== undefined);
  expect(known.filter(({ real, ours }) => real !== ours)).toEqual([]);
  expect(new Set(known.map(({ real }) => real))).toEqual(new Set([true, false]));
});
