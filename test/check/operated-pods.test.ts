/** A Service in front of the pods that the Prometheus operator makes. */
import { expect, test } from 'vitest';
import { outcomeOf } from './support/outcome';
import { check } from './support/setup';

/** The monitor scrapes a Service in `monitoring` that selects the pods of the Prometheus there. */
function selfScrape(targetPort, more = {}) {
  return (s) => {
    s.remove(s.workload);
    s.service.metadata.namespace = 'monitoring';
    s.service.spec = { selector: { prometheus: 'main' }, ports: [{ name: 'web', port: 80, targetPort }] };
    s.monitor.metadata.namespace = 'monitoring';
    s.monitor.spec.endpoints = [{ port: 'web' }];
    Object.assign(s.prometheus.spec, more);
  };
}

const ofAlertmanager = (s) => {
  s.add('Alertmanager/monitoring/alerts', { spec: {} });
  s.service.spec.selector = { alertmanager: 'alerts' };
};
const restricted = (s) => {
  s.monitoring.metadata.labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
};

test.each([
  ["Prometheus's own port", 'up', selfScrape('web')],
  ['that port under another name', 'up', selfScrape('http-web', { portName: 'http-web' })],
  ["the reloader's port", 'up', selfScrape('reloader-web')],
  ["Alertmanager's port", 'up', [selfScrape(9093), ofAlertmanager]],
  ['a name that the pods do not have', 'down target-port-not-found', selfScrape('web', { portName: 'http-web' })],
  ['a prefix that the monitor leaves out', 'down wrong-path', selfScrape('web', { routePrefix: '/prometheus' })],
  ['no replicas', 'unknown no-replicas', selfScrape('web', { replicas: 0 })],
  ['a server on loopback', 'unknown match', selfScrape('web', { listenLocal: true })],
  ['a container of its own', 'unknown match', selfScrape('proxy', { containers: [{ name: 'proxy' }] })],
  ['a Pod Security level', 'unknown match', [selfScrape('web'), restricted]],
])('%s: %s', (_, expected, changes) => {
  expect(outcomeOf(changes)).toBe(expected);
});

test('no patch edits the object that the pods are made from', () => {
  const { findings } = check(selfScrape('metrics'));
  expect(findings).toMatchObject([{ rule: 'target-port-not-found' }]);
  const patched = findings.flatMap(({ patches, unsafePatches }) => [...patches, ...unsafePatches]);
  expect(patched.map(({ object }) => object)).not.toContain('Prometheus/monitoring/main');
});
