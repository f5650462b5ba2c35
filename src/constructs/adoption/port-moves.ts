/** When adoption moves a metrics port, the pods' probes follow it, and no Service may be left behind. */

import type { IConstruct } from 'constructs';
import { NAMES_METRICS } from '../../kube/well-known';
import { gather } from '../../util/collections';
import type { ServedEndpoint } from '../endpoints/served-endpoint';
import { type ExistingObject, idOf } from '../objects/existing-object';
import { whenFinished } from '../objects/finished-app';
import { misuse } from '../props/misuse';
import { routesByWorkload, type ServiceRoute } from '../services/app-services';
import type { ProbeTargetJson, TemplateJson, WorkloadJson } from '../workloads/pod-json';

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
  readonly isGrpc: boolean;
}

/** The probes and lifecycle hooks that call a port, by its number or its name. */
export function probesOf({ spec }: TemplateJson, port: number): Probe[] {
  return gather([...spec.containers, ...(spec.initContainers ?? [])], (container) => {
    const { livenessProbe, readinessProbe, startupProbe, lifecycle, ports = [] } = container;
    const names = ports.filter(({ containerPort }) => containerPort === port).map(({ name }) => name);
    return [livenessProbe, readinessProbe, startupProbe, lifecycle?.postStart, lifecycle?.preStop].flatMap((probe) => {
      const target = probe?.httpGet ?? probe?.tcpSocket ?? probe?.grpc;
      if (!target || (target.port !== port && !names.includes(String(target.port)))) return [];
      return { target, port, scheme: probe?.httpGet && (target.scheme ?? 'HTTP'), isGrpc: !!probe?.grpc };
    });
  });
}

interface PendingMove extends PortMove {
  readonly where: IConstruct;
  readonly workload: ExistingObject;
  readonly endpoint: ServedEndpoint;
}

const checkServices = whenFinished<PendingMove>((root, moves) => {
  const routes = routesByWorkload(root);
  for (const move of moves) for (const route of routes.get(idOf(move.workload)) ?? []) refuseAstray(route, move);
});

/** Points the workload's probes at the new port. */
export function followPortMove(
  where: IConstruct,
  workload: ExistingObject,
  endpoint: ServedEndpoint,
  move: PortMove,
): void {
  workload.amend<WorkloadJson>(({ spec }) => {
    for (const { target } of probesOf(spec.template, move.from))
      if (isLeft(move, target.port)) target.port = endpoint.port;
  });
  checkServices(where, { ...move, where, workload, endpoint });
}

function isLeft({ from, name }: PortMove, port: string | number): boolean {
  return port === from || port === name;
}

/** A Service's `targetPort` is never changed, since it may lead to pods that are not in the app too. */
function refuseAstray({ service, name, port, targetPort }: ServiceRoute, move: PendingMove): void {
  const { where, from, endpoint } = move;
  const leads = `port ${port} of Service ${service} leads to ${targetPort}`;
  if (endpoint.port === targetPort && !NAMES_METRICS.test(`${service} ${name}`)) {
    throw misuse(where, `${leads}, so another server is where the metrics would move; set port: ${from} in metrics`);
  }
  if (!isLeft(move, targetPort)) return;
  const keeping = targetPort === from ? `port: ${from}` : `portName: '${targetPort}'`;
  throw misuse(
    where,
    `${leads}, which the metrics would leave for ${endpoint.port}; set ${keeping} in metrics, or point that targetPort at ${endpoint.portName}`,
  );
}
