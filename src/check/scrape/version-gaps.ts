/** Where a Prometheus is older than the behaviour that the hops model. */

import { fieldName } from '../../prometheus/job';
import { isOlder } from '../../prometheus/values';
import { type Outcome, unknown } from '../results/outcome';
import type { Hop } from '../results/report';
import { attachesNodes, discoveryRoleOf, rulesIn } from './inherited';
import type { ScrapeContext } from './scrape-context';

interface Feature {
  readonly name: string;
  readonly hop: Hop;
  /** The minor version of Prometheus 2 that brought it. */
  readonly since: number;
  isUsed(scrape: ScrapeContext): unknown;
}

function labelFeature(pattern: RegExp, name: string, since: number): Feature {
  const isUsed = (scrape: ScrapeContext) =>
    rulesIn(scrape, 'targetRules').some(({ sourceLabels = [], targetLabel = '' }) =>
      [...sourceLabels, targetLabel].some((used) => pattern.test(used)),
    );
  return { name, hop: 'relabel', since, isUsed };
}

const FEATURES: readonly Feature[] = [
  { name: 'the labels by which a selector tests presence', hop: 'match', since: 9, isUsed: () => true },
  {
    name: 'discovery through EndpointSlices',
    hop: 'discover',
    since: 21,
    isUsed: (scrape) => discoveryRoleOf(scrape) === 'endpointslice',
  },
  { name: 'node metadata for pods', hop: 'discover', since: 35, isUsed: attachesNodes },
  {
    name: 'node metadata for Services',
    hop: 'discover',
    since: 37,
    isUsed: (scrape) => scrape.job.discovery.via === 'services' && attachesNodes(scrape),
  },
  labelFeature(/^__meta_kubernetes_endpoint_(node_name|hostname)$/, "an endpoint's node and host name", 10),
  labelFeature(/^__meta_kubernetes_endpoints_label/, 'the labels of Endpoints', 25),
  labelFeature(/^__scrape_(interval|timeout)__$/, 'the interval and timeout as labels', 30),
  labelFeature(/^__meta_kubernetes_pod_container_image$/, "a container's image as a label", 38),
  labelFeature(/^__meta_kubernetes_endpoint(s_annotation|slice_(label|annotation))/, 'the metadata of endpoints', 46),
  labelFeature(/^__meta_kubernetes_endpointslice_endpoint_(node_name|zone)$/, "an endpoint's node and zone", 52),
  { name: 'followRedirects', hop: 'listen', since: 26, isUsed: ({ endpoint }) => endpoint.followRedirects === false },
  { name: 'tlsConfig.maxVersion', hop: 'tls', since: 41, isUsed: ({ endpoint }) => endpoint.tls?.maxVersion },
  {
    name: 'authorization',
    hop: 'auth',
    since: 26,
    isUsed: ({ endpoint, scrapeClass }) =>
      (endpoint.credentials && fieldName(endpoint, 'credentials') === 'authorization') || scrapeClass?.credentials,
  },
];

/** Why the hop cannot be decided for a Prometheus of this age, if it cannot. */
export function versionGap(scrape: ScrapeContext, hop: Hop): Outcome | undefined {
  const version = scrape.collector?.settings.version;
  if (!version) return undefined;
  const feature = FEATURES.find((one) => one.hop === hop && isOlder(version, 2, one.since) && one.isUsed(scrape));
  return (
    feature && unknown(`Prometheus ${version} lacks ${feature.name}`, `run Prometheus 2.${feature.since} or later`)
  );
}
