/**
 * Resolves a host as the collector's pod does, so a bare name is looked up in the collector's namespace. A name that
 * finds no Service is a fault, an external host, or a Service that the input leaves out.
 */

import { lookUp, type ServiceName, serviceNamesOf, servicePortOf, USUAL_DOMAIN } from '../../../cluster/dns';
import { theOnly } from '../../../cluster/remedy';
import type { ServiceEntry } from '../../../cluster/routes';
import { isIpAddress } from '../../../kube/address';
import { objectId } from '../../../kube/names';
import { append } from '../../../util/collections';
import { variableInField } from '../../../util/placeholder';
import { isSimilar } from '../../../util/similar-words';
import { asWarning, fail, type Outcome, PASS, SETTLE, unconfirmed, unknown } from '../../results/outcome';
import { type ClusterIndex, perIndex } from '../../scrape/cluster-index';
import { setAddress } from '../../scrape/endpoint';
import type { DiallingScrape } from '../../scrape/scrape-context';
import { writtenSpecOf } from '../../scrape/written-spec';
import { RULES } from './rules';

/** A pass with no Service means an external host. A Service with no pass means that the host may resolve elsewhere. */
interface Resolved {
  readonly outcome: Outcome;
  readonly service?: ServiceEntry;
  readonly pod?: string;
}

/** Resolvers give up on a longer chain of aliases. */
const MOST_ALIASES = 10;
/** Among more Services than this, none is searched for a typo. */
const MOST_COMPARED = 256;
/** The fields of a collector that change how its pods resolve names. */
const DNS_FIELDS = ['dnsConfig', 'hostAliases', 'host_aliases'];

const servicesByName = perIndex(({ cluster }) => {
  const byName = new Map<string, ServiceEntry[]>();
  for (const service of cluster.all('Service')) append(byName, service.name, service);
  return byName;
});

const servicesByIp = perIndex(
  ({ cluster }) => new Map(cluster.all('Service').map((one) => [one.body.spec?.clusterIP, one])),
);

export function resolve(scrape: DiallingScrape): Resolved {
  let resolved = resolveHost(scrape);
  for (let i = 0; resolved.service?.body.spec?.type === 'ExternalName'; i++) {
    const alias = resolved.service.body.spec.externalName ?? '';
    // An alias is looked up as it is written, with no search list.
    const next = serviceNamesOf(alias)[0]?.domain ? lookUp(scrape.index.cluster, alias) : undefined;
    if (i === MOST_ALIASES || (!next && (/^$|\.svc(\.|$)/.test(alias) || variableInField(alias)))) {
      return { outcome: unknown(`the input does not show where the ExternalName ${resolved.service.id} leads`) };
    }
    resolved = { ...next, outcome: resolved.outcome };
  }
  return resolved;
}

function resolveHost(scrape: DiallingScrape): Resolved {
  const { index, collector } = scrape;
  const { host } = scrape.dialled;
  const [sought] = serviceNamesOf(host);
  if (!sought) return { outcome: PASS, service: isIpAddress(host) ? servicesByIp(index).get(host) : undefined };
  const found = lookUp(index.cluster, host, collector?.account.namespace);
  if (host.endsWith('.') && !sought.domain) return { outcome: withFinalDot(scrape, sought, found?.service) };
  if (found) return { ...found, outcome: inDomain(scrape, found) };

  const namespace = sought.namespace ?? collector?.account.namespace;
  const unplaced = ifPlaced(scrape, sought, namespace);
  if (unplaced) return unplaced;
  if (namespace !== undefined) return { outcome: withoutService(scrape, sought, namespace) };
  return { outcome: unknown(`${host} is looked up in the collector's namespace`, SETTLE.collector) };
}

/** A final dot turns off the search list, which is what completes a name that lacks the cluster's domain. */
function withFinalDot(scrape: DiallingScrape, sought: ServiceName, meant?: ServiceEntry): Outcome {
  const failure = notFound(scrape, sought, "ends in a dot, so the cluster's domain is not added to it", meant);
  if (sought.domain === '') return failure;
  return meant ? asWarning(failure) : PASS;
}

function inDomain(scrape: DiallingScrape, sought: ServiceName & { service: ServiceEntry }): Outcome {
  const { domain, service } = sought;
  if (!domain || domain === USUAL_DOMAIN) return PASS;
  if (isSimilar(domain, USUAL_DOMAIN) || USUAL_DOMAIN.startsWith(domain)) {
    const text = `ends in ${domain}, but most clusters use the domain ${USUAL_DOMAIN}`;
    return asWarning(notFound(scrape, sought, text, service));
  }
  const settle = 'end the name at .svc, which resolves in any cluster';
  return unconfirmed(`the cluster's DNS domain may not be ${domain}`, settle);
}

/** The Service that the name may resolve to, where the namespace of that Service or of the collector is not known. */
function ifPlaced({ index, job, collector }: DiallingScrape, { name, pod, domain }: ServiceName, namespace?: string) {
  const namesakes = (pod && domain === undefined ? undefined : servicesByName(index).get(name)) ?? [];
  const service = namespace
    ? index.cluster.get('Service', '', namesakes[0]?.name ?? '')
    : (likeliest(namesakes, job.source.namespace) ?? namesakes[0]);
  if (!service) return undefined;
  const needs = namespace
    ? `that Service is applied to ${namespace}`
    : "the collector runs in that Service's namespace";
  const settle =
    namespace || collector ? SETTLE.namespace : 'write the host as SERVICE.NAMESPACE.svc, or pass --collector';
  return { service, pod, outcome: unknown(`the host name resolves to ${service.id} only if ${needs}`, settle) };
}

/**
 * Judges a name that finds no Service in `namespace`, and passes an external host. An error needs a name that can only
 * be inside the cluster, and either a complete input or a Service that was clearly meant.
 */
function withoutService(scrape: DiallingScrape, sought: ServiceName, namespace: string): Outcome {
  const { index, job } = scrape;
  const { name, domain } = sought;
  const isProber = job.discovery.via === 'probes';
  const isInCluster =
    sought.namespace === undefined || domain !== undefined || (isProber && namesNamespace(scrape, sought));
  const near = nearMiss(scrape, sought, namespace);
  if (!isInCluster && !near) return PASS;
  const doubt = mayBeResolved(scrape, name, namespace);
  if (doubt) return unknown(doubt);

  const text = showLack(scrape, sought, namespace) + (near ? `; the nearest is ${near.id}` : '');
  const failure = notFound(scrape, { ...sought, namespace }, text, near?.meant);
  const [{ releases }, isComplete] = [index.cluster, index.cluster.holdsAll(['Service'], namespace)];
  if (!near && !isComplete) return unknown(failure.problem.message, SETTLE.complete);
  const isSure = near?.isShort || isOfCluster(domain, isProber);
  const isPlain = near?.isPlain && !releases.some((release) => [namespace, ''].includes(release.namespace));
  return { ...(isSure && (isPlain || isComplete) ? failure : asWarning(failure)), meantFor: near && [near.id] };
}

function showLack({ collector }: DiallingScrape, sought: ServiceName, namespace: string): string {
  const looks = sought.namespace === undefined ? `is looked up in the namespace of ${collector?.id}, so it ` : '';
  return `${looks}needs a Service ${sought.name}${namespace && ` in ${namespace}`}, which is not in the input`;
}

/** The resolver also tries a name such as `nas` outside the cluster, but a prober is hardly ever such a host. */
function isOfCluster(domain: string | undefined, isProber: boolean): boolean {
  return domain === undefined ? isProber : domain === '' || domain === USUAL_DOMAIN;
}

/** Whether a name such as `web.shop` has a namespace that the input knows, or lacks one, as `web.svc` does. */
function namesNamespace({ index, collector }: DiallingScrape, { namespace = '', pod, domain }: ServiceName): boolean {
  if (pod || domain !== undefined) return domain !== undefined;
  const isKnown =
    ['svc', collector?.account.namespace].includes(namespace) || index.cluster.has('Namespace', '', namespace);
  return isKnown || index.discovery.services.in(namespace).items.length > 0;
}

/** The Service that a name seems to be meant for. One of that name in another namespace may be another copy. */
function nearMiss(scrape: DiallingScrape, sought: ServiceName, namespace: string) {
  const { index, job, dialled } = scrape;
  const { name, pod } = sought;
  const namesakes = (servicesByName(index).get(name) ?? []).slice(0, MOST_COMPARED);
  const choose = (services: readonly ServiceEntry[], isPlain: boolean, isShort = false) =>
    services[0] && { id: services[0].id, meant: likeliest(services, job.source.namespace), isPlain, isShort };
  if (sought.namespace === undefined && namesakes.length) return choose(namesakes, true, true);

  // A prober serves many jobs, whereas a Service that is scraped already is hardly the one that was meant.
  const fits = (one: ServiceEntry) =>
    (pod || servicePortOf(one, dialled.port)) && (job.discovery.via === 'probes' || !index.claims.isClaimed(one.id));
  const { items } = index.discovery.services.in(sought.namespace ?? job.source.namespace);
  const misspelt = [
    ...namesakes.filter((one) => isTypo(one.namespace, namespace)),
    ...(items.length > MOST_COMPARED ? [] : items.filter((one) => isTypo(one.name, name))),
  ];
  return (
    choose(misspelt.filter(fits), true) ?? choose(namesNamespace(scrape, sought) ? namesakes.filter(fits) : [], false)
  );
}

function likeliest(services: readonly ServiceEntry[], namespace: string): ServiceEntry | undefined {
  return theOnly(services) ?? services.find((one) => one.namespace === namespace);
}

/** Names such as `team-a` and `team-b` are two different names, and not a typo. */
function isTypo(first: string, second: string): boolean {
  return isSimilar(first, second) && ![first, second].some((one) => /-[a-z]$/.test(one));
}

function mayBeResolved({ index, collector }: DiallingScrape, name: string, namespace: string) {
  const spec = writtenSpecOf(index, collector);
  if (DNS_FIELDS.some((field) => spec[field]))
    return `${collector?.id} has DNS settings of its own, which may resolve ${name}`;
  return isMadeElsewhere(index, name, namespace) && `the cluster or an operator may create the Service ${name}`;
}

/** Operators name a Service after their object, as in `vmsingle-main`, `main-collector` and `prometheus-operated`. */
function isMadeElsewhere({ cluster, collectors }: ClusterIndex, name: string, namespace: string): boolean {
  if (/^kubernetes\.default$|^(kube-dns|.*kubelet)\.kube-system$|-operated\./.test(`${name}.${namespace}`)) return true;
  const [, prefix, owner = ''] = /^([^-]+)-(.+)/.exec(name) ?? [];
  const isOfCollector = collectors.installed.some(
    ({ entry }) =>
      entry?.namespace === namespace && (owner === entry.name || name.startsWith(`${entry.name}-collector`)),
  );
  return !!prefix && (isOfCollector || cluster.customResourcesNamed(owner).some((one) => one.namespace === namespace));
}

/** `text` completes a sentence whose subject is the host. */
function notFound(scrape: DiallingScrape, sought: ServiceName, text: string, meant?: ServiceEntry) {
  const { name, namespace = '', pod } = sought;
  const { host, at } = scrape.dialled;
  const full = meant?.namespace && `${pod ? `${pod}.` : ''}${meant.name}.${meant.namespace}.svc`;
  const choices = `write the name as ${full || 'SERVICE.NAMESPACE.svc'}, or create the Service that it names`;
  const raised = RULES['host-not-found'](`${host} ${text}`, choices, !!full && setAddress(scrape, { host: full }));
  const problem = { ...raised, absent: meant ? undefined : objectId('Service', namespace, name) };
  return { ...fail(problem, at), problem };
}
