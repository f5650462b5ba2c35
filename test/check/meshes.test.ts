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
import { casesAfter } from './support/outcome';
import { check } from './support/setup';
import { testRule } from './support/test-rule';

const cases = (base, table) => casesAfter(plain, base)(table);
const podAnnotations = (annotations) => meta('template', { annotations });
const sidecars = meta('namespace', { labels: { 'istio-injection': 'enabled' } });
const ambient = (part) => meta(part, { labels: { 'istio.io/dataplane-mode': 'ambient' } });
const mode = (value, id = 'shop/default', more = {}) =>
  add(`PeerAuthentication/${id}`, { spec: { mtls: { mode: value }, ...more } });
const selector = { matchLabels: { app: 'cart' } };
const strict = mode('STRICT');
const portNamed = (name) => all(set('servicePort', { name }), endpoint({ port: name }));
const collectorSidecar = meta('monitoring', { labels: { 'istio-injection': 'enabled' } });
const onCollector = (annotations) => spec('prometheus', { podMetadata: { annotations } });
const ofIstio = (id, group, fields = {}) => add(id, { apiVersion: `${group}.istio.io/v1`, spec: fields });
const headless = spec('service', { clusterIP: 'None' });
const movedTo = (name) => (s) => {
  s.namespace.metadata.name = name;
  for (const { metadata } of s.objects) if (metadata.namespace === 'shop') metadata.namespace = name;
};
const [REFUSED, LIKELY, UNKNOWN] = ['down mesh-refuses', 'unknown mesh-refuses', 'unknown network'];

testRule('mesh-refuses', {
  down: { 'STRICT mode': [plain, sidecars, strict], "STRICT mode, over the program's own TLS": [sidecars, strict] },
  warns: { 'STRICT mode, in a part of a cluster': [plain, partial, sidecars, strict] },
  unknown: { 'TLS on a port that is declared as HTTP': [sidecars, portNamed('http')] },
  up: { 'STRICT mode for a pod outside the mesh': [plain, strict] },
});

test('a refusal says how sure it is, and a doubt says what to look at', () => {
  const unread = podAnnotations({ 'sidecar.istio.io/interceptionMode': 'NONE' });
  const subject = 'the scrape of Deployment/shop/cart on port 8443';
  const doubt = 'the setting sidecar.istio.io/interceptionMode of the pods or their Namespace is not evaluated';
  expect(check(plain, sidecars, strict).findings.map(({ message }) => message)).toEqual([
    `Istio refuses ${subject}: STRICT mode requires mutual TLS`,
  ]);
  expect(check(plain, sidecars, strict, unread).findings.map(({ message }) => message)).toEqual([
    `Istio is likely to refuse ${subject}: STRICT mode requires mutual TLS; however, ${doubt}`,
  ]);
  expect(check(plain, sidecars, unread).scrapes[0].unknowns).toMatchObject([
    {
      reason: `Istio may affect ${subject}: ${doubt}`,
      settle: "look this target up in the running collector's list of targets",
    },
  ]);
});

describe("Istio's mutual TLS", () => {
  const files = { caFile: '/m/ca', certFile: '/m/cert', keyFile: '/m/key', insecureSkipVerify: true };
  const meshCertificates = all(partial, endpoint({ scheme: 'https', tlsConfig: files }));
  cases(sidecars, [
    ['no policy', 'up'],
    ['for the whole mesh', REFUSED, mode('STRICT', 'istio-system/default')],
    ['relaxed for the namespace', 'up', mode('STRICT', 'istio-system/default'), mode('PERMISSIVE')],
    ['inherited by the workload', REFUSED, strict, mode('UNSET', 'shop/cart', { selector })],
    [
      'relaxed for the port',
      'up',
      mode('STRICT', 'shop/cart', { selector, portLevelMtls: { 8443: { mode: 'PERMISSIVE' } } }),
    ],
    [
      "relaxed for the Service's port",
      REFUSED,
      mode('STRICT', 'shop/cart', { selector, portLevelMtls: { 443: { mode: 'PERMISSIVE' } } }),
    ],
    ['two that disagree', UNKNOWN, strict, mode('PERMISSIVE', 'shop/other')],
    ['an excluded port', 'up', strict, podAnnotations({ 'traffic.sidecar.istio.io/excludeInboundPorts': '80,8443' })],
    ['a pod that opts out', 'up', strict, podAnnotations({ 'sidecar.istio.io/inject': 'false' })],
    ["the host's network", 'up', strict, set('pod', { hostNetwork: true })],
    ['a namespace that is not in the input', UNKNOWN, strict, partial, without('namespace')],
    ["the mesh's certificates", UNKNOWN, strict, meshCertificates],
    ['a collector with a sidecar', LIKELY, strict, collectorSidecar],
    ['a collector with a sidecar, and no policy', UNKNOWN, collectorSidecar],
    ['a collector with a sidecar, and a headless Service', UNKNOWN, strict, collectorSidecar, headless],
    ['a headless Service for HTTP', LIKELY, strict, collectorSidecar, headless, portNamed('http')],
    ['a headless Service alone', REFUSED, strict, headless],
    ['a collector that may get a sidecar', LIKELY, strict, onCollector({ 'sidecar.istio.io/inject': 'true' })],
    ["a collector on the host's network", LIKELY, strict, spec('prometheus', { hostNetwork: true })],
    ['ambient mode', REFUSED, strict, ambient('namespace')],
    ['ambient mode at both ends', UNKNOWN, strict, ambient('namespace'), ambient('monitoring')],
    ['a namespace that is never injected', 'up', strict, movedTo('kube-public')],
    ['an odd value for injection', UNKNOWN, strict, meta('namespace', { labels: { 'istio-injection': 'true' } })],
    ['a revision', REFUSED, strict, meta('namespace', { labels: { 'istio.io/rev': 'canary' } })],
    ['a proxy in the manifest', LIKELY, strict, (s) => s.pod.containers.push({ name: 'istio-proxy' })],
    ['other included ports', 'up', strict, podAnnotations({ 'traffic.sidecar.istio.io/includeInboundPorts': '80' })],
    ['a range of ports', LIKELY, strict, podAnnotations({ 'traffic.sidecar.istio.io/excludeInboundPorts': '1-9000' })],
    ['no interception', LIKELY, strict, podAnnotations({ 'sidecar.istio.io/interceptionMode': 'NONE' })],
    ["the proxy's own config", UNKNOWN, podAnnotations({ 'proxy.istio.io/config': '{}' })],
    ["the proxy's resources", 'up', podAnnotations({ 'sidecar.istio.io/proxyCPU': '1' })],
    ['a port declared as HTTP', 'up', portNamed('http-metrics')],
    ['an appProtocol of gRPC', UNKNOWN, portNamed('http'), set('servicePort', { appProtocol: 'grpc' })],
    ['a Sidecar with ingress', UNKNOWN, strict, ofIstio('Sidecar/shop/a', 'networking', { ingress: [{}] })],
    ['a Sidecar for egress', 'up', ofIstio('Sidecar/shop/a', 'networking', { egress: [{}] })],
    ['an EnvoyFilter for the mesh', UNKNOWN, ofIstio('EnvoyFilter/istio-system/a', 'networking')],
    ['an EnvoyFilter elsewhere', 'up', ofIstio('EnvoyFilter/other/a', 'networking')],
    ['a RequestAuthentication', UNKNOWN, ofIstio('RequestAuthentication/shop/a', 'security')],
    [
      'a NetworkPolicy for the tunnel',
      'unknown network-policy-blocks',
      ambient('namespace'),
      ambient('monitoring'),
      policy('shop/a', { ingress: [{ ports: [{ port: 15008 }] }] }),
    ],
    ['a port declared as gRPC', UNKNOWN, portNamed('grpc-metrics')],
    ['another root namespace', UNKNOWN, add('ConfigMap/istio-system/istio', { data: { mesh: 'rootNamespace: a' } })],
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
  cases(all(sidecars, portNamed('metrics')), [
    ['an ALLOW with no rule', REFUSED, action('ALLOW')],
    ['an ALLOW for the port', 'up', action('ALLOW', to({ ports: ['8443'] }))],
    ['an ALLOW for the path', UNKNOWN, action('ALLOW', to({ paths: ['/metr*'], methods: ['GET'] }))],
    ['an ALLOW for another path', REFUSED, action('ALLOW', to({ paths: ['/api/*'] }))],
    ['an ALLOW for the path, on TCP', LIKELY, portNamed('tcp-a'), action('ALLOW', to({ paths: ['/metrics'] }))],
    ['an ALLOW for GET, in ambient mode', LIKELY, ambient('namespace'), action('ALLOW', to({ methods: ['GET'] }))],
    ['an ALLOW for a port that is a variable', UNKNOWN, action('ALLOW', to({ ports: ['{{ port }}'] }))],
    ['a dry run', UNKNOWN, add('AuthorizationPolicy/shop/a', { annotations: { 'istio.io/dry-run': 'true' } })],
    ['an AUDIT', 'up', action('AUDIT', {})],
    ['a DENY for another port', 'up', action('DENY', to({ ports: ['80'], paths: ['/admin'] }))],
    ['a DENY for another path, on TCP', LIKELY, portNamed('tcp'), action('DENY', to({ paths: ['/admin'] }))],
    ['an ALLOW for another port', REFUSED, action('ALLOW', to({ ports: ['80'] }))],
    ['an ALLOW by namespace, which needs mutual TLS', REFUSED, action('ALLOW', from({ namespaces: ['monitoring'] }))],
    ['an ALLOW by address', UNKNOWN, action('ALLOW', from({ ipBlocks: ['10.0.0.0/8'] }))],
    ['an ALLOW with a condition', UNKNOWN, action('ALLOW', { when: [{ key: 'request.headers[a]' }] })],
    ['a DENY beside an ALLOW', REFUSED, action('ALLOW', {}), action('DENY', from({ notPrincipals: ['*'] }))],
    ['a DENY for another path', UNKNOWN, action('DENY', to({ paths: ['/admin'] }))],
    ['too many to weigh', UNKNOWN, Array.from({ length: 101 }, (_, i) => add(`AuthorizationPolicy/shop/p${i}`))],
    [
      'an ALLOW by namespace, for a collector that may be in the mesh',
      LIKELY,
      action('ALLOW', from({ namespaces: ['monitoring'] })),
      partial,
      without('monitoring'),
    ],
    ['a CUSTOM', UNKNOWN, action('CUSTOM', {})],
  ]);
});

describe('Linkerd', () => {
  const meshed = (part) => meta(part, { annotations: { 'linkerd.io/inject': 'enabled' } });
  const inbound = (name, more = {}) => podAnnotations({ 'config.linkerd.io/default-inbound-policy': name, ...more });
  const server = (fields) => add('Server/shop/cart', { spec: { podSelector: selector, port: 'metrics', ...fields } });
  const identity = (ports) => podAnnotations({ 'config.linkerd.io/proxy-require-identity-inbound-ports': ports });
  const probe = (path, port) => set('container', { livenessProbe: { httpGet: { path, port } } });
  cases(meshed('namespace'), [
    ['its default', 'up'],
    ['deny', REFUSED, inbound('deny')],
    ['meshed clients only', REFUSED, inbound('all-authenticated')],
    ['meshed clients only, with a meshed collector', UNKNOWN, inbound('all-authenticated'), meshed('monitoring')],
    ['a skipped port', 'up', inbound('deny', { 'config.linkerd.io/skip-inbound-ports': '8000-9000' })],
    ['a pod that opts out', 'up', inbound('deny', { 'linkerd.io/inject': 'disabled' })],
    ['a port that needs an identity', LIKELY, identity('8443')],
    ['another port that needs an identity', UNKNOWN, identity('80')],
    [
      'a collector that skips the port',
      LIKELY,
      inbound('all-authenticated'),
      meshed('monitoring'),
      onCollector({ 'config.linkerd.io/skip-outbound-ports': '8443' }),
    ],
    ["a probe's path", UNKNOWN, inbound('deny'), probe('/metrics?full', 'metrics')],
    ['a probe of another path', REFUSED, inbound('deny'), probe('/healthz', 8443)],
    ['a probe of another port', REFUSED, inbound('deny'), probe('/metrics', 80)],
    ['a namespace that the injector passes over', UNKNOWN, inbound('deny'), movedTo('cert-manager')],
    [
      'a namespace with no webhooks',
      UNKNOWN,
      inbound('deny'),
      meta('namespace', { labels: { 'config.linkerd.io/admission-webhooks': 'disabled' } }),
    ],
    ['an odd value for injection', UNKNOWN, inbound('deny', { 'linkerd.io/inject': 'true' })],
    ["the cluster's networks", UNKNOWN, inbound('cluster-unauthenticated')],
    ['an audit', 'up', inbound('audit')],
    [
      "the installation's default",
      REFUSED,
      add('ConfigMap/linkerd/linkerd-config', { data: { values: 'proxy:\n  defaultInboundPolicy: deny' } }),
    ],
    ['two Servers', UNKNOWN, server(), add('Server/shop/all', { spec: { podSelector: {}, port: 8443 } })],
    ['a Server', REFUSED, server()],
    ['a Server on another port', 'up', server({ port: 80 })],
    ['an open Server', UNKNOWN, inbound('deny'), server({ accessPolicy: 'all-unauthenticated' })],
    ['a Server with an authorization', UNKNOWN, server(), add('ServerAuthorization/shop/any')],
  ]);
});

describe('Cilium', () => {
  const cilium = (fields, id = 'CiliumNetworkPolicy/shop/cart') =>
    add(id, { spec: { endpointSelector: selector, ...fields } });
  const ingress = (...rules) => cilium({ ingress: rules });
  const onPort = (port, more = {}) => ({ toPorts: [{ ports: [{ port, protocol: 'TCP' }], ...more }] });
  const inNamespace = (name) => ({ matchLabels: { 'k8s:io.kubernetes.pod.namespace': name } });
  const BLOCKED = 'down network-policy-blocks';
  const open = (fields = {}) =>
    cilium({ ingress: [{ fromEntities: ['all'] }], ...fields }, 'CiliumNetworkPolicy/shop/open');
  const lost = { matchLabels: { 'kubernetes.io/role': 'web' } };
  const lostLabel = meta('template', { labels: { app: 'cart', ...lost.matchLabels } });
  const forNodes = add('CiliumClusterwideNetworkPolicy/nodes', { spec: { nodeSelector: {}, ingress: [{}] } });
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
      ['a label that no identity has', UNKNOWN, lostLabel, ingress({}), open({ endpointSelector: lost })],
      [
        'a NetworkPolicy by such a label',
        UNKNOWN,
        lostLabel,
        ingress({}),
        policy('shop/all', { podSelector: lost, ingress: [{}] }),
      ],
      ['a peer by such a label', UNKNOWN, ingress({ fromEndpoints: [{ matchLabels: { 'pod-template-hash': 'a' } }] })],
      [
        'a peer by a recommended label',
        'up',
        ingress({
          fromEndpoints: [
            { matchLabels: { ...inNamespace('monitoring').matchLabels, 'app.kubernetes.io/name': 'prometheus' } },
          ],
        }),
      ],
      [
        "a NetworkPolicy's block of addresses",
        UNKNOWN,
        ingress({}),
        policy('shop/all', { ingress: [{ from: [{ ipBlock: { cidr: '0.0.0.0/0' } }] }] }),
      ],
      [
        'two kinds of peer in one rule',
        UNKNOWN,
        ingress({}),
        open({ ingress: [{ fromEntities: ['all'], fromCIDR: ['10.0.0.0/8'] }] }),
      ],
      ['an entity that does not exist', UNKNOWN, ingress({ fromEntities: ['pods'] })],
      ['an empty list of peers', UNKNOWN, ingress({ fromEndpoints: [], ...onPort('8443') })],
      ['a requirement of every peer', UNKNOWN, open(), ingress({ fromRequires: [selector] })],
      ['TLS that Cilium ends', UNKNOWN, open(), ingress(onPort('8443', { terminatingTLS: {} }))],
      ['rules on requests to another port', 'up', open(), ingress(onPort('80', { rules: { http: [{}] } }))],
      ['a default denial with no rule', UNKNOWN, cilium({ enableDefaultDeny: { ingress: true } })],
      ['a selector for another namespace', UNKNOWN, cilium({ endpointSelector: inNamespace('other'), ingress: [{}] })],
      ['a policy for nodes', 'up', forNodes],
      ["a policy for nodes, and a pod on the host's network", UNKNOWN, forNodes, set('pod', { hostNetwork: true })],
      [
        'audit mode',
        UNKNOWN,
        ingress({}),
        add('ConfigMap/kube-system/cilium-config', { data: { 'policy-audit-mode': 'true' } }),
      ],
      ['a port alone', 'up', ingress(onPort('8443'))],
      ['the world', BLOCKED, ingress({ fromEntities: ['world'] }, { fromCIDR: ['0.0.0.0/0'] })],
      ['any endpoint of its own namespace', BLOCKED, ingress({ fromEndpoints: [{}] })],
      ["the collector's namespace", 'up', ingress({ fromEndpoints: [inNamespace('monitoring')] })],
      [
        'an account',
        UNKNOWN,
        ingress({ fromEndpoints: [{ matchLabels: { 'io.cilium.k8s.policy.serviceaccount': 'a' } }] }),
      ],
      ['rules on requests', UNKNOWN, ingress(onPort('8443', { rules: { http: [{ path: '/metrics' }] } }))],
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
        UNKNOWN,
        ingress({ fromEntities: ['host'] }),
        spec('prometheus', { hostNetwork: true }),
      ],
    ],
  );
});
