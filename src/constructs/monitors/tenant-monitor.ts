/** A monitor for some namespaces' series alone, and the check that no collector gets another tenant's. */

import type { ISubject, SubjectConfiguration } from 'cdk8s-plus-28';
import type { Construct } from 'constructs';
import { type CollectorProfile, overwritesNamespace } from '../../collectors/profile';
import { profileOfCollector } from '../../collectors/stacks/collector';
import { showKind } from '../../kinds/interfaces/scrape-kind';
import { serviceMonitorKind } from '../../kinds/operator/kinds';
import type { Labels } from '../../kube/core-shapes';
import { DNS_LABEL, deriveName, LABEL_VALUE, type NameRule, RBAC_NAME } from '../../kube/names';
import { TENANT_LABEL } from '../../kube/own-keys';
import { LabelIndex, meetsAll, requirementsOf } from '../../kube/selector';
import type { JobEndpoint } from '../../prometheus/job';
import type { RelabelRule } from '../../prometheus/relabel';
import { LEGACY_SERIES_NAME } from '../../prometheus/values';
import { cached, gather, unique } from '../../util/collections';
import type { ServedEndpoint } from '../endpoints/served-endpoint';
import { addSubjects, grant, subjectOf } from '../objects/grants';
import { whenFinished } from '../objects/whole-app';
import { checkName, misuse } from '../props/checks';
import { collectorsOf, type KindChoice, kindsFor } from '../props/collectors';
import { checkKeys } from '../props/option-keys';
import { serviceOf } from '../services/service-description';
import type { ScrapeEndpointOptions } from './further-endpoint';
import { addEndpointTo, furtherMonitorId, Monitor, type ServiceMonitorProps, StackMonitor } from './monitor';
import { type MonitorRequest, MonitorWriter } from './monitor-writer';
import { SCRAPE_OPTIONS } from './option-names';
import type { MonitorProps } from './scrape-options';

/** Properties for `TenantMonitor`. It is named `<service>-tenant-<namespaces>` unless `metadata` says. */
export interface TenantMonitorProps extends ServiceMonitorProps {
  /** The namespaces whose series are kept, by their `namespace` label. */
  readonly namespaces: string[];

  /**
   * The series to keep. The name of a histogram or summary also keeps its `_bucket`, `_sum` and `_count`.
   *
   * @default - every series of those namespaces
   */
  readonly seriesNames?: string[];
}

const SERIES_NAME: NameRule = {
  allows: "a whole name of letters, digits, '_' and ':'; patterns are not matched",
  test: (name) => typeof name === 'string' && LEGACY_SERIES_NAME.test(name),
};

/**
 * A monitor that keeps only the series of some namespaces. It is a ServiceMonitor, or its collectors' own kind.
 *
 * The collector does the filtering, and the token that it sends reads every tenant's series. So the monitor stays in
 * the controller's namespace, and an admin runs the collector.
 */
export class TenantMonitor extends Monitor {
  /** @internal */
  readonly _writer: MonitorWriter;
  private readonly readers: SubjectConfiguration[] = [];
  /** The monitors of any further kinds that the collectors need. */
  private readonly others: Monitor[];

  constructor(scope: Construct, id: string, props: TenantMonitorProps) {
    super(scope, id);
    const [first, ...others] = requestsOf(this, props);
    this._writer = new MonitorWriter(this, first as MonitorRequest);
    this.others = others.map((request) => new StackMonitor(this, furtherMonitorId(request.kind), request));
    for (const monitor of [this, ...this.others])
      keepTenantsApart(this, { monitor, namespaces: [...props.namespaces] });
  }

  /** Scrapes another port or path of the same pods, and keeps the same tenants' series of it. */
  override addEndpoint(options: ScrapeEndpointOptions): void {
    refuseLostNamespaces(this, options ?? {});
    addEndpointTo([this, ...this.others], options);
  }

  /** Lets subjects read this one monitor. It gives them neither its token nor the endpoint. */
  grantRead(...subjects: ISubject[]): void {
    const added = subjects.map((subject) => subjectOf(this, subject));
    if (added.length && !this.readers.length) {
      const metadata = { name: deriveName(this.name, '-viewer', RBAC_NAME), namespace: this.metadata.namespace };
      const rules = [this, ...this.others].map(({ apiGroup, resourceType, name }) => ({
        apiGroups: [apiGroup],
        resources: [resourceType],
        resourceNames: [name],
        verbs: ['get', 'list', 'watch'],
      }));
      grant(this, 'Viewer', 'Role', metadata, rules, this.readers);
    }
    addSubjects(this.readers, added);
  }
}

/** One request for each kind that the collectors need. */
function requestsOf(where: Construct, props: TenantMonitorProps): MonitorRequest[] {
  checkKeys(where, props, ['service', 'namespaces', 'seriesNames', 'metadata', ...SCRAPE_OPTIONS]);
  const service = serviceOf(where, props?.service);
  const { endpoint } = service;
  const namespaces = listOf(where, 'namespaces', props.namespaces, DNS_LABEL);
  const names = props.seriesNames && listOf(where, 'seriesNames', props.seriesNames, SERIES_NAME);
  const namespace = endpoint.namespaceOf(where, props.metadata?.namespace);
  if (namespace !== endpoint.namespace) {
    throw misuse(
      where,
      `its token reads every tenant's series, so it must stay in the controller's namespace ${endpoint.namespace}, not ${namespace}; remove its namespace, and use grantRead`,
    );
  }
  refuseLostNamespaces(where, props);

  const label = deriveName(namespaces.join('.'), '', LABEL_VALUE);
  const marks: RelabelRule[] = [{ action: 'replace', targetLabel: TENANT_LABEL, replacement: label }];
  // A series with no namespace would get the target's, and pass as this tenant's.
  if (!namespace || namespaces.includes(namespace)) marks.push({ action: 'labeldrop', regex: 'namespace' });
  const filters = [keep('namespace', namespaces.join('|'))];
  if (names) filters.push(keep('__name__', `(?:${names.join('|')})(?:_bucket|_sum|_count)?`));
  const filter = (asked: JobEndpoint) => ({
    ...asked,
    honorLabels: true,
    targetRules: [...(asked.targetRules ?? []), ...marks],
    seriesRules: [...filters, ...(asked.seriesRules ?? [])],
  });
  const tenant = { name: deriveName(`${service.name}-tenant-${namespaces.join('.')}`, ''), label, filter };
  return choicesOf(where, props).map(({ kind, collectors }) => ({
    kind,
    endpoint,
    service,
    tenant,
    props: { ...props, collectors },
  }));
}

function choicesOf(where: Construct, props: TenantMonitorProps): KindChoice[] {
  const choices = kindsFor(collectorsOf(where, props.collectors), 'services');
  const unable = choices.find(({ kind }) => kind.waysOut?.targetRules);
  if (!unable) return choices.length ? choices : [{ kind: serviceMonitorKind, collectors: [] }];
  throw misuse(
    where,
    `${showKind(unable.kind)} cannot hold the relabeling that tells tenants apart; use another collector than ${unable.collectors[0]?.id}`,
  );
}

function keep(label: string, regex: string): RelabelRule {
  return { action: 'keep', sourceLabels: [label], regex };
}

/** The entries go into a regex unescaped, which is safe since neither rule for names allows a special character. */
function listOf(where: Construct, what: string, given: string[], rule: NameRule): string[] {
  if (!Array.isArray(given) || !given.length) throw misuse(where, `${what} lists nothing to keep; give at least one`);
  return unique(given.map((name) => checkName(where, `${what} entry`, name, rule))).sort();
}

function refuseLostNamespaces(where: Construct, { honorLabels, collectors, relabelings }: MonitorProps): void {
  if (honorLabels === false) {
    throw misuse(where, "honorLabels is false, so each series would get the controller's namespace; remove it");
  }
  if (Array.isArray(relabelings) && relabelings.some((rule) => rule?.targetLabel === 'namespace')) {
    throw misuse(
      where,
      "a relabeling sets namespace, so cluster-wide series could pass as a tenant's; remove that rule",
    );
  }
  const found = collectorsOf(where, collectors).find((one) => overwritesNamespace(profileOfCollector(one).settings));
  if (!found) return;
  throw misuse(
    where,
    `${found.id} overrides each series' namespace label with the controller's, so tenants cannot be told apart; use a collector that honors labels`,
  );
}

/** One of a `TenantMonitor`'s objects, and whose series it keeps. */
interface FilteredMonitor {
  readonly monitor: Monitor;
  readonly namespaces: readonly string[];
}

/** A collector that tenants' monitors were written for, and all that those give it. */
interface TenantCollector {
  readonly profile: CollectorProfile;
  readonly first: Monitor;
  readonly namespaces: Set<string>;
  readonly endpoints: Set<ServedEndpoint>;
}

function scrapedBy({ _writer }: Monitor): ServedEndpoint[] {
  return _writer.connections.map(({ endpoint }) => endpoint);
}

function tenantCollectorsOf(filtered: readonly FilteredMonitor[]): Iterable<TenantCollector> {
  const byId = new Map<string, TenantCollector>();
  for (const { monitor, namespaces } of filtered) {
    for (const profile of monitor.collectors.map(profileOfCollector)) {
      const create = (): TenantCollector => ({ profile, first: monitor, namespaces: new Set(), endpoints: new Set() });
      const collector = cached(byId, profile.id, create);
      for (const namespace of namespaces) collector.namespaces.add(namespace);
      for (const endpoint of scrapedBy(monitor)) collector.endpoints.add(endpoint);
    }
  }
  return byId.values();
}

/**
 * Has synthesis throw if a tenant's collector selects a monitor that would give it other tenants' series.
 *
 * A collector scrapes every monitor that it selects, with that monitor's token, whoever the monitor was written for.
 */
const keepTenantsApart = whenFinished<FilteredMonitor>((root, filtered) => {
  const monitors = root.node.findAll().filter((one) => one instanceof Monitor);
  const labels = new Map<Monitor, Labels>(monitors.map((one) => [one, one.metadata.toJson().labels ?? {}]));
  const labelsOf = (monitor: Monitor) => labels.get(monitor) ?? {};
  const index = new LabelIndex(monitors, labelsOf);
  const kept = new Map(filtered.map(({ monitor, namespaces }) => [monitor, namespaces]));
  const idsOf = new Map(monitors.map((one) => [one, new Set(one.collectors.map(({ id }) => id))]));

  for (const { profile, first, namespaces, endpoints } of tenantCollectorsOf(filtered)) {
    const selected = gather(Object.entries(profile.reads), ([kind, { objects }]) => {
      const requirements = requirementsOf(objects);
      const isSelected = (one: Monitor) => one._writer.kind.id === kind && meetsAll(requirements, labelsOf(one));
      return index.candidates(requirements).filter(isSelected);
    });
    const givesMore = (one: Monitor) =>
      kept.get(one)?.some((namespace) => !namespaces.has(namespace)) ??
      scrapedBy(one).some((endpoint) => endpoints.has(endpoint));
    const other = selected.find((one) => !idsOf.get(one)?.has(profile.id) && givesMore(one));
    if (!other) continue;
    throw misuse(
      first,
      `its collector ${profile.id} also selects ${other.kind} ${other.name}, and would store the series of ${kept.get(other)?.join(', ') ?? 'every tenant'}; give that collector monitorLabels that only its own monitors have, and install it with that selector`,
    );
  }
});
