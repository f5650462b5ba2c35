import { contents, idOf } from '../cluster/api';
import { final } from '../cluster/until';
import { relabelings } from './relabelings';
import { selectedBy } from './selection';

export const CERTS_DIR = '/etc/prometheus/certs';

const MILLISECONDS = { ms: 1, s: 1e3, m: 6e4, h: 36e5 };
const duration = (text) =>
  [...text.matchAll(/(\d+)(ms|s|m|h)/g)].reduce((sum, [, n, unit]) => sum + n * MILLISECONDS[unit], 0);

/** One bad endpoint makes the operator drop the whole monitor. */
class Rejection extends Error {}

/** A field that was passed over in silence would let a test pass on a scrape that nobody asked for. */
function refuseOthers(monitor, others, known = []) {
  const unknown = Object.keys(others).filter((key) => !known.includes(key));
  if (unknown.length) throw final(`the stand-in operator does not know ${unknown.join(', ')} in ${idOf(monitor)}`);
}

function validate({ spec }, { interval, scrapeTimeout, bearerTokenFile, tlsConfig, ...endpoint }) {
  if (spec.arbitraryFSAccessThroughSMs?.deny && (bearerTokenFile || tlsConfig?.caFile))
    throw new Rejection('it reads files');
  if (scrapeTimeout && duration(scrapeTimeout) > duration(interval ?? spec.scrapeInterval ?? '30s')) {
    throw new Rejection('its timeout is longer than its interval');
  }
  const rules = [...(endpoint.relabelings ?? []), ...(endpoint.metricRelabelings ?? [])];
  if (rules.some(({ action = 'replace', targetLabel }) => /^replace$/i.test(action) && !targetLabel)) {
    throw new Rejection('a replace rule has no targetLabel');
  }
}

function discovery({ spec }, monitor, role) {
  const { any, matchNames } = spec.ignoreNamespaceSelectors ? {} : (monitor.spec.namespaceSelector ?? {});
  return {
    role,
    namespaces: any ? undefined : { names: matchNames?.length ? matchNames : [monitor.metadata.namespace] },
  };
}

function connection(monitor, { tlsConfig, authorization, basicAuth, oauth2 }, objects, files) {
  const { namespace } = monitor.metadata;
  const read = (kind, { name, key }) => {
    const value = contents(objects.find((o) => idOf(o) === `${kind}/${namespace}/${name}`) ?? {})[key];
    if (value === undefined) throw new Rejection(`${kind} ${name} has no key ${key}`);
    return value;
  };
  const mount = ({ secret, configMap }) => {
    const ref = secret ?? configMap;
    const file = `${secret ? 0 : 1}_${namespace}_${ref.name}_${ref.key}`;
    files[file] = read(secret ? 'Secret' : 'ConfigMap', ref);
    return `${CERTS_DIR}/${file}`;
  };
  const { ca, caFile, cert, keySecret, serverName, insecureSkipVerify, ...others } = tlsConfig ?? {};
  refuseOthers(monitor, others);
  refuseOthers(monitor, oauth2 ?? {}, ['clientId', 'clientSecret', 'tokenUrl', 'scopes', 'endpointParams']);
  return {
    tls_config: tlsConfig && {
      insecure_skip_verify: insecureSkipVerify,
      ca_file: ca ? mount(ca) : caFile,
      cert_file: cert && mount(cert),
      key_file: keySecret && mount({ secret: keySecret }),
      server_name: serverName,
    },
    basic_auth: basicAuth && {
      username: read('Secret', basicAuth.username),
      password: read('Secret', basicAuth.password),
    },
    oauth2: oauth2 && {
      client_id: read('Secret', oauth2.clientId.secret),
      client_secret: read('Secret', oauth2.clientSecret),
      token_url: oauth2.tokenUrl,
      scopes: oauth2.scopes,
      endpoint_params: oauth2.endpointParams,
    },
    authorization: authorization && {
      type: authorization.type ?? 'Bearer',
      credentials: read('Secret', authorization.credentials),
    },
  };
}

export function jobsOf(prometheus, monitor, objects, files) {
  const { endpoints, podMetricsEndpoints, serviceDiscoveryRole, sampleLimit, labelLimit, ...others } = monitor.spec;
  refuseOthers(monitor, others, ['selector', 'namespaceSelector', 'jobLabel', 'targetLabels', 'podTargetLabels']);
  const role = endpoints
    ? (serviceDiscoveryRole ?? prometheus.spec.serviceDiscoveryRole ?? 'Endpoints').toLowerCase()
    : 'pod';
  return (endpoints ?? podMetricsEndpoints).map((endpoint, index) => {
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
  });
}

/** What the operator would give a Prometheus: its jobs, the files in CERTS_DIR, and why each other monitor is left out. */
export function scrapeConfig(prometheus, objects) {
  const config = { jobs: [], files: {}, rejected: {} };
  const monitors = [
    ...selectedBy(prometheus, 'ServiceMonitor', 'serviceMonitor', objects),
    ...selectedBy(prometheus, 'PodMonitor', 'podMonitor', objects),
  ];
  for (const monitor of monitors) {
    try {
      config.jobs.push(...jobsOf(prometheus, monitor, objects, config.files));
    } catch (error) {
      if (!(error instanceof Rejection)) throw error;
      config.rejected[idOf(monitor)] = error.message;
    }
  }
  return config;
}
