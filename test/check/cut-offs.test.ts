import { add, all, policy, spec } from './support/changes';
import { testRule } from './support/test-rule';

const from = [{ namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'monitoring' } } }];
const metricsOnly = (...more) => policy('shop/metrics', { ingress: [{ from, ports: [{ port: 8443 }] }, ...more] });
const service = (name, targetPort) =>
  add(`Service/shop/${name}`, { spec: { selector: { app: 'cart' }, ports: [{ name: 'http', port: 80, targetPort }] } });
const ingress = (port) =>
  add('Ingress/shop/cart', {
    apiVersion: 'networking.k8s.io/v1',
    spec: { rules: [{ http: { paths: [{ backend: { service: { name: 'cart-metrics', port } } }] } }] },
  });
const webhook = (s) => s.container.ports.push({ name: 'webhook-server', containerPort: 9443 });
const shared = all(metricsOnly(), service('cart', 'metrics'));

testRule('traffic-cut-off', {
  warns: {
    'an Ingress on the scraped port': [metricsOnly(), ingress({ number: 443 })],
    'an HTTPRoute on it': [
      metricsOnly(),
      add('HTTPRoute/shop/cart', {
        apiVersion: 'gateway.networking.k8s.io/v1',
        spec: { rules: [{ backendRefs: [{ name: 'cart-metrics', port: 443 }] }] },
      }),
    ],
    'another Service on it': shared,
    'a load balancer': [metricsOnly(), spec('service', { type: 'LoadBalancer' })],
    "a webhook's port": [metricsOnly(), webhook],
    "a Service on the pods' other port": [metricsOnly(), service('hook', 9443)],
  },
  up: {
    'nothing else on the pods': metricsOnly(),
    'an Ingress on another port of the Service': [metricsOnly(), ingress({ name: 'other' })],
    'a second Service for the metrics': [metricsOnly(), service('old-metrics', 8443)],
    'a rule for the webhook': [metricsOnly({ ports: [{ port: 9443 }] }), webhook],
    'a policy that admits the other clients': [
      shared,
      policy('shop/web', { ingress: [{ from: [{ podSelector: {} }] }] }),
    ],
    'a namespace that denies all by design': [metricsOnly(), webhook, policy('shop/deny', {})],
  },
});
