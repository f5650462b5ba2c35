/** Wires a workload that someone else wrote. */

import type { Construct, IConstruct } from 'constructs';
import { ANNOTATIONS } from '../../kube/own-keys';
import { DEFAULT_CONTAINER } from '../../kube/well-known';
import type { Program } from '../../programs/dialect';
import { resolveSettings } from '../endpoints/endpoint-settings';
import type { MetricsOptions } from '../endpoints/metrics-options';
import type { ServedEndpoint } from '../endpoints/served-endpoint';
import { includeInCheck } from '../objects/emit';
import type { ExistingObject } from '../objects/existing-object';
import { findObject } from '../objects/find';
import { misuse, show } from '../props/misuse';
import { checkKeys } from '../props/option-keys';
import { routesSoFar } from '../services/app-services';
import { flagsOf } from '../workloads/command-line';
import { namespaceOf, podLabelsOf, readWorkload } from '../workloads/existing-workload';
import { type ContainerJson, type TemplateJson, WORKLOAD_KINDS, type WorkloadJson } from '../workloads/pod-json';
import { refuseSharedAccount } from '../workloads/shared-accounts';
import { WiredWorkload } from '../workloads/wired-workload';
import { settleAdoptedPort } from './adopted-port';
import { inheritedConfig } from './inherited-config';
import { followPortMove } from './port-moves';

/** Properties for `MetricsTarget.adopt`. */
export interface AdoptTargetProps {
  /** A Deployment, StatefulSet or DaemonSet: of any cdk8s-plus version, an `ApiObject`, or a `Helm` or `Include`. */
  readonly workload: IConstruct;

  /**
   * Which workload, if a `Helm` or `Include` holds several.
   *
   * @default - the only one
   */
  readonly workloadName?: string;

  /**
   * The container that serves the metrics.
   *
   * @default - the only one, or the pods' default container
   */
  readonly containerName?: string;

  /**
   * The namespace that the workload will be applied to, if it has none.
   *
   * @default - the workload's own
   */
  readonly namespace?: string;

  /**
   * The endpoint to set up.
   *
   * @default - kubebuilder's flags, HTTPS with a token on 8443
   */
  readonly metrics?: MetricsOptions;

  /**
   * Whether the pods' ServiceAccount gets the rights that the endpoint needs even if other workloads run as it.
   *
   * @default false - synthesis throws, as they would get those rights too
   */
  readonly allowSharedAccount?: boolean;
}

export function adoptWorkload(scope: Construct, props: AdoptTargetProps): ServedEndpoint {
  checkKeys(scope, props, ['workload', 'workloadName', 'containerName', 'namespace', 'metrics', 'allowSharedAccount']);
  const object = findObject(scope, props?.workload, {
    prop: 'workload',
    kinds: WORKLOAD_KINDS,
    name: props?.workloadName,
  });
  const json = readWorkload(scope, object);
  const { template } = json.spec;
  const options = props.metrics ?? {};
  const asked = resolveSettings(scope, options);
  const container = containerOf(scope, template, props);
  const inherited = inheritedConfig(scope, object, json, container, asked.flags);
  const isGuessed = !options.flags && !hasHallmarks(container, asked.flags.program);
  const hasService = (port: number) => routesSoFar(object, json).some(({ targetPort }) => targetPort === port);
  const adoptee = { options, asked, template, container, inherited, isGuessed, hasService };
  const { settings, move } = settleAdoptedPort(scope, adoptee);

  const earlier = WiredWorkload.of(scope, object);
  const workload = earlier ?? takeOver(scope, object, json, props.namespace);
  const name = earlier ? `${object.name}-${settings.portName}` : object.name;
  const request = { name, settings, template, container, inherited, formerPort: move?.from, isAdopted: true };
  const { endpoint } = workload.addEndpoint(scope, request);
  if (move) followPortMove(scope, object, endpoint, move);
  refuseSharedAccount(scope, workload, props.allowSharedAccount);
  return endpoint;
}

/** Has the workload render with its endpoints from now on. */
function takeOver(scope: Construct, object: ExistingObject, json: WorkloadJson, given?: string): WiredWorkload {
  const namespace = namespaceOf(scope, object, json, given);
  if (!json.metadata.namespace && given) object.addAnnotation(ANNOTATIONS.namespace, given);
  const { metadata, spec } = json.spec.template;
  const workload = new WiredWorkload(object, {
    namespace,
    podLabels: podLabelsOf(scope, json),
    labelOf: (key) => metadata?.labels?.[key],
    serviceAccountName: spec.serviceAccountName || spec.serviceAccount || 'default',
  });
  object.amend<WorkloadJson>(({ spec: { template } }) => {
    workload.applyTo(template);
    // This overrides the setting of the ServiceAccount, which may not be in the app.
    if (workload.needsToken) template.spec.automountServiceAccountToken = true;
  });
  includeInCheck(object.holder);
  return workload;
}

function containerOf(where: IConstruct, { metadata, spec }: TemplateJson, props: AdoptTargetProps): ContainerJson {
  const candidates = spec.containers.filter(({ name }) => name !== props.metrics?.flags?._spec?.proxy?.containerName);
  const name = props.containerName ?? metadata?.annotations?.[DEFAULT_CONTAINER];
  const [found, second] = name === undefined ? candidates : candidates.filter((one) => one.name === name);
  if (found && !second) return found;
  const problem = found ? 'the pods have several containers' : `the pods have no container ${show(name)}`;
  throw misuse(where, `${problem}; set containerName to one of ${candidates.map((one) => one.name).join(', ')}`);
}

/** Whether anything in a container suggests that it runs this program. */
function hasHallmarks(container: ContainerJson, { hallmarks }: Program): boolean {
  const names = flagsOf(container).map(({ name }) => name);
  if (!hallmarks || names.some((name) => hallmarks.foreignFlag.test(name))) return false;
  const isNamedAlike = container.name === hallmarks.containerName || container.command?.[0] === hallmarks.command;
  return isNamedAlike || names.some((name) => hallmarks.flag.test(name));
}
