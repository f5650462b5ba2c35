import type { Construct, IConstruct } from 'constructs';
import { fileOrigin, type KeySource } from '../../kube/containers';
import { ANNOTATIONS } from '../../kube/own-keys';
import { DEFAULT_CONTAINER } from '../../kube/well-known';
import { type Config, configDocuments } from '../../programs/config-files';
import type { Program } from '../../programs/dialect';
import { isRecord, own } from '../../util/collections';
import type { MetricsOptions } from '../endpoints/endpoint-options';
import { type ResolvedFlags, resolveSettings } from '../endpoints/endpoint-settings';
import type { ServedEndpoint } from '../endpoints/served-endpoint';
import { includeInCheck } from '../objects/emit';
import { type ExistingObject, findObject, objectsIn } from '../objects/existing-object';
import { type ContainerJson, type TemplateJson, WORKLOAD_KINDS, type WorkloadJson } from '../objects/rendered-shapes';
import { routesSoFar } from '../objects/service-routes';
import { misuse, show } from '../props/misuse';
import { checkKeys } from '../props/option-keys';
import { followPortMove, settleAdoptedPort } from './adopted-port';
import { flagsOf, flagValue } from './command-line';
import { namespaceOf, podLabelsOf, readWorkload } from './existing-workload';
import { refuseSharedAccount, WiredWorkload } from './wired-workload';

/** Wires a workload that someone else wrote. */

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

/** The config file that an adopted container reads, if ours is to replace it, so that none of its settings is lost. */
export function inheritedConfig(
  scope: Construct,
  workload: ExistingObject,
  { metadata, spec }: WorkloadJson,
  container: ContainerJson,
  flags: ResolvedFlags,
): Config | undefined {
  const { program } = flags;
  const path = program.configFile?.template && flagValue(container, program.flags.config);
  if (!path) return undefined;
  const keys = fileOrigin(container, spec.template.spec.volumes, path)?.keys ?? [];
  const text = keys
    .map((source) => textOf(scope, workload.holder.chart, metadata.namespace, source))
    .find((found) => found !== undefined);
  const config = configDocuments(text).find(isRecord);
  if (config || flags.config) return config;
  const call = flags.call.replace('()', '({ config })');
  throw misuse(
    scope,
    `container ${container.name} reads ${path}, which no ConfigMap in the chart gives as YAML, so its settings would be lost; pass them to MetricsFlags.${call}`,
  );
}

interface ConfigMapJson {
  metadata: { namespace?: string };
  data?: Record<string, string>;
}

/** A Secret is never read, since its values would be copied into a ConfigMap. */
function textOf(scope: Construct, chart: Construct, namespace: string | undefined, source: KeySource) {
  if (source.kind !== 'ConfigMap') return undefined;
  const configMap = objectsIn(scope, chart, ['ConfigMap'])
    .filter(({ name }) => name === source.name)
    .map((object) => object.read<ConfigMapJson>(scope))
    .find(({ metadata }) => metadata.namespace === namespace);
  return own(configMap?.data, source.key);
}
