/** Whether the host that a server binds can be reached from outside its pod. */

import { type Remedy, risking, type Ways } from '../../../cluster/remedy';
import type { ServiceEntry } from '../../../cluster/routes';
import { podPortOf } from '../../../cluster/service-clients';
import { declaredPorts, type Workload } from '../../../cluster/workloads';
import { isEveryInterface, isLoopback, joinHostPort } from '../../../kube/address';
import { mentionsAnywhere } from '../../../pods/config-files';
import type { ContainerReading } from '../../../pods/container-readings';
import { guessListeners } from '../../../pods/guesses';
import { exits, type Listener } from '../../../pods/listener';
import { listenersOf, outerEndOf } from '../../../pods/servers';
import { changeSetting } from '../../../pods/setting-changes';
import { gather } from '../../../util/collections';
import { POD_IP, showPlaceholders } from '../../../util/placeholder';
import { fail, type Outcome, PASS, suspect, unknown } from '../../results/outcome';
import { type ClusterIndex, perIndex } from '../../scrape/cluster-index';
import { waysTo } from '../port/remedies';
import type { Evidence } from './evidence';
import { RULES } from './rules';
import { outcomeOf } from './running';

export function reachable(evidence: Evidence, listener: Listener): Outcome {
  const { process, host, port, setting, hostSetting, dialect } = listener;
  if (isEveryInterface(host) || host === POD_IP) return PASS;
  const { at } = hostSetting ?? setting;
  if (host === '*' && dialect?.hasGoMetrics) {
    const text = 'Go treats the host * as a DNS name';
    const fix = 'use another host in the address, or leave the host out';
    return outcomeOf(exits(process, at, text, fix, bindingAll(listener)));
  }
  const binds = `container ${process.name} binds`;
  if (!isLoopback(host)) return unknown(`${binds} ${showPlaceholders(host)}, which may not be the pod's address`);
  const address = joinHostPort(host, port);
  const relay = process.workload.spec.hostNetwork ? relaysOf(evidence.scrape.index).get(port) : undefined;
  if (relay) return unknown(`${binds} ${address}, and ${relay.id} may relay the node's port to that address`);

  const isDefault = listener.certainty === 'default' && !hostSetting;
  const { choices, remedy } = waysToReach(evidence, listener);
  const message = `${binds} ${address}${isDefault ? ' by default' : ''}, which nothing outside the pod can reach`;
  const problem = RULES['loopback-bind'](message, choices, remedy);
  return isDefault || listener.isHostGuessed ? suspect(problem, at) : fail(problem, at);
}

/** The workloads on the host's network, by port. They share its loopback address, so one can pass a port on to another. */
const relaysOf = perIndex(({ workloads, containers }) => {
  const byPort = new Map<number, Workload>();
  for (const workload of workloads.filter(({ spec }) => spec.hostNetwork)) {
    for (const port of openPortsOf(workload, containers.of(workload))) byPort.set(port, workload);
  }
  return byPort;
});

/** The ports that a workload seems to listen on, and is not known to bind on loopback. */
function openPortsOf(workload: Workload, readings: readonly ContainerReading[]): number[] {
  const hints = gather(readings, ({ process, otherSettings }) => guessListeners(process, otherSettings()));
  const listeners = [...listenersOf(readings), ...hints];
  const bound = listeners.filter(({ host, certainty }) => !isLoopback(host) && certainty !== 'default');
  const words = gather(readings, ({ process }) => process.words);
  const inWords = words.flatMap((word) => /listen:(\d+)/i.exec(word)?.[1] ?? []).map(Number);
  const isOnLoopback = (port: number) => listeners.some((one) => one.port === port && isLoopback(one.host));
  const declared = declaredPorts(workload).map(({ containerPort = 0 }) => containerPort);
  return [...bound.map(({ port }) => port), ...inWords, ...declared.filter((port) => !isOnLoopback(port))];
}

/** A server is often on loopback to keep others out. If the pod shows that, not even an unsafe fix opens the server. */
function waysToReach(evidence: Evidence, listener: Listener): Ways {
  const { process, port, setting, needsToken, loopbackFix } = listener;
  const { scrape, target, workload, readings } = evidence;
  const proxy = outerEndOf(readings, listener);
  if (proxy !== listener) {
    const { remedy } = waysTo(scrape, target, proxy);
    return { choices: `scrape port ${proxy.port}, where container ${proxy.process.name} proxies the metrics`, remedy };
  }
  if (loopbackFix) return { choices: loopbackFix };
  const remedy = bindingAll(listener);
  const neighbour = readings.find((one) => one.process !== process && mentionsAnywhere(one.process, port));
  const objection = [
    neighbour && `bypasses container ${neighbour.process.name}`,
    workload.spec.hostNetwork && "exposes the port on the node's network",
    /admin|debug|pprof/i.test(setting.name) && 'exposes more than the metrics',
  ].find(Boolean);
  if (objection && !needsToken?.value) {
    return { choices: `scrape through a proxy, or ${remedy.text}, although that ${objection}` };
  }
  const choices = 'bind every interface, or scrape through a proxy';
  return { choices, remedy: risking(remedy, riskOfOpening(scrape.index, listener)) };
}

/** Binds every interface. Some programs refuse an address with no host, so only a Go program's host is left out. */
function bindingAll({ process, host, port, setting, hostSetting, dialect }: Listener): Remedy {
  if (hostSetting) return changeSetting(process, hostSetting, '0.0.0.0', host);
  return changeSetting(process, setting, `${dialect?.hasGoMetrics ? '' : '0.0.0.0'}:${port}`, joinHostPort(host, port));
}

/** The risk of binding every interface. There is none if only the metrics are exposed, and only inside the cluster. */
export function riskOfOpening(index: ClusterIndex, listener: Listener): string | undefined {
  const { process, port, hasMetricsAlone } = listener;
  const outsiders = outsidersOf(index, process.workload, port);
  const neighbour = process.workload.containers.find((container) => container !== process.container);
  const doubts = [
    !hasMetricsAlone && 'the port may serve more than metrics',
    neighbour && `container ${neighbour.name} may be meant to guard the port`,
  ].filter(Boolean);
  const opens = `opens port ${port} of container ${process.name} to ${outsiders ?? 'other pods'}`;
  return doubts.length ? `${opens}, though ${doubts.join(' and ')}` : outsiders && opens;
}

/** Who reaches a port of the pods from outside the cluster, if anybody does. */
function outsidersOf({ clients }: ClusterIndex, workload: Workload, port: number): string | undefined {
  const hasHostPort = declaredPorts(workload).some(({ containerPort, hostPort }) => hostPort && containerPort === port);
  if (hasHostPort || workload.spec.hostNetwork) return "the node's network";
  const leadsInFromOutside = (service: ServiceEntry) =>
    service.body.spec?.ports?.some((one) => podPortOf(one, workload) === port && clients.leavesCluster(service, one));
  const outer = clients.servicesOf(workload).find(leadsInFromOutside);
  return outer && `the clients of ${outer.id} outside the cluster`;
}
