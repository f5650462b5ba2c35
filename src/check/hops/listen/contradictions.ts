/** The signs that the metrics are on another port than the scraped one. None of them fails a scrape. */

import { podPortOf } from '../../../cluster/service-clients';
import { declaredPorts, podDeclares } from '../../../cluster/workloads';
import { isLoopback, isTcp } from '../../../kube/address';
import { declares } from '../../../kube/containers';
import type { ContainerPort } from '../../../kube/core-shapes';
import { SAYS_METRICS } from '../../../kube/well-known';
import { hasHiddenConfig } from '../../../pods/config-files';
import type { OtherSetting } from '../../../pods/guesses';
import type { Listener } from '../../../pods/listener';
import { nativeProtocolOn, otherProtocolOn } from '../../../pods/ports';
import { isProbed, listenersOf } from '../../../pods/servers';
import { protocolOnPort } from '../../../programs/protocols';
import { addressNameOf } from '../../../programs/setting-names';
import { asWarning, type Outcome, suspect } from '../../results/outcome';
import { type Evidence, scrapeAnnotationsIn } from './evidence';
import { showsMetrics } from './metrics-signs';
import { RULES } from './rules';
import { unsure } from './running';
import { isOwnPath, onOtherPort, otherUseOf, outermost, routeToPort } from './wrong-port';

/** For a port with no evidence of a server: a warning, if something suggests that the port is wrong. */
export function withoutServer(evidence: Evidence): Outcome | undefined {
  return (
    likelierServer(evidence) ?? portOfService(evidence) ?? annotatedElsewhere(evidence) ?? neverMentioned(evidence)
  );
}

/** For a server with only weak evidence: a doubt, if something suggests that it is absent or has no metrics. */
export function contradiction(evidence: Evidence, listener: Listener): Outcome | undefined {
  const likelier = likelierServer(evidence, listener);
  if (likelier) return likelier;
  if (evidence.statements.length) return mistypedPort(evidence, listener) ?? portOfDatabase(evidence, listener);
  return (
    annotatedElsewhere(evidence, listener) ??
    movedBySetting(evidence, listener) ??
    (showsMetrics(evidence, listener) ? portOfDatabase(evidence, listener) : otherPurpose(evidence, listener))
  );
}

/** Warns where a server on another port seems to be the one that was meant, and not `listener`. */
function likelierServer(evidence: Evidence, listener?: Listener): Outcome | undefined {
  if (listener?.addressName?.server === 'metrics') return undefined;
  // The servers of one known program do not compete with each other, and nor do the servers of two containers.
  const competes = ({ process, program }: Listener) =>
    !listener || (process === listener.process && !(program && program === listener.program));
  const competitors = unscrapedListenersOf(evidence).filter(competes);
  const likelier = outermost(competitors.filter((other) => isLikelier(evidence, other)));
  return likelier && asWarning(onOtherPort(evidence, likelier));
}

/** The servers that the same containers run on other ports, and that nothing scrapes. */
export function unscrapedListenersOf(evidence: Evidence): Listener[] {
  return listenersOf(evidence.owners).filter(({ port }) => port !== evidence.port && !evidence.isScraped(port));
}

export function isKnownToHaveMetrics({ certainty }: Listener): boolean {
  return certainty === 'sole' || certainty === 'named';
}

function isLikelier(evidence: Evidence, other: Listener): boolean {
  const { certainty, port, addressName, program } = other;
  const { target, workload, statements } = evidence;
  // A config that we do not read may well move a program from its default port.
  if (certainty === 'default' && podDeclares(workload, target.port) && hasHiddenConfig(other.process)) return false;
  if (evidence.isMentioned) return outweighsMention(evidence, other);
  if (isOwnPath(other, target.path)) return true;
  if (certainty === 'named') return target.path === '/metrics' || statements.length > 0;
  if (certainty === 'hint') return !podDeclares(workload, port) && !!addressName?.saysListen;
  if (certainty === 'default') return !program?.mayHaveOtherServers || !podDeclares(workload, target.port);
  return certainty === 'sole' || !statements.length || !podDeclares(workload, port);
}

/** Whether another server is the likelier one, even though some setting mentions the scraped port. */
function outweighsMention(evidence: Evidence, other: Listener): boolean {
  const { path, port } = evidence.target;
  const { program, process, host, certainty } = other;
  // The setting with the scraped port may be that of a relay to a server that is set to loopback.
  if (isLoopback(host) && certainty !== 'default') return false;
  if (isOwnPath(other, path) || (isKnownToHaveMetrics(other) && path === '/metrics')) return true;
  const isForSideServer = ({ label, value }: OtherSetting) =>
    value.endsWith(`:${port}`) && !value.includes('/') && (addressNameOf(label)?.server ?? 'side') === 'side';
  return !!program && !program.mayHaveOtherServers && evidence.settingsOf(process).some(isForSideServer);
}

function doubtPort(evidence: Evidence, but: string, fix: string): Outcome {
  const { via, at } = routeToPort(evidence);
  return suspect(RULES['port-in-doubt'](`${via} leads to port ${evidence.port}, but ${but}`, fix), at);
}

/** Warns where the pod's annotation names another port, which nothing scrapes. */
function annotatedElsewhere(evidence: Evidence, listener?: Listener): Outcome | undefined {
  const annotated = scrapeAnnotationsIn(evidence.workload.annotations)?.port;
  if (!annotated || annotated === evidence.port || evidence.isScraped(annotated)) return undefined;
  // The annotation says where a prober's own metrics are, and not where it probes.
  if (evidence.scrape.job.discovery.via === 'probes') return undefined;
  // Beside a server that is known to have metrics, another declared port is that of a second server.
  const hasMetrics = listener && !listener.shownBy && showsMetrics(evidence, listener);
  if (hasMetrics && podDeclares(evidence.workload, annotated)) return undefined;
  const but = `the pod's annotation prometheus.io/port says ${annotated}`;
  return doubtPort(evidence, but, `point the scrape at port ${annotated}, or correct the annotation`);
}

/** A number in a Service's annotation is a port on the pod's address, so the Service's own port leads nowhere. */
function portOfService(evidence: Evidence): Outcome | undefined {
  const { service, servicePort, workload } = evidence.target.route;
  if (evidence.scrape.endpoint.port?.number === undefined || servicePort) return undefined;
  const targetPort = service?.body.spec?.ports?.find(({ port }) => port === evidence.port)?.targetPort;
  if (!targetPort) return undefined;
  const meant = podPortOf({ targetPort }, workload) ?? targetPort;
  const but = "that is the Service's own port, and the scrape goes to the pod's address";
  return doubtPort(evidence, but, `use the pods' port, which is ${meant}`);
}

/** A pod that lists its ports seldom serves one that is neither in that list nor anywhere else in the pod. */
function neverMentioned(evidence: Evidence): Outcome | undefined {
  const ports = declaredPorts(evidence.workload).map(({ containerPort }) => containerPort);
  if (!ports.length || isInUse(evidence, evidence.port) || evidence.isMentioned) return undefined;
  const but = `the pod declares ${ports.join(', ')} and never mentions ${evidence.port}`;
  const fix = `point the scrape at the port that serves metrics, or declare port ${evidence.port} on the container`;
  return doubtPort(evidence, but, fix);
}

/** A stated port may be a typing error if the pod never mentions it, and has a metrics port that nothing scrapes. */
function mistypedPort(evidence: Evidence, { shownBy }: Listener): Outcome | undefined {
  const isLeftOut = ({ name = '', containerPort = 0 }: ContainerPort) =>
    SAYS_METRICS.test(name) && !evidence.isScraped(containerPort);
  return shownBy && declaredPorts(evidence.workload).filter(isTcp).some(isLeftOut)
    ? neverMentioned(evidence)
    : undefined;
}

/** Where a database's image and its default port agree, they outweigh a statement or an annotation. */
function portOfDatabase(evidence: Evidence, { shownBy }: Listener): Outcome | undefined {
  if (!shownBy) return undefined;
  for (const { process } of evidence.owners) {
    const { image } = process.container;
    const protocol = nativeProtocolOn(evidence.workload.spec, evidence.port, image);
    if (!protocol) continue;
    const fix = `add ${protocol.exporter ?? 'an exporter'}, and point the scrape at its port`;
    return doubtPort(evidence, `the image ${image} uses that port for ${protocol.name}, and not for HTTP`, fix);
  }
  return undefined;
}

function isInUse({ workload }: Evidence, port: number): boolean {
  return podDeclares(workload, port) || isProbed(workload, port);
}

/** The server may have moved if no setting has the scraped port, and a listen setting has a port that nothing uses. */
function movedBySetting(evidence: Evidence, { program, shownBy }: Listener): Outcome | undefined {
  if (evidence.isMentioned) return undefined;
  const isUnused = ({ port }: Listener) => !isInUse(evidence, port) && !evidence.isScraped(port);
  const counts = ({ setting, addressName }: Listener) =>
    setting.at.entry.kind !== 'ConfigMap' || addressName?.server === 'metrics';
  const moved = evidence.guessedListeners.filter((one) => isUnused(one) && counts(one));
  const isFlag = ({ setting }: Listener) => setting.name.startsWith('--');
  const byMainFlag = moved.find((one) => one.addressName?.server !== 'side' && isFlag(one));
  if (byMainFlag && shownBy !== 'nothing') return asWarning(onOtherPort(evidence, byMainFlag));
  // A known program's flag for its metrics would have been read, but its image may also accept a variable.
  const other = moved.find((one) => !program || !isFlag(one));
  return other && unsure(`${other.setting.name} names port ${other.port}, and no setting names ${evidence.port}`);
}

/** Signs that a port serves something other than metrics. A port's name proves nothing, so they raise no warning. */
function otherPurpose(evidence: Evidence, listener: Listener): Outcome | undefined {
  const { workload, port, target } = evidence;
  const { container } = listener.process;
  const name = container.ports?.find(({ containerPort }) => containerPort === port)?.name;
  const protocol = otherProtocolOn(workload.spec, { port, name, container: { image: container.image } });
  if (protocol) return unsure(`port ${port} seems to be for ${protocol.server.name}, according to ${protocol.sign}`);
  if (!listener.shownBy && protocolOnPort(port)) return unsure(`port ${port} is usually not an HTTP port`);
  if (SAYS_METRICS.test(name ?? '') || evidence.clues.some(({ path }) => path === target.path)) return undefined;

  const role = otherUseOf([listener], port);
  const hasOtherPort = container.ports?.some(({ containerPort }) => containerPort !== port);
  if (role && hasOtherPort) return unsure(`port ${port} is ${role}, and may not serve metrics too`);
  // Another container may have metrics of its own, which count against this port only if nothing scrapes them.
  const competes = ({ name = '', containerPort = 0 }: ContainerPort) =>
    SAYS_METRICS.test(name) && (declares(container, containerPort) || !evidence.isScraped(containerPort));
  const other = declaredPorts(workload).filter(isTcp).find(competes);
  return other && unsure(`port ${port} may not serve metrics, because the pod has another port named ${other.name}`);
}
