import type { ApiObject } from 'cdk8s';
import type { Construct } from 'constructs';
import type { Collector } from '../../collectors/stacks/collector';
import { contentOf, type Json, unwrapped } from '../../grafana/dashboard';
import { resolveInputs } from '../../grafana/inputs';
import { isRecord, memoized } from '../../util/collections';
import { MetricsResource } from '../objects/emit';
import { checkName, misuse, SOME_TEXT, show } from '../props/checks';
import { UID } from '../props/grafana';
import { checkKeys } from '../props/option-keys';
import { DASHBOARD_OPTIONS, type DashboardOptions, emitDashboard } from './dashboard-object';

/** Properties for `MetricsDashboard`. */
export interface MetricsDashboardProps extends DashboardOptions {
  /**
   * The dashboard, as an object or as JSON text. It must have a title.
   *
   * It can be a file from grafana.com, or the result of `build()` in Grafana's Foundation SDK.
   */
  readonly json: unknown;

  /**
   * The collectors whose stacks' Grafanas should load the dashboard. It cannot be combined with `grafana`.
   *
   * @default - the collectors of `ScrapeDefaults`
   */
  readonly collectors?: Collector[];
}

/**
 * Writes any Grafana dashboard as the ConfigMap or GrafanaDashboard that your Grafana loads.
 *
 * Grafana fills in the `__inputs` of an exported dashboard only on a manual import, so this construct does it. Each
 * data source, such as `${DS_PROMETHEUS}`, becomes a variable, each constant gets its exported value, and each exported
 * library panel is copied in. A data source with a fixed uid stays as it is.
 */
export class MetricsDashboard extends MetricsResource {
  readonly resourceType: string;
  protected readonly apiObject: ApiObject;

  constructor(scope: Construct, id: string, props: MetricsDashboardProps) {
    super(scope, id);
    checkKeys(this, props, ['json', 'collectors', ...DASHBOARD_OPTIONS]);
    const given = dashboardIn(this, props?.json);
    const produce = memoized((datasource: string | undefined) => {
      const dashboard = structuredClone(given);
      resolveInputs(dashboard, datasource);
      return dashboard;
    });
    this.apiObject = emitDashboard(this, { ...props, produce });
    this.resourceType = `${this.kind.toLowerCase()}s`;
  }
}

/** A copy of the dashboard, so that the caller's later changes cannot slip past validation. */
function dashboardIn(where: Construct, json: unknown): Json {
  if (json instanceof Uint8Array) throw misuse(where, "json is a Buffer; read the file as text, with 'utf8'");
  const parsed = isRecord(json) || typeof json === 'string' ? parse(where, json) : json;
  if (!isRecord(parsed)) throw misuse(where, `json is ${show(parsed)}; pass one dashboard, as an object or as text`);
  const dashboard = unwrapped(parsed);
  if (dashboard.uid) checkName(where, 'the uid in json', dashboard.uid, UID);
  if (SOME_TEXT.test(contentOf(dashboard).title)) return dashboard;
  const isBuilder = isRecord(json) && typeof json.build === 'function';
  const fix = isBuilder ? 'pass the result of its build()' : 'pass a whole dashboard, with a title';
  throw misuse(where, `json has no title, so Grafana would not load it; ${fix}`);
}

function parse(where: Construct, json: object | string): unknown {
  try {
    // `trim` also takes off a byte order mark. Writing the value out refuses one that has a cycle, or is nested too deeply.
    return JSON.parse(JSON.stringify(typeof json === 'string' ? JSON.parse(json.trim()) : json));
  } catch (error) {
    const fix = "pass the dashboard's JSON, as read from a file in UTF-8";
    throw misuse(where, `json is not valid JSON: ${(error as Error).message}; ${fix}`);
  }
}
