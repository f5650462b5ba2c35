/** Resolves a host as the collector's pod does. docs/rules.md states these rules, under "Addresses and probers". */

import { lookUp, type ServiceName, serviceNamesOf, USUAL_DOMAIN } from '../../../cluster/dns';
import type { ServiceEntry } from '../../../cluster/routes';
import { isIpAddress } from '../../../kube/address';
import { variableInField } from '../../../util/placeholder';
import { isSimilar } from '../../../util/similar-words';
import { asWarning, type Outcome, PASS, SETTLE, unconfirmed, unknown } from '../../results/outcome';
import { perIndex } from '../../scrape/cluster-index';
import type { DiallingScrape } from '../../scrape/scrape-context';
import { likeliest, notFound, servicesByName, withoutService } from './missing';

/** A host that passes and has no Service is outside the cluster. With a Service and a doubt, it may not lead there. */
interface Resolved {
  readonly outcome: Outcome;
  readonly service?: ServiceEntry;
  readonly pod?: string;
}

/** Resolvers give up on a longer chain of aliases. */
const MOST_ALIASES = 10;

const servicesByIp = perIndex(
  ({ cluster }) => new Map(cluster.all('Service').map((one) => [one.body.spec?.clusterIP, one])),
);

export function resolve(scrape: DiallingScrape): Resolved {
  let resolved = resolveHost(scrape);
  for (let i = 0; resolved.service?.body.spec?.type === 'ExternalName'; i++) {
    const alias = resolved.service.body.spec.externalName ?? '';
    // An alias is looked up as it stands, with no search list.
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
    return asWarning(notFound(scrape, sought, `ends in ${domain}, and most clusters have ${USUAL_DOMAIN}`, service));
  }
  const settle = 'end the name at .svc, which any cluster completes';
  return unconfirmed(`nothing shows that the cluster's domain is ${domain}`, settle);
}

/** The Service that the name finds if the namespaces that the input leaves open turn out to fit. */
function ifPlaced({ index, job, collector }: DiallingScrape, { name, pod, domain }: ServiceName, namespace?: string) {
  const namesakes = (pod && domain === undefined ? undefined : servicesByName(index).get(name)) ?? [];
  const service = namespace
    ? index.cluster.get('Service', '', namesakes[0]?.name ?? '')
    : (likeliest(namesakes, job.source.namespace) ?? namesakes[0]);
  if (!service) return undefined;
  const needs = namespace ? `it is applied to ${namespace}` : 'the collector runs in its namespace';
  const settle = namespace || collector ? SETTLE.namespace : 'write it as SERVICE.NAMESPACE.svc, or pass --collector';
  return { service, pod, outcome: unknown(`the name finds ${service.id} only if ${needs}`, settle) };
}
