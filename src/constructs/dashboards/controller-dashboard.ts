import type { ApiObject } from 'cdk8s';
import type { Construct } from 'constructs';
import type { Json } from '../../grafana/dashboard';
import { datasourceVariable } from '../../grafana/inputs';
import type { PodSpec } from '../../kube/core-shapes';
import { digest } from '../../kube/names';
import { configValue } from '../../programs/config-files';
import { repositoryOf } from '../../programs/images';
import { type Panel, type Row, rowsFor, seriesIn } from '../../programs/panels/catalogue';
import { gather, memoized } from '../../util/collections';
import { checkMonitor } from '../alerts/rule-object';
import type { ServedEndpoint } from '../endpoints/served-endpoint';
import type { Monitor } from '../monitors/monitor';
import { MonitorQueries } from '../monitors/monitor-queries';
import type { MonitorWriter } from '../monitors/monitor-writer';
import { MetricsResource } from '../objects/emit';
import { checkName, misuse, SOME_TEXT } from '../props/checks';
import { checkKeys } from '../props/option-keys';
import { DASHBOARD_OPTIONS, type DashboardOptions, emitDashboard } from './dashboard-object';

/** Properties for `ControllerDashboard`. */
export interface ControllerDashboardProps extends DashboardOptions {
  /** The controller's monitor. For a `TenantMonitor`, the dashboard shows only that tenant's series. */
  readonly monitor: Monitor;

  /**
   * The dashboard's title. Grafana needs it to be unique within a folder.
   *
   * @default - the monitor's namespace and name, with `-pod` or `-address` for such a monitor; `metadata.name`, if it is
   * given, replaces that name
   */
  readonly title?: string;

  /**
   * The `job` label of the monitor's series. Set it if the construct throws because it cannot derive the label.
   *
   * @default - derived from the monitor's `job`, `jobLabel` and relabelings
   */
  readonly job?: string;
}

/**
 * A Grafana dashboard of a controller: reconciles, latency, work queues, webhooks, API calls and the process.
 *
 * Kueue and Karmada also get their own panels. They are recognised by the name of their image, workload or
 * `MetricsFlags`. Kueue gets a panel for quotas if its `config` sets `metrics.enableClusterQueueResources`.
 *
 * The queries reflect the monitor's `job`, `jobLabel`, `honorLabels` and relabelings, but not a scrape class. A panel
 * is left out if the monitor's `metricRelabelings` drop its series.
 */
export class ControllerDashboard extends MetricsResource {
  readonly resourceType: string;
  protected readonly apiObject: ApiObject;

  constructor(scope: Construct, id: string, props: ControllerDashboardProps) {
    super(scope, id);
    checkKeys(this, props, ['monitor', 'title', 'job', ...DASHBOARD_OPTIONS]);
    const { monitor, title, job } = props ?? {};
    checkMonitor(this, monitor);
    if (title !== undefined) checkName(this, 'title', title, SOME_TEXT);
    const rows = rowsOf(monitor._writer.first.endpoint);

    // Endpoints may be added until synthesis.
    const produce = (datasource: string | undefined, name: string) => ({
      uid: `scrape-${digest(name).slice(0, 16)}`,
      title: title ?? name.replace('.', ' / ').replace(/-dashboard$/, ''),
      ...SETTINGS,
      ...variablesAndPanelsOf(this, monitor._writer, rows, { job, datasource }),
    });
    this.apiObject = emitDashboard(this, { ...props, produce });
    this.resourceType = `${this.kind.toLowerCase()}s`;
  }
}

const SETTINGS = {
  tags: ['cdk8s-scrape'],
  editable: false,
  schemaVersion: 39,
  graphTooltip: 1,
  refresh: '1m',
  time: { from: 'now-3h', to: 'now' },
};
/** This has no braces, as Flux and envsubst would replace `${datasource}`. */
const DATASOURCE = { type: 'prometheus', uid: '$datasource' };
const GRID_WIDTH = 24;
const PANEL_HEIGHT = 8;

/** The rows for the program behind an endpoint. A panel that needs a setting is left out unless that setting is on. */
function rowsOf({ pods, settings: { flags } }: ServedEndpoint): Row[] {
  const { dialect, config = {} } = flags.proxy?.upstream ?? flags;
  const workload = pods.workload?.tryRead<{ spec?: { template?: { spec?: PodSpec } } }>();
  const images = (workload?.spec?.template?.spec?.containers ?? []).map(({ image = '' }) => repositoryOf(image));
  const isOn = ({ needs }: Panel) => !needs || configValue(config, needs) === true;
  return rowsFor([...images, pods.name, dialect.name]).map((row) => ({ ...row, panels: row.panels.filter(isOn) }));
}

function variablesAndPanelsOf(
  where: Construct,
  monitor: MonitorWriter,
  all: Row[],
  given: { job?: string; datasource?: string },
) {
  const queriesOf = memoized(
    (hasNamespaces?: boolean) => new MonitorQueries(where, monitor, { job: given.job, hasNamespaces }),
  );
  const rows = gather(all, (row) => {
    const queries = queriesOf(row.hasNamespaces);
    const panels = row.panels.filter(({ query }) => queries.mayKeep(query));
    return panels.length ? [{ title: row.title, panels, queries }] : undefined;
  });
  const last = rows.at(-1);
  if (!last) {
    const text = `the metric relabelings of ${monitor.scope.node.path} leave no series that this dashboard shows`;
    throw misuse(
      where,
      `${text}; pass a monitor that keeps them, or deliver a dashboard of your own with MetricsDashboard`,
    );
  }

  const variables = last.queries.hasInstances ? ['job', 'instance'] : ['job'];
  const chosen = variables.map((name) => `${name}=~"$${name}"`);
  // The last panel is about the process, or else about a gauge of the program, so its series is there from the start.
  const [series] = seriesIn(last.panels.at(-1)?.query ?? '');
  const list = variables.map((name, i) => {
    const matchers = [...chosen.slice(0, i), escapedForGrafana(last.queries.matchers)];
    return labelVariable(name, last.queries.fit(`${series}{}`, matchers.join()));
  });

  const panels: Json[] = [];
  let y = 0;
  for (const { title, panels: inRow, queries } of rows) {
    const gridPos = { x: 0, y: y++, w: GRID_WIDTH, h: 1 };
    panels.push({ id: panels.length + 1, type: 'row', title, collapsed: false, gridPos, panels: [] });
    const matchers = [...chosen, escapedForGrafana(queries.matchers)].join();
    const columns = inRow.length % 3 ? Math.min(inRow.length, 2) : 3;
    for (const [i, panel] of inRow.entries()) {
      const w = GRID_WIDTH / columns;
      const gridPos = { x: (i % columns) * w, y: y + Math.floor(i / columns) * PANEL_HEIGHT, w, h: PANEL_HEIGHT };
      const expr = queries.fit(queryOf(panel, queries, monitor), matchers);
      panels.push({ id: panels.length + 1, ...graphOf(panel, expr, queries), gridPos });
    }
    y += Math.ceil(inRow.length / columns) * PANEL_HEIGHT;
  }
  return { templating: { list: [datasourceVariable('datasource', 'prometheus', given.datasource), ...list] }, panels };
}

function graphOf({ title, description, unit, legend }: Panel, expr: string, queries: MonitorQueries): Json {
  return {
    type: 'timeseries',
    title,
    description,
    datasource: DATASOURCE,
    fieldConfig: { defaults: { unit, min: 0 }, overrides: [] },
    targets: [{ refId: 'A', expr, legendFormat: legend ? queries.fitText(legend) : '__auto' }],
  };
}

function labelVariable(name: string, selector: string): Json {
  return {
    type: 'query',
    name,
    label: name.charAt(0).toUpperCase() + name.slice(1),
    datasource: DATASOURCE,
    query: `label_values(${selector}, ${name})`,
    refresh: 2,
    multi: true,
    includeAll: true,
    allValue: '.+',
    current: { text: 'All', value: '$__all' },
  };
}

/** Grafana would take `$name` or `[[name]]` in a label's value for a variable, so they get PromQL's escapes. */
function escapedForGrafana(matchers: string): string {
  return matchers.replaceAll('$', '\\x24').replaceAll('[[', '[\\x5b');
}

function queryOf({ query, orZero }: Panel, queries: MonitorQueries, { job }: MonitorWriter): string {
  if (orZero && queries.mayKeep(orZero)) return `${query} ${orZero}`;
  // A histogram that is stored as a native one has no series for its buckets. Not every histogram can be one.
  const mayBeNative = job.scrapeNativeHistograms || job.convertClassicHistograms;
  if (!mayBeNative || job.alwaysScrapeClassicHistograms || !query.includes('_bucket{')) return query;
  return `${query} or ${query.replace('_bucket{', '{').replace('(le, ', '(')}`;
}
