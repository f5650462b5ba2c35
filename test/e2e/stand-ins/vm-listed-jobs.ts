// After probe.go, staticscrape.go and scrapeconfig.go in factory/vmscrapes of VictoriaMetrics' operator, and after its
// factory/converter.
import { commonSettings, jobRules, SAVE_TARGET, toProber } from './listed-jobs';
import { userRules } from './relabelings';
import { refuseOthers } from './settings';

export const pool = (prefix, { metadata }) => `${prefix}/${metadata.namespace}/${metadata.name}`;

function settings(object, { interval, path, scheme, params, honorLabels, metricRelabelConfigs, ...rest }, ...stored) {
  return {
    honor_labels: honorLabels,
    scrape_interval: interval,
    metrics_path: path,
    scheme: scheme?.toLowerCase(),
    params,
    metric_relabel_configs: userRules(metricRelabelConfigs),
    ...commonSettings(object, rest, ...stored),
  };
}

export function vmProbeJobs(probe, ...stored) {
  const { jobName, vmProberSpec, module, targets, ...rest } = probe.spec;
  refuseOthers(probe, targets, ['static', 'staticConfig']);
  const { relabelingConfigs, ...group } = targets.static ?? targets.staticConfig;
  const request = {
    path: vmProberSpec.path || '/probe',
    scheme: vmProberSpec.scheme || rest.scheme,
    params: { ...rest.params, ...(module && { module: [module] }) },
  };
  return [
    {
      job_name: pool('probe', probe),
      static_configs: [group],
      relabel_configs: [
        SAVE_TARGET,
        ...userRules(relabelingConfigs),
        ...jobRules(jobName),
        ...toProber(vmProberSpec.url),
      ],
      ...settings(probe, { ...rest, ...request }, ...stored),
    },
  ];
}

export function vmStaticJobs(object, ...stored) {
  const { jobName, sampleLimit, targetEndpoints, ...others } = object.spec;
  refuseOthers(object, others);
  return targetEndpoints.map(({ targets, labels, relabelConfigs, ...rest }, index) => ({
    job_name: `${pool('staticScrape', object)}/${index}`,
    static_configs: [{ targets, labels }],
    relabel_configs: [...jobRules(jobName), ...userRules(relabelConfigs)],
    ...settings(object, { sampleLimit, ...rest }, ...stored),
  }));
}

/** The converter leaves a Probe's `params` and `labelLimit` behind. */
export function convertedProbeJobs(probe, ...stored) {
  const { prober, targets, metricRelabelings, params, labelLimit, ...rest } = probe.spec;
  refuseOthers(probe, targets, ['staticConfig']);
  const { static: listed, ...group } = targets.staticConfig;
  const renamed = {
    vmProberSpec: prober,
    targets: { static: { targets: listed, ...group } },
    metricRelabelConfigs: metricRelabelings,
  };
  return vmProbeJobs({ ...probe, spec: { ...rest, ...renamed } }, ...stored);
}

/** A ScrapeConfig becomes a VMScrapeConfig, which has no `jobName` or `labelLimit`. */
export function convertedScrapeConfigJobs(object, ...stored) {
  const { jobName, labelLimit, staticConfigs, relabelings, ...request } = object.spec;
  const { metricsPath: path, scrapeInterval: interval, metricRelabelings: metricRelabelConfigs, ...rest } = request;
  return [
    {
      job_name: pool('scrapeConfig', object),
      static_configs: staticConfigs,
      relabel_configs: userRules(relabelings),
      ...settings(object, { ...rest, path, interval, metricRelabelConfigs }, ...stored),
    },
  ];
}
