/** Throws where a plan needs a port, flag or mount that the pods already use for something else. */

import type { IConstruct } from 'constructs';
import { isTcp } from '../../kube/address';
import type { ContainerJson, PortJson } from '../objects/rendered-shapes';
import { misuse } from '../props/checks';
import { flagsOf, runsScript } from './command-line';
import type { ContainerPlan, EndpointRequest, Plan } from './plan';

const collides = (a: PortJson, b: PortJson) =>
  (!!a.name && a.name === b.name) || (a.containerPort === b.containerPort && isTcp(a) && isTcp(b));
const showPort = ({ name, containerPort }: PortJson) => `port ${containerPort}${name ? ` (${name})` : ''}`;

/** Throws if an earlier endpoint of the same pods has one of the plan's ports or flags. */
export function refuseConflictsWithEndpoints(where: IConstruct, plan: Plan, earlier: readonly Plan[]): void {
  for (const mine of plan.containers) {
    for (const theirs of earlier.flatMap(({ containers }) => containers)) {
      if (collides(mine.port, theirs.port)) {
        throw misuse(
          where,
          `${showPort(mine.port)} collides with ${showPort(theirs.port)} of another endpoint; give this one its own port and portName`,
        );
      }
      const flag = mine.name === theirs.name && Object.keys(mine.flags).find((name) => name in theirs.flags);
      if (!flag) continue;
      throw misuse(
        where,
        `--${flag} of container ${mine.name} already sets up another endpoint; give this one its own flags or container`,
      );
    }
  }
}

/** Throws if the pods already use one of the plan's ports, flags or mounts, unless adoption is to replace it. */
export function refuseConflictsWithPods(where: IConstruct, plan: Plan, { template, isAdopted }: EndpointRequest): void {
  const { containers, initContainers = [] } = template.spec;
  for (const container of [...containers, ...initContainers]) {
    const mine = plan.containers.findLast(({ name }) => name === container.name);
    if (mine) refuseScript(where, mine, container);
    if (mine && !isAdopted) refuseRepeats(where, mine, container);
    refuseTakenPorts(where, plan, container, isAdopted);
  }
}

function refuseTakenPorts(where: IConstruct, plan: Plan, container: ContainerJson, isAdopted: boolean): void {
  const rewired = isAdopted && plan.containers.findLast(({ name }) => name === container.name);
  for (const port of container.ports ?? []) {
    const planned = plan.containers.find((one) => collides(one.port, port));
    const isReplaced = rewired && (planned === rewired || port.name === plan.portName);
    if (!planned || isReplaced) continue;
    const fix = isAdopted ? 'set another port or portName in metrics' : 'remove it there, or change it in metrics';
    throw misuse(
      where,
      `metrics takes ${showPort(planned.port)}, and container ${container.name} already has ${showPort(port)}; ${fix}`,
    );
  }
}

function refuseScript(where: IConstruct, plan: ContainerPlan, container: ContainerJson): void {
  const names = Object.keys(plan.flags);
  if (names.length && runsScript(container)) {
    throw misuse(
      where,
      `container ${container.name} runs a shell script, to which --${names[0]} cannot be passed; run the program directly, or describe what it serves with MetricsFlags.none()`,
    );
  }
}

/** Throws if the user also gave the container something that the plan gives it. */
function refuseRepeats(where: IConstruct, plan: ContainerPlan, container: ContainerJson): void {
  if (plan.image) throw misuse(where, `container ${plan.name} exists already; give the proxy another containerName`);
  const twice = flagsOf(container).find(({ name }) => Object.hasOwn(plan.flags, name));
  if (twice) {
    throw misuse(
      where,
      `--${twice.name} is given twice, in container ${container.name} and by metrics; remove it from the container`,
    );
  }
  const mount = container.volumeMounts?.find(({ mountPath }) => plan.mounts.some((one) => one.mountPath === mountPath));
  if (mount) {
    throw misuse(
      where,
      `${mount.mountPath} is mounted twice, by container ${container.name} and by metrics; remove the mount`,
    );
  }
}
