/** The hops model Prometheus 3.7. A hop is `unknown` if the scrape uses a feature that an older collector lacks. */

import { endpointPlace } from '../../cluster/jobs';
import { leadsToPod, type PodRoute, type Route } from '../../cluster/routes';
import { declares } from '../../kube/containers';
import { fieldName, isListed } from '../../prometheus/job';
import { isOlder } from '../../prometheus/values';
import { fail, type Outcome, unknown } from '../results/outcome';
import type { Hop } from '../results/report';
import { attachesNodes, discoveryRoleOf, rulesIn, type ScrapeContext } from '../scrape/scrape-context';
import { RULES } from './port/rules';

type Version = readonly [major: number, minor: number];
type Feature = readonly [since: Version, name: string, isUsed: (scrape: ScrapeContext) => unknown];

/** For each hop, the features that it relies on, with the version of Prometheus that added each. */
const FEATURES: Partial<Record<Hop, readonly Feature[]>> = {
  discover: [
    [[2, 35], 'discovery through the EndpointSlices of discovery.k8s.io/v1', usesSlices],
    [[2, 35], 'node metadata for pods', attachesNodes],
    [[2, 37], 'node metadata for Services', (scrape) => isViaServices(scrape) && attachesNodes(scrape)],
  ],
  match: [[[2, 9], 'the labelpresent meta labels that selectors need', () => true]],
  relabel: [
    [
      [2, 10],
      "the meta labels for an endpoint's node and host name",
      usesLabel(/^__meta_kubernetes_endpoint_(node_name|hostname)$/),
    ],
    [[2, 25], 'the meta labels for the labels of Endpoints', usesLabel(/^__meta_kubernetes_endpoints_label/)],
    [[2, 30], 'the labels __scrape_interval__ and __scrape_timeout__', usesLabel(/^__scrape_(interval|timeout)__$/)],
    [[2, 38], "the meta label for a container's image", usesLabel(/^__meta_kubernetes_pod_container_image$/)],
    [
      [2, 46],
      'the meta labels for the metadata of Endpoints and EndpointSlices',
      usesLabel(/^__meta_kubernetes_endpoint(s_annotation|slice_(label|annotation))/),
    ],
    [
      [2, 52],
      "the meta labels for an endpoint's node and zone",
      usesLabel(/^__meta_kubernetes_endpointslice_endpoint_(node_name|zone)$/),
    ],
    [[2, 42], "the meta label for a container's id", usesLabel(/^__meta_kubernetes_pod_container_id$/)],
    [[3, 0], 'the meta labels for init containers behind a Service', usesInitContainerLabels],
  ],
  listen: [[[2, 26], 'followRedirects', ({ endpoint }) => endpoint.followRedirects === false]],
  tls: [
    [[2, 41], 'tlsConfig.maxVersion', ({ endpoint }) => endpoint.tls?.maxVersion],
    [[2, 35], 'tlsConfig.minVersion', ({ endpoint }) => endpoint.tls?.minVersion],
  ],
  auth: [[[2, 26], 'authorization', usesAuthorization]],
};

function usesSlices(scrape: ScrapeContext): boolean {
  return discoveryRoleOf(scrape) === 'endpointslice';
}

function usesLabel(pattern: RegExp) {
  return (scrape: ScrapeContext) =>
    rulesIn(scrape, 'targetRules').some(({ sourceLabels = [], targetLabel = '' }) =>
      [...sourceLabels, targetLabel].some((used) => pattern.test(used)),
    );
}

function usesInitContainerLabels(scrape: ScrapeContext): boolean {
  const pattern = scrape.routes.some(isOfInitContainer)
    ? /^(container$|__meta_kubernetes_pod_container_)/
    : /^__meta_kubernetes_pod_container_init$/;
  return isViaServices(scrape) && usesLabel(pattern)(scrape);
}

function usesAuthorization({ endpoint, scrapeClass }: ScrapeContext) {
  return (endpoint.credentials && fieldName(endpoint, 'credentials') === 'authorization') || scrapeClass?.credentials;
}

const isViaServices = ({ job }: ScrapeContext) => job.discovery.via === 'services';

/** The outcome for a scrape that uses a feature at this hop which the collector's version of Prometheus lacks. */
export function versionGap(scrape: ScrapeContext, hop: Hop): Outcome | undefined {
  const version = scrape.collector?.settings.imageVersion ?? scrape.collector?.settings.version;
  if (!version || (isListed(scrape.job.discovery.via) && /^(discover|match|port)$/.test(hop))) return undefined;
  if (hop === 'port') return unseenInitContainers(scrape, version);
  const [since, name] = FEATURES[hop]?.find(([since, , isUsed]) => isOlder(version, ...since) && isUsed(scrape)) ?? [];
  return since && unknown(`Prometheus ${version} does not support ${name}`, upgradeTo(since));
}

function upgradeTo(version: Version): string {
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
  const since: Version = isViaPods ? [2, 11] : [3, 0];
  if (!isOlder(version, ...since) || endpoint.port?.service || endpoint.port?.number) return undefined;
  const unseen = routes.filter(isOfInitContainer).filter(({ servicePort }) => endpoint.port || !servicePort);
  const [first] = unseen;
  if (!first) return undefined;
  const message = `only init container ${first.container?.name} of ${first.workload.id} declares port ${first.port}, and Prometheus ${version} does not discover the ports of init containers${isViaPods ? '' : ' behind a Service'}`;
  const fix = `${upgradeTo(since)}${isViaPods ? '' : ', or add that port to the Service and name it in the endpoint'}`;
  if (unseen.length < routes.length) return unknown(message, fix);
  return fail(RULES['port-not-found'](message, fix), endpointPlace(scrape, 'port'));
}
