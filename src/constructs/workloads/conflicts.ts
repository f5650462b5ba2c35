/** Throws where a plan needs a port, flag or mount that the pods already use for something else. */

import type { IConstruct } from 'constructs';
import { isTcp } from '../../kube/address';
import { allContainers } from '../../kube/containers';
import type { ContainerJson, PortJson } from '../objects/rendered-shapes';
import { misuse } from '../props/checks';
import { flagsOf, runsScript } from './command-line';
import type { EndpointRequest, Plan } from './plan';

const collides = (a: PortJson, b: PortJson) =>
  (!!a.name && a.name === b.name) || (a.containerPort === b.containerPort && isTcp(a) && isTcp(b));
const showPort = ({ name, containerPort }: PortJson) => `port ${containerPort}${name ? ` (${name})` : ''}`;

/** Throws if an earlier endpoint of the same pods has the plan's port, or one of its flags. */
export function refuseConflictBetween(where: IConstruct, plan: Plan, earlier: Plan): void {
  if (collides(plan.port, earlier.port)) {
    throw misuse(
      where,
      `${showPort(plan.port)} collides with ${showPort(earlier.port)} of another endpoint; give this endpoint its own port and portName`,
    );
  }
  const flag = plan.name === earlier.name && Object.keys(plan.flags).find((name) => name in earlier.flags);
  if (!flag) return;
  throw misuse(
    where,
    `--${flag} of container ${plan.name} already sets up another endpoint; give this endpoint its own flags or container`,
  );
}

/** Throws if the pods already use a planned port, flag or mount, unless adoption is to replace it. */
export function refuseConflictsWithPods(where: IConstruct, plans: Plan[], { pod, adopted }: EndpointRequest): void {
  for (const container of allContainers(pod)) {
    const own = plans.findLast(({ name }) => name === container.name);
    if (own) refuseScript(where, own, container);
    if (own && !adopted) refuseRepeats(where, own, container);
    refuseTakenPorts(where, plans, container, !!adopted, own);
  }
}

function refuseTakenPorts(where: IConstruct, plans: Plan[], container: ContainerJson, isAdopted: boolean, own?: Plan) {
  for (const port of container.ports ?? []) {
    const colliding = plans.find((plan) => collides(plan.port, port));
    const isReplaced = isAdopted && own && (colliding === own || port.name === own.portName);
    if (!colliding || isReplaced) continue;
    const fix = isAdopted
      ? 'set another port or portName in metrics'
      : "remove the container's port, or set another in metrics";
    throw misuse(
      where,
      `metrics uses ${showPort(colliding.port)}, and container ${container.name} already has ${showPort(port)}; ${fix}`,
    );
  }
}

function refuseScript(where: IConstruct, plan: Plan, container: ContainerJson): void {
  const [flag] = Object.keys(plan.flags);
  if (!flag || !runsScript(container)) return;
  throw misuse(
    where,
    `container ${plan.name} runs a shell script, to which --${flag} cannot be passed; run the program directly, or describe what it serves with MetricsFlags.none()`,
  );
}

/** Throws if the user also gave the container something that the plan gives it. */
function refuseRepeats(where: IConstruct, { name, image, flags, mounts }: Plan, container: ContainerJson): void {
  if (image) throw misuse(where, `container ${name} exists already; give the proxy another containerName`);
  const flag = flagsOf(container).find((one) => Object.hasOwn(flags, one.name))?.name;
  if (flag)
    throw misuse(where, `--${flag} is given twice, in container ${name} and by metrics; remove it from the container`);
  const path = container.volumeMounts?.find((own) => mounts.some((one) => one.mountPath === own.mountPath))?.mountPath;
  if (path)
    throw misuse(where, `${path} is mounted twice, by container ${name} and by metrics; remove the container's mount`);
}
