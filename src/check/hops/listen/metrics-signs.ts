/** Whether a server has metrics for Prometheus: the evidence that it does, and the settings that suggest otherwise. */

import { isEveryInterface, isLoopback, splitHostPort } from '../../../kube/address';
import { hasHiddenConfig } from '../../../pods/config-files';
import { isTopLevel, loopbackIn, type OtherSetting, switchDoubt } from '../../../pods/guesses';
import type { Listener } from '../../../pods/listener';
import { isSetForMetrics } from '../../../pods/servers';
import { addressNameOf, isOff, listsHosts, mayKeepMetricsAway, namesMetrics } from '../../../programs/setting-names';
import { append, lazy } from '../../../util/collections';
import { POD_IP } from '../../../util/placeholder';
import { type Outcome, PASS, suspect, unconfirmed } from '../../results/outcome';
import type { Evidence } from './evidence';
import { RULES } from './rules';
import { outcomeOf, unsure } from './running';

/** A scrape passes only on a sign of metrics. A probe or a plain listen setting shows no more than an open port. */
export function hasMetrics(evidence: Evidence, listener: Listener): Outcome {
  const against = settingAgainst(evidence, listener);
  if (against) return against;
  if (showsMetrics(evidence, listener)) return PASS;
  const { scrape, workload, target } = evidence;
  const { process, port } = listener;
  if (scrape.index.statements.about(scrape.job, workload, port).some(({ guessed }) => guessed)) {
    return unconfirmed(
      `the constructs guessed that ${workload.id} serves metrics over ${target.scheme} on port ${port}, and nothing in the input confirms that`,
      `once you have seen the metrics of ${workload.id}, confirm them in its Scrape with ${target.scheme === 'https' ? 'secure: true' : `port: ${port}`}`,
    );
  }
  return unconfirmed(
    `the input does not show whether container ${process.name} of ${workload.id} serves metrics on port ${port}`,
  );
}

export function showsMetrics(evidence: Evidence, listener: Listener): boolean {
  const { certainty, program, paths, setting, shownBy, process, mayLackMetrics } = listener;
  const isShown = certainty === 'named' || (program && paths) || (!shownBy && namesMetrics(setting.name));
  if ((isShown && !mayLackMetrics) || evidence.statements.length) return true;
  const { clues, port } = evidence;
  // Charts write the annotations by habit, and the program's config decides whether there are metrics.
  const isAnnotated = listener.port === port && clues.some(({ kind, showsOpen }) => kind === 'annotation' && showsOpen);
  if (!isAnnotated || hasHiddenConfig(process)) return false;
  const isProbedLocally = clues.some(({ kind, showsOpen }) => kind === 'probe' && !showsOpen);
  return !isProbedLocally && !evidence.signsIn(process).some(({ label, value }) => mayKeepMetricsAway(label, value));
}

function settingAgainst(evidence: Evidence, listener: Listener): Outcome | undefined {
  const { process, program, dialect, obstacle } = listener;
  // Charts have a mode for debugging, in which the container only waits.
  if (/(^|\/)sleep$/.test(process.words[0] ?? '')) return unsure(`container ${process.name} only runs sleep`);
  // All the flags of a dialect are known.
  if (dialect && !dialect.isDescribedByAnnotation) return undefined;
  const settings = evidence.signsIn(process);
  const loopback = listener.port === evidence.port ? onLoopback(evidence, listener, settings) : undefined;
  // A statement overrides every sign, except a setting that has the scraped port on loopback.
  if (dialect || evidence.statements.length) return loopback?.problem && loopback;
  // A known program's file has many parts with switches of their own.
  const switched = obstacle ? undefined : switchDoubt(process, program ? settings.filter(isTopLevel) : settings);
  return loopback ?? (switched && outcomeOf(switched)) ?? needsHost(evidence, listener, settings);
}

/** A setting that may keep the server on loopback, under a name that is not known to be that of its address. */
function onLoopback({ clues }: Evidence, listener: Listener, settings: readonly OtherSetting[]): Outcome | undefined {
  const { process, port } = listener;
  if (isLoopback(listener.host) || isBoundOpenly(listener)) return undefined;
  const portsOf = lazy(() => portsByServer(settings));
  for (const setting of settings.filter(mayBeOwnAddress)) {
    const addresses = setting.value.split(',').flatMap((item) => loopbackIn(item.trim()) ?? []);
    const address = addresses.find((one) => one.port === port);
    // A URL may be the one under which the program calls itself, and a probe shows that the port is open to the node.
    if (address && !(address.isUrl && clues.some(({ kind, showsOpen }) => kind === 'probe' && showsOpen))) {
      const message = `${setting.name} has port ${port} on loopback, so container ${process.name} may not be reachable from outside its pod`;
      const choices = `if the server listens there, change the host in ${setting.name} to 0.0.0.0, or scrape through a proxy`;
      return suspect(RULES['loopback-bind'](message, choices), setting.at);
    }
    const isHost = addresses.some((one) => !one.port) && mayBeHostOf(port, setting, portsOf);
    if (address || isHost)
      return unsure(`${setting.name} may keep the server of container ${process.name} on loopback`);
  }
  return undefined;
}

const serverOf = ({ scope, label, file }: OtherSetting) => `${scope} ${file ? '' : addressNameOf(label)?.stem}`;

function portsByServer(settings: readonly OtherSetting[]): Map<string, string[]> {
  const ports = new Map<string, string[]>();
  for (const one of settings)
    if (/port/i.test(one.label) && /^\d+$/.test(one.value)) append(ports, serverOf(one), one.value);
  return ports;
}

/** Whether a setting with only a host may belong to the server on `port`. A sibling port setting decides it. */
function mayBeHostOf(port: number, setting: OtherSetting, portsOf: () => Map<string, string[]>): boolean {
  const { server = 'side', confidence, saysListen } = addressNameOf(setting.name) ?? {};
  if (server === 'metrics' || (server === 'main' && confidence !== 'none')) return true;
  return portsOf().get(serverOf(setting))?.includes(`${port}`) ?? !!saysListen;
}

/** Whether the server's own setting already decides its host, so that no other setting can move it to loopback. */
function isBoundOpenly(listener: Listener): boolean {
  const { host, setting, hostSetting, program, dialect } = listener;
  if (program && !dialect && isSetForMetrics(listener) && !listener.isHostGuessed) return true;
  // A statement with no flag for the address gives a port, and says nothing of the host.
  const isWritten = !dialect || setting.name.startsWith('--');
  const isGiven = !!hostSetting || (isWritten && !!splitHostPort(setting.value.replace(/^\w+:\/\//, '')));
  return isGiven && (isEveryInterface(host) || host === POD_IP);
}

/** A script, a list of targets or the address of a peer names what the program connects to. */
function mayBeOwnAddress({ label, file }: OtherSetting): boolean {
  return !file || (!file.path.endsWith('.sh') && !!addressNameOf(label));
}

/** Prometheus asks for the pod's address, which a server that answers only under its own names refuses. */
function needsHost(
  { clues, scrape }: Evidence,
  listener: Listener,
  settings: readonly OtherSetting[],
): Outcome | undefined {
  const lists = listener.addressName?.server === 'metrics' ? [] : settings.filter(({ label }) => listsHosts(label));
  const admitsPod = ({ value }: OtherSetting) =>
    !value || isOff(value) || value.includes(POD_IP) || /\*(?!\.)/.test(value);
  const sign = clues.find(({ headers }) => headers?.includes('host')) ?? (lists.some(admitsPod) ? undefined : lists[0]);
  const refuses = `container ${listener.process.name} may refuse a request for ${scrape.dialled?.host ?? "the pod's address"}`;
  return sign && unsure(`${refuses}, because ${sign.name} specifies a host name`);
}
