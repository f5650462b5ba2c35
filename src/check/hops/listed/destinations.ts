/** Follows each listed target through relabeling and DNS, to a Service's pods or out of the cluster. */

import { isHeadless, routesAt, servicePortOf } from '../../../cluster/dns';
import { endpointPlace } from '../../../cluster/jobs';
import type { Place } from '../../../cluster/place';
import { theOnly } from '../../../cluster/remedy';
import type { PodRoute, ServiceEntry } from '../../../cluster/routes';
import { podPortOf } from '../../../cluster/service-clients';
import type { ListedTarget } from '../../../kinds/interfaces/scrape-kind';
import { isEveryInterface, isIpAddress, isLoopback, isTcp } from '../../../kube/address';
import { cached, gather, unique } from '../../../util/collections';
import { isKnown, showPlaceholders, variableInField } from '../../../util/placeholder';
import { fail, hasFailed, type Outcome, PASS, SETTLE, type Step, suspect, unknown, worst } from '../../results/outcome';
import { setAddress } from '../../scrape/endpoint';
import { type DiallingScrape, isReadByVmagent, type ScrapeContext } from '../../scrape/scrape-context';
import { type AnyTarget, listedLabels } from '../../scrape/target';
import { match } from '../match/match';
import { port as portHop } from '../port/port';
import { RULES as PORT_RULES } from '../port/rules';
import { connected } from '../relabel/connection';
import { type Loss, rewrite, runRules, urlOf } from '../relabel/relabel';
import { listedIn } from './list';
import { resolve } from './names';
import { RULES } from './rules';

/** What a host and port lead to. Targets with the same address share it, such as those of one prober. */
export interface Destination {
  readonly scrape: DiallingScrape;
  /** The hops `match` and `port`. */
  readonly steps: readonly Step[];
  readonly service?: ServiceEntry;
  readonly routes: readonly PodRoute[];
  readonly isOutside?: boolean;
  /** Whether the name may lead to another Service, so that a fault behind this one proves nothing. */
  readonly isInDoubt?: boolean;
}

/** A listed target that relabeling keeps, or may keep. */
export interface Listed {
  readonly target: AnyTarget;
  /** The outcome of relabeling this target. */
  readonly outcome: Outcome;
  readonly mayBeDropped: boolean;
  readonly destination: Destination;
}

export function destinationsOf(scrape: ScrapeContext): (Listed | Loss)[] {
  const byAddress = new Map<string, Destination>();
  return listedIn(scrape).map((listed) => locate(scrape, listed, byAddress));
}

/** The scrape, with the Services and pods that its targets lead to. */
export function reaching(scrape: ScrapeContext, kept: readonly Listed[]): ScrapeContext {
  const destinations = unique(kept.map(({ destination }) => destination));
  const services = unique(destinations.flatMap(({ service }) => service ?? []));
  const workloads = unique(gather(services, (service) => scrape.index.discovery.podsOf(service).workloads));
  return {
    ...scrape,
    reach: { ...scrape.reach, services, workloads },
    routes: gather(destinations, ({ routes }) => routes),
  };
}

function locate(scrape: ScrapeContext, listed: ListedTarget & { at: Place }, known: Map<string, Destination>) {
  const { job, endpoint, collector } = scrape;
  const labels = listedLabels(scrape, listed);
  const mayHave = (name: string) => !!job.discovery.selector && name.startsWith('__meta_kubernetes_');
  const last = job.kind.lastRules?.(job, endpoint, collector?.settings);
  const loss = runRules(scrape, labels, listed.address, mayHave, last);
  if (loss && !loss.isDoubt) return loss;

  const written = labels.get('__address__') ?? '';
  if (isReadByVmagent(scrape)) splitUrl(labels);
  const { address, host, port = 0 } = urlOf(labels);
  const isProber = written === endpoint.prober;
  const isAsListed = !isProber && written === listed.address;
  const at = isAsListed ? listed.at : endpointPlace(scrape, isProber ? 'prober' : 'targetRules');
  const isEditable = (isProber || isAsListed) && written === address;
  const dialled = { address, host: host.replace(/^\[(.*)\]$/, '$1'), port, at, isEditable };
  const dialling = { ...scrape, dialled };

  const unusable = unusableAddress(dialling);
  const rewritten = rewrite(scrape, labels, loss, !!unusable);
  if ('text' in rewritten) return rewritten;
  const { target: direct, outcome } = rewritten;
  const connection = connected(dialling, { ...direct, route: { ...direct.route, host: dialled.host } });
  const isDirect = connection.outcome.status === 'pass';
  const stop = (...steps: Step[]): Destination => ({ scrape: dialling, steps, routes: [] });
  const find = () => (unusable ? stop(['match', unusable]) : isDirect ? destinationOf(dialling) : stop());
  return {
    target: connection.target,
    outcome: worst([connection.outcome, outcome]),
    mayBeDropped: !!loss,
    destination: cached(known, `${address} ${port}`, find),
  };
}

/** vmagent accepts a whole URL as an address: docs.victoriametrics.com/scrape_config_examples. */
function splitUrl(labels: Map<string, string>): void {
  const [, scheme, address, path, query] =
    /^(?:(https?):\/\/)?(?:[^/@]*@)?([^/]*)(\/[^?]*)?(?:\?(.*))?$/s.exec(labels.get('__address__') ?? '') ?? [];
  const parts = { __scheme__: scheme, __address__: address, __metrics_path__: path };
  for (const [name, value] of Object.entries(parts)) if (value) labels.set(name, value);
  for (const [name, value] of new URLSearchParams(query)) labels.set(`__param_${name}`, value);
}

function unusableAddress({ dialled: { address, host, port, at } }: DiallingScrape): Outcome | undefined {
  const variable = variableInField(address);
  if (variable) return unknown(`the address has ${variable}, which is not filled in`, SETTLE.variables);
  if (!isKnown(address)) return unknown(`relabeling sends the scrape to ${showPlaceholders(address)}`);
  const isHost = address.startsWith('[') ? isIpAddress(host.replace(/%.*/, '')) : /^[\p{L}\p{N}_.-]*$/u.test(host);
  if (address && port && isHost) return undefined;
  const choices = address.includes('/')
    ? 'write only host:port in the address, and put the scheme and the path in their own fields'
    : 'write host:port, with an IPv6 address in brackets';
  return fail(RULES['address-invalid'](`"${address}" is not a valid host:port, so it cannot be scraped`, choices), at);
}

function destinationOf(scrape: DiallingScrape): Destination {
  const { host, port, address, at } = scrape.dialled;
  if (isLoopback(host) || isEveryInterface(host)) {
    return { scrape, routes: [], steps: [['match', unknown(`${address} leads to the collector's own pod`)]] };
  }
  const { outcome, service, pod } = resolve(scrape);
  const named: Step = ['match', outcome];
  if (!service) {
    const isOutside = outcome.status === 'pass' || !!outcome.isUnconfirmed;
    return { scrape, routes: [], isOutside, steps: isOutside ? [named, ['port', PASS]] : [named] };
  }
  const { workloads } = scrape.index.discovery.podsOf(service);
  const routes = routesAt(service, workloads, port, pod);
  const found = { scrape, service, routes, isInDoubt: outcome.status !== 'pass' };
  if (pod && workloads.length && !routes.length) {
    const problem = RULES['host-not-found'](
      `${host} needs a pod of ${service.id} with the host name ${pod}, and the input shows none`,
      `name a pod of a StatefulSet whose serviceName is ${service.name}, or a pod with that hostname and subdomain`,
    );
    return { ...found, steps: [named, ['match', suspect(problem, at)]] };
  }
  return { ...found, steps: [named, ...throughService(scrape, service, routes, !!pod || isHeadless(service))] };
}

/** From the Service on, the hops `match` and `port` are those of a monitor that selects only this Service. */
function throughService(scrape: DiallingScrape, service: ServiceEntry, routes: PodRoute[], isDirect: boolean): Step[] {
  const { index, job, endpoint, dialled } = scrape;
  const servicePort = isDirect ? undefined : servicePortOf(service, dialled.port);
  if (!isDirect && !servicePort && !service.defects.length) return [['port', noSuchPort(scrape, service)]];
  const { workloads, isUnplaced } = index.discovery.podsOf(service);
  const asMonitor: ScrapeContext = {
    ...scrape,
    job: { ...job, service, requirements: [], discovery: { via: 'services' } },
    endpoint: { ...endpoint, port: servicePort?.name ? { service: servicePort.name } : undefined },
    reach: { namespaces: [service.namespace], services: [service], workloads, isUnplaced, routes: [routes] },
    routes,
  };
  const matched: Step = ['match', match(asMonitor)];
  const reached = !hasFailed([matched]) && workloads.length > 0 && portHop(asMonitor);
  return reached ? [matched, ['port', reached]] : [matched];
}

function noSuchPort(scrape: DiallingScrape, service: ServiceEntry): Outcome {
  const { address, host, port, at } = scrape.dialled;
  const ports = (service.body.spec?.ports ?? []).filter(isTcp);
  const { workloads } = scrape.index.discovery.podsOf(service);
  const leading = ports.filter((one) => workloads.some((workload) => podPortOf(one, workload) === port));
  const meant = (theOnly(leading) ?? theOnly(ports))?.port;
  const numbers = unique(ports.map((one) => one.port)).join(', ');
  const asked =
    address === host ? `${address} has no port, so it goes to port ${port}` : `${address} goes to port ${port}`;
  const message = `${asked}, but ${service.id} has ${numbers || 'no TCP port'}${leading.length ? `; ${port} is the port of its pods` : ''}`;
  const choices = `use one of the Service's ports in the address, or give the Service a port ${port}`;
  // The Service's only port may well be for something else, unless the pods' port or the program shows otherwise.
  const isPlain = leading.length > 0 || address === host || scrape.job.discovery.via === 'probes';
  const remedy = !!meant && isPlain && setAddress(scrape, { port: meant });
  const outcome = fail(PORT_RULES['port-not-found'](message, choices, remedy), at);
  return { ...outcome, meantFor: [service.id] };
}
