/** Sets up an endpoint on a workload that someone else wrote. */

import type { Construct, IConstruct } from 'constructs';
import { ANNOTATIONS } from '../../kube/own-keys';
import { DEFAULT_CONTAINER } from '../../kube/well-known';
import type { ContainerReading } from '../../pods/container-readings';
import type { Config } from '../../programs/config-files';
import type { Dialect } from '../../programs/dialect';
import type { MetricsOptions } from '../endpoints/endpoint-options';
import { resolveSettings } from '../endpoints/endpoint-settings';
import type { FlagsSpec } from '../endpoints/metrics-flags';
import type { ServedEndpoint } from '../endpoints/served-endpoint';
import { type AppObject, findObject } from '../objects/app-object';
import { includeInCheck } from '../objects/emit';
import { type ContainerJson, type TemplateJson, WORKLOAD_KINDS, type WorkloadJson } from '../objects/rendered-shapes';
import { routesSoFar } from '../objects/service-routes';
import { misuse, show } from '../props/checks';
import { checkKeys } from '../props/option-keys';
import { followPortMove, settleAdoptedPort } from './adopted-port';
import { flagsOf, flagValue } from './command-line';
import { refuseSharedAccount, WiredWorkload } from './wired-workload';
import { namespaceOf, podLabelsOf, readContainers, readWorkload } from './workload-reading';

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
   * @default - the one in `metrics`, or else the only one, or else the pods' default container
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
  const object = findObject(scope, 'workload', props?.workload, WORKLOAD_KINDS, props?.workloadName);
  const json = readWorkload(scope, object);
  const { template } = json.spec;
  const options = props.metrics ?? {};
  const asked = resolveSettings(scope, options);
  const container = containerOf(scope, template, props);
  const readings = readContainers(object, json);
  const inherited = inheritedConfig(scope, container, readings, asked.flags);
  const isGuessed = !options.flags && !followsConventions(container, asked.flags.dialect);
  const hasService = (port: number) => routesSoFar(object, json).some(({ targetPort }) => targetPort === port);
  const adoption = { options, asked, template, container, readings, isGuessed, hasService };
  const { settings, move } = settleAdoptedPort(scope, adoption);

  const earlier = WiredWorkload.of(object);
  const workload = earlier ?? takeOver(scope, object, json, props.namespace);
  const name = earlier ? `${object.name}-${settings.portName}` : object.name;
  const request = { name, settings, template, container, inherited, formerPort: move?.from, isAdopted: true };
  const { endpoint } = workload.addEndpoint(scope, request);
  if (move) followPortMove(scope, object, endpoint, move);
  refuseSharedAccount(scope, workload, props.allowSharedAccount);
  return endpoint;
}

/** Has the workload render with its endpoints from now on. */
function takeOver(scope: Construct, object: AppObject, json: WorkloadJson, given?: string): WiredWorkload {
  const namespace = namespaceOf(scope, object, json, given);
  if (!json.metadata.namespace && given) object.addMetadata('annotations', { [ANNOTATIONS.namespace]: given });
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
  includeInCheck(object);
  return workload;
}

function containerOf(where: IConstruct, { metadata, spec }: TemplateJson, props: AdoptTargetProps): ContainerJson {
  const candidates = spec.containers.filter(({ name }) => name !== props.metrics?.flags?._spec?.proxy?.containerName);
  const given = props.containerName ?? props.metrics?.containerName;
  if ((props.metrics?.containerName ?? given) !== given) {
    throw misuse(where, 'containerName and the containerName in metrics differ; remove one');
  }
  const name = given ?? metadata?.annotations?.[DEFAULT_CONTAINER];
  const [found, second] = name === undefined ? candidates : candidates.filter((one) => one.name === name);
  if (found && !second) return found;
  const problem = found ? 'the pods have several containers' : `the pods have no container ${show(name)}`;
  throw misuse(where, `${problem}; set containerName to one of ${candidates.map((one) => one.name).join(', ')}`);
}

/** Whether anything in a container suggests that it runs this program. */
function followsConventions(container: ContainerJson, { conventions }: Dialect): boolean {
  const names = flagsOf(container).map(({ name }) => name);
  if (!conventions || names.some((name) => conventions.foreignFlag.test(name))) return false;
  const isNamedAlike = container.name === conventions.containerName || container.command?.[0] === conventions.command;
  return isNamedAlike || names.some((name) => conventions.flag.test(name));
}

/** The config file that a container reads, if ours is to replace it, so that none of its settings is lost. */
function inheritedConfig(
  where: IConstruct,
  container: ContainerJson,
  readings: readonly ContainerReading[],
  { dialect, config, call }: FlagsSpec,
): Config | undefined {
  const path = dialect.configFile?.template && flagValue(container, dialect.flags.config);
  if (!path) return undefined;
  const inherited = readings.find(({ process }) => process.name === container.name)?.config?.content;
  if (inherited || config) return inherited;
  throw misuse(
    where,
    `container ${container.name} reads ${path}, which no ConfigMap in the chart gives as YAML, so its settings would be lost; pass them to MetricsFlags.${call.replace('()', '({ config })')}`,
  );
}
