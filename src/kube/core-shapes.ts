/** The fields of built-in objects that a scrape depends on. */

import { Constrained, type Shaped } from '../util/shape';

export const strings = ['string'] as const;
export const stringMap = { '*': 'string' } as const;
export const keyRef = { name: 'string', key: 'string', optional: 'boolean' } as const;

export const metadata = {
  name: 'string',
  generateName: 'string',
  uid: 'any',
  namespace: 'string',
  labels: stringMap,
  annotations: stringMap,
  deletionTimestamp: 'any',
  ownerReferences: [{ kind: 'string', name: 'string', controller: 'boolean' }],
} as const;

export const labelSelector = {
  matchLabels: stringMap,
  matchExpressions: [{ key: 'string', operator: 'string', values: strings }],
} as const;

const sourceRef = { name: 'string', optional: 'boolean' } as const;
const probe = {
  httpGet: { port: 'intOrString', path: 'string', scheme: 'string', host: 'string', httpHeaders: [{ name: 'string' }] },
  tcpSocket: { port: 'intOrString' },
  grpc: { port: 'intOrString' },
  exec: { command: strings },
} as const;
const container = {
  name: 'string',
  image: 'string',
  command: strings,
  args: strings,
  workingDir: 'string',
  restartPolicy: 'string',
  env: [
    {
      name: 'string',
      value: 'string',
      valueFrom: { fieldRef: { fieldPath: 'string' }, configMapKeyRef: keyRef, secretKeyRef: keyRef },
    },
  ],
  envFrom: [{ prefix: 'string', configMapRef: sourceRef, secretRef: sourceRef }],
  ports: [{ name: 'string', containerPort: 'integer', hostPort: 'integer', hostIP: 'string', protocol: 'string' }],
  volumeMounts: [
    { name: 'string', mountPath: 'string', subPath: 'string', subPathExpr: 'string', readOnly: 'boolean' },
  ],
  securityContext: { readOnlyRootFilesystem: 'boolean' },
  readinessProbe: probe,
  livenessProbe: probe,
  startupProbe: probe,
  lifecycle: { postStart: { exec: probe.exec }, preStop: { exec: probe.exec } },
} as const;

const projection = { ...sourceRef, items: [{ key: 'string', path: 'string' }] } as const;
const podSpec = {
  containers: [container],
  initContainers: [container],
  serviceAccountName: 'string',
  serviceAccount: 'string',
  automountServiceAccountToken: 'boolean',
  hostNetwork: 'boolean',
  nodeName: 'string',
  hostname: 'string',
  subdomain: 'string',
  priorityClassName: 'string',
  runtimeClassName: 'string',
  restartPolicy: 'string',
  volumes: [
    {
      name: 'string',
      configMap: projection,
      secret: { ...projection, secretName: 'string' },
      emptyDir: {},
      projected: {
        sources: [
          {
            configMap: projection,
            secret: projection,
            serviceAccountToken: { path: 'string', audience: 'string' },
          },
        ],
      },
    },
  ],
} as const;

const template = { metadata: { labels: stringMap, annotations: stringMap }, spec: podSpec } as const;
export const workload = {
  spec: {
    replicas: 'integer',
    serviceName: 'string',
    selector: labelSelector,
    template,
    jobTemplate: { spec: { template } },
    volumeClaimTemplates: [{ metadata: { name: 'string' } }],
  },
  status: { replicas: 'integer', currentNumberScheduled: 'integer' },
} as const;
const terminated = { reason: 'string', exitCode: 'integer' } as const;
const containerStatuses = [
  { name: 'string', state: { running: {}, waiting: { reason: 'string' }, terminated }, lastState: { terminated } },
] as const;
export const pod = {
  spec: podSpec,
  status: {
    phase: 'string',
    podIP: 'string',
    conditions: [{ type: 'string', reason: 'string', message: 'string' }],
    containerStatuses,
    initContainerStatuses: containerStatuses,
  },
} as const;

export const service = {
  spec: {
    type: 'string',
    clusterIP: 'string',
    externalName: 'string',
    externalIPs: strings,
    externalTrafficPolicy: 'string',
    loadBalancerClass: 'string',
    loadBalancerSourceRanges: strings,
    allocateLoadBalancerNodePorts: 'boolean',
    healthCheckNodePort: 'integer',
    selector: stringMap,
    ports: [
      {
        name: 'string',
        port: 'integer',
        targetPort: 'intOrString',
        nodePort: 'integer',
        protocol: 'string',
        appProtocol: 'string',
      },
    ],
  },
} as const;

const policyRule = {
  apiGroups: strings,
  resources: strings,
  resourceNames: strings,
  nonResourceURLs: strings,
  verbs: strings,
} as const;
export const role = { rules: [policyRule], aggregationRule: { clusterRoleSelectors: [labelSelector] } } as const;
export const binding = {
  roleRef: { apiGroup: 'string', kind: 'string', name: 'string' },
  subjects: [{ apiGroup: 'string', kind: 'string', name: 'string', namespace: 'string' }],
} as const;

const peers = [
  { podSelector: labelSelector, namespaceSelector: labelSelector, ipBlock: { cidr: 'string', except: strings } },
] as const;
const policyPorts = [{ port: 'intOrString', endPort: 'integer', protocol: 'string' }] as const;
export const networkPolicy = {
  spec: {
    podSelector: labelSelector,
    policyTypes: strings,
    ingress: [{ from: peers, ports: policyPorts }],
    egress: [{ to: peers, ports: policyPorts }],
  },
} as const;

const NUMBER = String.raw`[+-]?(?:\d+(?:\.\d*)?|\.\d+)`;
const QUANTITY = new RegExp(`^${NUMBER}(?:[KMGTPE]i|[numkMGTPE]|[eE]${NUMBER})?$`);

/** A whole number, or a string such as `1.1` or `10Mi`. */
export const quantity = new Constrained('intOrString', (value) =>
  QUANTITY.test(String(value)) ? undefined : 'is malformed',
);

export type Labels = Readonly<Record<string, string>>;
export type Metadata = Shaped<typeof metadata>;
export type LabelSelector = Shaped<typeof labelSelector>;
export type KeyRef = Shaped<typeof keyRef>;
export type Container = Shaped<typeof container>;
export type ContainerPort = NonNullable<Container['ports']>[number];
export type VolumeMount = NonNullable<Container['volumeMounts']>[number];
export type PodSpec = Shaped<typeof podSpec>;
export type Volume = NonNullable<PodSpec['volumes']>[number];
export type Projection = Shaped<typeof projection>;
export type WorkloadSpec = Shaped<typeof workload.spec>;
export type Service = Shaped<typeof service>;
export type ServicePort = Shaped<(typeof service.spec.ports)[0]>;
export type PolicyRule = Shaped<typeof policyRule>;
export type Role = Shaped<typeof role>;
export type Binding = Shaped<typeof binding>;
export type NetworkPolicySpec = Shaped<typeof networkPolicy.spec>;
export type Peer = Shaped<(typeof peers)[0]>;
export type PolicyPort = Shaped<(typeof policyPorts)[0]>;
/** The two kinds whose keys a pod or a monitor can refer to. */
export type StoreKind = 'Secret' | 'ConfigMap';
