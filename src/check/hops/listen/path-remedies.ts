import { type MaybeRemedy, theOnly } from '../../../cluster/remedy';
import { NAMES_METRICS } from '../../../kube/well-known';
import { append } from '../../../util/collections';
import type { Problem } from '../../results/rule';
import { setOnEndpoint } from '../../scrape/endpoint';
import type { ScrapeContext, Target } from '../../scrape/scrape-context';
import { metricsPathOf } from '../../scrape/target-labels';
import { wrongPath } from './rules';

export function wrongPathProblem(
  scrape: ScrapeContext,
  target: Target,
  values: Parameters<typeof wrongPath>[0],
): Problem {
  const { labels, path, rawPath = path } = target;
  const isRelabeled = !!labels && labels.get('__metrics_path__') !== metricsPathOf(scrape);
  // A proxy may have put a path of its own in front.
  const isAsAsked = !isRelabeled && [path, rawPath].includes(values.path);
  const served = values.isProxy ? values.paths.filter(isMetricsPath) : values.paths;
  return wrongPath({ ...values, isRelabeled }, isAsAsked && askingForPath(scrape, values.path, served));
}

/** Among the paths that a proxy forwards, which may be patterns, or be those of health probes. */
function isMetricsPath(path: string): boolean {
  return NAMES_METRICS.test(path) && !/[*?[]/.test(path);
}

/** Makes the endpoint ask for the one of the `served` paths that it was meant to. A query moves to the parameters. */
function askingForPath(scrape: ScrapeContext, asked: string, served: readonly string[]): MaybeRemedy {
  const [, written = '', query] = /^([^?]*)(?:\?(.*))?$/s.exec(asked) ?? [];
  const bare = (path: string) => path.toLowerCase().replace(/\/$/, '');
  const path =
    served.find((one) => bare(one) === bare(written)) ?? theOnly(served) ?? served.find((one) => one === '/metrics');
  const params = new Map<string, string[]>();
  for (const [name, value] of new URLSearchParams(query)) append(params, name, value);
  const remedy = path && setOnEndpoint(scrape, { path, params: query ? Object.fromEntries(params) : undefined });
  return !!remedy && { ...remedy, isRedirection: true };
}
