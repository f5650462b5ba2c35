/**
 * The dashboards of the input, and the PromQL in its dashboards and rules.
 *
 * Dashboards in Secrets, in `gzipJson` or behind a URL are not read.
 */

import type { Entry } from '../../cluster/entry';
import { type Place, place } from '../../cluster/place';
import { USUAL_SIDECAR } from '../../collectors/profile';
import { isDashboard, type Json, queriesOf, SOME_VALUE, withoutVariables } from '../../grafana/dashboard';
import { type Matcher, selectorsIn } from '../../prometheus/promql';
import { attempt } from '../../util/attempt';
import { gather, isRecord, memoized } from '../../util/collections';
import { allTargetsOf, type Followed } from '../hops/follow';
import { perIndex } from '../scrape/cluster-index';
import type { ScrapeContext } from '../scrape/scrape-context';
import { seriesLabels } from '../scrape/target';

/** A value of a ConfigMap that is a dashboard, or is labelled as one. */
export interface DashboardFile {
  readonly entry: Entry;
  readonly key: string;
  readonly text: string;
  /** Absent if the text is not that of a JSON object. */
  readonly json?: Json;
}

export const hasDashboardLabel = ({ labels }: Entry) => Object.hasOwn(labels, USUAL_SIDECAR.label);

export const dashboardFilesIn = perIndex(({ cluster }): DashboardFile[] =>
  gather(cluster.all('ConfigMap'), (entry) =>
    gather(Object.entries(entry.body.data ?? {}), ([key, text]) => {
      const isLabelled = key.endsWith('.json') && hasDashboardLabel(entry);
      const json = isLabelled || /"(panels|schemaVersion)"/.test(text) ? parsed(text) : undefined;
      return isLabelled || (json && isDashboard(json)) ? [{ entry, key, text, json }] : undefined;
    }),
  ),
);

function parsed(text: string | undefined): Json | undefined {
  const json = attempt(() => JSON.parse(text ?? ''));
  return isRecord(json) ? json : undefined;
}

export interface Query {
  readonly at: Place;
  /** The query, with a placeholder for each variable. */
  readonly text: string;
  /** What messages call it. All the queries of one dashboard have the same, so that a fault is reported once. */
  readonly subject: string;
  /** A dashboard also holds queries for logs, whose selectors have no name. */
  readonly mayBeLogQl?: boolean;
}

export const queriesIn = perIndex((index): Query[] => {
  const ofRules = gather(index.cluster.ruleObjects(), (entry) =>
    gather(entry.body.spec?.groups ?? [], (group, i) =>
      gather(group.rules ?? [], ({ expr }, j) => {
        const at = place(entry, 'spec', 'groups', i, 'rules', j, 'expr');
        return typeof expr === 'string' ? [{ at, text: withoutVariables(expr), subject: 'the expression' }] : undefined;
      }),
    ),
  );
  const inDashboard = (json: Json | undefined, at: Place, subject: string) =>
    queriesOf(json ?? {}).map((text) => ({ at, text, subject, mayBeLogQl: true }));
  return [
    ...ofRules,
    ...gather(dashboardFilesIn(index), ({ entry, key, json }) =>
      inDashboard(json, place(entry, 'data', key), `a query in ${key}`),
    ),
    ...gather(index.cluster.all('GrafanaDashboard'), (entry) =>
      inDashboard(parsed(entry.body.spec?.json), place(entry, 'spec', 'json'), 'a query of the dashboard'),
    ),
  ];
});

/** Two checks read each query, and dashboards repeat their queries. */
const parsedSelectors = memoized((text: string) => selectorsIn(text));

/** The selectors of a query, without the matchers whose values are variables. */
export function selectorsOf({ text, mayBeLogQl }: Query): Matcher[][] {
  const selectors = parsedSelectors(text).filter((matchers) => !mayBeLogQl || matchers.some(isOnName));
  return selectors.map((matchers) => matchers.filter(({ label, value }) => !(label + value).includes(SOME_VALUE)));
}

export const isOnName = ({ label }: Matcher) => label === '__name__';
export const isOnJob = ({ label, operator }: Matcher) => label === 'job' && operator.startsWith('=');

/** Each target of a scrape, with the labels of its series. Two checks ask in turn, so the last answer is kept. */
export const labelledTargetsIn = perIndex(() =>
  memoized(
    (followed: Followed) =>
      allTargetsOf(followed).map(({ target }) => ({ target, labels: seriesLabels(followed.scrape, target) })),
    1,
  ),
);

/** The likely values of a scrape's `job` label, for when the input does not show the real one. */
export function possibleJobsOf({ job, endpoint, reach }: ScrapeContext): string[] {
  const { name, namespace } = job.source;
  const allRules = [...(endpoint.targetRules ?? []), ...(endpoint.seriesRules ?? [])];
  return [
    name,
    `${namespace}/${name}`,
    job.jobName ?? job.kind.scrapePool(job, endpoint),
    ...gather(endpoint.targetGroups ?? [], ({ labels }) => (labels?.job ? [labels.job] : undefined)),
    ...reach.services.map((service) => service.name),
    ...gather(job.requirements, ({ values }) => values),
    ...allRules.flatMap(({ replacement, regex }) => replacement ?? regex ?? []),
  ];
}
