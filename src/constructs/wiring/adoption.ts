/** Wires a workload that someone else wrote. */
import type { ApiObject } from 'cdk8s';
import type { Construct, IConstruct } from 'constructs';
import { isTcp, splitHostPort } from '../../kube/address';
import { DNS_LABEL, isPort } from '../../kube/names';
import { DIALECTS } from '../../profiles/dialects';
import { ANNOTATIONS, DEFAULT_CONTAINER } from '../../profiles/keys';
import type { MetricsOptions } from '../metrics-options';
import type { AdoptTargetProps } from '../metrics-target';
import { checkName, misuse, show } from '../support/errors';
import { findObject, preview } from '../support/find';
import { amend, watch } from '../support/objects';
import { flagValue } from './command-line';
import type { Endpoint } from './endpoint';
import { type ContainerJson, serverOf, type TemplateJson, type WorkloadJson } from './pod-json';
import { type Settings, settingsOf } from './settings';
import { WiredWorkload } from './wired-workload';

const KINDS = ['Deployment', 'StatefulSet', 'DaemonSet'];

export function adoptWorkload(scope: Construct, props: AdoptTargetProps): Endpoint {
  const object = findObject(scope, props?.workload, { prop: 'workload', kinds: KINDS, name: props?.workloadName });
  const json = preview<WorkloadJson>(scope, object);
  const template = json.spec?.template;
  if (!Array.isArray(template?.spec?.containers) || !template.spec.containers.length) {
    throw misuse(scope, `${object.kind} ${object.name} has no containers; add them before adopting it`);
  }
  const container = containerOf(scope, template, props);
  const { settings, formerPort } = fit(scope, props.metrics ?? {}, template, container);

  const earlier = WiredWorkload.of(object);
  const workload = earlier ?? takeOver(scope, object, json, props.namespace);
  const name = earlier ? `${object.name}-${settings.portName}` : object.name;
  return workload.addEndpoint(scope, { name, settings, template, container, formerPort, isAdopted: true }).endpoint;
}

function takeOver(scope: Construct, object: ApiObject, json: WorkloadJson, given?: string): WiredWorkload {
  const own = json.metadata.namespace || undefined;
  if (given !== undefined) checkName(scope, 'namespace', given, DNS_LABEL);
  if (own && given && own !== given) {
    throw misuse(scope, `namespace is ${given}, but ${object.kind} ${object.name} is in ${own}; remove namespace`);
  }
  if (!own && given) object.metadata.addAnnotation(ANNOTATIONS.namespace, given);
  const { metadata, spec } = json.spec.template;
  const workload = new WiredWorkload(object, {
    namespace: own ?? given,
    podLabels: podLabelsOf(scope, json),
    labelOf: (key) => metadata?.labels?.[key],
    serviceAccountName: spec.serviceAccountName || spec.serviceAccount || 'default',
  });
  amend<WorkloadJson>(object, ({ spec: { template } }) => {
    workload.applyTo(template);
    // The pod's word overrides its ServiceAccount's, which may not be in sight.
    if (workload.needsToken) template.spec.automountServiceAccountToken = true;
  });
  watch(object);
  return workload;
}

/** A Service selects by equality alone, so each expression becomes the value that the pods have. */
function podLabelsOf(where: IConstruct, { metadata, spec: { selector, template } }: WorkloadJson) {
  const labels = template.metadata?.labels ?? {};
  const keys = [
    ...Object.keys(selector?.matchLabels ?? {}),
    ...(selector?.matchExpressions ?? []).map(({ key }) => key),
  ];
  const selected = Object.entries(labels).filter(([key]) => keys.includes(key));
  if (!Object.keys(labels).length) throw misuse(where, `the pods of ${metadata.name} have no labels; add one`);
  return selected.length ? Object.fromEntries(selected) : labels;
}

function containerOf(where: IConstruct, { metadata, spec }: TemplateJson, props: AdoptTargetProps): ContainerJson {
  const candidates = spec.containers.filter(({ name }) => name !== props.metrics?.flags?._spec?.proxy?.containerName);
  const name = props.containerName ?? metadata?.annotations?.[DEFAULT_CONTAINER];
  const [found, second] = name === undefined ? candidates : candidates.filter((one) => one.name === name);
  if (found && !second) return found;
  const problem = found ? 'the pods have several containers' : `the pods have no container ${show(name)}`;
  throw misuse(where, `${problem}; set containerName to one of ${candidates.map((one) => one.name).join(', ')}`);
}

/** Settles what `metrics` leaves open so that the workload's own Services and probes keep working. */
function fit(where: IConstruct, options: MetricsOptions, template: TemplateJson, container: ContainerJson) {
  let settings: Settings = settingsOf(where, options);
  const { dialect, proxy } = settings.flags;
  const server = serverOf(template, container, proxy);
  const ports = server?.ports?.filter(isTcp) ?? [];
  const flagged = server && portInFlags(server, settings);
  const formerPort = flagged ?? ports.find(({ name }) => name === settings.portName)?.containerPort;
  // A component serves its API and its probes on the same port.
  if (dialect === DIALECTS['kube-component'] && flagged) settings = { ...settings, port: options.port ?? flagged };

  const { port, portName } = settings;
  const holder = ports.find(({ containerPort }) => containerPort === port)?.name;
  if (holder && holder !== portName) {
    if (formerPort !== undefined && formerPort !== port) {
      throw misuse(
        where,
        `port ${port} is ${server?.name}'s port ${holder}, not its metrics; set another port in metrics`,
      );
    }
    if (options.portName !== undefined) {
      throw misuse(
        where,
        `port ${port} is named ${holder}, which others may refer to; remove portName, or set it to ${holder}`,
      );
    }
    settings = { ...settings, portName: holder };
  } else if (!holder && options.portName === undefined && flagged) {
    settings = {
      ...settings,
      portName: ports.find(({ containerPort }) => containerPort === flagged)?.name ?? portName,
    };
  }
  return { settings, formerPort };
}

function portInFlags(container: ContainerJson, { flags: { dialect } }: Settings): number | undefined {
  const address = flagValue(container, dialect.flags.address);
  const port = Number(address ? splitHostPort(address)?.port : flagValue(container, dialect.flags.port));
  return isPort(port) ? port : undefined;
}
