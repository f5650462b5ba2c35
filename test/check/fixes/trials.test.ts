import { expect, test, vi } from 'vitest';
import { checkManifests } from '../../../src/check/check-manifests';
import { add, all, args, meta, partial, policy, set, spec } from '../support/changes';
import { mend, mendUnsafely } from '../support/mending';
import { check, setUp, verdicts } from '../support/setup';

const loopback = args('--metrics-bind-address=127.0.0.1:8443', '--metrics-secure=true');
const ARGS = '/spec/template/spec/containers/0/args';

test('a patch is a JSON Patch for the object of that name', () => {
  const operations = [{ op: 'replace', path: `${ARGS}/0`, value: '--metrics-bind-address=:8443' }];
  expect(check(loopback).findings[0].patches).toEqual([{ object: 'Deployment/shop/cart', operations }]);
});

test('its paths count the items that the checker passes over, and escape slashes', () => {
  const [{ patches }] = check(loopback, (s) => s.container.args.unshift(null)).findings;
  expect(patches[0].operations[0].path).toBe(`${ARGS}/1`);
  const wanted = spec('prometheus', { serviceMonitorSelector: { matchLabels: { 'a.io/b': 'c' } } });
  const [labels] = check(wanted, meta('monitor', { labels: {} })).findings;
  expect(labels.patches[0].operations).toEqual([{ op: 'add', path: '/metadata/labels/a.io~1b', value: 'c' }]);
});

test('the objects that are checked stay as they are', () => {
  const { objects, options } = setUp(loopback);
  const before = structuredClone(objects);
  checkManifests(objects, options);
  expect(objects).toEqual(before);
});

test('a suppressed finding gets no patch', () => {
  const suppressed = meta('workload', { annotations: { 'suppress.cdk8s-scrape/loopback-bind': 'on purpose' } });
  expect(check(loopback, suppressed).findings).toMatchObject([{ suppressed: true, patches: [] }]);
});

test('a warning gets a patch only where that can do no harm', () => {
  expect(check(partial, policy('shop/deny', {})).findings).toMatchObject([{ severity: 'warning', patches: [{}] }]);
  const unselected = spec('prometheus', { serviceMonitorSelector: { matchLabels: { release: 'kps' } } });
  expect(check(partial, unselected).findings).toMatchObject([{ severity: 'warning', patches: [] }]);
});

/** A second workload behind the Service, which serves where the Service now leads. */
const neighbour = (s) => {
  const [container] = s.copy(s.workload, 'other').spec.template.spec.containers;
  container.args[0] = '--metrics-bind-address=:9000';
  container.ports = [];
  s.servicePort.targetPort = 9000;
};

test('a change that would bring down a working target is not offered, and the sentence says why', () => {
  const [{ fix, patches }] = check(neighbour).findings;
  expect(patches).toEqual([]);
  expect(fix).toBe(
    'point the endpoint at port 8443 of the pods, or remove the endpoint if another already scrapes that port; other targets of ServiceMonitor/shop/watcher[0] need the present settings, so first give those targets a monitor of their own',
  );
});

test('nor is one that would repeat a scrape', () => {
  const second = (s) =>
    s.monitor.spec.endpoints.push({
      ...s.endpoint,
      port: 'old',
      metricRelabelings: [{ action: 'labeldrop', regex: 'x' }],
    });
  expect(check(second).findings).toMatchObject([
    {
      patches: [],
      fix: 'remove this endpoint or point it at other metrics, because ServiceMonitor/shop/watcher[0] already scrapes port 8443 of the pods',
    },
  ]);
});

/** A monitor that is dropped for its timeout, and once taken would make Prometheus refuse its configuration. */
const sleeper = (s) => {
  const [one] = s.copy(s.monitor, 'sleeper').spec.endpoints;
  Object.assign(one, {
    scrapeTimeout: '1h',
    bearerTokenSecret: { name: 'x', key: 'k' },
  });
  s.add('Secret/shop/x', { stringData: { k: 'v' } });
};

test('nor one that would stop the whole collector', () => {
  const report = check(sleeper);
  expect(verdicts(report)).toEqual(['up', 'down']);
  expect(report.findings).toMatchObject([
    {
      patches: [],
      fix: 'lower the timeout or raise the interval; then check again, because the change may break ServiceMonitor/shop/watcher[0]',
    },
  ]);
});

test('a sound change is still offered beside a harmful one', () => {
  const broken = (s) => {
    Object.assign(s.copy(s.workload, 'b').spec.template, {
      metadata: { labels: { app: 'b' } },
    }).spec.containers[0].args[0] = '--metrics-bind-address=localhost:8443';
    const service = s.copy(s.service, 'b');
    [service.metadata.labels, service.spec.selector] = [{ scrape: 'b' }, { app: 'b' }];
    s.copy(s.monitor, 'b').spec.selector.matchLabels.scrape = 'b';
  };
  const offered = check(broken, sleeper).findings.map(({ rule, patches }) => [rule, patches.length]);
  expect(offered).toEqual([
    ['loopback-bind', 1],
    ['timeout-exceeds-interval', 0],
  ]);
});

test('of two changes that would repeat each other, the first is offered', () => {
  const twice = (s) => s.copy(s.monitor, 'second');
  expect(check((s) => Object.assign(s.endpoint, { port: 'old' }), twice).findings).toMatchObject([
    { patches: [{}] },
    { patches: [], fix: expect.stringContaining('already scrapes') },
  ]);
});

test('the work of redirecting the Services of one scrape grows no faster than their number', () => {
  const services = (count) => (s) => {
    s.servicePort.targetPort = 9000;
    for (let i = 1; i < count; i++) {
      const app = `cart-${i}-metrics`;
      const { spec: workload } = s.copy(s.workload, app);
      workload.selector.matchLabels = { app };
      workload.template.metadata.labels = { app };
      s.copy(s.service, app).spec.selector = { app };
    }
  };
  // Keys are made with JSON.stringify, so its calls measure the work without a clock.
  const [few, many] = [50, 100].map((count) => {
    const stringify = vi.spyOn(JSON, 'stringify');
    const { findings } = check(services(count));
    const calls = stringify.mock.calls.length;
    stringify.mockRestore();
    expect(findings.filter(({ fix }) => fix.startsWith('set the targetPort'))).toHaveLength(count);
    return calls;
  });
  expect(many / few).toBeLessThan(2.2);
});

test('changes that would overwrite each other take turns', () => {
  const elsewhere = (s) => {
    for (const part of [s.account, s.workload, s.service, s.monitor])
      s.copy(part, part.metadata.name).metadata.namespace = 'test';
    s.reviewBinding.subjects.push({ kind: 'ServiceAccount', namespace: 'test', name: 'cart' });
  };
  const changes = all(elsewhere, spec('prometheus', { serviceMonitorNamespaceSelector: undefined }));
  expect(check(changes).findings.map(({ unsafePatches }) => unsafePatches.length)).toEqual([1, 0]);
  expect(verdicts(mendUnsafely(changes).report)).toEqual(['up', 'up']);
});

test('in a dump, the template is mended once, and its live pods are left to roll', () => {
  const live = (s) => {
    const pod = s.add('Pod/shop/cart-1-a', { labels: { app: 'cart', 'pod-template-hash': '1' }, spec: s.pod });
    pod.metadata.ownerReferences = [{ kind: 'ReplicaSet', name: 'cart-1', controller: true }];
  };
  expect(mend(loopback, live).mended).toMatchObject([{ patches: [{ object: 'Deployment/shop/cart' }] }]);
});

test("no patch holds a Secret's value", () => {
  const fromSecret = all(
    add('Secret/shop/s', { stringData: { HOST: 'hunter2' } }),
    set('container', { envFrom: [{ secretRef: { name: 's' } }] }),
    args('--metrics-bind-address="$(HOST):8443"', '--metrics-secure=true'),
  );
  expect(JSON.stringify(check(fromSecret))).not.toMatch(/hunter2|[\uE000-\uE004]/);
});
