/** Writes a dashboard as the objects that its Grafanas load. */

import { type ApiObject, type ApiObjectMetadata, Chart, Lazy, Names } from 'cdk8s';
import type { Construct } from 'constructs';
import { unicodeEscapeOf } from '../../check/report/text';
import { USUAL_SIDECAR } from '../../collectors/profile';
import { type Collector, profileOfCollector } from '../../collectors/stacks/collector';
import type { Json } from '../../grafana/dashboard';
import { DATA_KEY, DNS_SUBDOMAIN, deriveName } from '../../kube/names';
import { ANNOTATIONS } from '../../kube/own-keys';
import { gather, memoized, own } from '../../util/collections';
import { suffixFor, tenantLabelOf } from '../alerts/rule-object';
import type { Monitor } from '../monitors/monitor';
import { emit } from '../objects/emit';
import { checkBoolean, checkMetadata, misuse, warn } from '../props/checks';
import { collectorsAnnotation, collectorsOrDefaults } from '../props/collectors';
import { takeDefault } from '../props/defaults';
import { checkGrafana, type Grafana, type GrafanaSpec } from '../props/grafana';

/** Options that say where a dashboard goes. */
export interface DashboardOptions {
  /**
   * The Grafana that should load the dashboard.
   *
   * kube-prometheus-stack, VictoriaMetrics and Rancher come with a Grafana that loads labelled ConfigMaps. For a custom
   * collector, the ConfigMap gets the label `grafana_dashboard: "1"`, with a warning. With only other stacks, the
   * construct throws until you set this.
   *
   * @default - the Grafana of `ScrapeDefaults`, or else the Grafana that comes with each collector's stack
   */
  readonly grafana?: Grafana;

  /**
   * Whether you apply the object with server-side apply, which lets the dashboard be up to 1 MiB.
   *
   * @default false - a dashboard over 256 KiB throws, because `kubectl apply` keeps a copy of it in an annotation
   */
  readonly serverSideApply?: boolean;

  /**
   * The metadata of the ConfigMap or GrafanaDashboard.
   *
   * @default - in the namespace that Grafana watches, or else the monitor's or the chart's; named
   * `<monitor>-dashboard`, with `-pod` or `-address` after `<monitor>` for such a monitor, or with no monitor, after the
   * construct's path; in another namespace, the name starts with the monitor's or the chart's namespace and a dot
   */
  readonly metadata?: ApiObjectMetadata;
}

export const DASHBOARD_OPTIONS = ['grafana', 'serverSideApply', 'metadata'] as const;

interface DashboardRequest extends DashboardOptions {
  readonly monitor?: Monitor;
  readonly collectors?: Collector[];
  /** Gives the dashboard. It is called when the object renders too. No other dashboard has the same `id`. */
  produce(datasource: string | undefined, id: string): Json;
}

/** A Grafana, with the annotations that describe it to the checker. */
type Destination = GrafanaSpec & { readonly annotations?: Record<string, string> };

const KIB = 1024;
const MAX_ANNOTATIONS = 256 * KIB;
const MAX_CONFIG_MAP = 1024 * KIB;
const WAY_OUT =
  'say where your Grafana looks for dashboards, with grafana: Grafana.sidecar({ namespace }) or Grafana.operator({ namespace, instanceLabels })';
const STATED = { [ANNOTATIONS.external]: 'true' };

/** Writes one object for each namespace in which a Grafana looks, and returns the first. */
export function emitDashboard(scope: Construct, request: DashboardRequest): ApiObject {
  const { metadata, monitor } = request;
  checkMetadata(scope, metadata, DNS_SUBDOMAIN);
  checkBoolean(scope, 'serverSideApply', request.serverSideApply);
  const home = (monitor?.metadata ?? Chart.of(scope)).namespace;
  const usual = monitor ? deriveName(monitor.name, suffixFor(monitor, 'dashboard')) : Names.toDnsLabel(scope);
  // A sidecar puts the files of all namespaces in one folder, where one would overwrite another of the same name.
  const qualified = (...parts: (string | undefined)[]) => parts.filter(Boolean).join('.');
  const id = metadata?.name ? qualified(metadata.namespace ?? home, metadata.name) : qualified(home, usual);
  const ofTenant = tenantLabelOf(monitor);

  const objects = destinationsOf(scope, request).map((grafana, i) => {
    const namespace = metadata?.namespace ?? grafana.namespace ?? home;
    refuseContradiction(scope, grafana, metadata);
    const manifestOf = (json: string) => ({
      ...bodyOf(grafana, json, deriveName(id, '.json', DATA_KEY), namespace),
      metadata: {
        ...metadata,
        name: metadata?.name ?? (namespace === home ? usual : deriveName(id, '')),
        namespace,
        labels: { ...ofTenant, ...metadata?.labels, ...grafana.labels },
        annotations: { ...grafana.annotations, ...metadata?.annotations },
      },
    });
    // A MetricsDashboard gives the same object on every render.
    const checkedText = memoized((dashboard: Json) => {
      const json = textOf(dashboard);
      checkSize(scope, json, manifestOf(json), request.serverSideApply);
      return json;
    }, 1);
    const produce = () => checkedText(request.produce(grafana.datasource, id));
    produce();
    return emit(scope, i ? `Resource${i}` : 'Resource', manifestOf(Lazy.any({ produce })));
  });
  return objects[0] as ApiObject;
}

function bodyOf({ operator, namespace: ofInstance }: GrafanaSpec, json: string, file: string, namespace?: string) {
  if (!operator) return { apiVersion: 'v1', kind: 'ConfigMap', data: { [file]: json } };
  const spec = {
    instanceSelector: { matchLabels: operator.instanceLabels },
    allowCrossNamespaceImport: namespace !== ofInstance || undefined,
    folder: operator.folder,
    json,
  };
  return { apiVersion: 'grafana.integreatly.org/v1beta1', kind: 'GrafanaDashboard', spec };
}

function destinationsOf(where: Construct, { grafana, monitor, collectors: given }: DashboardRequest): Destination[] {
  checkGrafana(where, grafana);
  if (grafana && given) throw misuse(where, 'grafana and collectors both say where the dashboard goes; remove one');
  const stated = (grafana ?? (given ? undefined : takeDefault(where, 'grafana')))?._spec;
  if (stated) return [{ ...stated, annotations: stated.operator ? undefined : STATED }];

  const collectors = monitor?.collectors.length ? monitor.collectors : collectorsOrDefaults(where, given);
  if (!collectors.length) {
    throw misuse(
      where,
      `no Grafana is known; give ${monitor ? 'the monitor' : 'the dashboard'} collectors, or ${WAY_OUT}`,
    );
  }
  return grafanasOf(where, collectors, !!given);
}

/** The Grafanas that the collectors come with. `areChosen` says that the user named them for this very dashboard. */
function grafanasOf(where: Construct, collectors: readonly Collector[], areChosen: boolean): Destination[] {
  const profiles = collectors.map(profileOfCollector);
  const labels = { [USUAL_SIDECAR.label]: USUAL_SIDECAR.value };
  const annotations = { [ANNOTATIONS.collectors]: collectorsAnnotation(collectors) };
  const all = gather(profiles, ({ grafana: { sidecar, datasource } = {}, isCustom }): Destination[] | undefined => {
    if (sidecar) return [{ labels, annotations, datasource, namespace: sidecar.namespaces?.[0] }];
    return isCustom ? [{ labels, annotations: STATED }] : undefined;
  });

  for (const { id, grafana, isCustom } of profiles.filter(({ grafana }) => !grafana?.sidecar)) {
    const lack = grafana ? 'a Grafana that loads only the dashboards which its Deployment mounts' : 'no Grafana';
    const text = isCustom
      ? `the Grafana of ${id} is not known, so the dashboard gets the usual label, ${USUAL_SIDECAR.label}; ${WAY_OUT}`
      : `${id} comes with ${lack}; install one that loads dashboards from the cluster, and ${WAY_OUT}`;
    // An error would leave the other collectors' Grafanas with no dashboard, so that case only warns.
    if (!isCustom && (areChosen || !all.length)) throw misuse(where, text);
    warn(where, text);
  }
  // A Grafana that looks in every namespace also finds the object that another one needs.
  const placed = new Map(all.filter(({ namespace }) => namespace).map((one) => [one.namespace, one]));
  return placed.size ? [...placed.values()] : all.slice(0, 1);
}

function refuseContradiction(where: Construct, grafana: GrafanaSpec, metadata: ApiObjectMetadata | undefined): void {
  const { namespace = grafana.namespace, labels } = metadata ?? {};
  if (!grafana.operator && grafana.namespace && namespace !== grafana.namespace) {
    throw misuse(
      where,
      `Grafana looks only in ${grafana.namespace}, and not in ${namespace}; remove metadata.namespace`,
    );
  }
  for (const [key, value] of Object.entries(grafana.labels ?? {})) {
    const other = own(labels, key) ?? value;
    if (other === value) continue;
    throw misuse(where, `Grafana needs the label ${key}: ${value}, but metadata says ${other}; remove that label`);
  }
}

/** JSON with a line for each field and each panel, so that it is small and a diff still shows what changed. */
function textOf(dashboard: Json): string {
  const fields = Object.entries(dashboard).map(([key, value]) => {
    const items = key === 'panels' && Array.isArray(value) && value.map((panel) => JSON.stringify(panel));
    return `${JSON.stringify(key)}:${items ? `[\n${items.join(',\n')}\n]` : JSON.stringify(value)}`;
  });
  // kubectl's YAML parser refuses these characters, or takes them for the end of a line.
  return `{\n${fields.join(',\n')}\n}\n`.replace(/[\u007f-\u009f\u2028\u2029\ufffe\uffff]/g, unicodeEscapeOf);
}

function checkSize(where: Construct, json: string, manifest: { metadata: ApiObjectMetadata }, isServerSide = false) {
  const tooLarge = (size: number, limit: string, fix: string) =>
    misuse(where, `the dashboard needs ${Math.ceil(size / KIB)} KiB, and ${limit}; ${fix}`);
  const size = Buffer.byteLength(json);
  if (size > MAX_CONFIG_MAP)
    throw tooLarge(size, 'an object can store only 1024 KiB', 'split it into several dashboards');
  if (isServerSide) return;
  // kubectl's copy is JSON as Go writes it, with six characters for each of these three. Tools add labels of their own.
  const copy = JSON.stringify([manifest, manifest.metadata.annotations]).replace(/[<>&]/g, '------');
  const applied = Buffer.byteLength(copy) + KIB;
  if (applied <= MAX_ANNOTATIONS) return;
  throw tooLarge(
    applied,
    'kubectl apply keeps a copy of it in an annotation of at most 256 KiB',
    'split it, or apply it with kubectl apply --server-side and set serverSideApply: true',
  );
}
