/** Writes a job as the spec of a PodMonitoring. */

import { sanitizeLabelName } from '../../kube/names';
import type { ClientTls, Credentials, JobEndpoint, ScrapeJob, ValueSource } from '../../prometheus/job';
import { portAskedFor } from '../../prometheus/job';
import { actionOf } from '../../prometheus/relabel';
import { compact, inverted, renamed } from '../../util/collections';
import { type GoogleEndpoint, type GoogleSpec, type InSecret, LIMIT_FIELDS } from './shapes';

/** The field is required. This is what the Prometheus operator takes by default. */
const INTERVAL = '30s';

export function writeMonitoring(job: ScrapeJob): GoogleSpec {
  const limits = renamed(job, inverted(LIMIT_FIELDS));
  const fromPod = job.copiedPodLabels?.map((from) => ({ from, to: sanitizeLabelName(from) }));
  return compact({
    selector: job.discovery.selector,
    endpoints: job.endpoints.map(writeEndpoint),
    filterRunning: job.endpoints[0]?.skipsFinishedPods,
    limits: Object.keys(limits).length ? limits : undefined,
    targetLabels: fromPod && { fromPod },
  });
}

function writeEndpoint(endpoint: JobEndpoint): GoogleEndpoint {
  const { path, scheme, params, interval = INTERVAL, timeout, proxyUrl, credentials, tls, seriesRules } = endpoint;
  return compact({
    port: portAskedFor(endpoint),
    path,
    scheme,
    params,
    interval,
    timeout,
    proxyUrl,
    ...(credentials && writeCredentials(credentials)),
    tls: tls && writeTls(tls),
    metricRelabeling: seriesRules?.map((rule) => compact({ ...rule, action: rule.action && actionOf(rule) })),
  });
}

function writeCredentials(credentials: Credentials): GoogleEndpoint | undefined {
  if (credentials.type === 'token') {
    const stored = inSecret(credentials.source);
    return stored && { authorization: { type: credentials.scheme ?? 'Bearer', credentials: stored } };
  }
  if (credentials.type === 'header' || credentials.nameAsText === undefined) return undefined;
  if (credentials.type === 'basic') {
    return { basicAuth: { username: credentials.nameAsText, password: inSecret(credentials.password) } };
  }
  const { nameAsText: clientID, secret, tokenUrl: tokenURL, scopes, endpointParams } = credentials;
  return { oauth2: compact({ clientID, clientSecret: inSecret(secret), tokenURL, scopes, endpointParams }) };
}

function writeTls({ ca, certificate, key, ...others }: ClientTls): GoogleEndpoint['tls'] {
  return compact({ ...others, ca: inSecret(ca), cert: inSecret(certificate), key: inSecret(key) });
}

function inSecret(source: ValueSource | undefined): InSecret | undefined {
  if (!source || 'file' in source || source.store !== 'Secret') return undefined;
  return { secret: compact({ name: source.name, key: source.key, namespace: source.namespace }) };
}
