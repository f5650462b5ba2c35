/** What the operator accepts in a monitor, and then stops the whole collector. */

import type { ScrapeClass, ScrapeSettings } from '../../collectors/settings';
import { nameSchemeOf, scrapeClassOf } from '../../collectors/settings';
import { DATA_KEY } from '../../kube/names';
import { copiedLabelsFlaw, valueFlaw } from '../../prometheus/load-flaws';
import type { LocatedEndpoint, LocatedJob } from '../../prometheus/located-job';
import { stopsCollector } from '../../prometheus/objection';
import type { LoadFailure } from '../../prometheus/operator/load-failures';
import { limitsFailure, ruleFailure, stoppageOf } from '../../prometheus/operator/load-failures';
import type { MonitorEndpoint } from '../../prometheus/operator/shapes';
import { gather } from '../../util/collections';
import { showPath } from '../../util/path';
import { endpointsAsWritten, specOf } from './fields';

/** The settings under which the most jobs fail to load. */
const STRICTEST: ScrapeSettings = { version: 'v2.55.0' };

export function mayStopCollector(job: LocatedJob): boolean {
  return stoppagesOfMonitor(job, STRICTEST).some(stopsCollector);
}

export function stoppagesOfMonitor(job: LocatedJob, settings?: ScrapeSettings) {
  const given = endpointsAsWritten(job);
  const names = nameSchemeOf(settings);
  const scrapeClass = scrapeClassOf(settings, job);
  const ofEndpoints = gather(job.endpoints, (endpoint) => {
    const failure =
      credentialsFailure(given[endpoint.position] ?? {}, scrapeClass) ??
      valueFlaw(endpoint) ??
      ruleFailure(endpoint, names) ??
      assetFailure(endpoint, job.source.namespace);
    return failure && [stoppageOf(endpoint, failure)];
  });
  const failure = limitsFailure(specOf(job.source), settings?.version) ?? copiedLabelsFlaw(job, names);
  return failure ? [...ofEndpoints, stoppageOf(job, failure)] : ofEndpoints;
}

function credentialsFailure(endpoint: MonitorEndpoint, scrapeClass?: ScrapeClass): LoadFailure | undefined {
  const { bearerTokenFile, bearerTokenSecret, authorization, basicAuth, oauth2 } = endpoint;
  if (bearerTokenFile && (bearerTokenSecret?.name || authorization || basicAuth || oauth2)) {
    const text = 'bearerTokenFile is set beside other credentials';
    return { path: ['bearerTokenFile'], text, fix: 'keep one of them' };
  }
  if (!scrapeClass?.credentials) return undefined;
  const other = bearerTokenSecret?.name
    ? 'bearerTokenSecret'
    : (['bearerTokenFile', 'basicAuth', 'oauth2'] as const).find((field) => endpoint[field]);
  return (
    other && {
      path: [other],
      text: `${other} is set beside the authorization of scrape class "${scrapeClass.name}"`,
      fix: `remove ${other}, or use authorization, which replaces that of the class`,
    }
  );
}

/** The operator copies each TLS file into a Secret of its own, under a key made of where it came from. */
function assetFailure({ references }: LocatedEndpoint, namespace: string): LoadFailure | undefined {
  const { path } =
    references.find(
      ({ path, name, key }) =>
        path.includes('tlsConfig') && `0_${namespace}_${name}_${key}`.length > DATA_KEY.maxLength,
    ) ?? {};
  if (!path) return undefined;
  const text = `the namespace, name and key in ${showPath(path)} are too long together for a key of a Secret`;
  return { path, text, fix: 'give that Secret or ConfigMap a shorter name', stopsOperator: true };
}
