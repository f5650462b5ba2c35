/** The endpoint behind a target. Every Service, monitor, role and certificate is derived from it. */

import { isDeepStrictEqual } from 'node:util';
import { type ApiObjectMetadata, Chart } from 'cdk8s';
import { Construct, type IConstruct } from 'constructs';
import { DNS_LABEL } from '../../kube/names';
import type { ServedStatement } from '../../programs/statements';
import { cached } from '../../util/collections';
import type { AppObject } from '../objects/app-object';
import { checkName, misuse, needNamespace, show } from '../props/checks';
import { provideCertificate, type ServingCertificate } from './certificate';
import {
  checkPath,
  type EndpointSettings,
  MetricsAuth,
  type ServingOptions,
  servingSettings,
} from './endpoint-options';
import { type EndpointPods, type ExternalPods, labelledPods, type WorkloadPods } from './endpoint-pods';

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
  /** Whether the endpoint serves HTTPS. */
  readonly secure: boolean;
  /** Whether the endpoint has Kubernetes review a token. */
  readonly auth: MetricsAuth;
  /** The directory in which the pods have `tls.crt` and `tls.key`, if this library mounts them. */
  readonly certMountPath?: string;
}

/**
 * Pods that serve metrics, such as a `ControllerDeployment` or a `MetricsTarget`.
 *
 * Your own construct may implement this. Its pods are then treated as pods that someone else deploys, as with
 * `MetricsTarget.fromAttributes`, and TLS is not verified. In TypeScript, a construct that returns another target's
 * `metrics` is treated as that target.
 */
export interface IMetricsTarget extends IConstruct {
  /** Where and how the pods serve their metrics. */
  readonly metrics: MetricsEndpoint;
}

/** A `MetricsEndpoint`, with everything else that the other constructs need to know about it. */
export class ServedEndpoint implements MetricsEndpoint {
  readonly namespace?: string;
  readonly podLabels: Record<string, string>;
  readonly port: number;
  readonly portName: string;
  readonly path: string;
  readonly secure: boolean;
  readonly auth: MetricsAuth;
  readonly certMountPath?: string;
  /** Absent unless TLS is verified. */
  readonly certificate?: ServingCertificate;
  private otherPaths?: Map<string, ServedEndpoint>;

  /** Makes in `scope` the objects that its certificate needs, unless it shares the certificate of another path. */
  constructor(
    scope: Construct,
    readonly settings: EndpointSettings,
    readonly pods: EndpointPods,
    shared?: ServingCertificate,
  ) {
    const { port, portName, path, mode, tls } = settings;
    this.namespace = pods.namespace;
    this.podLabels = Object.freeze({ ...pods.podLabels });
    this.port = port;
    this.portName = portName;
    this.path = path;
    this.secure = mode !== 'plain';
    this.auth = mode === 'token' ? MetricsAuth.TOKEN : MetricsAuth.NONE;
    this.certMountPath = pods.certMountPath;
    const ports = [{ name: portName, port, targetPort: this.serviceTargetPort }];
    this.certificate = shared ?? (tls && provideCertificate(scope, pods, tls, { selector: this.podLabels, ports }));
  }

  /** A Service's `targetPort`. Before Kubernetes 1.33, a name does not resolve to the port of a native sidecar. */
  get serviceTargetPort(): string | number {
    return this.pods.isInNativeSidecar ? this.port : this.pods.targetPort;
  }

  /** The description of the endpoint for the monitor's annotation, if the workload has no annotation for it. */
  get statement(): ServedStatement | undefined {
    const { workload, unstated } = this.pods;
    const { port, path, mode } = this.settings;
    if (!workload || !unstated) return undefined;
    const certificate = this.certificate?.secretName;
    return { workload: `${workload.kind}/${workload.name}`, ...unstated, port, path, mode, certificate };
  }

  /** The labels by which an object selects the pods. An empty selector would select every pod. */
  selectorFor(where: IConstruct): Record<string, string> {
    const { selection, listed } = this.pods;
    if (selection?.via === 'pods' && (selection.namespaces || selection.selector.matchExpressions)) {
      throw misuse(
        where,
        'this object can select pods only by labels, and in one namespace; give pods only labels and a single namespace',
      );
    }
    if (Object.keys(this.podLabels).length) return this.podLabels;
    throw misuse(
      where,
      `the pods behind ${listed ? 'these addresses' : 'these Services'} are unknown; select them with the pods prop of a Scrape, or describe them with MetricsTarget.fromAttributes`,
    );
  }

  /** The namespace of an object that works from any namespace: `given`, or else that of the pods. */
  namespaceOf(where: IConstruct, given: string | undefined): string | undefined {
    if (given === undefined && this.namespace) return this.namespace;
    const namespace = given ?? Chart.of(where).namespace;
    if (namespace) checkName(where, 'namespace', namespace, DNS_LABEL);
    if (namespace) needNamespace(where, this.namespace, `this object would be in namespace ${namespace}`);
    return namespace;
  }

  /** The namespace of an object that only works beside the pods. */
  namespaceBeside(where: IConstruct, kind: string, metadata: ApiObjectMetadata | undefined): string | undefined {
    const namespace = this.namespaceOf(where, metadata?.namespace);
    if (namespace === this.namespace) return namespace;
    throw misuse(
      where,
      `a ${kind} in namespace ${namespace} cannot select pods in ${this.namespace}; remove the namespace from its metadata`,
    );
  }

  /** The endpoint that the options ask for on this port: this one, or another path of the same server. */
  onSamePort(scope: Construct, options: ServingOptions): ServedEndpoint {
    const { settings, pods } = this;
    const { path = this.path, secure = this.secure, auth = this.auth, tls } = options;
    const differing = (key: string) =>
      misuse(scope, `port ${pods.targetPort} is already described, with another value of ${key}; remove ${key}`);
    if (secure !== this.secure) throw differing('secure');
    if (auth !== this.auth) throw differing('auth');
    if (tls !== undefined && !isDeepStrictEqual(tls?._spec, settings.tls)) throw differing('tls');
    if (path === this.path) return this;
    this.otherPaths ??= new Map();
    return cached(this.otherPaths, path, () => {
      checkPath(scope, settings.flags, path);
      const name = [pods.name, ...(path.toLowerCase().match(/[a-z0-9]+/g) ?? ['root'])].join('-');
      // A user who gives a path vouches for the server on that port, so the port is no longer a guess.
      const unstated = { container: pods.unstated?.container };
      return new ServedEndpoint(scope, { ...settings, path }, { ...pods, name, unstated }, this.certificate);
    });
  }
}

const ofWorkloads = new WeakMap<AppObject, ServedEndpoint[]>();

/** The endpoints that any construct has set up on a workload or found there, one for each port. */
export function endpointsOf(workload: AppObject): ServedEndpoint[] {
  return cached(ofWorkloads, workload, () => []);
}

/** Makes an endpoint on a workload of the app, and adds it to those that `endpointsOf` gives. */
export function workloadEndpoint(scope: Construct, settings: EndpointSettings, pods: WorkloadPods): ServedEndpoint {
  const endpoint = new ServedEndpoint(scope, settings, pods);
  endpointsOf(pods.workload).push(endpoint);
  return endpoint;
}

const ofUsersTargets = new WeakMap<IMetricsTarget, ServedEndpoint>();

export function endpointOf(where: IConstruct, target: IMetricsTarget): ServedEndpoint {
  const metrics = target?.metrics;
  if (metrics instanceof ServedEndpoint) return metrics;
  if (!Construct.isConstruct(target) || !metrics?.podLabels) {
    throw misuse(
      where,
      `target is ${show(target)}, which describes no metrics endpoint; pass a ControllerDeployment, a Scrape's target, or what a factory of MetricsTarget returns; Scrape takes any other workload as workload`,
    );
  }
  return cached(ofUsersTargets, target, () => {
    const pods = labelledPods(target, metrics.podLabels, { namespace: metrics.namespace });
    return externalEndpoint(target, servingSettings(target, metrics), pods, metrics);
  });
}

/** An endpoint on pods that someone else deploys. A port that is given a number and no name is referred to by number. */
export function externalEndpoint(
  scope: Construct,
  settings: EndpointSettings,
  { name, namespace, podLabels, selection, listed, whyUnknown }: ExternalPods,
  options: ServingOptions,
): ServedEndpoint {
  refuseContainerName(scope, options);
  const { port, portName } = options;
  return new ServedEndpoint(scope, settings, {
    name,
    namespace,
    podLabels,
    selection,
    listed,
    whyUnknown,
    labelOf: (key) => podLabels[key],
    isExternal: true,
    targetPort: port !== undefined && portName === undefined ? settings.port : settings.portName,
    isPortUnknown: port === undefined,
  });
}

export function refuseContainerName(where: IConstruct, { containerName }: ServingOptions): void {
  if (containerName === undefined) return;
  throw misuse(where, 'someone else deploys the pods, so their containers are unknown; remove containerName');
}
