/** Describes an endpoint that a workload of the app already serves. */

import type { Construct, IConstruct } from 'constructs';
import { sourcesOf } from '../../kube/containers';
import { callsTo } from '../../pods/ports';
import { gather } from '../../util/collections';
import { secretNameOf } from '../endpoints/certificate';
import { SERVING_OPTIONS, type ServingOptions } from '../endpoints/endpoint-options';
import { type EndpointSettings, looksSecure, servingSettings } from '../endpoints/endpoint-settings';
import { endpointsOf, type ServedEndpoint, workloadEndpoint } from '../endpoints/served-endpoint';
import { type AppObject, findObject, objectsIn } from '../objects/app-object';
import { type PodJson, READABLE_KINDS, type WorkloadJson } from '../objects/rendered-shapes';
import { misuse } from '../props/checks';
import { checkKeys } from '../props/option-keys';
import { ExistingWorkload } from './existing-workload';
import { type ChosenPort, checkServicesOfOnlyPort, choosePort } from './port-choice';

/** Properties for `MetricsTarget.fromWorkload`. */
export interface WorkloadTargetProps extends ServingOptions {
  /**
   * A Deployment, StatefulSet, DaemonSet or Argo Rollout: of any cdk8s-plus version, an `ApiObject`, or a `Helm` or
   * `Include`. Its containers and ports must be there already.
   */
  readonly workload: IConstruct;

  /**
   * Which workload, if a `Helm` or `Include` holds several.
   *
   * @default - the only one
   */
  readonly workloadName?: string;

  /**
   * The namespace that the workload will be applied to, if it has none.
   *
   * @default - the workload's own
   */
  readonly namespace?: string;
}

export const WORKLOAD_OPTIONS = [...SERVING_OPTIONS, 'workloadName', 'namespace'] as const;

export function describeWorkload(scope: Construct, props: WorkloadTargetProps): ServedEndpoint {
  checkKeys(scope, props, ['workload', ...WORKLOAD_OPTIONS]);
  const object = findObject(scope, 'workload', props?.workload, READABLE_KINDS, props?.workloadName);
  return endpointOfWorkload(scope, ownerOfTemplate(scope, object), props, props.namespace);
}

/** A Rollout may take its pod template from a Deployment. */
function ownerOfTemplate(where: IConstruct, object: AppObject): AppObject {
  const name = object.kind === 'Rollout' && object.read<WorkloadJson>(where).spec?.workloadRef?.name;
  const beside = name ? objectsIn(where, object.apiObject.chart, ['Deployment']) : [];
  const { namespace } = object.apiObject.metadata;
  return beside.find((one) => one.name === name && one.apiObject.metadata.namespace === namespace) ?? object;
}

export function endpointOfWorkload(
  scope: Construct,
  object: AppObject,
  options: ServingOptions,
  givenNamespace?: string,
): ServedEndpoint {
  const workload = new ExistingWorkload(scope, object, true);
  const { pod } = workload;
  const all = endpointsOf(object);
  const namespace = workload.namespaceOr(givenNamespace) ?? all[0]?.namespace;
  const wired = all.find(({ pods }) => !pods.unstated);
  const isPortOpen = options.port === undefined && options.portName === undefined && !options.containerName;
  if (wired && isPortOpen) return wired.onSamePort(scope, options);

  const chosen = choosePort(scope, workload, options);
  const { port, container } = chosen;
  const known = all.find((one) => one.port === port);
  if (known) return known.onSamePort(scope, options);

  const portName = chosen.name ?? options.portName ?? (all.length ? `metrics-${port}` : 'metrics');
  const { isGuess, ...serving } = servingOf(workload, chosen, options);
  const settings = servingSettings(scope, { ...options, ...serving, port, portName });
  const name = all.length ? `${object.name}-${portName}` : object.name;
  refuseUnmountedCertificate(scope, pod, settings, name);
  const endpoint = workloadEndpoint(scope, settings, {
    ...workload.podsIn(namespace),
    name,
    unstated: { container: container?.name, guessed: isGuess || undefined },
    isUnplaced: !workload.json.metadata.namespace && !!namespace,
    targetPort: isUnique(pod, chosen.name) ? portName : port,
    isInNativeSidecar: !!container && !pod.containers.includes(container),
    isUndeclared: chosen.isUndeclared,
  });
  if (chosen.isOnlyOne) checkServicesOfOnlyPort(scope, object, endpoint, options.secure === false);
  return endpoint;
}

/** Whether a port's name leads to it alone. Two containers may use one name, also for another protocol. */
function isUnique({ containers, initContainers = [] }: PodJson, name: string | undefined): boolean {
  const all = gather([...containers, ...initContainers], ({ ports }) => ports);
  return name !== undefined && all.filter((one) => one.name === name).length === 1;
}

/** Settles the path and scheme that the options leave open, by the port's probes, its server and its name. */
function servingOf(workload: ExistingWorkload, { port, name, isOnlyOne }: ChosenPort, options: ServingOptions) {
  const { path, secure, auth, tls } = options;
  const server = workload.servers().find((one) => one.port === port);
  const probes = callsTo(workload.pod, port).filter(({ scheme }) => scheme);
  const isShownSecure = server?.https?.value || probes.some(({ scheme }) => scheme === 'HTTPS');
  const seemsSecure = !probes.length && !server?.https && looksSecure(port, name);
  const isDescribed = [secure, auth, tls].some((one) => one !== undefined);
  return {
    path: path ?? server?.paths?.value[0],
    secure: secure ?? (isShownSecure || seemsSecure || undefined),
    isGuess: !isDescribed && (seemsSecure || (!!isOnlyOne && path === undefined)),
  };
}

/** A certificate that we have issued reaches the pods only through a volume that they have. */
function refuseUnmountedCertificate(where: IConstruct, pod: PodJson, { tls }: EndpointSettings, stem: string): void {
  if (!tls || tls.source === 'fromSecret') return;
  const secretName = secretNameOf(tls, stem);
  const sources = (pod.volumes ?? []).flatMap(sourcesOf);
  if (sources.some(({ kind, projection }) => kind === 'Secret' && projection.name === secretName)) return;
  throw misuse(
    where,
    `the certificate would go to Secret ${secretName}, which the pods do not mount; pass MetricsTls.${tls.source} the secretName that they mount, or use MetricsTarget.adopt`,
  );
}
