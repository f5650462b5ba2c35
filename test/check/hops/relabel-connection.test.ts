/** Proxies, and addresses that lead back to the collector. */
import { expect, test } from 'vitest';
import { args, endpoint, relabelings, spec } from '../support/changes';
import { type Change, check, errors, type Loose } from '../support/setup';
import { testRule } from '../support/test-rule';

const address = (replacement: string) =>
  relabelings({ sourceLabels: ['__meta_kubernetes_pod_ip'], targetLabel: '__address__', replacement });
const proxy = (noProxy?: string) => endpoint({ proxyUrl: 'http://127.0.0.1:3128', noProxy });
const prometheus = (fields: Loose) => spec('prometheus', fields);
const sidecar = prometheus({ containers: [{ name: 'squid' }] });
const fromEnvironment = endpoint({ proxyFromEnvironment: true });

testRule('collector-dials-itself', {
  down: {
    'an empty host': address('$2:8443'),
    localhost: address('localhost:8443'),
    'every interface': address('0.0.0.0:8443'),
    'a proxy on loopback': proxy(),
    'a proxy on the loopback of IPv6': endpoint({ proxyUrl: 'socks5://[::1]' }),
    'noProxy with names alone': proxy('.svc, localhost'),
    'noProxy, which an old Prometheus lacks': [proxy('*'), prometheus({ version: 'v2.42.0' })],
    'an empty list of sidecars': [proxy(), prometheus({ containers: [] })],
  },
  warns: {
    'an empty host, beside a sidecar': [address('$2:8443'), sidecar],
    "an empty host, with the reloader's port": address('$2:8080'),
  },
  unknown: {
    'localhost, beside a sidecar': [address('localhost:8443'), sidecar],
    'a variable as the host': address(`\${HOST}:8443`),
    'a variable as the address': address(`\${ADDRESS}`),
    'Prometheus itself': address('localhost:9090'),
    'an address in brackets, which must be IPv6': address('[$1]:8443'),
    'a proxy in a sidecar': [proxy(), sidecar],
    'a proxy in an init container': [proxy(), prometheus({ initContainers: [{ name: 'squid' }] })],
    "a proxy on the node's network": [proxy(), prometheus({ hostNetwork: true })],
    'a proxy that a webhook may add': [proxy(), prometheus({ podMetadata: { annotations: { inject: 'true' } } })],
    'noProxy with a range that may hold the pod': proxy('10.0.0.0/8'),
    'an environment that the object changes': [fromEnvironment, sidecar],
  },
  up: {
    "the pod's address": address('$1:8443'),
    'noProxy for every host': proxy('*'),
    'an environment with no proxy': fromEnvironment,
  },
});

test('a fault of the direct way counts only if the proxy is no other way', () => {
  const loopback = args('--metrics-bind-address=127.0.0.1:8443');
  expect(errors(check(proxy('10.0.0.0/8'), loopback))).toEqual(['loopback-bind']);
  expect(errors(check(proxy('10.0.0.0/8'), loopback, sidecar))).toEqual([]);
});

test('a port is made of digits', () => {
  expect(errors(check(address('$1:0x20FB')))).toEqual(['relabel-drops-target']);
});

test("names the address, and not a proxy's password", () => {
  const textOf = (change: Change) => check(change).findings.map(({ message, fix }) => [message, fix]);
  expect(textOf(endpoint({ proxyUrl: 'http://me:secret@localhost:1' }))).toEqual([
    [
      'proxyUrl names "localhost:1", which is in the pod of Prometheus/monitoring/main itself, where nothing listens',
      "remove proxyUrl, or point it at the proxy's Service",
    ],
  ]);
  expect(textOf(address('$2:8443'))).toEqual([
    [
      'relabeling sends the scrape to ":8443", which is in the pod of Prometheus/monitoring/main itself, where nothing listens',
      "keep the pod's address in __address__; a capture group or a source label that does not exist expands to an empty string",
    ],
  ]);
});
