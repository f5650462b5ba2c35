/** The fields of Istio's, Linkerd's and Cilium's objects that a scrape depends on. */

import type { Shaped } from '../util/shape';
import { labelSelector, stringMap, strings } from './core-shapes';

const mtls = { mode: 'string' } as const;
const istioSelector = { matchLabels: stringMap } as const;
export const peerAuthentication = { spec: { selector: istioSelector, mtls, portLevelMtls: { '*': mtls } } } as const;

/** Each field of a source or an operation is a list of patterns. */
const conditions = { '*': ['intOrString'] } as const;
const authorizationRule = { from: [{ source: conditions }], to: [{ operation: conditions }], when: ['any'] } as const;
export const authorizationPolicy = {
  spec: { selector: istioSelector, targetRef: 'any', targetRefs: 'any', action: 'string', rules: [authorizationRule] },
} as const;

export const linkerdServer = {
  spec: { podSelector: labelSelector, port: 'intOrString', accessPolicy: 'string' },
} as const;

const portConditions = {
  rules: 'any',
  terminatingTLS: 'any',
  originatingTLS: 'any',
  serverNames: 'any',
  listener: 'any',
} as const;
const ciliumTraffic = {
  fromEndpoints: [labelSelector],
  toEndpoints: [labelSelector],
  fromEntities: strings,
  toEntities: strings,
  fromCIDR: ['any'],
  toCIDR: ['any'],
  fromCIDRSet: ['any'],
  toCIDRSet: ['any'],
  fromNodes: ['any'],
  toNodes: ['any'],
  fromGroups: ['any'],
  toGroups: ['any'],
  fromRequires: ['any'],
  toRequires: ['any'],
  toFQDNs: ['any'],
  toServices: ['any'],
  icmps: ['any'],
  authentication: 'any',
  toPorts: [{ ports: [{ port: 'intOrString', endPort: 'integer', protocol: 'string' }], ...portConditions }],
} as const;
const ciliumSpec = {
  endpointSelector: labelSelector,
  nodeSelector: 'any',
  enableDefaultDeny: { ingress: 'boolean', egress: 'boolean' },
  ingress: [ciliumTraffic],
  ingressDeny: [ciliumTraffic],
  egress: [ciliumTraffic],
  egressDeny: [ciliumTraffic],
} as const;
export const ciliumPolicy = { spec: ciliumSpec, specs: [ciliumSpec] } as const;

export type AuthorizationRule = Shaped<typeof authorizationRule>;
export type CiliumSpec = Shaped<typeof ciliumSpec>;
export type CiliumTraffic = Shaped<typeof ciliumTraffic>;
