/** Weighs what a monitor states about a port against the pod's own settings, which come first. */

import { posix } from 'node:path';
import { sourcesOf } from '../../../kube/mounts';
import { ANNOTATIONS } from '../../../kube/own-keys';
import { meaningOf } from '../../../programs/conventions';
import type { ServedStatement } from '../../../programs/served-annotation';
import type { ContainerReading } from '../../listeners/container-readings';
import type { Listener } from '../../listeners/listener';
import type { MountedFile } from '../../listeners/mounts';
import type { Process } from '../../listeners/process';
import { place } from '../../model/place';
import { declaredPorts } from '../../model/workloads';
import { type Outcome, suspect } from '../../outcome';
import { rules } from '../../rules';
import type { PodTarget, ScrapeContext } from '../../scrape-context';
import { noListener, otherUseOf, wrongPort } from './no-listener';

/** A server on the port, or why there may be none. */
export type PortReading = { readonly listener: Listener } | { readonly outcome: Outcome };

/** `read` is the server that the pod's own settings put on the port. `stated` is not empty. */
export function weighStatements(
  scrape: ScrapeContext,
  target: PodTarget,
  stated: readonly ServedStatement[],
  readings: readonly ContainerReading[],
  read: Listener | undefined,
): PortReading {
  if (read) return { listener: completed(scrape, read, stated) };
  const name = stated[0]?.container;
  const owner = readings.find(({ process }) => process.name === name);
  const [anyOne] = readings;
  const unstated = noListener(scrape, target, readings);
  if (!anyOne || (name !== undefined && !owner)) return { outcome: unstated };
  const outcome = contradiction(scrape, target, owner, unstated);
  if (outcome) return { outcome };

  const at = place(scrape.job.source, 'metadata', 'annotations', ANNOTATIONS.serves);
  const setting = { name: `the annotation ${ANNOTATIONS.serves}`, value: `${target.port}`, at };
  const { process } = owner ?? anyOne;
  const bare: Listener = { process, host: '', port: target.port, setting, certainty: 'named', assumptions: [] };
  return { listener: completed(scrape, bare, stated) };
}

/** Why the statement does not hold, or may not. `unstated` is what the hop would say without it. */
function contradiction(
  scrape: ScrapeContext,
  target: PodTarget,
  owner: ContainerReading | undefined,
  unstated: Outcome,
): Outcome | undefined {
  if (!owner) return unstated.status === 'fail' ? unstated : undefined;
  const { process, listeners } = owner;
  const rival = listeners.find((listener) => isRival(scrape, target, listener));
  if (unstated.status === 'fail') {
    const isSecondServer = unstated.problem?.rule.id === rules.wrongPort.id && !rival;
    return isSecondServer && !otherUseOf(process, target.port) ? undefined : unstated;
  }
  // A setting may show that the port is open. Against one that names metrics, that helps only at another path.
  const isAnswered = process.mentions(target.port) && (rival?.certainty === 'hint' || target.path !== '/metrics');
  if (!rival || isAnswered) return undefined;
  const { problem, at } = wrongPort(scrape, target, [owner], rival);
  return problem && at && suspect(problem, at);
}

/** Whether a server on another port seems to be the one that was meant. One that is scraped too was not overlooked. */
function isRival({ index }: ScrapeContext, { route: { workload } }: PodTarget, listener: Listener): boolean {
  const { certainty, port, setting } = listener;
  const isDeclared = declaredPorts(workload).some(({ containerPort }) => containerPort === port);
  const isLikely = certainty !== 'hint' || (!isDeclared && !!meaningOf(setting.name)?.saysListen);
  return isLikely && !index.claims.isScraped(workload, port);
}

/** The server, with what its settings leave open filled in from the statements. */
function completed({ job, endpoint }: ScrapeContext, listener: Listener, stated: readonly ServedStatement[]): Listener {
  const { mode, certificate } = stated[0] ?? {};
  const { process, port } = listener;
  const paths = stated.map(({ path }) => path as string);
  const needsToken = listener.needsToken ?? mode === 'token';
  const pods = process.workload.id;
  const assumptions = [`${pods} serves metrics on port ${port} at ${paths.join(' and ')}, as ${job.source.id} states`];
  if (!needsToken && (endpoint.credentials || endpoint.tls?.certificate)) {
    assumptions.push(`${pods} accepts the credentials that ${job.source.id} names`);
  }
  return {
    ...listener,
    isSecure: listener.isSecure ?? mode !== 'plain',
    needsToken,
    certificate: listener.certificate ?? (certificate ? mountedCertificate(process, certificate) : undefined),
    assumptions: [...listener.assumptions, ...assumptions],
  };
}

/** The `tls.crt` of a Secret, if the container mounts it. */
function mountedCertificate(process: Process, secret: string): MountedFile | undefined {
  for (const { name, mountPath = '', subPath } of process.container.volumeMounts ?? []) {
    const volume = process.workload.spec.volumes?.find((one) => one.name === name);
    const source = volume && sourcesOf(volume).find((one) => one.kind === 'Secret' && one.projection.name === secret);
    if (!source) continue;
    const inVolume = source.projection.items?.find(({ key }) => key === 'tls.crt')?.path ?? 'tls.crt';
    if (subPath && subPath !== inVolume) continue;
    const file = process.file(subPath ? mountPath : posix.join(mountPath, inVolume));
    if (file.kind === 'stored' || file.kind === 'unseen') return file;
  }
  return undefined;
}
