/**
 * Two things make any hop `unknown`, whatever it finds: a Prometheus older than the behaviour that the hop models, and
 * a variable that a tool such as Flux has yet to fill in.
 */

import type { Kind } from '../../cluster/object-kinds';
import { variableAt } from '../../cluster/place';
import { fieldName } from '../../prometheus/job';
import { isOlder } from '../../prometheus/values';
import { gather } from '../../util/collections';
import { variableIn } from '../../util/placeholder';
import { type Outcome, unknown } from '../results/outcome';
import type { Hop } from '../results/report';
import { type ClusterIndex, perIndex } from '../scrape/cluster-index';
import { attachesNodes, discoveryRoleOf, rulesIn, type ScrapeContext } from '../scrape/scrape-context';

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

/** Gives `unknown` if the scrape uses a feature at this hop that the collector's version of Prometheus lacks. */
export function versionGap(scrape: ScrapeContext, hop: Hop): Outcome | undefined {
  const version = scrape.collector?.settings.version;
  if (!version) return undefined;
  const feature = FEATURES.find((one) => one.hop === hop && isOlder(version, 2, one.since) && one.isUsed(scrape));
  return (
    feature && unknown(`Prometheus ${version} lacks ${feature.name}`, `run Prometheus 2.${feature.since} or later`)
  );
}

/** In these fields a shell or the program itself expands variables, and the readers of containers know which. */
const READ_BY_THE_POD: readonly unknown[] = ['command', 'args', 'env', 'data'];

/** The same outcome, or `unknown` if its problem may come from a variable. */
export function unlessUnfilled(index: ClusterIndex, hop: Hop, outcome: Outcome): Outcome {
  const { problem, at, assumptions, meantFor } = outcome;
  if (!problem || !at || outcome.status === 'pass') return outcome;
  if (at.path.some((step) => READ_BY_THE_POD.includes(step))) return outcome;
  const variable = variableAt(at) ?? variableIn(problem.message) ?? variableInSearched(index, hop, problem.message);
  if (!variable) return outcome;
  const reason = `this depends on ${variable}, which is not filled in`;
  return { ...unknown(reason, 'check the manifests after their variables are filled in'), assumptions, meantFor };
}

/**
 * A variable in the kinds of object that the hop searched. The label, policy or binding that the hop did not find may
 * be there once that variable is filled in.
 */
function variableInSearched(index: ClusterIndex, hop: Hop, message: string): string | undefined {
  if (hop === 'match') return [...variablesOf(index).inLabels].find(([key]) => message.includes(key))?.[1];
  if (hop === 'network') return variablesOf(index).inPolicies;
  return hop === 'discover' || hop === 'auth' ? variablesOf(index).inBindings : undefined;
}

const variablesOf = perIndex(({ cluster, workloads }) => {
  const labels = gather([...cluster.all('Service'), ...workloads], (one) => Object.entries(one.labels));
  const inObjects = (...kinds: Kind[]) =>
    variableIn(cluster.all(...kinds).map(({ namespace, body }) => [namespace, body]));
  return {
    inLabels: new Map(labels.filter(([, value]) => variableIn(value)).map(([key, value]) => [key, variableIn(value)])),
    inBindings: inObjects('RoleBinding', 'ClusterRoleBinding'),
    inPolicies: inObjects('NetworkPolicy'),
  };
});
