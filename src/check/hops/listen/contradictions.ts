/** What speaks against a server on the scraped port. */

import { declaredPorts, podDeclares } from '../../../cluster/workloads';
import { isLoopback } from '../../../kube/address';
import { SAYS_METRICS } from '../../../kube/well-known';
import { mentionsAnywhere } from '../../../pods/config-files';
import { isTopLevel, type OtherSetting, switchDoubt } from '../../../pods/guesses';
import type { Listener } from '../../../pods/listener';
import { probesOf } from '../../../pods/ports';
import { outermost } from '../../../pods/servers';
import { serverOnPort } from '../../../programs/protocols';
import { addressNameOf, turnsMetricsOff } from '../../../programs/setting-names';
import { gather } from '../../../util/collections';
import { asWarning, type Outcome, SETTLE, suspect, unknown } from '../../results/outcome';
import { type Evidence, scrapeAnnotationsIn } from './evidence';
import { outcomeOf } from './obstacles';
import { portInDoubt, wrongPort } from './rules';
import { isOwnPath, noListener, onOtherPort, otherUseOf, portPlace, showRoute } from './wrong-port';

/** Why no weaker evidence can count, where no known setting puts a server on the port. */
export function refutation(evidence: Evidence): Outcome | undefined {
  const { scrape, target, readings, owners, statements } = evidence;
  const outcome = noListener(scrape, target, readings);
  if (!statements.length) {
    const isUnread = owners.some(({ obstacle, off, listeners }) => obstacle || (off && !listeners.length));
    return outcome.status === 'fail' || isUnread ? outcome : undefined;
  }
  if (outcome.status !== 'fail') return undefined;
  // A statement may add a second server, unless the one that is known to have the metrics goes unscraped.
  const isSecondServer = outcome.problem?.rule.id === wrongPort.id && !unscrapedOf(evidence).some(hasTheMetrics);
  return isSecondServer && !owners.some(({ process }) => otherUseOf(process, target.port)) ? undefined : outcome;
}

function hasTheMetrics({ certainty }: Listener): boolean {
  return certainty === 'sole' || certainty === 'named';
}

/** The outcome where nothing at all shows a server on the port. */
export function unsupported(evidence: Evidence): Outcome {
  const { scrape, target, readings } = evidence;
  return (
    likelierServer(evidence) ??
    portOfService(evidence) ??
    annotatedElsewhere(evidence) ??
    neverMentioned(evidence) ??
    unconfirmedGuess(evidence) ??
    noListener(scrape, target, readings)
  );
}

function unconfirmedGuess({ scrape, target: { route, port, scheme } }: Evidence): Outcome | undefined {
  if (!scrape.index.statements.about(scrape.job, route.workload, port).some(({ guessed }) => guessed)) return undefined;
  return unknown(
    `the constructs guessed that ${route.workload.id} serves metrics over ${scheme} on port ${port}, and nothing confirms it`,
    `if it does, say so with ${scheme === 'https' ? 'secure: true' : `port: ${port}`}`,
  );
}

/** Why a server that only weak evidence shows may not be there, or may have no metrics. */
export function contradiction(evidence: Evidence, listener: Listener): Outcome | undefined {
  const likelier = likelierServer(evidence, listener);
  if (likelier || evidence.statements.length) return likelier;
  return (
    annotatedElsewhere(evidence, listener) ??
    movedSetting(evidence, listener) ??
    (isForMetrics(evidence, listener) ? undefined : otherPurpose(evidence, listener)) ??
    (listener.obstacle ? undefined : switchedOff(evidence, listener))
  );
}

function switchedOff(evidence: Evidence, { process, program }: Listener): Outcome | undefined {
  const inCommand = switchDoubt(process);
  if (inCommand) return outcomeOf(inCommand);
  const isOff = (one: OtherSetting) => !!one.file && isTopLevel(one) && turnsMetricsOff(one.label, one.value);
  const off = program ? undefined : evidence.settingsOf(process).find(isOff);
  return off && unknown(`${off.name} seems to turn off the metrics of container ${process.name}`);
}

/** The owners' servers on other ports. One that is scraped too was not overlooked. */
function unscrapedOf(evidence: Evidence): Listener[] {
  const all = gather(evidence.owners, ({ listeners }) => listeners);
  return all.filter(({ port }) => port !== evidence.target.port && !evidence.isScraped(port));
}

function isDeclared({ target }: Evidence, port: number): boolean {
  return podDeclares(target.route.workload, port);
}

/** Whether the pod declares a port, or probes it. */
function isInUse(evidence: Evidence, port: number): boolean {
  const probes = gather(evidence.readings, ({ process }) => probesOf(process.container));
  return isDeclared(evidence, port) || probes.some((probe) => probe.port === port);
}

function isMentioned({ owners, target }: Evidence): boolean {
  return owners.some(({ process }) => mentionsAnywhere(process, target.port));
}

/** A warning, where a server on another port seems to be the one that was meant. */
function likelierServer(evidence: Evidence, listener?: Listener): Outcome | undefined {
  const { scrape, target, owners } = evidence;
  if (listener?.addressName?.server === 'metrics') return undefined;
  // A program's own servers do not compete, and nor do those of two containers.
  const competes = ({ process, program }: Listener) =>
    !listener || (process === listener.process && !(program && program === listener.program));
  const likelier = outermost(unscrapedOf(evidence).filter((other) => competes(other) && isLikelier(evidence, other)));
  return likelier && asWarning(onOtherPort(scrape, target, owners, likelier));
}

function isLikelier(evidence: Evidence, listener: Listener): boolean {
  const { certainty, host, port, addressName, program } = listener;
  const { target, statements } = evidence;
  // A setting with this port may be that of a relay to a server that is set to loopback.
  const mayBeRelayed = isLoopback(host) && certainty !== 'default';
  if (isMentioned(evidence)) return !mayBeRelayed && outweighsMention(evidence, listener);
  if (isOwnPath(listener, target.path)) return true;
  if (certainty === 'named') return target.path === '/metrics' || statements.length > 0;
  if (certainty === 'hint') return !isDeclared(evidence, port) && !!addressName?.saysListen;
  if (certainty === 'default') return !program?.mayHaveOtherServers || !isDeclared(evidence, target.port);
  return certainty === 'sole' || !statements.length || !isDeclared(evidence, port);
}

/** Where some setting has the scraped port, another server needs the very path, or a program with no other metrics. */
function outweighsMention(evidence: Evidence, listener: Listener): boolean {
  const { path, port } = evidence.target;
  const { program, process } = listener;
  if (isOwnPath(listener, path) || (hasTheMetrics(listener) && path === '/metrics')) return true;
  const isForOtherServer = ({ label, value }: OtherSetting) =>
    value.endsWith(`:${port}`) && !value.includes('/') && (addressNameOf(label)?.server ?? 'side') === 'side';
  return !!program && !program.mayHaveOtherServers && evidence.settingsOf(process).some(isForOtherServer);
}

function annotatedElsewhere(evidence: Evidence, listener?: Listener): Outcome | undefined {
  const { scrape, target } = evidence;
  const annotated = scrapeAnnotationsIn(target.route.workload.annotations)?.port;
  if (!annotated || annotated === target.port || evidence.isScraped(annotated)) return undefined;
  // Beside a server that is known to have metrics, a declared port is that of a second one.
  const isKnown = listener && !listener.isFromClue && isForMetrics(evidence, listener);
  if (isKnown && isDeclared(evidence, annotated)) return undefined;
  const problem = portInDoubt({
    via: showRoute(scrape, target),
    port: target.port,
    but: `the pod's annotation prometheus.io/port says ${annotated}`,
    fix: `point it at port ${annotated}, or correct the annotation`,
  });
  return suspect(problem, portPlace(scrape, target));
}

/** A number in a Service's annotation goes on the pod's address, so the Service's own port leads nowhere. */
function portOfService({ scrape, target }: Evidence): Outcome | undefined {
  const { route, port } = target;
  if (scrape.endpoint.port?.number === undefined || route.servicePort) return undefined;
  const targetPort = route.service?.body.spec?.ports?.find((one) => one.port === port)?.targetPort;
  if (!targetPort) return undefined;
  const meant = declaredPorts(route.workload).find(({ name }) => name === targetPort)?.containerPort ?? targetPort;
  const but = "that is the Service's own port, and the scrape goes to the pod's address";
  const problem = portInDoubt({
    via: showRoute(scrape, target),
    port,
    but,
    fix: `set it to ${meant}, the pods' port`,
  });
  return suspect(problem, portPlace(scrape, target));
}

/** A pod that lists its ports seldom leaves out one that it serves, and names it nowhere else either. */
function neverMentioned(evidence: Evidence): Outcome | undefined {
  const { scrape, target } = evidence;
  const ports = declaredPorts(target.route.workload).map(({ containerPort }) => containerPort);
  if (!ports.length || isInUse(evidence, target.port) || isMentioned(evidence)) return undefined;
  const problem = portInDoubt({
    via: showRoute(scrape, target),
    port: target.port,
    but: `the pod declares ${ports.join(', ')} and mentions that one nowhere`,
    fix: 'point it at the port that serves metrics, or declare this one on its container',
  });
  return suspect(problem, portPlace(scrape, target));
}

/** The server may have moved: no setting has this port, and a listen setting has one that the pod does not use. */
function movedSetting(evidence: Evidence, { program }: Listener): Outcome | undefined {
  const { scrape, target, owners } = evidence;
  if (isMentioned(evidence)) return undefined;
  const isAstray = ({ port }: Listener) => !isInUse(evidence, port) && !evidence.isScraped(port);
  const counts = ({ setting, addressName }: Listener) =>
    setting.at.entry.kind !== 'ConfigMap' || addressName?.server === 'metrics';
  const moved = evidence.otherListeners().filter((one) => isAstray(one) && counts(one));
  const isFlag = ({ setting }: Listener) => setting.name.startsWith('--');
  const sure = moved.find((one) => one.addressName?.server !== 'side' && isFlag(one));
  if (sure) return asWarning(onOtherPort(scrape, target, owners, sure));
  // A known program's flag for its metrics would have been read. Its image may take a variable for them, though.
  const one = moved.find((other) => !program || !isFlag(other));
  if (!one) return undefined;
  return unknown(`${one.setting.name} names port ${one.port}, and no setting names ${target.port}`, SETTLE.dialect);
}

/** Whether the evidence says more than that the port is open. */
function isForMetrics({ clues }: Evidence, listener: Listener): boolean {
  if (clues.some(({ kind, showsOpen, path }) => (kind === 'probe' ? !!path : showsOpen))) return true;
  return listener.addressName ? listener.addressName.server === 'metrics' : !listener.isFromClue;
}

/** Signs that an open port is there for something else. A port's name proves nothing, so they raise no warning. */
function otherPurpose(evidence: Evidence, { process, port, isFromClue }: Listener): Outcome | undefined {
  const role = otherUseOf(process, port);
  if (role) return unknown(`port ${port} is ${role}, and nothing says that it has metrics too`, SETTLE.dialect);
  const isGrpc = probesOf(process.container).some((probe) => probe.port === port && probe.isGrpc);
  if ((isGrpc || serverOnPort(port)) && !isFromClue)
    return unknown(`port ${port} seems not to be one for HTTP`, SETTLE.dialect);
  const named = declaredPorts(process.workload).filter(({ name = '' }) => SAYS_METRICS.test(name));
  if (named.some(({ containerPort }) => containerPort === port)) return undefined;
  const other = named.find(({ containerPort = 0 }) => !evidence.isScraped(containerPort));
  return (
    other && unknown(`nothing says that port ${port} has metrics, and the pod has a port ${other.name}`, SETTLE.dialect)
  );
}
