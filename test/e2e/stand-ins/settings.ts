// What every kind of scrape object has in common.
import { contents, idOf } from '../cluster/api';
import { final } from '../cluster/until';

export const CERTS_DIR = '/etc/prometheus/certs';

const MILLISECONDS = { ms: 1, s: 1e3, m: 6e4, h: 36e5 };
const duration = (text) =>
  [...text.matchAll(/(\d+)(ms|s|m|h)/g)].reduce((sum, [, n, unit]) => sum + n * MILLISECONDS[unit], 0);

/** One bad endpoint makes the operator drop the whole monitor. The messages are the operator's, for its events. */
export class Rejection extends Error {}

/** A field that was passed over in silence would let a test pass on a scrape that nobody asked for. */
export function refuseOthers(monitor, others, known = []) {
  const unknown = Object.keys(others).filter((key) => !known.includes(key));
  if (unknown.length) throw final(`the stand-in operator does not know ${unknown.join(', ')} in ${idOf(monitor)}`);
}

export function validate({ spec }, { scrapeTimeout, bearerTokenFile, tlsConfig, ...endpoint }) {
  if (spec.arbitraryFSAccessThroughSMs?.deny && (bearerTokenFile || tlsConfig?.caFile)) {
    const way = bearerTokenFile ? 'bearer token file' : 'tls config';
    throw new Rejection(`it accesses file system via ${way} which Prometheus specification prohibits`);
  }
  const interval = endpoint.interval ?? spec.scrapeInterval ?? '30s';
  if (scrapeTimeout && duration(scrapeTimeout) > duration(interval)) {
    throw new Rejection(`scrapeTimeout "${scrapeTimeout}" greater than scrapeInterval "${interval}"`);
  }
  const rules = [...(endpoint.relabelings ?? []), ...(endpoint.metricRelabelings ?? [])];
  if (rules.some(({ action = 'replace', targetLabel }) => /^replace$/i.test(action) && !targetLabel)) {
    throw new Rejection('relabel configuration for replace action needs targetLabel value');
  }
}

/** Names the endpoint in a rejection, as the operator does. */
export function inEndpoint(index, write) {
  try {
    return write();
  } catch (error) {
    throw error instanceof Rejection ? new Rejection(`endpoints[${index}]: ${error.message}`) : error;
  }
}

export function connection(monitor, { tlsConfig, authorization, basicAuth, oauth2 }, objects, files) {
  const { namespace } = monitor.metadata;
  const read = (kind, { name, key }) => {
    const value = contents(objects.find((o) => idOf(o) === `${kind}/${namespace}/${name}`) ?? {})[key];
    if (value === undefined) throw new Rejection(`key "${key}" in ${kind.toLowerCase()} "${name}" not found`);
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
