/** Reads a scrape object as the monitor that it amounts to, and then adds what only it can say. */

import { PROMETHEUS_ACTIONS } from '../../collectors/stacks/victoria-metrics-reader';
import type { Credentials, JobDiscovery } from '../../prometheus/job';
import type { JobSource, LocatedEndpoint, LocatedJob } from '../../prometheus/located-job';
import type { MonitorEndpoint } from '../../prometheus/operator/shapes';
import { actionOf, type RelabelRule } from '../../prometheus/relabel';
import { compact, own } from '../../util/collections';
import type { Path } from '../../util/path';
import { ENDPOINT_LISTS } from '../operator/fields';
import { readMonitor } from '../operator/read';
import { OWN_NAMES, type VmEndpoint, type VmRule, type VmSpec } from './shapes';

export function readScrape(source: JobSource, via: JobDiscovery['via']): LocatedJob {
  const { spec = {} } = source.body as { spec?: VmSpec };
  const given: readonly VmEndpoint[] = spec[ENDPOINT_LISTS[via]] ?? [];
  const job = readMonitor(
    { ...source, body: { spec: { ...spec, [ENDPOINT_LISTS[via]]: given.map(asMonitorEndpoint) } } },
    via,
  );
  const { discoveryRole, attach_metadata } = spec;
  const asksForNodes = given.some((endpoint) => endpoint.attach_metadata?.node);
  return {
    ...job,
    source,
    pathOf: (field) => inOwnNames(job.pathOf(field)),
    discovery: {
      ...job.discovery,
      role: discoveryRole?.startsWith('endpointslice')
        ? 'endpointslice'
        : discoveryRole === 'endpoints'
          ? 'endpoints'
          : undefined,
      isAtServiceAddress: discoveryRole === 'service',
      attachesNodes: asksForNodes || attach_metadata?.node,
    },
    endpoints: job.endpoints.map((endpoint) => withOwnSettings(endpoint, given[endpoint.position] as VmEndpoint)),
  };
}

function inOwnNames(path: Path): Path {
  return path.map((step) => own(OWN_NAMES, `${step}`) ?? step);
}

function asMonitorEndpoint(given: VmEndpoint): MonitorEndpoint {
  const { oauth2, scrape_interval, interval } = given;
  return {
    ...given,
    interval: scrape_interval || interval,
    followRedirects: given.follow_redirects,
    proxyUrl: given.proxyURL,
    relabelings: given.relabelConfigs?.map(readRule),
    metricRelabelings: given.metricRelabelConfigs?.map(readRule),
    oauth2: oauth2 && {
      clientId: oauth2.client_id,
      clientSecret: oauth2.client_secret,
      tokenUrl: oauth2.token_url,
      scopes: oauth2.scopes,
      endpointParams: oauth2.endpoint_params,
    },
  };
}

function withOwnSettings(endpoint: LocatedEndpoint, given: VmEndpoint): LocatedEndpoint {
  const { references, credentials } = endpoint;
  const hasHeader = given.vm_scrape_params?.headers?.some((header) => /^authorization:/i.test(header));
  const spelledOut: Credentials | undefined = hasHeader ? { type: 'header' } : undefined;
  return {
    ...endpoint,
    pathOf: (field) =>
      field === 'interval' && given.scrape_interval ? ['scrape_interval'] : inOwnNames(endpoint.pathOf(field)),
    credentials: credentials ?? spelledOut,
    // Either half of a password may be left out, or come from a file.
    references: references.filter(({ name }) => name).map((one) => ({ ...one, path: inOwnNames(one.path) })),
    sampleLimit: given.sampleLimit,
    bodySizeLimit: given.max_scrape_size,
  };
}

function readRule(given: VmRule): RelabelRule {
  const { action, regex, separator, modulus, replacement } = given;
  const rule = compact({
    action,
    sourceLabels: given.sourceLabels?.length ? given.sourceLabels : (given.source_labels ?? given.sourceLabels),
    targetLabel: given.targetLabel || given.target_label,
    regex: regex === undefined ? undefined : [regex].flat().join('|'),
    separator,
    modulus,
    replacement,
  });
  return given.if || !PROMETHEUS_ACTIONS.includes(actionOf(rule)) ? { ...rule, isForeign: true } : rule;
}
