/** When adoption moves a metrics port, what led to the old port follows it. */

import type { IConstruct } from 'constructs';
import { isTcp } from '../../kube/address';
import { NamespacedIndex } from '../../kube/label-index';
import { meetsAll, requirementsOf } from '../../kube/selector';
import { NAMES_METRICS } from '../../kube/well-known';
import { append, gather, unique } from '../../util/collections';
import type { ServedEndpoint } from '../endpoints/served-endpoint';
import { type ExistingObject, objectsIn } from '../objects/existing-object';
import { misuse } from '../props/misuse';
import {
  type ProbeTargetJson,
  type ServiceJson,
  type ServicePortJson,
  type TemplateJson,
  WORKLOAD_KINDS,
  type WorkloadJson,
} from '../workloads/pod-json';

export interface PortMove {
  readonly from: number;
  /** The old port's name, unless the new port takes it over. */
  readonly name?: string;
}

interface Probe {
  readonly target: ProbeTargetJson;
  readonly port: number;
  /** Absent for a probe that only connects. */
  readonly scheme?: string;
}

/** The probes and lifecycle hooks that call a port, by its number or its name. */
export function probesOf({ spec }: TemplateJson, port: number): Probe[] {
  return gather([...spec.containers, ...(spec.initContainers ?? [])], (container) => {
    const { livenessProbe, readinessProbe, startupProbe, lifecycle, ports = [] } = container;
    const names = ports.filter(({ containerPort }) => containerPort === port).map(({ name }) => name);
    return [livenessProbe, readinessProbe, startupProbe, lifecycle?.postStart, lifecycle?.preStop].flatMap((probe) => {
      const target = probe?.httpGet ?? probe?.tcpSocket ?? probe?.grpc;
      if (!target || (target.port !== port && !names.includes(String(target.port)))) return [];
      return { target, port, scheme: probe?.httpGet && (target.scheme ?? 'HTTP') };
    });
  });
}

interface PendingMove extends PortMove {
  readonly where: IConstruct;
  readonly workload: ExistingObject;
  readonly endpoint: ServedEndpoint;
}

interface Pods {
  readonly workload: ExistingObject;
  readonly namespace: string;
  readonly labels: Record<string, string>;
}

const pending = new WeakMap<IConstruct, PendingMove[]>();

/** Points the workload's probes at the new port now, and its Services once the app is finished. */
export function followPortMove(
  where: IConstruct,
  workload: ExistingObject,
  endpoint: ServedEndpoint,
  move: PortMove,
): void {
  const isLeft = (port: unknown) => port === move.from || port === move.name;
  workload.amend<WorkloadJson>(({ spec }) => {
    for (const { target } of probesOf(spec.template, move.from)) if (isLeft(target.port)) target.port = endpoint.port;
  });

  // A Service may be added after the workload is adopted, so they are looked for when the app is finished.
  const { root } = where.node;
  const moves = pending.get(root) ?? [];
  if (!pending.has(root)) root.node.addValidation({ validate: () => repointServices(root, moves) });
  pending.set(root, moves);
  moves.push({ ...move, where, workload, endpoint });
}

function repointServices(root: IConstruct, moves: PendingMove[]): string[] {
  if (!moves.length) return [];
  const byWorkload = new Map<string, PendingMove[]>();
  for (const move of moves) append(byWorkload, idOf(move.workload), move);
  const pods = new NamespacedIndex(podsIn(root), ({ labels }) => labels);

  for (const service of objectsIn(root, root, ['Service'])) {
    const json = tryRead<ServiceJson>(root, service);
    const requirements = requirementsOf({ matchLabels: json?.spec?.selector });
    const scopes = requirements.length ? unique([json?.metadata.namespace ?? '', '']) : [];
    const selected = gather(scopes, (namespace) => pods.in(namespace).candidates(requirements)).filter(({ labels }) =>
      meetsAll(requirements, labels),
    );
    // Where charts for several clusters define the same pods, a Service belongs with those of its own chart.
    const beside = selected.filter(({ workload }) => workload.holder.chart === service.holder.chart);
    const behind = (beside.length ? beside : selected).map(({ workload }) => byWorkload.get(idOf(workload)) ?? []);
    for (const port of json?.spec?.ports?.filter(isTcp) ?? []) repointPort(service, port, behind);
  }
  moves.length = 0;
  return [];
}

/** `behind` has the moves of each workload that the Service selects. */
function repointPort(service: ExistingObject, servicePort: ServicePortJson, behind: PendingMove[][]): void {
  const { name, port, targetPort = port } = servicePort;
  const intruder = behind.flat().find(({ endpoint }) => endpoint.port === targetPort);
  if (intruder && !NAMES_METRICS.test(`${service.name} ${name}`)) {
    throw misuse(
      intruder.where,
      `port ${port} of Service ${service.name} leads to ${targetPort}, so another server is where the metrics would move; set port: ${intruder.from} in metrics`,
    );
  }
  const followed = behind.map((moves) => moves.find(({ from, name }) => targetPort === from || targetPort === name));
  const move = followed.find(Boolean);
  if (!move) return;
  const { portName } = move.endpoint;
  if (followed.some((other) => other?.endpoint.portName !== portName)) {
    throw misuse(
      move.where,
      `port ${port} of Service ${service.name} leads to ${targetPort} of other pods too, so it cannot follow the metrics; set port: ${move.from} in metrics`,
    );
  }
  service.amend<ServiceJson>(({ spec }) => {
    for (const one of spec?.ports ?? []) if (one.port === port && isTcp(one)) one.targetPort = portName;
  });
}

function idOf({ holder, kind, name }: ExistingObject): string {
  return `${holder.node.addr} ${kind} ${name}`;
}

function podsIn(root: IConstruct): Pods[] {
  return objectsIn(root, root, WORKLOAD_KINDS).map((workload) => {
    const json = tryRead<Partial<WorkloadJson>>(root, workload);
    return {
      workload,
      namespace: json?.metadata?.namespace ?? '',
      labels: json?.spec?.template?.metadata?.labels ?? {},
    };
  });
}

/** An object that cannot be rendered is skipped, since cdk8s reports it when it writes the chart. */
function tryRead<T>(where: IConstruct, object: ExistingObject): T | undefined {
  try {
    return object.read<T>(where);
  } catch {
    return undefined;
  }
}
