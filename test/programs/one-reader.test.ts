/** The constructs choose a port by the same reading of a pod as the checker judges it by. */

import { ApiObject, Chart, Testing } from 'cdk8s';
import { Collector, checkManifests, Scrape } from 'cdk8s-scrape';
import { expect, test } from 'vitest';

const FILE = 'application.properties';
const declaring = (...numbers) => numbers.map((containerPort) => ({ containerPort }));
const crossplane = { image: 'example.com/crossplane:v1', ports: declaring(8080, 9999) };
const fromKey = { name: 'PORT', valueFrom: { configMapKeyRef: { name: 'settings', key: 'METRICS_PORT' } } };

function targetsOf(container) {
  const chart = new Chart(Testing.app(), 'chart', { namespace: 'ops' });
  const data = { METRICS_PORT: '9999', [FILE]: 'management.server.port=9999' };
  const other = { METRICS_PORT: '8080' };
  new ApiObject(chart, 'other', {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'settings', namespace: 'other' },
    data: other,
  });
  new ApiObject(chart, 'settings', { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings' }, data });
  const spec = {
    containers: [{ name: 'main', image: 'example.com/own', ...container }],
    volumes: [{ name: 'settings', configMap: { name: 'settings' } }],
  };
  const labels = { app: 'theirs' };
  const workload = new ApiObject(chart, 'theirs', {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  });
  new Scrape(chart, 'scrape', {
    workload,
    collectors: [Collector.kubePrometheusStack({ release: 'kps', namespace: 'monitoring' })],
  });
  return checkManifests(Testing.synth(chart)).scrapes.flatMap(({ targets }) => targets);
}

test.each([
  ['all the keys of a ConfigMap', { ...crossplane, envFrom: [{ configMapRef: { name: 'settings' } }] }],
  ['one key, in a flag', { ...crossplane, env: [fromKey], args: ['--metrics-port=$(PORT)'] }],
  ['a mounted file', { ports: declaring(8080, 9999), volumeMounts: [{ name: 'settings', mountPath: '/config' }] }],
  ['the flag of a program that we do not know', { ports: declaring(8080, 9999), args: ['--metrics-port=9999'] }],
  [
    'that flag, beside an only port that is probed',
    { ports: declaring(8080), args: ['--metrics-port=9999'], readinessProbe: { httpGet: { port: 8080 } } },
  ],
  [
    'the flag of a dialect',
    { ports: declaring(8081), args: ['--metrics-bind-address=:9999', '--metrics-secure=false'] },
  ],
])('Scrape takes the port from %s', (_, container) => {
  expect(targetsOf(container)).toMatchObject([{ port: 9999, verdict: 'up' }]);
});
