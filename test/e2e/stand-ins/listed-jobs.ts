// After generateProbeConfig and generateScrapeConfig in the Prometheus operator's pkg/prometheus/promcfg.go.
import { copy, ownRules, SAVE_JOB, set, shardingBy } from './relabelings';
import { connection, Rejection, refuseOthers, validate } from './settings';

export const SAVE_TARGET = copy('__address__', '__param_target');
export const toProber = (url) => [copy('__param_target', 'instance'), set('__address__', url)];
export const jobRules = (jobName) => (jobName ? [set('job', jobName)] : []);

/** The settings that have the same name in every kind of both operators. Any other field fails the test. */
export function commonSettings(object, { scrapeTimeout, sampleLimit, labelLimit, ...rest }, stores, files) {
  refuseOthers(object, rest, ['tlsConfig', 'authorization', 'basicAuth', 'oauth2']);
  return {
    scrape_timeout: scrapeTimeout,
    sample_limit: sampleLimit,
    label_limit: labelLimit,
    ...connection(object, rest, stores, files),
  };
}

export function probeJobs(prometheus, probe, stores, files) {
  const { namespace, name } = probe.metadata;
  const { jobName, prober = {}, module, params = [], targets = {}, interval, metricRelabelings, ...rest } = probe.spec;
  refuseOthers(probe, prober, ['url', 'path', 'scheme']);
  refuseOthers(probe, targets, ['staticConfig']);
  if (!targets.staticConfig)
    throw new Rejection('at least one of .spec.targets.staticConfig and .spec.targets.ingress is required');
  if (!/^([\w.-]+|\[[\da-f:]+\])(:\d+)?$/i.test(prober.url ?? ''))
    throw new Rejection(`"${prober.url}" url specified in proberSpec is invalid`);
  const { static: listed, labels, relabelingConfigs } = targets.staticConfig;
  validate(prometheus, { ...probe.spec, relabelings: relabelingConfigs });
  return [
    {
      job_name: `probe/${namespace}/${name}`,
      scrape_interval: interval,
      metrics_path: prober.path,
      scheme: prober.scheme?.toLowerCase(),
      params: {
        ...Object.fromEntries(params.map((one) => [one.name, one.values])),
        ...(module && { module: [module] }),
      },
      static_configs: [{ targets: listed, labels: { namespace, ...labels } }],
      relabel_configs: [
        SAVE_JOB,
        ...jobRules(jobName),
        SAVE_TARGET,
        ...toProber(prober.url),
        ...ownRules(prometheus, probe, relabelingConfigs),
        ...shardingBy('__param_target', prometheus),
      ],
      metric_relabel_configs: ownRules(prometheus, probe, metricRelabelings),
      ...commonSettings(probe, rest, stores, files),
    },
  ];
}

export function scrapeConfigJobs(prometheus, object, stores, files) {
  const { jobName, staticConfigs, relabelings, metricRelabelings, ...request } = object.spec;
  const { scrapeInterval, metricsPath, scheme, params, honorLabels, ...rest } = request;
  validate(prometheus, { ...object.spec, interval: scrapeInterval });
  return [
    {
      job_name: `scrapeConfig/${object.metadata.namespace}/${object.metadata.name}`,
      honor_labels: honorLabels && !prometheus.spec.overrideHonorLabels,
      scrape_interval: scrapeInterval,
      metrics_path: metricsPath,
      scheme: scheme?.toLowerCase(),
      params,
      static_configs: staticConfigs,
      relabel_configs: [
        SAVE_JOB,
        ...jobRules(jobName),
        // The operator enforces the namespace on targets only where the object has rules of its own.
        ...(relabelings?.length ? ownRules(prometheus, object, relabelings) : []),
      ],
      metric_relabel_configs: ownRules(prometheus, object, metricRelabelings),
      ...commonSettings(object, rest, stores, files),
    },
  ];
}
