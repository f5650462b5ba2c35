/** Reads a workload that someone else wrote, and describes an endpoint that it already serves. */

import type { Construct, IConstruct } from 'constructs';
import { isLoopback } from '../../kube/address';
import { sourcesOf } from '../../kube/containers';
import { type Metadata, workload as workloadShape } from '../../kube/core-shapes';
import { DNS_LABEL } from '../../kube/names';
import { type ContainerReading, readWorkloadAlone } from '../../pods/container-readings';
import type { Listener } from '../../pods/listener';
import { callsTo } from '../../pods/ports';
import { isSet } from '../../pods/servers';
import { append, gather } from '../../util/collections';
import { showPath } from '../../util/path';
import { conform } from '../../util/shape';
import { secretNameOf } from '../endpoints/certificate';
import { SERVING_OPTIONS, type ServingOptions } from '../endpoints/endpoint-options';
import { type EndpointSettings, looksSecure, servingSettings } from '../endpoints/endpoint-settings';
import { ServedEndpoint } from '../endpoints/served-endpoint';
import { type AppObject, findObject, objectsIn } from '../objects/app-object';
import { READABLE_KINDS, type TemplateJson, type WorkloadJson } from '../objects/rendered-shapes';
import { indexSoFar } from '../objects/whole-app';
import { checkName, misuse } from '../props/checks';
import { checkKeys } from '../props/option-keys';
import { type ChosenPort, checkServicesOfOnlyPort, choosePort, hasOwnName } from './port-choice';
import { endpointsOf } from './wired-workload';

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

/** The workload as the API server would take it, which leaves out nulls and refuses a value of the wrong type. */
function readValid(where: IConstruct, object: AppObject): WorkloadJson {
  const json = readWorkload(where, object);
  const [defect] = conform(json, workloadShape).defects;
  if (defect) {
    throw misuse(where, `${showPath(defect.path)} of ${object.kind} ${object.name} ${defect.text}; correct it`);
  }
  const withoutNulls = (_: string, value: unknown) =>
    Array.isArray(value) ? value.filter((item) => item != null) : (value ?? undefined);
  return JSON.parse(JSON.stringify(json, withoutNulls));
}

export function endpointOfWorkload(
  scope: Construct,
  object: AppObject,
  options: ServingOptions,
  givenNamespace?: string,
): ServedEndpoint {
  const json = readValid(scope, object);
  const { template } = json.spec;
  const { all, policedPorts } = endpointsOf(object);
  const namespace = namespaceOf(scope, object, json, givenNamespace) ?? all[0]?.namespace;
  const wired = all.find(({ pods }) => !pods.unstated);
  const isPortOpen = options.port === undefined && options.portName === undefined && !options.containerName;
  if (wired && isPortOpen) return wired.onSamePort(scope, options);

  const servers = knownServersOf(readContainers(object, json));
  const chosen = choosePort(scope, `${object.kind} ${object.name}`, template, options, servers);
  const { port, container } = chosen;
  const known = all.find((one) => one.port === port);
  if (known) return known.onSamePort(scope, options);

  const portName = chosen.name ?? options.portName ?? (all.length ? `metrics-${port}` : 'metrics');
  const { isGuess, ...serving } = servingOf(template, chosen, servers, options);
  const settings = servingSettings(scope, { ...options, ...serving, port, portName });
  const name = all.length ? `${object.name}-${portName}` : object.name;
  refuseUnmountedCertificate(scope, template, settings, name);
  const endpoint = new ServedEndpoint(scope, settings, {
    name,
    namespace,
    podLabels: podLabelsOf(scope, json),
    labelOf: (key) => template.metadata?.labels?.[key],
    isExternal: false,
    workload: object,
    unstated: { container: container?.name, guessed: isGuess || undefined },
    isUnplaced: !json.metadata.namespace && !!namespace,
    targetPort: hasOwnName(template, chosen) ? portName : port,
    isInNativeSidecar: !!container && !template.spec.containers.includes(container),
    isUndeclared: !chosen.isDeclared,
    policedPorts,
  });
  all.push(endpoint);
  const isSchemeOpen = options.secure === undefined && !endpoint.secure;
  if (chosen.isOnlyOne) checkServicesOfOnlyPort(scope, { where: scope, workload: object, endpoint, isSchemeOpen });
  return endpoint;
}

/** Settles the path and scheme that the options leave open, by the port's probes, its server and its name. */
function servingOf(
  template: TemplateJson,
  { port, name, isOnlyOne }: ChosenPort,
  servers: readonly Listener[],
  { path, secure, auth, tls }: ServingOptions,
) {
  const server = servers.find((one) => one.port === port);
  const schemes = gather(callsTo(template.spec, port), ({ scheme }) => (scheme ? [scheme] : []));
  const isShownSecure = server?.https?.value || schemes.includes('HTTPS');
  const isShown = schemes.length > 0 || !!server?.https;
  const isDescribed = [secure, auth, tls].some((one) => one !== undefined);
  const seemsSecure = !isShown && looksSecure(port, name);
  return {
    path: path ?? server?.paths?.value[0],
    secure: secure ?? (isShownSecure || seemsSecure || undefined),
    isGuess: !isDescribed && (seemsSecure || (!!isOnlyOne && path === undefined)),
  };
}

/** A certificate that we have issued reaches the pods only through a volume that they have. */
function refuseUnmountedCertificate(
  where: IConstruct,
  template: TemplateJson,
  { tls }: EndpointSettings,
  stem: string,
) {
  if (!tls || tls.source === 'fromSecret') return;
  const secretName = secretNameOf(tls, stem);
  const sources = (template.spec.volumes ?? []).flatMap(sourcesOf);
  if (sources.some(({ kind, projection }) => kind === 'Secret' && projection.name === secretName)) return;
  throw misuse(
    where,
    `the certificate would go to Secret ${secretName}, which the pods do not mount; pass MetricsTls.${tls.source} the secretName that they mount, or use MetricsTarget.adopt`,
  );
}

/** The metrics servers that a scrape can reach, each program's main one first. A mere hint at one does not count. */
function knownServersOf(readings: readonly ContainerReading[]): Listener[] {
  const listeners = gather(readings, (reading) => reading.listeners);
  return listeners.filter((one) => (isSet(one) || one.certainty === 'default') && !isLoopback(one.host));
}

export function readWorkload(where: IConstruct, object: AppObject): WorkloadJson {
  const json = object.read<WorkloadJson>(where);
  const { template, workloadRef } = json.spec ?? {};
  const containers = template?.spec?.containers;
  if (Array.isArray(containers) && containers.length) return json;
  const fix = workloadRef ? `pass the Deployment ${workloadRef.name} that it refers to` : 'add them first';
  throw misuse(where, `${object.kind} ${object.name} has no containers; ${fix}`);
}

/** The workload's own namespace, or else the one that it is said to be applied to. */
export function namespaceOf(where: IConstruct, object: AppObject, json: WorkloadJson, given?: string) {
  const own = json.metadata.namespace || undefined;
  if (given !== undefined) checkName(where, 'namespace', given, DNS_LABEL);
  if (own && given && own !== given) {
    throw misuse(where, `namespace is ${given}, but ${object.kind} ${object.name} is in ${own}; remove namespace`);
  }
  return own ?? given;
}

/** A Service selects by equality alone, so each expression becomes the value that the pods have. */
export function podLabelsOf(where: IConstruct, { metadata, spec: { selector, template } }: WorkloadJson) {
  const labels = template.metadata?.labels ?? {};
  const keys = [
    ...Object.keys(selector?.matchLabels ?? {}),
    ...(selector?.matchExpressions ?? []).map(({ key }) => key),
  ];
  const selected = Object.entries(labels).filter(([key]) => keys.includes(key));
  if (!Object.keys(labels).length) throw misuse(where, `the pods of ${metadata.name} have no labels; add one`);
  return selected.length ? Object.fromEntries(selected) : labels;
}

const configMapsAround = indexSoFar<AppObject[]>('ConfigMap', (index, one) => append(index, one.name, one));

/** What the containers do about metrics, given the ConfigMaps that the app has so far. */
export function readContainers(workload: AppObject, json: WorkloadJson): readonly ContainerReading[] {
  return readWorkloadAlone(json, (name) =>
    gather(configMapsAround(workload), (index) => index.get(name))
      .map((configMap) => configMap.tryRead<{ metadata: Metadata }>())
      .find((one) => one?.metadata.namespace === json.metadata.namespace),
  );
}
