import { type ApiObjectMetadata, Chart } from 'cdk8s';
import type { Construct, IConstruct } from 'constructs';
import { DNS_LABEL } from '../../kube/names';
import type { ServedStatement } from '../../programs/statements';
import type { ExistingObject } from '../objects/existing-object';
import { checkName, needNamespace } from '../props/checks';
import { fromOtherCopy, isTwinOf, misuse, show } from '../props/misuse';
import type { ServingCertificate } from '../tls/certificate';
import { provideCertificate } from '../tls/provide-certificate';
import type { EndpointSettings } from './endpoint-settings';
import type { IMetricsTarget, MetricsEndpoint } from './metrics-endpoint';
import { MetricsAuth } from './metrics-options';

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
