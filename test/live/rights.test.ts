import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  add,
  all,
  certificate,
  env,
  meta,
  mount,
  podMonitor,
  policy,
  spec,
  tokenSecret,
  verified,
  without,
} from '../check/support/changes';
import { LEFT, MENDED } from '../check/support/faults';
import { listing, PROBE, SCRAPE_CONFIG } from '../check/support/listed';
import { FUZZ } from '../cli/support';
import { each, forbid, neighbour, noOperator, refused, state, unasked } from './support/changes';
import { type Change, clusterOf } from './support/cluster';
import { resourcesOf } from './support/kubectl';
import { cases, casesAfter, live, liveReport, outcomeIn, reportOn } from './support/live';

/** What the role `view` may not read. */
const viewer = forbid('Secret', 'Role', 'RoleBinding', 'ClusterRole', 'ClusterRoleBinding', 'proxy');
const issued = all(certificate('serving'), add('ClusterIssuer/ca', { spec: { ca: { secretName: 'ca' } } }), verified);
/** A pod that runs would show that what it needs exists. */
const podless = all(
  state({ podStatus: undefined }),
  each('Deployment', (one) => Object.assign(one, { status: {} })),
);

const SET_UPS: Record<string, Change> = {
  working: all(),
  'a token in a Secret': tokenSecret,
  'a PodMonitor': podMonitor,
  'a missing token': all(tokenSecret, (s) => Object.assign(s.endpoint.authorization.credentials, { name: 'gone' })),
  'an issued certificate': issued,
  'a missing ConfigMap': all(podless, mount('/config', { configMap: { name: 'gone' } })),
  'a missing variable': all(podless, env({ name: 'A', valueFrom: { secretKeyRef: { name: 'gone', key: 'a' } } })),
  'a missing account': all(podless, without('account')),
  'a policy with an exception': all(policy('shop/deny', {}), policy('shop/allow', { ingress: [{}] })),
  'a ScrapeConfig': all(...SCRAPE_CONFIG),
  'a ScrapeConfig for a missing Service': all(...SCRAPE_CONFIG, listing('gone.shop.svc:80')),
  'a Probe': all(...PROBE),
  'a namespace that is selected by its label': all(
    spec('prometheus', { serviceMonitorNamespaceSelector: { matchLabels: { team: 'a' } } }),
    (s) => Object.assign(s.namespace.metadata, { labels: { team: 'a' } }),
  ),
  ...Object.fromEntries(Object.entries({ ...MENDED, ...LEFT }).map(([name, [change]]) => [name, change])),
};

test('hidden kinds never give an error or an up that full rights do not give', async () => {
  const situation = fc.constantFrom(...Object.keys(SET_UPS)).chain((name) => {
    const kinds = resourcesOf(clusterOf(SET_UPS[name])).map(({ kind }) => kind);
    const hidden = fc
      .tuple(fc.constantFrom(...kinds), fc.constantFrom('', '/shop', '/monitoring'))
      .map((parts) => parts.join(''));
    return fc.tuple(
      fc.constant(name),
      fc.uniqueArray(hidden, { minLength: 1, maxLength: 12 }),
      fc.constantFrom('', '-A'),
    );
  });
  const property = fc.asyncProperty(situation, async ([name, hidden, flags]) => {
    const claimsWith = async (...changes: Change[]) => {
      const { scrapes, findings } = await reportOn(clusterOf(SET_UPS[name], unasked, ...changes), flags);
      // The rule may differ where one fault has two explanations, and the objects for one of them are hidden.
      const errors = findings.filter(({ severity }) => severity === 'error').map(({ hop }) => hop);
      return {
        errors,
        verdicts: scrapes
          .filter(({ verdict }) => verdict !== 'unknown')
          .map(({ monitor, verdict }) => `${monitor} ${verdict}`),
      };
    };
    const [full, less] = [await claimsWith(), await claimsWith(forbid(...hidden))];
    expect(full.verdicts).toEqual(expect.arrayContaining(less.verdicts));
    expect(full.errors).toEqual(expect.arrayContaining(less.errors));
  });
  await fc.assert(property, { ...FUZZ, numRuns: FUZZ.numRuns / 4 });
});

describe('the role view', () => {
  casesAfter(viewer)([
    ['the working set-up', 'unknown'],
    ['a token in a Secret', 'unknown', tokenSecret],
    ['an issued certificate', 'unknown', issued],
    ['a fault that it can see', 'down: port-not-found', (s) => Object.assign(s.endpoint, { port: 'web' })],
  ]);

  test('each gap is said once, with the right that would settle it', async () => {
    const { status, stdout } = await live('check -A', neighbour('shop', 'till'), neighbour('bank', 'vault'), viewer);
    expect(status).toBe(0);
    expect(stdout.match(/.*may not list.*/g)).toEqual([
      expect.stringMatching(/clusterrolebindings, clusterroles, rolebindings, roles, secrets .*the verb list/),
    ]);
    expect(stdout.match(/.*pods\/proxy.*/g)).toHaveLength(1);
  });

  test('the gap is a caveat, and nothing that asks for scrapes', async () => {
    const { caveats, notFollowed } = await liveReport(viewer);
    expect(notFollowed).toEqual([]);
    expect(caveats).toContainEqual(expect.stringContaining('may not list'));
  });
});

describe('monitors that may not be listed', () => {
  const editor = forbid('ServiceMonitor', 'PodMonitor', 'Prometheus');
  casesAfter(editor)([
    ['their pools are scrapes', 'up (up)'],
    ['a failing pool is an error', 'down (down): connection-refused', refused],
    ['with no collector to ask', 'none: no-monitors?', unasked],
  ]);

  test('nobody is told to add a monitor', async () => {
    const { stdout } = await live('check', editor, unasked);
    expect(stdout).toMatch(/may not list .*servicemonitors/);
    expect(stdout).not.toMatch(/add a \w*monitor/i);
  });
});

describe('rights in some namespaces alone', () => {
  const confined = state({ confinedTo: ['shop', 'monitoring'] });

  test('a collector that cannot be found is not called absent', async () => {
    const { status, stdout } = await live('check', confined, refused);
    expect(status).toBe(0);
    expect(stdout).toMatch(/^unknown.*no collector was found to ask.*--collector/s);
  });

  test('--collector says where to look for it', async () => {
    const name = 'kps-kube-prometheus-stack-prometheus';
    const cluster = clusterOf(
      confined,
      refused,
      meta('prometheus', { name }),
      meta('monitor', { labels: { release: 'kps' } }),
    );
    cluster.collectorPod.metadata.labels['operator.prometheus.io/name'] = name;
    const report = await reportOn(cluster, '--collector kube-prometheus-stack:release=kps,namespace=monitoring');
    expect(outcomeIn(report)).toBe('down (down): connection-refused');
  });

  test('its namespace is read even if it does not select the monitor', async () => {
    const report = await reportOn(
      clusterOf(confined),
      '--collector kube-prometheus-stack:release=kps,namespace=monitoring',
    );
    expect(outcomeIn(report)).toBe('up (up)');
  });

  test('with no rights at all, the check does not pass for one that found nothing', async () => {
    const { status, stdout, stderr } = await live('check --fail-on unknown', state({ confinedTo: [] }));
    expect(status).not.toBe(0);
    expect(stdout + stderr).toMatch(/may not list .*servicemonitors/);
  });
});

describe('kinds', () => {
  cases([
    ['a CRD that is missing', 'down (down): connection-refused', state({ unserved: ['PodMonitor'] }), refused],
    [
      'no CRD of the operator',
      'none: no-monitors? unscraped-workload?',
      noOperator,
      state({ unserved: ['Prometheus', 'ServiceMonitor', 'PodMonitor'] }),
    ],
    ['a field of a newer CRD', 'up', unasked, spec('monitor', { fieldOfTomorrow: true })],
    [
      'an extension of the API that is down',
      'up (up)',
      state({
        failures: {
          discovery:
            'error: unable to retrieve the complete list of server APIs: metrics.k8s.io/v1beta1: stale GroupVersion discovery',
        },
      }),
    ],
  ]);

  test('monitors that could not be listed are not followed, even where all else is up', async () => {
    const { notFollowed } = await liveReport(forbid('PodMonitor'));
    expect(notFollowed).toMatchObject([{ reason: expect.stringContaining('may not list podmonitors') }]);
  });

  test('a kind that the checker does not follow is listed', async () => {
    const { notFollowed } = await liveReport(
      add('VMNodeScrape/shop/nodes', { apiVersion: 'operator.victoriametrics.com/v1beta1', spec: {} }),
    );
    expect(notFollowed).toMatchObject([{ object: expect.stringMatching(/^VMNodeScrape.*nodes$/) }]);
  });

  test('a list that fails for another cause is quoted', async () => {
    const failure = 'Error from server (InternalError): conversion webhook failed';
    const { stdout } = await live(
      'check',
      unasked,
      state({ failures: { NetworkPolicy: `Warning: old\n${failure}\n` } }),
    );
    expect(stdout).toMatch(/^unknown .*\(network\)/);
    expect(stdout).toContain(`networkpolicies failed, so whatever depends on them is unknown: ${failure}\n`);
  });

  test("a failed discovery of the operator's group is not taken for a cluster with no monitors", async () => {
    const discovery = 'error: unable to retrieve the complete list of server APIs: monitoring.coreos.com/v1: no';
    const { status, stderr } = await live('check', state({ unserved: ['ServiceMonitor'], failures: { discovery } }));
    expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining('monitoring.coreos.com/v1') });
  });
});

describe('Secrets', () => {
  const token = (stringData: object): Change =>
    all(tokenSecret, (s) => {
      s.add('Secret/shop/own', { stringData });
      s.endpoint.authorization.credentials.name = 'own';
    });
  casesAfter(unasked)([
    ['a key that is there', 'unknown', token({ token: 'SEKRET' })],
    [
      'one that cert-manager has not written',
      'down: certificate-not-issued',
      issued,
      each('Secret', ({ metadata }) => Object.assign(metadata, { name: 'other' })),
    ],
    [
      'one that was deleted after the pod started',
      'up: pod-cannot-start?',
      env({ name: 'A', valueFrom: { secretKeyRef: { name: 'gone', key: 'a' } } }),
    ],
    ['a key that is missing', 'down: reference-missing', token({ other: 'SEKRET' })],
  ]);

  test('they are never listed with their values', async () => {
    const { calls } = await live('check -A', token({ token: 'SEKRET' }));
    const lists = calls.map((words) => words.join(' ')).filter((call) => /secrets/.test(call));
    expect(lists).toEqual([expect.stringContaining('--output=go-template=')]);
  });
});
