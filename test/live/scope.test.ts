import { describe, expect, test } from 'vitest';
import { add, endpoint, meta, plain, spec } from '../check/support/changes';
import { listing, SCRAPE_CONFIG } from '../check/support/listed';
import {
  all,
  fails,
  forbid,
  inPool,
  job,
  neighbour,
  noJob,
  noTargets,
  REFUSED,
  refused,
  rejectionEvent,
  rejectionStatus,
  state,
  target,
  UNSCRAPED,
  unasked,
} from './support/changes';
import { type Change, clusterOf, MONITOR, POOL, targetOf, WORKLOAD } from './support/cluster';
import { cases, live, outcomeIn, reportOn, runOn } from './support/live';

const TILL = 'ServiceMonitor/shop/till';
const VAULT = 'ServiceMonitor/bank/vault';
const others = all(neighbour('shop', 'till'), neighbour('bank', 'vault', { error: REFUSED }));

const inMonitoring = all(
  plain,
  meta('monitor', { namespace: 'monitoring' }),
  inPool('serviceMonitor/monitoring/watcher/0'),
);
const lookingIn = (namespaceSelector: object) => spec('monitor', { namespaceSelector });

const withoutRights: Change = (s) => {
  for (const role of s.objects.filter(({ kind }) => kind.endsWith('Role'))) role.rules = [];
};

const outcomeWith = async (flags: string, ...changes: Change[]) =>
  outcomeIn(await reportOn(clusterOf(...changes), flags));

/** The namespaces whose ConfigMaps are listed, where `*` stands for all. */
async function namespacesRead(flags: string, ...changes: Change[]): Promise<string[]> {
  const { calls } = await live(`check ${flags}`, ...changes);
  const lists = calls.flat().filter((word) => word.endsWith('/configmaps'));
  return lists.map((path) => /namespaces\/([^/]+)/.exec(path)?.[1] ?? '*').sort();
}

describe('what is reported', () => {
  test.each([
    ['', [TILL, MONITOR]],
    ['-n bank', [VAULT]],
    ['-A', [VAULT, TILL, MONITOR]],
    [`--only ${MONITOR}`, [MONITOR]],
    [`--only ${WORKLOAD}`, [MONITOR]],
    ['--only Service/shop/till-metrics', [TILL]],
    ['--only Pod/shop/till-7d4b-0', [TILL]],
    ['--only deployment/till', [TILL]],
    ['--only Deployment/bank/vault', [VAULT]],
    ['--only Deployment/vault -n bank', [VAULT]],
    ['--only Deployment/bank/vault -A', [VAULT]],
    [`--only ${WORKLOAD} --only ${VAULT}`, [VAULT, MONITOR]],
  ])('with "%s"', async (flags, monitors) => {
    const { scrapes, findings, notFollowed, caveats } = await reportOn(clusterOf(others), flags);
    expect(scrapes.map(({ monitor }) => monitor).sort()).toEqual(monitors);
    expect(findings.map(({ scrapes: [i] }) => scrapes[i]?.monitor)).toEqual(monitors.filter((one) => one === VAULT));
    expect([...notFollowed, ...caveats]).toEqual([]);
  });

  test('a context with no namespace stands for default, and an empty report says where it looked', async () => {
    const { status, stdout } = await live('check', state({ contextNamespace: '' }));
    expect(status).toBe(0);
    expect(stdout).toMatch(/no-monitors\n.*namespace default\n.*-n NAMESPACE or -A/);
  });

  test('a namespace that does not exist is said to be so', async () => {
    const { stdout, stderr } = await live('check -n shpo');
    expect(stdout + stderr).toMatch(/shpo.*(does not exist|does not have)|has no namespace shpo/);
  });

  test.each(['check', 'explain', 'fix'])('%s refuses a name that the cluster does not have', async (command) => {
    expect(await live(`${command} --only Deployment/shop/carts`)).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining('Deployment/shop/carts, which the cluster does not have'),
    });
  });

  test('so it does where only another kind could not be read', async () => {
    expect((await live('check --only Deployment/shop/carts', forbid('Secret'))).status).toBe(2);
  });

  test('a broad monitor is left out for a Service that lacks its port', async () => {
    const broad: Change = (s) =>
      Object.assign(s.copy(s.service, 'cart-web').spec, { ports: [{ name: 'web', port: 80 }] });
    expect(await outcomeWith('--only Service/shop/cart-web', broad)).toBe('none: no-monitors?');
  });

  test('in a pod, which has no context, the namespace must be given', async () => {
    const inPod = (...flags: string[]) =>
      runOn(
        clusterOf(state({ failures: { config: 'error: current-context must exist in order to minify' } })),
        ['check', ...flags],
        '',
        { env: { KUBERNETES_SERVICE_HOST: 'api' } },
      );
    expect(await inPod()).toMatchObject({ status: 2, stderr: expect.stringContaining('pass -n NAMESPACE, or -A') });
    expect(await inPod('-n', 'shop')).toMatchObject({ status: 0, stdout: expect.stringMatching(/^up/) });
  });

  test('a name of a kind that could not be read is not called missing', async () => {
    const { stdout, stderr } = await live(`check --only ${WORKLOAD}`, forbid('Deployment'));
    expect(stdout + stderr).not.toContain('does not have');
    expect(stdout + stderr).toContain('may not list deployments');
  });

  test('a workload that nothing scrapes gets a warning', async () => {
    const { scrapes, findings } = await reportOn(
      clusterOf((s) => s.remove(s.monitor), noTargets),
      `--only ${WORKLOAD}`,
    );
    expect(scrapes).toEqual([]);
    expect(findings).toContainEqual(expect.objectContaining({ rule: 'no-monitors', object: WORKLOAD }));
  });

  test('a workload gets the monitor whose selector misses it', async () => {
    const typo = spec('monitor', { selector: { matchLabels: { scrape: 'carts' } } });
    expect(await outcomeWith(`--only ${WORKLOAD}`, typo, noTargets)).toBe('down (absent): selector-mismatch');
  });
});

describe('a monitor in another namespace than its targets', () => {
  cases([
    ['that names the namespace', 'up (up)', inMonitoring, lookingIn({ matchNames: ['shop'] })],
    ['that looks in all', 'down (down): connection-refused', inMonitoring, lookingIn({ any: true }), refused],
    ['that looks in its own', 'down (absent): namespace-mismatch', inMonitoring, noTargets],
  ]);

  test('asked from its own namespace, it is told where the Service is', async () => {
    expect(await outcomeWith('-n monitoring', inMonitoring, noTargets)).toBe('down (absent): namespace-mismatch');
  });

  test.each([
    ['', 'up (up)', 1],
    [`--only ${WORKLOAD}`, 'up (up)', 1],
    ['-n bank', 'down (down): connection-refused', 1],
    ['-n monitoring', 'down (down): connection-refused', 2],
  ])('of one that serves many, "%s" gets its own targets', async (flags, outcome, targets) => {
    const shared: Change = (s) => {
      const [service, monitor] = s.objects.slice(-2);
      service.metadata.labels = s.service.metadata.labels;
      s.remove(monitor);
      for (const one of s.api.targets) one.pool = 'serviceMonitor/monitoring/watcher/0';
    };
    const cluster = clusterOf(
      plain,
      neighbour('bank', 'vault', { error: REFUSED }),
      shared,
      inMonitoring,
      lookingIn({ any: true }),
    );
    const report = await reportOn(cluster, flags);
    expect([outcomeIn(report), report.scrapes[0].observed.targets]).toEqual([outcome, targets]);
  });
});

describe('what is read', () => {
  const listsBank = all(...SCRAPE_CONFIG, add('Namespace/bank'), listing('vault.bank.svc:80'));
  const many = Array.from({ length: 8 }, (_, i) => `team-${i}`);
  test.each([
    ["the namespace, and the collector's", '', others, ['monitoring', 'shop']],
    ['the same for one object', `--only ${VAULT}`, others, ['bank', 'monitoring']],
    ['all at once with -A', '-A', others, ['*']],
    [
      'where a monitor looks',
      '',
      all(others, lookingIn({ matchNames: ['shop', 'bank'] })),
      ['bank', 'monitoring', 'shop'],
    ],
    [
      'no path that a monitor spells',
      '',
      all(forbid('Namespace'), lookingIn({ matchNames: ['shop', 'bank/secrets?'] })),
      ['monitoring', 'shop'],
    ],
    ['where a listed address leads', '', listsBank, ['bank', 'monitoring', 'shop']],
    [
      'all at once for a monitor that looks in many',
      '',
      all(...many.map((name) => add(`Namespace/${name}`)), lookingIn({ matchNames: ['shop', ...many] })),
      ['*', 'shop'],
    ],
  ])('%s', async (_, flags, change, namespaces) => expect(await namespacesRead(flags, change)).toEqual(namespaces));

  test.each(['', '-A'])('with "%s", no call is made twice, and more targets take no more calls', async (flags) => {
    const callsFor = async (count: number) => {
      const apps = Array.from({ length: count }, (_, i) => [
        neighbour('shop', `app-${i}`),
        neighbour(`team-${i}`, 'app'),
      ]);
      return (await live(`check ${flags}`, ...apps.flat())).calls.map((words) => words.join(' '));
    };
    const calls = await callsFor(1);
    expect(new Set(calls).size).toBe(calls.length);
    expect(await callsFor(10)).toEqual(calls);
  });

  test('each call gets the kubeconfig and the context', async () => {
    const { calls } = await live('check --kubeconfig my/config --context prod');
    expect(new Set(calls.map((words) => words.slice(-2).join(' ')))).toEqual(
      new Set(['--kubeconfig=my/config --context=prod']),
    );
  });
});

describe('the text', () => {
  const linesOf = async (...changes: Change[]) =>
    (await live('check -A', ...changes)).stdout.split('\n\n')[0].split('\n');

  test('broken scrapes come first, and working ones share a line', async () => {
    const open = all(
      neighbour('a', 'open', UNSCRAPED),
      add('NetworkPolicy/a/deny', {
        spec: { podSelector: {}, ingress: [{ from: [{ ipBlock: { cidr: '10.1.9.0/24' } }] }] },
      }),
    );
    expect(await linesOf(open, others, job(POOL, targetOf('cart', { url: 'https://10.1.0.2:8443/metrics' })))).toEqual([
      expect.stringMatching(`^down +${VAULT}`),
      expect.stringMatching('^unknown +ServiceMonitor/a/open'),
      'up      2 scrapes (3 healthy targets)',
    ]);
  });

  test('the line counts the scrapes that no collector confirms', async () => {
    expect(await linesOf(neighbour('shop', 'till'), target(UNSCRAPED))).toEqual([
      expect.stringContaining('1 according to the objects alone'),
    ]);
  });

  test('a place is an object and a field', async () => {
    expect((await live('check', refused)).stdout).toContain(
      `error connection-refused: ${MONITOR} at spec.endpoints[0].port\n`,
    );
  });

  test('explain shows what was observed, and speaks of the cluster', async () => {
    const { stdout } = await live('explain', refused);
    expect(stdout).toContain('observed down: ');
    expect(stdout).not.toContain('the input');
  });

  const WORDS = 'to the input of the input parser';
  const accepted = meta('monitor', { annotations: { 'cdk8s-scrape/accept-unknown': WORDS } });

  test.each([
    ["a collector's error", [fails(WORDS)]],
    ['the error of a job that no object explains', [job('extra', { namespace: 'shop', pod: 'a', error: WORDS })]],
    ["an operator's event", [noJob, rejectionEvent(WORDS)]],
    ["an operator's status", [unasked, rejectionStatus(WORDS)]],
    ["a user's reason", [forbid('Prometheus', 'Pod/monitoring'), accepted]],
    ["a user's regex", [endpoint({ metricRelabelings: [{ action: 'labelkeep', regex: WORDS }] })]],
  ])('%s that speaks of the input is quoted as it is', async (_, changes) => {
    for (const command of ['check', 'explain', 'check --format json']) {
      const { stdout } = await live(command, ...changes);
      expect(stdout).toContain(WORDS);
      expect(stdout).not.toMatch(/cluster parser/);
    }
  });

  test.each(['check', 'check --format json', 'fix'])('the findings of %s speak of the cluster', async (command) => {
    const { stdout, stderr } = await live(command, unasked, withoutRights);
    expect(stdout + stderr).toContain('in the cluster');
    expect(stdout + stderr).not.toContain('the input');
  });

  test('nobody is told to add a collector to the input', async () => {
    const { stdout } = await live('check', forbid('Prometheus', 'Pod/monitoring'));
    expect(stdout).toContain('--collector');
    expect(stdout).not.toContain("the collector's own object");
  });

  test('a terminal shows the progress of a slow cluster, and clears it', async () => {
    const slow = clusterOf(state({ latency: 300 }));
    const { stderr } = await runOn(slow, ['check'], '', { isTTY: true });
    expect(stderr).toMatch(/reading the cluster: \d+ of \d+/);
    expect(stderr.slice(-4)).toBe('\r\x1b[K');
    expect((await runOn(slow, ['check'])).stderr).toBe('');
  });
});

test('a dashboard is judged only where every Grafana of the cluster could be seen', async () => {
  const unselected = all(
    add('GrafanaDashboard/shop/board', { spec: { instanceSelector: {}, json: '{}' } }),
    add('Grafana/monitoring/main'),
  );
  expect(await outcomeWith('-A', unselected)).toBe('up (up): dashboard-not-loaded?');
  expect(await outcomeWith('-n shop', unselected)).toBe('up (up)');
  expect(await outcomeWith('-A', unselected, forbid('Grafana'))).toBe('up (up)');
});
