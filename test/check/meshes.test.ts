import { describe, expect, test } from 'vitest';
import {
  add,
  all,
  endpoint,
  meta,
  partial,
  plain,
  podMonitor,
  policy,
  set,
  spec,
  targetPort,
  without,
} from './support/changes';
import { outcomeOf } from './support/outcome';
import { testRule } from './support/test-rule';

const cases = (base, table) =>
  test.each(table)('%s: %s', (_, expected, ...changes) => expect(outcomeOf(plain, base, ...changes)).toBe(expected));
const podAnnotations = (annotations) => meta('template', { annotations });
const sidecars = meta('namespace', { labels: { 'istio-injection': 'enabled' } });
const ambient = (part) => meta(part, { labels: { 'istio.io/dataplane-mode': 'ambient' } });
const mode = (value, id = 'shop/default', more = {}) =>
  add(`PeerAuthentication/${id}`, { spec: { mtls: { mode: value }, ...more } });
const selector = { matchLabels: { app: 'cart' } };
const strict = mode('STRICT');

testRule('mesh-refuses', {
  down: { 'STRICT mode': [plain, sidecars, strict], "STRICT mode, over the program's own TLS": [sidecars, strict] },
  warns: { 'STRICT mode, in a part of a cluster': [plain, partial, sidecars, strict] },
  up: { 'STRICT mode for a pod outside the mesh': [plain, strict] },
});

describe("Istio's mutual TLS", () => {
  const files = { caFile: '/m/ca', certFile: '/m/cert', keyFile: '/m/key', insecureSkipVerify: true };
  const meshCertificates = all(partial, endpoint({ scheme: 'https', tlsConfig: files }));
  cases(sidecars, [
    ['no policy', 'up'],
    ['for the whole mesh', 'down mesh-refuses', mode('STRICT', 'istio-system/default')],
    ['relaxed for the namespace', 'up', mode('STRICT', 'istio-system/default'), mode('PERMISSIVE')],
    ['inherited by the workload', 'down mesh-refuses', strict, mode('UNSET', 'shop/cart', { selector })],
    [
      'relaxed for the port',
      'up',
      mode('STRICT', 'shop/cart', { selector, portLevelMtls: { 8443: { mode: 'PERMISSIVE' } } }),
    ],
    [
      "relaxed for the Service's port",
      'down mesh-refuses',
      mode('STRICT', 'shop/cart', { selector, portLevelMtls: { 443: { mode: 'PERMISSIVE' } } }),
    ],
    ['two that disagree', 'unknown network', strict, mode('PERMISSIVE', 'shop/other')],
    ['an excluded port', 'up', strict, podAnnotations({ 'traffic.sidecar.istio.io/excludeInboundPorts': '80,8443' })],
    ['a pod that opts out', 'up', strict, podAnnotations({ 'sidecar.istio.io/inject': 'false' })],
    ["the host's network", 'up', strict, set('pod', { hostNetwork: true })],
    ['a namespace that is not in the input', 'unknown network', strict, partial, without('namespace')],
    ["the mesh's certificates", 'unknown network', strict, meshCertificates],
    [
      'a collector with a sidecar',
      'down mesh-refuses',
      strict,
      meta('monitoring', { labels: { 'istio-injection': 'enabled' } }),
    ],
    ['ambient mode', 'down mesh-refuses', strict, ambient('namespace')],
    ['ambient mode at both ends', 'up', strict, ambient('namespace'), ambient('monitoring')],
    ["the proxy's port by name", 'unknown port', podMonitor, endpoint({ port: 'http-envoy-prom' })],
    [
      "the port of a gateway's own proxy",
      'unknown listen',
      strict,
      targetPort(15090),
      (s) => s.pod.containers.push({ name: 'istio-proxy', ports: [{ containerPort: 15090 }] }),
    ],
    ["the proxy's port by number", 'unknown listen', strict, targetPort(15020)],
  ]);
});

describe("Istio's authorization", () => {
  const action = (name, ...rules) =>
    add(`AuthorizationPolicy/shop/${name.toLowerCase()}`, { spec: { action: name, rules } });
  const to = (operation) => ({ to: [{ operation }] });
  const from = (source) => ({ from: [{ source }] });
  cases(sidecars, [
    ['an ALLOW with no rule', 'down mesh-refuses', action('ALLOW')],
    [
      'an ALLOW for the port and path',
      'up',
      action('ALLOW', to({ ports: ['8443'], paths: ['/metr*'], methods: ['GET'] })),
    ],
    ['an ALLOW for another port', 'down mesh-refuses', action('ALLOW', to({ ports: ['80'] }))],
    [
      'an ALLOW by namespace, which needs mutual TLS',
      'down mesh-refuses',
      action('ALLOW', from({ namespaces: ['monitoring'] })),
    ],
    ['an ALLOW by address', 'unknown network', action('ALLOW', from({ ipBlocks: ['10.0.0.0/8'] }))],
    ['an ALLOW with a condition', 'unknown network', action('ALLOW', { when: [{ key: 'request.headers[a]' }] })],
    [
      'a DENY beside an ALLOW',
      'down mesh-refuses',
      action('ALLOW', {}),
      action('DENY', from({ notPrincipals: ['*'] })),
    ],
    ['a DENY for another path', 'up', action('DENY', to({ paths: ['/admin'] }))],
    [
      'too many to weigh',
      'unknown network',
      Array.from({ length: 101 }, (_, i) => add(`AuthorizationPolicy/shop/p${i}`)),
    ],
    [
      'an ALLOW by namespace, for a collector that may be in the mesh',
      'unknown mesh-refuses',
      action('ALLOW', from({ namespaces: ['monitoring'] })),
      partial,
      without('monitoring'),
    ],
    ['a CUSTOM', 'unknown network', action('CUSTOM', {})],
  ]);
});

describe('Linkerd', () => {
  const meshed = (part) => meta(part, { annotations: { 'linkerd.io/inject': 'enabled' } });
  const inbound = (name, more = {}) => podAnnotations({ 'config.linkerd.io/default-inbound-policy': name, ...more });
  const server = (fields) => add('Server/shop/cart', { spec: { podSelector: selector, port: 'metrics', ...fields } });
  cases(meshed('namespace'), [
    ['its default', 'up'],
    ['deny', 'down mesh-refuses', inbound('deny')],
    ['meshed clients only', 'down mesh-refuses', inbound('all-authenticated')],
    ['meshed clients only, with a meshed collector', 'up', inbound('all-authenticated'), meshed('monitoring')],
    ['a skipped port', 'up', inbound('deny', { 'config.linkerd.io/skip-inbound-ports': '8000-9000' })],
    ['a pod that opts out', 'up', inbound('deny', { 'linkerd.io/inject': 'disabled' })],
    ['a Server', 'down mesh-refuses', server()],
    ['a Server on another port', 'up', server({ port: 80 })],
    ['an open Server', 'up', inbound('deny'), server({ accessPolicy: 'all-unauthenticated' })],
    ['a Server with an authorization', 'unknown network', server(), add('ServerAuthorization/shop/any')],
  ]);
});

describe('Cilium', () => {
  const cilium = (fields, id = 'CiliumNetworkPolicy/shop/cart') =>
    add(id, { spec: { endpointSelector: selector, ...fields } });
  const ingress = (...rules) => cilium({ ingress: rules });
  const onPort = (port, more = {}) => ({ toPorts: [{ ports: [{ port, protocol: 'TCP' }], ...more }] });
  const inNamespace = (name) => ({ matchLabels: { 'k8s:io.kubernetes.pod.namespace': name } });
  const BLOCKED = 'down network-policy-blocks';
  const egress = (rule) =>
    cilium(
      { endpointSelector: {}, egress: [{ toEntities: ['kube-apiserver'] }, rule] },
      'CiliumNetworkPolicy/monitoring/out',
    );
  cases(
    [],
    [
      ['an empty rule', BLOCKED, ingress({})],
      ['egress rules alone', 'up', cilium({ egress: [{}] })],
      ['the cluster', 'up', ingress({ fromEntities: ['cluster'], ...onPort('8443') })],
      ['the cluster, on another port', BLOCKED, ingress({ fromEntities: ['cluster'], ...onPort('80') })],
      ['ICMP alone', BLOCKED, ingress({ fromEntities: ['cluster'], icmps: [{}] })],
      [
        'a policy for health checks',
        'up',
        cilium(
          { endpointSelector: { matchLabels: { 'reserved:health': '' } }, ingress: [{}] },
          'CiliumClusterwideNetworkPolicy/health',
        ),
      ],
      ['a port alone', 'up', ingress(onPort('8443'))],
      ['the world', BLOCKED, ingress({ fromEntities: ['world'] }, { fromCIDR: ['0.0.0.0/0'] })],
      ['any endpoint of its own namespace', BLOCKED, ingress({ fromEndpoints: [{}] })],
      ["the collector's namespace", 'up', ingress({ fromEndpoints: [inNamespace('monitoring')] })],
      [
        'an account',
        'unknown network',
        ingress({ fromEndpoints: [{ matchLabels: { 'io.cilium.k8s.policy.serviceaccount': 'a' } }] }),
      ],
      ['rules on requests', 'unknown network', ingress(onPort('8443', { rules: { http: [{ path: '/metrics' }] } }))],
      ['a path that a NetworkPolicy closes', 'up', policy('shop/none'), ingress({ fromEntities: ['all'] })],
      ['a path that a NetworkPolicy opens', 'up', policy('shop/all', { ingress: [{}] }), ingress({})],
      [
        'a denial beside an allowance',
        BLOCKED,
        partial,
        cilium({ ingress: [onPort('8443')], ingressDeny: [{ fromEntities: ['cluster'] }] }),
      ],
      ['no default denial', 'up', cilium({ enableDefaultDeny: { ingress: false }, ingressDeny: [onPort('80')] })],
      [
        'a cluster-wide policy',
        BLOCKED,
        cilium({ endpointSelector: inNamespace('shop'), ingress: [{}] }, 'CiliumClusterwideNetworkPolicy/all'),
      ],
      [
        'one for another namespace',
        'up',
        cilium({ endpointSelector: inNamespace('other'), ingress: [{}] }, 'CiliumClusterwideNetworkPolicy/all'),
      ],
      ["the collector's egress to the target", 'up', egress({ toEndpoints: [inNamespace('shop')] })],
      ["the collector's egress elsewhere", BLOCKED, egress({ toEndpoints: [inNamespace('other')] })],
      [
        "a collector on the host's network",
        'unknown network',
        ingress({ fromEntities: ['host'] }),
        spec('prometheus', { hostNetwork: true }),
      ],
    ],
  );
});
