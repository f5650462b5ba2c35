import { idOf, ownedBy } from '../cluster/api';
import { clusterGrant, DISCOVER, READ_METRICS } from '../fixtures/collectors';
import { jobsOf } from './scrape-config';
import { runScraper, VMAGENT } from './scraper-pods';
import { selectedBy } from './selection';
import { convertedProbeJobs, convertedScrapeConfigJobs, pool, vmProbeJobs, vmStaticJobs } from './vm-listed-jobs';

/** For the fields that the tests use, the two operators write the same relabeling. */
function asMonitor({ spec: { discoveryRole, ...spec }, ...object }) {
  const list = spec.endpoints ? 'endpoints' : 'podMetricsEndpoints';
  const endpoints = spec[list].map(({ relabelConfigs, metricRelabelConfigs, ...others }) => ({
    relabelings: relabelConfigs,
    metricRelabelings: metricRelabelConfigs,
    ...others,
  }));
  return { ...object, spec: { serviceDiscoveryRole: discoveryRole, ...spec, [list]: endpoints } };
}

function monitorJobs(object, ...stored) {
  const name = pool(object.spec.endpoints ? 'serviceScrape' : 'podScrape', object);
  return jobsOf({ spec: {} }, asMonitor(object), ...stored).map((job, i) => ({ ...job, job_name: `${name}/${i}` }));
}

/** By kind: the start of the names of a VMAgent's selectors for it, and what writes its jobs. */
const KINDS = {
  VMServiceScrape: ['serviceScrape', monitorJobs],
  VMPodScrape: ['podScrape', monitorJobs],
  VMProbe: ['probe', vmProbeJobs],
  VMStaticScrape: ['staticScrape', vmStaticJobs],
  ServiceMonitor: ['serviceScrape', monitorJobs],
  PodMonitor: ['podScrape', monitorJobs],
  Probe: ['probe', convertedProbeJobs],
  ScrapeConfig: ['scrapeConfig', convertedScrapeConfigJobs],
};

/** Unlike in a Prometheus, one selector of a pair is enough, and `selectAllByDefault` applies where both are absent. */
function selectedByAgent({ metadata, spec }, kind, field, objects) {
  const [own, namespaces] = [spec[`${field}Selector`], spec[`${field}NamespaceSelector`]];
  if (!own && !namespaces) return spec.selectAllByDefault ? objects.filter((one) => one.kind === kind) : [];
  return selectedBy({ metadata, spec: { ...spec, [`${field}Selector`]: own ?? {} } }, kind, field, objects);
}

/** The real operator leaves a copy of each ServiceMonitor in the cluster, with its name and labels and no owner. */
function convertedCopy({ metadata: { namespace, name, labels }, spec: { serviceDiscoveryRole, labelLimit, ...spec } }) {
  const endpoints = spec.endpoints.map(({ relabelings, metricRelabelings, filterRunning, ...others }) => ({
    relabelConfigs: relabelings,
    metricRelabelConfigs: metricRelabelings,
    ...others,
  }));
  return {
    apiVersion: 'operator.victoriametrics.com/v1beta1',
    kind: 'VMServiceScrape',
    metadata: { namespace, name, labels },
    spec: { ...spec, discoveryRole: serviceDiscoveryRole?.toLowerCase(), endpoints },
  };
}

async function grantRights(api, account) {
  const [role, binding] = clusterGrant(`monitoring:${account.namespace}:${account.name}`, account, [
    ...DISCOVER,
    READ_METRICS,
  ]);
  await api.put('serviceaccounts', { apiVersion: 'v1', kind: 'ServiceAccount', metadata: account });
  await api.put('clusterroles', role);
  await api.put('clusterrolebindings', binding);
}

/** Stands in for VictoriaMetrics' operator: runs a real vmagent for each VMAgent. Returns each one's configuration. */
export async function operateVmAgents(api) {
  const scrapes = Object.keys(KINDS).map((kind) => `${kind.toLowerCase()}s`);
  const stored = await api.list(...scrapes, 'namespaces', 'secrets', 'configmaps');
  const copies = stored.filter(({ kind }) => kind === 'ServiceMonitor').map(convertedCopy);
  for (const copy of copies) await api.put('vmservicescrapes', copy);
  // The jobs are written from the originals.
  const objects = stored.filter((one) => !copies.some((copy) => idOf(copy) === idOf(one)));
  const configs = {};
  for (const agent of await api.list('vmagents')) {
    const files = {};
    const written = Object.entries(KINDS).flatMap(([kind, [field, write]]) =>
      selectedByAgent(agent, kind, field, objects).flatMap((object) =>
        write(object, objects, files).map((job) => ({ job, kind })),
      ),
    );
    const jobs = written.map(({ job }) => job);
    // A pool's name does not say whether its object was converted.
    const kinds = Object.fromEntries(written.map(({ job, kind }) => [job.job_name, kind]));
    const account = { name: `vmagent-${agent.metadata.name}`, namespace: agent.metadata.namespace };
    await grantRights(api, account);
    const metadata = { ...account, ownerReferences: ownedBy(agent) };
    const labels = {
      'app.kubernetes.io/name': 'vmagent',
      'app.kubernetes.io/instance': agent.metadata.name,
      'app.kubernetes.io/component': 'monitoring',
      'managed-by': 'vm-operator',
    };
    await runScraper(api, { metadata, labels, serviceAccountName: account.name, containers: VMAGENT }, { jobs, files });
    configs[idOf(agent)] = { jobs, kinds, rejected: {} };
  }
  return configs;
}
