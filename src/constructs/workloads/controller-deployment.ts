import { ApiObject, ApiObjectMetadataDefinition } from 'cdk8s';
import {
  type Container,
  type ContainerProps,
  Deployment,
  type DeploymentProps,
  type k8s,
  LabelSelector,
  NetworkPolicy,
  NetworkPolicyTrafficDefault,
  type PodSelectorConfig,
  ServiceAccount,
  type SubjectConfiguration,
  Topology,
} from 'cdk8s-plus-28';
import type { Construct } from 'constructs';
import { DNS_LABEL, DNS_SUBDOMAIN, deriveName, LABEL_VALUE } from '../../kube/names';
import { extended } from '../../util/collections';
import { type MetricsOptions, resolveSettings } from '../endpoints/endpoint-options';
import { MetricsFlags } from '../endpoints/metrics-flags';
import type { IMetricsTarget, MetricsEndpoint } from '../endpoints/served-endpoint';
import { AppObject } from '../objects/app-object';
import { reserveName } from '../objects/emit';
import type { ContainerJson, PodJson, TemplateJson } from '../objects/rendered-shapes';
import { checkLabels, checkList, checkMetadata, checkName, checkObject, misuse } from '../props/checks';
import { refuseOtherKeys } from '../props/option-keys';
import { setFlags } from './command-line';
import {
  checkContainer,
  completeContainer,
  containerJsonOf,
  type HealthProbeOptions,
  healthProbesOf,
} from './controller-container';
import { MetricsTarget } from './metrics-target';
import type { Plan } from './plan';
import { WiredWorkload } from './wired-workload';

/**
 * Properties for `ControllerDeployment`, which include all the props of a cdk8s-plus `Deployment`.
 *
 * `containers` are sidecars, and `select` has no effect. Set `metadata.name`, so that no name depends on the
 * construct's path. `isolate` also cuts the controller off from the API server and from its collector, so prefer a
 * `MetricsNetworkPolicy`.
 */
export interface ControllerDeploymentProps extends DeploymentProps {
  /**
   * The controller's container, which is named `manager` by default. Leave out the metrics flags and port.
   *
   * It runs as non-root, so an image whose user is root, or is given by name, needs `securityContext: { user }`.
   */
  readonly container: ContainerProps;

  /**
   * The metrics endpoint to set up.
   *
   * @default - kubebuilder's flags, and unverified HTTPS with a token on port 8443
   */
  readonly metrics?: MetricsOptions;

  /**
   * The labels that select the pods. They cannot change once the Deployment is applied.
   *
   * @default - `app.kubernetes.io/name: <name>`
   */
  readonly selectorLabels?: Record<string, string>;

  /**
   * Adds liveness and readiness probes. `{}` gives the probes of a kubebuilder scaffold. A probe in `container` wins.
   *
   * @default - only the probes in `container`
   */
  readonly healthProbes?: HealthProbeOptions;

  /**
   * Whether a given `serviceAccount` gets the endpoint's rights, such as to review tokens, even if other workloads run
   * as it.
   *
   * @default false - synthesis throws, because those workloads would get the rights too
   */
  readonly allowSharedAccount?: boolean;
}

const OPTIONS: readonly string[] = [
  ...(['container', 'metrics', 'selectorLabels', 'healthProbes', 'allowSharedAccount'] as const),
  ...(['metadata', 'podMetadata', 'containers'] as const),
  ...(['initContainers', 'volumes', 'serviceAccount', 'automountServiceAccountToken', 'securityContext'] as const),
  ...(['replicas', 'strategy', 'minReady', 'progressDeadline', 'terminationGracePeriod', 'restartPolicy'] as const),
  ...(['select', 'spread', 'isolate', 'dns', 'hostAliases', 'hostNetwork', 'dockerRegistryAuth'] as const),
] satisfies (keyof ControllerDeploymentProps)[];

/**
 * A Deployment for a controller, whose flags, port, certificate and RBAC are derived from `metrics`.
 *
 * It extends the `Deployment` of cdk8s-plus-28, and has these defaults instead:
 *
 * - One replica, and the selector `app.kubernetes.io/name: <name>`.
 * - Each container requests 10m of CPU and 64Mi of memory, has no limits, and pulls its image `IfNotPresent`.
 * - Each container meets the restricted Pod Security Standard, and has a read-only root filesystem.
 * - The pods have their own ServiceAccount with its token mounted. With token auth, it may review tokens.
 */
export class ControllerDeployment extends Deployment implements IMetricsTarget {
  /** Where and how the pods serve their metrics. */
  readonly metrics: MetricsEndpoint;
  /** The controller's container. */
  readonly container: Container;

  private readonly pods: ApiObjectMetadataDefinition;
  private readonly wired: WiredWorkload;

  constructor(scope: Construct, id: string, props: ControllerDeploymentProps) {
    super(scope, id, deploymentPropsOf(`${scope.node.path}/${id}`, props));
    // A newer cdk8s-plus has further props, and keeps each in a field of the same name.
    const newer = Object.keys(props ?? {}).filter((key) => !OPTIONS.includes(key) && Object.hasOwn(this, key));
    refuseOtherKeys(this, props, [...OPTIONS, ...newer]);
    if (!props?.container)
      throw misuse(
        this,
        'no container is given; set container, with at least an image; containers is only for sidecars',
      );
    for (const container of [props.container, ...(props.containers ?? [])]) checkContainer(this, container);
    checkObject(this, 'metadata', props.metadata);
    checkMetadata(this, extended(props.metadata, { namespace: this.metadata.namespace }), DNS_SUBDOMAIN);
    reserveName(this.apiObject);

    this.pods = new ApiObjectMetadataDefinition(extended(props.podMetadata, { apiObject: this.apiObject }));
    const podLabels = this.selectPods(props);
    const labelOf = (key: string) => this.pods.getLabel(key);
    const pods = { workload: AppObject.of(this.apiObject), namespace: this.metadata.namespace, podLabels, labelOf };
    this.wired = new WiredWorkload(pods, this.addServiceAccount(props));
    if (props.serviceAccount) this.wired.refuseSharedAccount(this, props.allowSharedAccount);

    const { endpoint, plans, controller } = this.planController(props);
    this.metrics = endpoint;
    this.container = this.addContainer(controller);
    for (const sidecar of props.containers ?? []) this.addContainer(sidecar);
    this.declarePortsAndSidecar(this, plans);
    if (props.spread) for (const topology of [Topology.HOSTNAME, Topology.ZONE]) this.scheduling.spread({ topology });
    if (props.isolate) this.denyAll();
  }

  /**
   * Sets up another metrics endpoint on the same pods, and returns it as a target.
   *
   * `flags` defaults to `MetricsFlags.none()`, and `portName` to `id`. The names of the endpoint's objects start with
   * `<name>-<id>`. To scrape it, give the target its own `Scrape`, or pass it to a monitor's `addEndpoint`.
   */
  addEndpoint(id: string, metrics: MetricsOptions = {}): MetricsTarget {
    return MetricsTarget._create(this, id, (target) => {
      checkObject(target, 'metrics', metrics);
      const { flags = MetricsFlags.none(), portName = id, containerName = this.container.name } = metrics;
      const settings = resolveSettings(target, { ...metrics, flags, portName });
      const pod = this.podWith(this.containers.map(jsonOfContainer));
      const container = pod.containers.find(({ name }) => name === containerName);
      if (!container) {
        const names = this.containers.map(({ name }) => name).join(', ');
        throw misuse(target, `the pods have no container ${containerName}; set containerName to one of ${names}`);
      }
      const { endpoint, plans } = this.wired.addEndpoint(target, {
        name: `${this.name}-${id}`,
        settings,
        pod,
        container,
      });
      this.declarePortsAndSidecar(target, plans);
      return endpoint;
    });
  }

  /** The metadata of the pods. */
  override get podMetadata(): ApiObjectMetadataDefinition {
    return this.pods;
  }

  /** Adds a container, with the same defaults as the controller's. */
  override addContainer(container: ContainerProps): Container {
    const props = completeContainer(this, container);
    if (this.containers.some(({ name }) => name === (props.name ?? 'main'))) {
      throw misuse(this, `two containers are named ${props.name ?? 'main'}; give one of them another name`);
    }
    return super.addContainer(props);
  }

  /** Adds an init container, with the same defaults as the controller's. */
  override addInitContainer(container: ContainerProps): Container {
    return super.addInitContainer(completeContainer(this, container));
  }

  /** Adds to the selector, and adds the selector's labels to the pods. */
  override select(...selectors: LabelSelector[]): void {
    super.select(...selectors);
    for (const [key, value] of Object.entries(this.matchLabels)) this.pods.addLabel(key, value);
  }

  /** Selects the pods by the Deployment's own selector labels. */
  override toPodSelectorConfig(): PodSelectorConfig {
    const { namespace } = this.metadata;
    const labelSelector = LabelSelector.of({ labels: this.matchLabels });
    return { labelSelector, namespaces: namespace ? { names: [namespace] } : undefined };
  }

  /** The pods' ServiceAccount, with its namespace. */
  override toSubjectConfiguration(): SubjectConfiguration {
    return { ...super.toSubjectConfiguration(), namespace: this.metadata.namespace };
  }

  /** @internal */
  override _toKube(): k8s.DeploymentSpec {
    const spec = super._toKube();
    this.wired.applyTo(spec.template as TemplateJson);
    return extended(spec, { replicas: this.hasAutoscaler ? undefined : (this.replicas ?? 1) });
  }

  /** Sets up the main endpoint, and gives the props of the controller's container with its flags and probes. */
  private planController({ container, containers: sidecars, metrics, healthProbes }: ControllerDeploymentProps) {
    const settings = resolveSettings(this, metrics ?? {});
    const name = checkName(this, 'container name', container.name ?? 'manager', DNS_LABEL);
    if ((metrics?.containerName ?? name) !== name) {
      throw misuse(this, `metrics is for the controller's container ${name}; use addEndpoint for another container`);
    }
    const json = containerJsonOf(name, container);
    const health = healthProbes ? healthProbesOf(this, healthProbes, settings, json) : undefined;
    const pod = this.podWith([json, ...(sidecars ?? []).map((one) => containerJsonOf(one.name ?? 'main', one))]);
    const request = { name: this.name, settings, pod, container: json, healthPort: health?.port };
    const { endpoint, plans } = this.wired.addEndpoint(this, request);

    const [main] = plans;
    main.hasFlags = true;
    const words = setFlags(json, { ...main.flags, ...health?.flags }, main.booleanFlag);
    const controller: ContainerProps = extended(extended(container, words), {
      name,
      liveness: container.liveness ?? health?.liveness,
      readiness: container.readiness ?? health?.readiness,
    });
    return { endpoint, plans, controller };
  }

  private selectPods({ selectorLabels, podMetadata }: ControllerDeploymentProps): Record<string, string> {
    const labels = selectorLabels ?? { 'app.kubernetes.io/name': deriveName(this.name, '', LABEL_VALUE) };
    checkLabels(this, 'selectorLabels', labels);
    if (!Object.keys(labels).length)
      throw misuse(this, 'selectorLabels is empty; give at least one label, or leave it out');
    checkLabels(this, 'pod label', podMetadata?.labels);
    for (const [key, value] of Object.entries(labels)) {
      const other = podMetadata?.labels?.[key] ?? value;
      if (other === value) continue;
      throw misuse(
        this,
        `pod label ${key} is ${other}, but the selector needs ${value}; remove that label, or set selectorLabels`,
      );
    }
    this.select(LabelSelector.of({ labels }));
    return labels;
  }

  private addServiceAccount({ serviceAccount: given }: ControllerDeploymentProps): string {
    const { namespace } = this.metadata;
    const theirs = (given as ServiceAccount | undefined)?.metadata?.namespace;
    if (given && theirs && theirs !== namespace) {
      throw misuse(
        this,
        `ServiceAccount ${given.name} is in namespace ${theirs}, and the pods are not; move it to the pods' namespace`,
      );
    }
    const serviceAccount =
      given ?? new ServiceAccount(this, 'ServiceAccount', { metadata: { name: this.name, namespace } });
    if (!given) reserveName(ApiObject.of(serviceAccount));
    Object.assign(this, { serviceAccount });
    return serviceAccount.name;
  }

  private podWith(containers: ContainerJson[]): PodJson {
    return { containers, initContainers: this.initContainers.map(jsonOfContainer) };
  }

  /** Tells cdk8s-plus of the planned ports and sidecar, so that its Services and policies see them. */
  private declarePortsAndSidecar(where: Construct, plans: Plan[]): void {
    if (this.wired.needsToken && !this.automountServiceAccountToken) {
      throw misuse(
        where,
        'automountServiceAccountToken is false, but the controller needs its token to serve metrics; remove that prop',
      );
    }
    for (const { name, image, port } of plans) {
      const container = image ? this.addContainer({ name, image }) : this.containers.find((one) => one.name === name);
      if (port.name) container?.addPort({ name: port.name, number: port.containerPort });
    }
  }

  private denyAll(): void {
    const deny = { default: NetworkPolicyTrafficDefault.DENY };
    const metadata = { name: deriveName(this.name, '-deny-all'), namespace: this.metadata.namespace };
    new NetworkPolicy(this, 'DefaultDenyAll', { metadata, selector: this, ingress: deny, egress: deny });
  }
}

/** The props for the base class. */
function deploymentPropsOf(where: string, props: ControllerDeploymentProps): DeploymentProps {
  for (const key of ['containers', 'initContainers', 'volumes'] as const)
    checkList(where, key, props?.[key], 'objects');
  return extended(props, {
    automountServiceAccountToken: props?.automountServiceAccountToken ?? true,
    // cdk8s-plus would select the pods by a hash of the construct's path, so the constructor does these three itself.
    select: false,
    spread: false,
    isolate: false,
    // The sidecars are added later, so that the controller comes first.
    containers: [],
  });
}

function jsonOfContainer({ name, image, command, args, ports, mounts }: Container): ContainerJson {
  return containerJsonOf(name, { image, command, args, ports, volumeMounts: mounts });
}
