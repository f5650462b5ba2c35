/** Changes to the running cluster that many tests share. */
import { all as allOf, args, without } from '../../check/support/changes';
import { type Loose, subject } from '../../check/support/setup';
import { vmAgent, vmServiceScrape } from '../../check/support/stacks';
import { type Api, type Change, type LiveSetup, RUNNING, type Target, targetOf } from './cluster';
import { minutesAgo } from './live';

export const all = allOf as (...changes: Change[]) => Change;

export const state =
  (fields: Partial<LiveSetup>): Change =>
  (s) =>
    Object.assign(s, fields);
export const api =
  (fields: Partial<Api>): Change =>
  (s) =>
    Object.assign(s.api, structuredClone(fields));
export const target =
  (fields: Partial<Target>): Change =>
  (s) =>
    Object.assign(s.target, fields);
export const forbid =
  (...kinds: string[]): Change =>
  (s) =>
    s.forbidden.push(...kinds);
export const later =
  (...changes: Change[]): Change =>
  (s) =>
    s.later.push(...changes);

/** Changes each object of a kind, which may be one that a controller makes. */
export const each =
  (kind: string, change: (object: Loose) => unknown): Change =>
  (s) =>
    s.afterwards.push((objects) => objects.filter((one) => one.kind === kind).map(change));

export const REFUSED = 'dial tcp 10.1.0.1:8443: connect: connection refused';
export const fails = (error: string) => target({ error });
export const refused = fails(REFUSED);
export const UNSCRAPED = { raw: { health: 'unknown' } };
export const noTargets = api({ targets: [] });
export const noJob = api({ targets: [], jobs: [] });
export const unasked = forbid('proxy');
export const loopback = args('--metrics-bind-address=127.0.0.1:8443', '--metrics-secure=true');

export const waiting = (name: string, reason: string) => ({
  ...RUNNING,
  containerStatuses: [{ name, state: { waiting: { reason } } }],
});

export const noCollectorPod: Change = (s) => s.remove(s.collectorPod);

export const collectorArgs =
  (...words: string[]): Change =>
  (s) =>
    Object.assign(s.collectorContainer, { args: words });

export const inPool = (pool: string) => all(target({ pool }), api({ jobs: [pool] }));

/** Adds a job to the collector, with its targets. */
export const job =
  (pool: string, ...targets: Partial<Target>[]): Change =>
  (s) => {
    s.api.jobs?.push(pool);
    s.api.targets.push(...targets.map((one) => ({ ...one, pool })));
  };

/** Adds a pod to the collector. It answers as the first does, but for `answers`. */
export const collectorPod =
  (name: string, shard: number, answers: Partial<Api> = {}): Change =>
  (s) => {
    s.copy(s.collectorPod, name).metadata.labels['operator.prometheus.io/shard'] = `${shard}`;
    s.apis.set(name, { ...s.api, ...answers });
  };

/** Adds a workload like the set-up's, with a Service and a monitor of its own, and its target. */
export const neighbour =
  (namespace: string, name: string, fields: Partial<Target> = {}): Change =>
  (s) => {
    if (!s.objects.some(({ kind, metadata }) => kind === 'Namespace' && metadata.name === namespace)) {
      s.add(`Namespace/${namespace}`);
      s.add(`ServiceAccount/${namespace}/cart`);
      s.reviewBinding.subjects.push(subject(namespace, 'cart'));
    }
    const [workload, service, monitor] = [
      s.copy(s.workload, name),
      s.copy(s.service, `${name}-metrics`),
      s.copy(s.monitor, name),
    ];
    for (const { metadata } of [workload, service, monitor]) metadata.namespace = namespace;
    workload.spec.template.metadata.labels = { app: name };
    service.spec.selector = { app: name };
    service.metadata.labels = { scrape: name };
    monitor.spec.selector = { matchLabels: { scrape: name } };
    const url = `${s.endpoint.scheme ?? 'http'}://10.1.1.${s.api.targets.length}:8443/metrics`;
    job(`serviceMonitor/${namespace}/${name}/0`, targetOf(name, { namespace, url, ...fields }))(s);
  };

/** The event with which prometheus-operator 0.87 rejects the set-up's monitor. */
export const rejectionEvent =
  (cause: string, fields: Loose = {}): Change =>
  (s) =>
    s.add(`Event/shop/watcher.${s.objects.length}`, {
      involvedObject: { kind: 'ServiceMonitor', namespace: 'shop', name: 'watcher', uid: 'uid-watcher' },
      related: { kind: 'Prometheus', namespace: 'monitoring', name: 'main' },
      reason: 'InvalidConfiguration',
      lastTimestamp: null,
      eventTime: minutesAgo(10),
      message: `"shop/watcher" was rejected due to invalid configuration: ${cause}`,
      ...fields,
    });

export const rejectionStatus =
  (message: string, fields: Loose = {}, collector = 'main'): Change =>
  (s) => {
    const conditions = [{ type: 'Accepted', status: 'False', observedGeneration: 1, message, ...fields }];
    s.monitor.status = { bindings: [{ namespace: 'monitoring', name: collector, conditions }] };
  };

export const VM_POOL = 'serviceScrape/shop/watcher/0';

/** A VMAgent in place of the Prometheus. The monitor stays a ServiceMonitor. */
export const vmagentRuns = all(vmAgent(), inPool(VM_POOL), api({ address: 'POD:8429/proxy', isVmagent: true }), (s) => {
  s.collectorPod.metadata.labels = { 'app.kubernetes.io/name': 'vmagent', 'app.kubernetes.io/instance': 'main' };
  s.collectorPod.spec = {
    serviceAccountName: 'vmagent-main',
    containers: [
      { name: 'config-reloader' },
      { name: 'vmagent', image: 'victoriametrics/vmagent:v1.114.0', args: ['-httpListenAddr=:8429'] },
    ],
  };
  s.collectorContainer = s.collectorPod.spec.containers[1];
  for (const { subjects } of [s.readerBinding, s.discoveryBinding])
    subjects.push(subject('monitoring', 'vmagent-main'));
});

export const onVmagent = all(vmagentRuns, vmServiceScrape);

/** Adds a Deployment in `monitoring`, whose pod is `NAME-7d4b-0`. */
export const deployment =
  (name: string, labels: Loose, container: Loose, pod: Loose = {}): Change =>
  (s) =>
    s.add(`Deployment/monitoring/${name}`, {
      spec: {
        selector: { matchLabels: labels },
        template: {
          metadata: { labels },
          spec: { serviceAccountName: 'prometheus', containers: [{ name, ...container }], ...pod },
        },
      },
    });

export const noOperator = all(without('prometheus'), noCollectorPod);
