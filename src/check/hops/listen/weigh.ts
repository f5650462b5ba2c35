/** Weighs the evidence about a port. The first functions give the order, which docs/evidence.md describes. */

import { podPortOf } from '../../../cluster/service-clients';
import { declaredPorts, podDeclares } from '../../../cluster/workloads';
import { isLoopback } from '../../../kube/address';
import { SAYS_METRICS } from '../../../kube/well-known';
import { type OtherSetting, switchDoubt } from '../../../pods/guesses';
import type { Listener } from '../../../pods/listener';
import { probesOf } from '../../../pods/ports';
import { isProbed, isSetForMetrics, listenersOf } from '../../../pods/servers';
import { protocolOnPort } from '../../../programs/protocols';
import { addressNameOf } from '../../../programs/setting-names';
import { asWarning, type Outcome, suspect, unknown } from '../../results/outcome';
import { type Evidence, scrapeAnnotationsIn } from './evidence';
import { withGuards } from './guards';
import { RULES } from './rules';
import { outcomeOf, unsure } from './running';
import { bySettingsAlone, isOwnPath, onOtherPort, otherUseOf, outermost, routeToPort } from './wrong-port';

/** The server on the port, or else the outcome that says why there may be none. */
export function weigh(evidence: Evidence): Listener | Outcome {
  const { readings, port } = evidence;
  // Sidecars often share an image, so a default counts only in a container that may own the port.
  const counts = ({ certainty, process }: Listener) =>
    certainty !== 'default' || evidence.owners.some((one) => one.process === process);
  const configured = outermost(listenersOf(readings).filter((one) => one.port === port && counts(one)));
  if (configured && isSetForMetrics(configured)) return withGuards(evidence, configured);
  const refuted = configured ? undefined : refutation(evidence);
  if (refuted) return refuted;

  const guess = outermost(evidence.guessedListeners.filter((one) => one.port === port));
  const listener = configured ? withGuessedHost(configured, guess) : (guess ?? fromClues(evidence));
  if (!listener) return withoutServer(evidence);
  return contradiction(evidence, listener) ?? withGuards(evidence, listener);
}

/** A setting of the same container may move a program's default server to another host. */
function withGuessedHost(listener: Listener, guess: Listener | undefined): Listener {
  if (listener.certainty !== 'default' || listener.hostSetting || guess?.process !== listener.process) return listener;
  const { host, setting, hostSetting, isHostGuessed } = guess;
  return { ...listener, host, setting, hostSetting, isHostGuessed, certainty: 'hint' };
}

/** The server that a statement, a probe or an annotation shows. */
function fromClues({ clues, owners, workload, port }: Evidence): Listener | undefined {
  const clue = clues.find(({ showsOpen }) => showsOpen);
  const process = clue?.process ?? owners[0]?.process;
  if (!clue || !process) return undefined;
  const { kind, name, at } = clue;
  const assumption = `the server on port ${port} of ${workload.id} has metrics, going by ${name}`;
  return {
    process,
    host: '',
    port,
    setting: { name, value: '', at },
    certainty: 'hint',
    isFromClue: true,
    assumptions: kind === 'statement' ? [] : [assumption],
  };
}

/** No known setting puts a server on the port. This gives the outcome if the settings also rule out weaker evidence. */
function refutation(evidence: Evidence): Outcome | undefined {
  const { owners, statements, port } = evidence;
  const outcome = bySettingsAlone(evidence);
  if (!statements.length) {
    const isUnread = owners.some(({ obstacle, off, listeners }) => obstacle || (off && !listeners.length));
    return outcome.status === 'fail' || isUnread ? outcome : undefined;
  }
  if (outcome.status !== 'fail') return undefined;
  // A statement may add a second server, unless the server that is known to have the metrics goes unscraped.
  const isSecondServer =
    outcome.problem?.rule.id === RULES['wrong-port'].id && !unscrapedListenersOf(evidence).some(isKnownToHaveMetrics);
  return isSecondServer && !otherUseOf(owners, port) ? undefined : outcome;
}

/** The outcome where nothing at all shows a server on the port. */
function withoutServer(evidence: Evidence): Outcome {
  return (
    likelierServer(evidence) ??
    portOfService(evidence) ??
    annotatedElsewhere(evidence) ??
    neverMentioned(evidence) ??
    unconfirmedGuess(evidence) ??
    bySettingsAlone(evidence)
  );
}

/** Why a server that only weak evidence shows may not be there, or may have no metrics. */
function contradiction(evidence: Evidence, listener: Listener): Outcome | undefined {
  const likelier = likelierServer(evidence, listener);
  if (likelier || evidence.statements.length) return likelier;
  return (
    annotatedElsewhere(evidence, listener) ??
    movedBySetting(evidence, listener) ??
    otherPurpose(evidence, listener) ??
    seemsSwitchedOff(evidence, listener)
  );
}

// The rest of this file is the signs that speak against metrics on the scraped port. None of them fails a scrape.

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

/** The owners' servers on other ports, which may have been overlooked, as nothing scrapes them. */
function unscrapedListenersOf(evidence: Evidence): Listener[] {
  return listenersOf(evidence.owners).filter(({ port }) => port !== evidence.port && !evidence.isScraped(port));
}

function isKnownToHaveMetrics({ certainty }: Listener): boolean {
  return certainty === 'sole' || certainty === 'named';
}

function isLikelier(evidence: Evidence, other: Listener): boolean {
  const { certainty, port, addressName, program } = other;
  const { target, workload, statements } = evidence;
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
  // Beside a server that is known to have metrics, another declared port is that of a second server.
  const hasMetrics = listener && !listener.isFromClue && isForMetrics(evidence, listener);
  if (hasMetrics && podDeclares(evidence.workload, annotated)) return undefined;
  const but = `the pod's annotation prometheus.io/port says ${annotated}`;
  return doubtPort(evidence, but, `point it at port ${annotated}, or correct the annotation`);
}

/** A number in a Service's annotation is a port on the pod's address, so the Service's own port leads nowhere. */
function portOfService(evidence: Evidence): Outcome | undefined {
  const { service, servicePort, workload } = evidence.target.route;
  if (evidence.scrape.endpoint.port?.number === undefined || servicePort) return undefined;
  const targetPort = service?.body.spec?.ports?.find(({ port }) => port === evidence.port)?.targetPort;
  if (!targetPort) return undefined;
  const meant = podPortOf({ targetPort }, workload) ?? targetPort;
  const but = "that is the Service's own port, and the scrape goes to the pod's address";
  return doubtPort(evidence, but, `set it to ${meant}, the pods' port`);
}

/** A pod that lists its ports seldom serves one that is neither in that list nor anywhere else in the pod. */
function neverMentioned(evidence: Evidence): Outcome | undefined {
  const ports = declaredPorts(evidence.workload).map(({ containerPort }) => containerPort);
  if (!ports.length || isInUse(evidence, evidence.port) || evidence.isMentioned) return undefined;
  const but = `the pod declares ${ports.join(', ')} and mentions that one nowhere`;
  return doubtPort(evidence, but, 'point it at the port that serves metrics, or declare this one on its container');
}

function isInUse({ workload }: Evidence, port: number): boolean {
  return podDeclares(workload, port) || isProbed(workload, port);
}

function unconfirmedGuess({ scrape, workload, target: { port, scheme } }: Evidence): Outcome | undefined {
  if (!scrape.index.statements.about(scrape.job, workload, port).some(({ guessed }) => guessed)) return undefined;
  return unknown(
    `the constructs guessed that ${workload.id} serves metrics over ${scheme} on port ${port}, and nothing confirms it`,
    `if it does, say so with ${scheme === 'https' ? 'secure: true' : `port: ${port}`}`,
  );
}

/** The server may have moved if no setting has the scraped port, and a listen setting has a port that nothing uses. */
function movedBySetting(evidence: Evidence, { program }: Listener): Outcome | undefined {
  if (evidence.isMentioned) return undefined;
  const isUnused = ({ port }: Listener) => !isInUse(evidence, port) && !evidence.isScraped(port);
  const counts = ({ setting, addressName }: Listener) =>
    setting.at.entry.kind !== 'ConfigMap' || addressName?.server === 'metrics';
  const moved = evidence.guessedListeners.filter((one) => isUnused(one) && counts(one));
  const isFlag = ({ setting }: Listener) => setting.name.startsWith('--');
  const byMainFlag = moved.find((one) => one.addressName?.server !== 'side' && isFlag(one));
  if (byMainFlag) return asWarning(onOtherPort(evidence, byMainFlag));
  // A known program's flag for its metrics would have been read, but its image may take a variable for them.
  const other = moved.find((one) => !program || !isFlag(one));
  return other && unsure(`${other.setting.name} names port ${other.port}, and no setting names ${evidence.port}`);
}

/** Whether the evidence says that the port has metrics, and not only that it is open. */
function isForMetrics({ clues }: Evidence, listener: Listener): boolean {
  if (clues.some(({ kind, showsOpen, path }) => (kind === 'probe' ? !!path : showsOpen))) return true;
  return listener.addressName ? listener.addressName.server === 'metrics' : !listener.isFromClue;
}

/** Signs that an open port is there for something else. A port's name proves nothing, so they raise no warning. */
function otherPurpose(evidence: Evidence, listener: Listener): Outcome | undefined {
  if (isForMetrics(evidence, listener)) return undefined;
  const { process, port, isFromClue } = listener;
  const role = otherUseOf([listener], port);
  if (role) return unsure(`port ${port} is ${role}, and nothing says that it has metrics too`);
  const isGrpc = probesOf(process.container).some((probe) => probe.port === port && probe.isGrpc);
  if ((isGrpc || protocolOnPort(port)) && !isFromClue) return unsure(`port ${port} seems not to be one for HTTP`);
  const named = declaredPorts(process.workload).filter(({ name = '' }) => SAYS_METRICS.test(name));
  if (named.some(({ containerPort }) => containerPort === port)) return undefined;
  const other = named.find(({ containerPort = 0 }) => !evidence.isScraped(containerPort));
  return other && unsure(`nothing says that port ${port} has metrics, and the pod has a port ${other.name}`);
}

/** A known program's data tells which keys of its file are switches, so those are guessed only for other programs. */
function seemsSwitchedOff(evidence: Evidence, { process, program, obstacle }: Listener): Outcome | undefined {
  const doubt = obstacle ? undefined : switchDoubt(process, program ? [] : evidence.settingsOf(process));
  return doubt && outcomeOf(doubt);
}
