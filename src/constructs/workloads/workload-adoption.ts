/** Sets up an endpoint on a workload that someone else wrote. */

import type { Construct, IConstruct } from 'constructs';
import { accountNameOf } from '../../kube/containers';
import { ANNOTATIONS } from '../../kube/own-keys';
import { DEFAULT_CONTAINER } from '../../kube/well-known';
import type { Dialect } from '../../programs/dialect';
import { type MetricsOptions, resolveSettings } from '../endpoints/endpoint-options';
import type { FlagsSpec } from '../endpoints/metrics-flags';
import type { ServedEndpoint } from '../endpoints/served-endpoint';
import { findObject } from '../objects/app-object';
import { includeInCheck } from '../objects/emit';
import { type ContainerJson, type TemplateJson, WORKLOAD_KINDS, type WorkloadJson } from '../objects/rendered-shapes';
import { misuse, show } from '../props/checks';
import { checkKeys } from '../props/option-keys';
import { AdoptedPort } from './adopted-port';
import { flagsOf, flagValue } from './command-line';
import { ExistingWorkload } from './existing-workload';
import { WiredWorkload } from './wired-workload';

/** Properties for `MetricsTarget.adopt`. */
export interface AdoptTargetProps {
  /**
   * A Deployment, StatefulSet or DaemonSet.
   *
   * It is a construct of any cdk8s-plus version, an `ApiObject`, or the `Helm` or `Include` that contains it.
   */
  readonly workload: IConstruct;

  /**
   * The name of the workload, if `workload` is a `Helm` or `Include` that contains several.
   *
   * @default - the only workload
   */
  readonly workloadName?: string;

  /**
   * The container that serves the metrics.
   *
   * @default - the `containerName` in `metrics`, or else the pods' default container, or else the only container
   */
  readonly containerName?: string;

  /**
   * The namespace that the workload will be applied to. Set it if the workload has none, as is common with Helm.
   *
   * @default - the workload's own namespace
   */
  readonly namespace?: string;

  /**
   * The endpoint to set up.
   *
   * Without `flags`, kubebuilder's flags are written. Unless the container looks like a kubebuilder scaffold, the check
   * then reports the scrape as `unknown`, so name the flags.
   *
   * Without `port`, a server that has only metrics moves to 8443, or 8080 for HTTP. It stays on its port if no flag can
   * move it, if a probe calls it, if it is a host port, or if a Service of the app leads to it by number. Probes follow
   * a port that moves. A Service's `targetPort` never changes, and synthesis throws if it would be left behind.
   *
   * @default - kubebuilder's flags, and unverified HTTPS with a token
   */
  readonly metrics?: MetricsOptions;

  /**
   * Whether the pods' ServiceAccount gets the endpoint's rights, such as to review tokens, even if other workloads run
   * as it.
   *
   * Only the workloads of the app can be seen.
   *
   * @default false - synthesis throws, because those workloads would get the rights too
   */
  readonly allowSharedAccount?: boolean;
}

export function adoptWorkload(scope: Construct, props: AdoptTargetProps): ServedEndpoint {
  checkKeys(scope, props, ['workload', 'workloadName', 'containerName', 'namespace', 'metrics', 'allowSharedAccount']);
  const object = findObject(scope, 'workload', props?.workload, WORKLOAD_KINDS, props?.workloadName);
  const workload = new ExistingWorkload(scope, object);
  const options = props.metrics ?? {};
  const asked = resolveSettings(scope, options);
  const container = findContainer(scope, workload.json.spec.template, asked.flags, props);
  const config = inheritedConfig(scope, workload, container, asked.flags);
  const isGuessed = !options.flags && !followsConventions(container, asked.flags.dialect);
  const port = new AdoptedPort(scope, workload, container, { ...asked, isGuessed }, options);
  const { settings } = port;

  const earlier = WiredWorkload.of(object);
  const wired = earlier ?? takeOver(workload, props.namespace);
  const name = earlier ? `${object.name}-${settings.portName}` : object.name;
  const adopted = { config, formerPort: port.vacated };
  const { endpoint } = wired.addEndpoint(scope, { name, settings, pod: workload.pod, container, adopted });
  port.followMove();
  wired.refuseSharedAccount(scope, props.allowSharedAccount);
  return endpoint;
}

/** Has the workload render with its endpoints from now on. */
function takeOver(workload: ExistingWorkload, namespace?: string): WiredWorkload {
  const { object, json, pod } = workload;
  const pods = workload.podsIn(workload.namespaceOr(namespace));
  if (namespace && !json.metadata.namespace) object.addMetadata('annotations', { [ANNOTATIONS.namespace]: namespace });
  const wired = new WiredWorkload(pods, accountNameOf(pod));
  object.amend<WorkloadJson>(({ spec: { template } }) => {
    wired.applyTo(template);
    // This overrides the setting of the ServiceAccount, which may not be in the app.
    if (wired.needsToken) template.spec.automountServiceAccountToken = true;
  });
  includeInCheck(object);
  return wired;
}

function findContainer(where: IConstruct, { metadata, spec }: TemplateJson, flags: FlagsSpec, props: AdoptTargetProps) {
  const candidates = spec.containers.filter(({ name }) => name !== flags.proxy?.containerName);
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

/** Whether anything in a container suggests that its program takes this dialect's flags. */
function followsConventions(container: ContainerJson, { conventions }: Dialect): boolean {
  const names = flagsOf(container).map(({ name }) => name);
  if (!conventions || names.some((name) => conventions.foreignFlag.test(name))) return false;
  const isNamedAlike = container.name === conventions.containerName || container.command?.[0] === conventions.command;
  return isNamedAlike || names.some((name) => conventions.flag.test(name));
}

/** The config file that a container reads, if ours is to replace it, so that none of its settings is lost. */
function inheritedConfig(where: IConstruct, workload: ExistingWorkload, container: ContainerJson, flags: FlagsSpec) {
  const { dialect, config, call } = flags;
  const path = dialect.configFile?.template && flagValue(container, dialect.flags.config);
  if (!path) return undefined;
  const inherited = workload.readingOf(container)?.config?.content;
  if (inherited || config) return inherited;
  throw misuse(
    where,
    `container ${container.name} reads ${path}, and no ConfigMap in the chart provides that file as YAML, so its settings would be lost; pass them to MetricsFlags.${call.replace('()', '({ config })')}`,
  );
}
