/** Describes an endpoint that a workload already serves, and changes nothing in the workload. */

import type { Construct, IConstruct } from 'constructs';
import { sourcesOf } from '../../kube/containers';
import { workload as workloadShape } from '../../kube/core-shapes';
import type { Listener } from '../../pods/listener';
import { callsTo } from '../../pods/ports';
import { gather } from '../../util/collections';
import { showPath } from '../../util/path';
import { conform } from '../../util/shape';
import { secretNameOf } from '../endpoints/certificate';
import { SERVING_PORT_OPTIONS, type ServingPortOptions } from '../endpoints/endpoint-options';
import { type EndpointSettings, looksSecure, servingSettings } from '../endpoints/endpoint-settings';
import { endpointsOf, onSamePort, ServedEndpoint } from '../endpoints/served-endpoint';
import { type ExistingObject, findObject, objectsIn } from '../objects/existing-object';
import { READABLE_KINDS, type TemplateJson, type WorkloadJson } from '../objects/rendered-shapes';
import { misuse } from '../props/misuse';
import { checkKeys } from '../props/option-keys';
import { knownServersOf, namespaceOf, podLabelsOf, readContainers, readWorkload } from './existing-workload';
import { type ChosenPort, checkServicesOfOnlyPort, choosePort, hasOwnName } from './port-choice';

/** Which workload of a construct is meant, and which of its ports. */
export interface WorkloadOptions extends ServingPortOptions {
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

/** Properties for `MetricsTarget.fromWorkload`. */
export interface WorkloadTargetProps extends WorkloadOptions {
  /**
   * A Deployment, StatefulSet, DaemonSet or Argo Rollout: of any cdk8s-plus version, an `ApiObject`, or a `Helm` or
   * `Include`. Its containers and ports must be there already.
   */
  readonly workload: IConstruct;
}

export const WORKLOAD_OPTIONS = [...SERVING_PORT_OPTIONS, 'workloadName', 'namespace'] as const;

export function describeWorkload(scope: Construct, props: WorkloadTargetProps): ServedEndpoint {
  checkKeys(scope, props, ['workload', ...WORKLOAD_OPTIONS]);
  const object = findObject(scope, props?.workload, {
    prop: 'workload',
    kinds: READABLE_KINDS,
    name: props?.workloadName,
  });
  return endpointOfWorkload(scope, holderOfTemplate(scope, object), props);
}

/** A Rollout may take its pod template from a Deployment. */
function holderOfTemplate(where: IConstruct, object: ExistingObject): ExistingObject {
  const name = object.kind === 'Rollout' && object.read<WorkloadJson>(where).spec?.workloadRef?.name;
  const beside = name ? objectsIn(where, object.holder.chart, ['Deployment']) : [];
  const { namespace } = object.holder.metadata;
  return beside.find((one) => one.name === name && one.holder.metadata.namespace === namespace) ?? object;
}

/** What the API server would make of it: it leaves out nulls, and refuses a value of the wrong type. */
function readValid(where: IConstruct, object: ExistingObject): WorkloadJson {
  const json = readWorkload(where, object);
  const [defect] = conform(json, workloadShape).defects;
  if (defect) {
    throw misuse(where, `${showPath(defect.path)} of ${object.kind} ${object.name} ${defect.text}; correct it`);
  }
  const withoutNulls = (_: string, value: unknown) =>
    Array.isArray(value) ? value.filter((item) => item != null) : (value ?? undefined);
  return JSON.parse(JSON.stringify(json, withoutNulls));
}

export function endpointOfWorkload(scope: Construct, object: ExistingObject, options: WorkloadOptions): ServedEndpoint {
  const json = readValid(scope, object);
  const { template } = json.spec;
  const { all, policedPorts } = endpointsOf(object);
  const namespace = namespaceOf(scope, object, json, options.namespace) ?? all[0]?.namespace;
  const wired = all.find(({ pods }) => !pods.unstated);
  const isPortOpen = options.port === undefined && options.portName === undefined && !options.containerName;
  if (wired && isPortOpen) return onSamePort(scope, wired, options);

  const servers = knownServersOf(readContainers(object, json));
  const chosen = choosePort(scope, `${object.kind} ${object.name}`, template, options, servers);
  const { port, container } = chosen;
  const known = all.find((one) => one.port === port);
  if (known) return onSamePort(scope, known, options);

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

/** What the options leave open, from the port's probes, its program and its name. */
function servingOf(
  template: TemplateJson,
  { port, name, isOnlyOne }: ChosenPort,
  servers: readonly Listener[],
  { path, secure, auth, tls }: WorkloadOptions,
) {
  const server = servers.find((one) => one.port === port);
  const schemes = gather(callsTo(template.spec, port), ({ scheme }) => (scheme ? [scheme] : []));
  const isShownSecure = server?.isSecure || schemes.includes('HTTPS');
  const isShown = schemes.length > 0 || server?.isSecure !== undefined;
  const isDescribed = [secure, auth, tls].some((one) => one !== undefined);
  const seemsSecure = !isShown && looksSecure(port, name);
  return {
    path: path ?? (server?.likelyPaths ?? server?.paths)?.[0],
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
