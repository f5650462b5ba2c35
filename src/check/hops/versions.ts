/** What a hop gives, whatever it finds, if Prometheus is older than the behaviour that the hop models. */

import { endpointPlace } from '../../cluster/jobs';
import { leadsToPod, type PodRoute, type Route } from '../../cluster/routes';
import { declares } from '../../kube/containers';
import { fieldName, isListed } from '../../prometheus/job';
import { isOlder } from '../../prometheus/values';
import { fail, type Outcome, unknown } from '../results/outcome';
import type { Hop } from '../results/report';
import { attachesNodes, discoveryRoleOf, rulesIn, type ScrapeContext } from '../scrape/scrape-context';
import { RULES } from './port/rules';

interface Feature {
  readonly name: string;
  readonly hop: Hop;
  /** The version of Prometheus that brought it. */
  readonly since: readonly [major: number, minor: number];
  isUsed(scrape: ScrapeContext): unknown;
}

function labelFeature(pattern: RegExp, name: string, since: Feature['since']): Feature {
  return { name, hop: 'relabel', since, isUsed: (scrape) => readsLabel(scrape, pattern) };
}

function readsLabel(scrape: ScrapeContext, pattern: RegExp): boolean {
  return rulesIn(scrape, 'targetRules').some(({ sourceLabels = [], targetLabel = '' }) =>
    [...sourceLabels, targetLabel].some((used) => pattern.test(used)),
  );
}

const FEATURES: readonly Feature[] = [
  { name: 'the labels by which a selector tests presence', hop: 'match', since: [2, 9], isUsed: () => true },
  {
    name: 'discovery through the EndpointSlices of discovery.k8s.io/v1',
    hop: 'discover',
    since: [2, 35],
    isUsed: (scrape) => discoveryRoleOf(scrape) === 'endpointslice',
  },
  { name: 'node metadata for pods', hop: 'discover', since: [2, 35], isUsed: attachesNodes },
  {
    name: 'node metadata for Services',
    hop: 'discover',
    since: [2, 37],
    isUsed: (scrape) => scrape.job.discovery.via === 'services' && attachesNodes(scrape),
  },
  labelFeature(/^__meta_kubernetes_endpoint_(node_name|hostname)$/, "an endpoint's node and host name", [2, 10]),
  labelFeature(/^__meta_kubernetes_endpoints_label/, 'the labels of Endpoints', [2, 25]),
  labelFeature(/^__scrape_(interval|timeout)__$/, 'the interval and timeout as labels', [2, 30]),
  labelFeature(/^__meta_kubernetes_pod_container_image$/, "a container's image as a label", [2, 38]),
  labelFeature(
    /^__meta_kubernetes_endpoint(s_annotation|slice_(label|annotation))/,
    'the metadata of endpoints',
    [2, 46],
  ),
  labelFeature(/^__meta_kubernetes_endpointslice_endpoint_(node_name|zone)$/, "an endpoint's node and zone", [2, 52]),
  labelFeature(/^__meta_kubernetes_pod_container_id$/, "a container's id as a label", [2, 42]),
  {
    name: "the labels of init containers among a Service's targets",
    hop: 'relabel',
    since: [3, 0],
    isUsed: (scrape) =>
      scrape.job.discovery.via === 'services' &&
      (readsLabel(scrape, /^__meta_kubernetes_pod_container_init$/) ||
        (scrape.routes.some(isOfInitContainer) &&
          readsLabel(scrape, /^(container$|__meta_kubernetes_pod_container_)/))),
  },
  {
    name: 'followRedirects',
    hop: 'listen',
    since: [2, 26],
    isUsed: ({ endpoint }) => endpoint.followRedirects === false,
  },
  { name: 'tlsConfig.maxVersion', hop: 'tls', since: [2, 41], isUsed: ({ endpoint }) => endpoint.tls?.maxVersion },
  { name: 'tlsConfig.minVersion', hop: 'tls', since: [2, 35], isUsed: ({ endpoint }) => endpoint.tls?.minVersion },
  {
    name: 'authorization',
    hop: 'auth',
    since: [2, 26],
    isUsed: ({ endpoint, scrapeClass }) =>
      (endpoint.credentials && fieldName(endpoint, 'credentials') === 'authorization') || scrapeClass?.credentials,
  },
];

/** The outcome for a scrape that uses a feature at this hop which the collector's version of Prometheus lacks. */
export function versionGap(scrape: ScrapeContext, hop: Hop): Outcome | undefined {
  const version = scrape.collector?.settings.imageVersion ?? scrape.collector?.settings.version;
  if (!version || (isListed(scrape.job.discovery.via) && /^(discover|match|port)$/.test(hop))) return undefined;
  if (hop === 'port') return unseenInitContainers(scrape, version);
  const feature = FEATURES.find((one) => one.hop === hop && isOlder(version, ...one.since) && one.isUsed(scrape));
  return feature && unknown(`Prometheus ${version} lacks ${feature.name}`, upgradeTo(feature.since));
}

function upgradeTo(version: Feature['since']): string {
  return `run Prometheus ${version.join('.')} or later`;
}

/** Whether only an init container, such as a native sidecar, declares the route's port. */
function isOfInitContainer(route: Route): route is PodRoute {
  if (!leadsToPod(route) || !route.container) return false;
  const { workload, container, port = 0 } = route;
  const { containers = [] } = workload.spec;
  return !containers.some((one) => one === container || declares(one, port));
}

/**
 * Discovery reads the ports of init containers from 2.11 on for pods, and from 3.0 on behind a Service:
 * prometheus/prometheus, discovery/kubernetes. Before that it finds only those that the Service itself lists.
 */
function unseenInitContainers(scrape: ScrapeContext, version: string): Outcome | undefined {
  const { job, endpoint, routes } = scrape;
  const isViaPods = job.discovery.via === 'pods';
  const since: Feature['since'] = isViaPods ? [2, 11] : [3, 0];
  if (!isOlder(version, ...since) || endpoint.port?.service || endpoint.port?.number) return undefined;
  const unseen = routes.filter(isOfInitContainer).filter(({ servicePort }) => endpoint.port || !servicePort);
  const [first] = unseen;
  if (!first) return undefined;
  const message = `only init container ${first.container?.name} of ${first.workload.id} declares port ${first.port}, and Prometheus ${version} does not discover the ports of init containers${isViaPods ? '' : ' behind a Service'}`;
  const fix = `${upgradeTo(since)}${isViaPods ? '' : ', or give the Service a port that leads there and name it in port'}`;
  if (unseen.length < routes.length) return unknown(message, fix);
  return fail(RULES['port-not-found'](message, fix), endpointPlace(scrape, 'port'));
}
