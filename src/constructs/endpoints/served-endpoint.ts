import { isDeepStrictEqual } from 'node:util';
import { type ApiObject, type ApiObjectMetadata, Chart } from 'cdk8s';
import type { Construct, IConstruct } from 'constructs';
import { DNS_LABEL, DNS_SUBDOMAIN } from '../../kube/names';
import type { ServedStatement } from '../../programs/statements';
import { cached } from '../../util/collections';
import type { ExistingObject } from '../objects/existing-object';
import { checkName, needNamespace } from '../props/checks';
import { fromOtherCopy, isTwinOf, misuse, show } from '../props/misuse';
import { provideCertificate, type ServingCertificate } from './certificate';
import { MetricsAuth, type ServingOptions } from './endpoint-options';
import { checkPath, type EndpointSettings } from './endpoint-settings';

/** A metrics endpoint with every default filled in. All other objects are derived from it. */
export interface MetricsEndpoint {
  /** The namespace of the pods, if it is known. */
  readonly namespace?: string;
  /** Labels that select the pods. */
  readonly podLabels: Record<string, string>;
  /** The container port. */
  readonly port: number;
  /** The container port's name. */
  readonly portName: string;
  /** The URL path. */
  readonly path: string;
  /** Whether it serves HTTPS. */
  readonly secure: boolean;
  /** What it asks of a scrape. */
  readonly auth: MetricsAuth;
  /** The directory in which the pods have `tls.crt` and `tls.key`, if this library mounts them. */
  readonly certMountPath?: string;
}

/** Pods that serve metrics: a `ControllerDeployment` or a `MetricsTarget`. */
export interface IMetricsTarget extends IConstruct {
  /** Where and how they serve them. */
  readonly metrics: MetricsEndpoint;
}

/** The pods that serve an endpoint, and how other objects find it on them. */
export interface EndpointPods {
  /** The stem of every derived name. */
  readonly name: string;
  readonly namespace?: string;
  /** Empty where only the labels of their Services are known. */
  readonly podLabels: Record<string, string>;
  /** Any label of the pods, as far as it is known. */
  labelOf(key: string): string | undefined;
  /** Whether someone else deploys the pods. */
  readonly isExternal: boolean;
  /** What makes the pods, if it is in the app. */
  readonly workload?: ExistingObject;
  /** Set where the workload does not state the endpoint, so that each monitor must. */
  readonly unstated?: Pick<ServedStatement, 'container' | 'guessed'>;
  /** Set where the workload has no namespace of its own, and was said to be applied to `namespace`. */
  readonly isUnplaced?: boolean;
  /** How other objects refer to the container port. */
  readonly targetPort: string | number;
  /** Set where a Service must give the port's number, whatever `targetPort` is. */
  readonly isInNativeSidecar?: boolean;
  /** Set where no container declares the port, so that only a Service can lead to it. */
  readonly isUndeclared?: boolean;
  /** Set where someone else's port is known by its name alone, and `port` is only the default. */
  readonly isPortUnknown?: boolean;
  /** The port that an adopted workload served metrics on before. */
  readonly formerPort?: number;
  /** Whether its tokens are reviewed by an API server of its own. */
  readonly reviewsElsewhere?: boolean;
  /** The ports of these pods that have a MetricsNetworkPolicy. */
  readonly policedPorts: Set<number>;
  readonly certMountPath?: string;
}

/** A `MetricsEndpoint`, with all else that the other constructs need to know of it. */
export class ServedEndpoint implements MetricsEndpoint {
  readonly namespace?: string;
  readonly podLabels: Record<string, string>;
  readonly port: number;
  readonly portName: string;
  readonly path: string;
  readonly secure: boolean;
  readonly auth: MetricsAuth;
  readonly certMountPath?: string;
  /** Whether its series have a `namespace` label of their own. */
  readonly exportsNamespace: boolean;
  /** Absent unless TLS is verified. */
  readonly certificate?: ServingCertificate;

  /** Makes in `scope` the objects that its certificate needs, unless it shares that of another path. */
  constructor(
    scope: Construct,
    readonly settings: EndpointSettings,
    readonly pods: EndpointPods,
    shared?: ServingCertificate,
  ) {
    const { flags, port, portName, path, mode, tls } = settings;
    this.namespace = pods.namespace;
    this.podLabels = Object.freeze({ ...pods.podLabels });
    this.port = port;
    this.portName = portName;
    this.path = path;
    this.secure = mode !== 'plain';
    this.auth = mode === 'token' ? MetricsAuth.TOKEN : MetricsAuth.NONE;
    this.certMountPath = pods.certMountPath;
    this.exportsNamespace = !!flags.program.exportsNamespace;
    const { name, namespace, isExternal } = pods;
    const { podLabels, serviceTargetPort: targetPort } = this;
    const certified = { name, namespace, isExternal, podLabels, port, portName, targetPort };
    this.certificate = shared ?? (tls && provideCertificate(scope, certified, tls));
  }

  /** A Service's `targetPort`. Before Kubernetes 1.33, a name does not resolve to the port of a native sidecar. */
  get serviceTargetPort(): string | number {
    return this.pods.isInNativeSidecar ? this.port : this.pods.targetPort;
  }

  /** What a monitor must state about it, if the workload does not. */
  get statement(): ServedStatement | undefined {
    const { workload, unstated } = this.pods;
    const { port, path, mode } = this.settings;
    if (!workload || !unstated) return undefined;
    const certificate = this.certificate?.secretName;
    return { workload: `${workload.kind}/${workload.name}`, ...unstated, port, path, mode, certificate };
  }

  /** The labels by which an object selects the pods. An empty selector would select every pod. */
  selectorFor(where: IConstruct): Record<string, string> {
    if (Object.keys(this.podLabels).length) return this.podLabels;
    throw misuse(
      where,
      'the pods behind MetricsService.fromLabels are unknown; describe them with MetricsTarget.fromAttributes',
    );
  }

  /** The namespace of an object that works from any: `given`, or else that of the pods. */
  namespaceOf(where: IConstruct, given: string | undefined): string | undefined {
    if (given === undefined && this.namespace) return this.namespace;
    const namespace = given ?? Chart.of(where).namespace;
    if (namespace) checkName(where, 'namespace', namespace, DNS_LABEL);
    if (namespace) needNamespace(where, this.namespace, `this would be in namespace ${namespace}`);
    return namespace;
  }

  /** The namespace of an object that only works beside the pods. */
  namespaceBeside(where: IConstruct, kind: string, metadata: ApiObjectMetadata | undefined): string | undefined {
    const namespace = this.namespaceOf(where, metadata?.namespace);
    if (namespace === this.namespace) return namespace;
    throw misuse(
      where,
      `a ${kind} in namespace ${namespace} cannot select pods in ${this.namespace}; remove its namespace`,
    );
  }

  /** A stem for the names of cluster-wide objects. A namespace has no dot, so two workloads never get the same. */
  qualifiedName(where: IConstruct, reason: string, name = this.pods.name): string {
    return `${needNamespace(where, this.namespace, reason)}.${name}`;
  }
}

export function endpointOf(where: IConstruct, target: IMetricsTarget): ServedEndpoint {
  if (target?.metrics instanceof ServedEndpoint) return target.metrics;
  if (isTwinOf(target?.metrics, ServedEndpoint)) throw fromOtherCopy(where, 'target');
  throw misuse(
    where,
    `target is ${show(target)}, which describes no metrics endpoint; pass a ControllerDeployment, or wrap the workload with MetricsTarget.fromWorkload or MetricsTarget.adopt`,
  );
}

/** Endpoints on pods that someone else deploys. */

type ExternalPods = Pick<EndpointPods, 'name' | 'namespace' | 'podLabels' | 'policedPorts'>;

/** `given` is what the user said of the port. With a number and no name, it is referred to by number. */
export function externalEndpoint(
  scope: Construct,
  settings: EndpointSettings,
  { name, namespace, podLabels, policedPorts }: ExternalPods,
  given: { readonly port?: number; readonly portName?: string },
): ServedEndpoint {
  return new ServedEndpoint(scope, settings, {
    name,
    namespace,
    podLabels,
    labelOf: (key) => podLabels[key],
    isExternal: true,
    targetPort: given.port !== undefined && given.portName === undefined ? settings.port : settings.portName,
    isPortUnknown: given.port === undefined,
    policedPorts,
  });
}

/** The name and namespace of something that is known by its labels. The name is the stem of derived names. */
export function externalIdentity(
  where: Construct,
  labels: Record<string, string>,
  { name, namespace = Chart.of(where).namespace }: { readonly name?: string; readonly namespace?: string },
): { name: string; namespace?: string } {
  if (namespace !== undefined) checkName(where, 'namespace', namespace, DNS_LABEL);
  if (name !== undefined) return { name: checkName(where, 'name', name, DNS_SUBDOMAIN), namespace };
  const keys = Object.keys(labels).sort();
  return { name: labels['app.kubernetes.io/name'] || keys.map((key) => labels[key]).join('-'), namespace };
}

const otherPaths = new WeakMap<ServedEndpoint, Map<string, ServedEndpoint>>();

/** The endpoint that the options ask for on a port that is described already: `known`, or another path of its server. */
export function onSamePort(scope: Construct, known: ServedEndpoint, options: ServingOptions): ServedEndpoint {
  const { settings, pods } = known;
  const { path = known.path, secure = known.secure, auth = known.auth, tls } = options;
  const differing = Object.entries({
    secure: secure !== known.secure,
    auth: auth !== known.auth,
    tls: tls !== undefined && !isDeepStrictEqual(tls?._spec, settings.tls),
  }).find(([, differs]) => differs);
  if (differing) {
    const [option] = differing;
    throw misuse(scope, `port ${pods.targetPort} is already described, with another value of ${option}; remove it`);
  }
  if (path === known.path) return known;
  const byPath = cached(otherPaths, known, () => new Map<string, ServedEndpoint>());
  return cached(byPath, path, () => atPath(scope, known, path));
}

function atPath(scope: Construct, { settings, pods, certificate }: ServedEndpoint, path: string): ServedEndpoint {
  checkPath(scope, settings.flags, path);
  const name = [pods.name, ...(path.toLowerCase().match(/[a-z0-9]+/g) ?? ['root'])].join('-');
  // Whoever gives a path speaks of the server on that port.
  const unstated = { container: pods.unstated?.container };
  return new ServedEndpoint(scope, { ...settings, path }, { ...pods, name, unstated }, certificate);
}

/** What has been said about one workload's endpoints, by whichever constructs. */
export interface WorkloadEndpoints {
  /** One for each port. */
  readonly all: ServedEndpoint[];
  readonly policedPorts: Set<number>;
}

const byHolder = new WeakMap<ApiObject, Map<string, WorkloadEndpoints>>();

export function endpointsOf({ holder, kind, name }: ExistingObject): WorkloadEndpoints {
  const inHolder = cached(byHolder, holder, () => new Map<string, WorkloadEndpoints>());
  return cached(inHolder, `${kind}/${name}`, () => ({ all: [], policedPorts: new Set() }));
}
