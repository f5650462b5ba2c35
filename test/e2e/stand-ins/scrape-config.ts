import { load } from 'js-yaml';
import { contents, idOf } from '../cluster/api';
import { probeJobs, scrapeConfigJobs } from './listed-jobs';
import { relabelings } from './relabelings';
import { selectedBy } from './selection';
import { connection, inEndpoint, Rejection, refuseOthers, validate } from './settings';

function discovery({ spec }, monitor, role) {
  const { any, matchNames } = spec.ignoreNamespaceSelectors ? {} : (monitor.spec.namespaceSelector ?? {});
  return {
    role,
    namespaces: any ? undefined : { names: matchNames?.length ? matchNames : [monitor.metadata.namespace] },
  };
}

export function jobsOf(prometheus, monitor, objects, files) {
  const { endpoints, podMetricsEndpoints, serviceDiscoveryRole, sampleLimit, labelLimit, ...others } = monitor.spec;
  refuseOthers(monitor, others, ['selector', 'namespaceSelector', 'jobLabel', 'targetLabels', 'podTargetLabels']);
  const role = endpoints
    ? (serviceDiscoveryRole ?? prometheus.spec.serviceDiscoveryRole ?? 'Endpoints').toLowerCase()
    : 'pod';
  const jobOf = (endpoint, index) => {
    const { honorLabels = false, interval, scrapeTimeout, path, scheme, params, bearerTokenFile, ...rest } = endpoint;
    refuseOthers(monitor, rest, [
      ...['port', 'portNumber', 'targetPort', 'filterRunning'],
      ...['relabelings', 'metricRelabelings', 'tlsConfig', 'authorization', 'basicAuth', 'oauth2'],
    ]);
    validate(prometheus, endpoint);
    return {
      job_name: `${endpoints ? 'service' : 'pod'}Monitor/${monitor.metadata.namespace}/${monitor.metadata.name}/${index}`,
      honor_labels: honorLabels && !prometheus.spec.overrideHonorLabels,
      kubernetes_sd_configs: [discovery(prometheus, monitor, role)],
      scrape_interval: interval,
      scrape_timeout: scrapeTimeout,
      metrics_path: path,
      scheme: scheme?.toLowerCase(),
      params,
      sample_limit: sampleLimit,
      label_limit: labelLimit,
      bearer_token_file: bearerTokenFile,
      ...connection(monitor, endpoint, objects, files),
      ...relabelings(prometheus, monitor, endpoint, role),
    };
  };
  return (endpoints ?? podMetricsEndpoints).map((endpoint, index) => inEndpoint(index, () => jobOf(endpoint, index)));
}

function additionalJobs({ metadata, spec: { additionalScrapeConfigs: ref } }, objects) {
  if (!ref) return [];
  return load(contents(objects.find((one) => idOf(one) === `Secret/${metadata.namespace}/${ref.name}`))[ref.key]);
}

/** By kind: the start of the names of a Prometheus's selectors for it, and what writes its jobs. */
const KINDS = {
  ServiceMonitor: ['serviceMonitor', jobsOf],
  PodMonitor: ['podMonitor', jobsOf],
  Probe: ['probe', probeJobs],
  ScrapeConfig: ['scrapeConfig', scrapeConfigJobs],
};

/** What the operator would give a Prometheus: its jobs, the files in CERTS_DIR, and why each other monitor is left out. */
export function scrapeConfig(prometheus, objects) {
  const config = { jobs: [], files: {}, rejected: {} };
  const monitors = Object.entries(KINDS).flatMap(([kind, [field]]) => selectedBy(prometheus, kind, field, objects));
  for (const monitor of monitors) {
    try {
      config.jobs.push(...KINDS[monitor.kind][1](prometheus, monitor, objects, config.files));
    } catch (error) {
      if (!(error instanceof Rejection)) throw error;
      config.rejected[idOf(monitor)] = error.message;
    }
  }
  config.jobs.push(...additionalJobs(prometheus, objects));
  return config;
}
