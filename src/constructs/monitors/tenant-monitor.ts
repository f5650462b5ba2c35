/** A monitor for some namespaces' series alone, and the check that no collector gets another tenant's. */

import type { ISubject, SubjectConfiguration } from 'cdk8s-plus-28';
import type { Construct } from 'constructs';
import { overwritesNamespace } from '../../collectors/profile';
import { type Collector, profileOfCollector } from '../../collectors/stacks/collector';
import { showKind } from '../../kinds/interfaces/scrape-kind';
import { serviceMonitorKind } from '../../kinds/operator/kinds';
import type { Labels } from '../../kube/core-shapes';
import { DNS_LABEL, deriveName, LABEL_VALUE, type NameRule, RBAC_NAME } from '../../kube/names';
import { TENANT_LABEL } from '../../kube/own-keys';
import { LabelIndex, meetsAll, requirementsOf } from '../../kube/selector';
import type { JobEndpoint } from '../../prometheus/job';
import type { RelabelRule } from '../../prometheus/relabel';
import { LEGACY_SERIES_NAME } from '../../prometheus/values';
import { append, gather, memoized, unique } from '../../util/collections';
import { addSubjects, grant, subjectOf } from '../objects/grants';
import { whenFinished } from '../objects/whole-app';
import { checkName, misuse, textRule } from '../props/checks';
import { collectorsOf, collectorsOrDefaults, type KindChoice, kindsFor } from '../props/collectors';
import { checkKeys } from '../props/option-keys';
import { serviceOf } from '../services/service-description';
import {
  addEndpointTo,
  furtherMonitorId,
  Monitor,
  type ScrapeEndpointOptions,
  type ServiceMonitorProps,
  StackMonitor,
} from './monitor';
import { type MonitorRequest, MonitorWriter } from './monitor-writer';
import { type MonitorProps, SCRAPE_OPTIONS } from './scrape-options';

/** Properties for `TenantMonitor`. The monitor is named `<service>-tenant-<namespaces>` by default. */
export interface TenantMonitorProps extends ServiceMonitorProps {
  /**
   * The tenant's namespaces.
   *
   * A series is kept if its `namespace` label is exactly one of them. Series with no `namespace` label are dropped.
   * Your own `metricRelabelings` run after this filter.
   */
  readonly namespaces: string[];

  /**
   * The full names of the series to keep. The name of a histogram or summary also keeps its `_bucket`, `_sum` and
   * `_count`.
   *
   * @default - every series of those namespaces
   */
  readonly seriesNames?: string[];
}

const SERIES_NAME = textRule("a full name of letters, digits, '_' and ':', not a pattern", LEGACY_SERIES_NAME);

/**
 * A monitor that keeps only the series of some namespaces. It is a ServiceMonitor, or the stack's equivalent.
 *
 * The collector does the filtering, and the token that it sends can read every tenant's series. So the monitor must
 * stay in the controller's namespace, and an admin must run the collector. Each tenant costs one scrape of the whole
 * endpoint.
 *
 * Give each collector its own `monitorLabels`. Synthesis throws if a tenant's collector would also select another
 * tenant's monitor, or an unfiltered monitor of the same endpoint, unless that monitor lists the collector. The monitor
 * has the label `cdk8s-scrape/tenant`, and its series get the label `scrape_tenant`. It throws for Google's collector,
 * for annotations, and for a collector that overwrites the `namespace` label.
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
    for (const monitor of [this, ...this.others]) keepTenantsApart(this, [monitor, [...props.namespaces]]);
  }

  /** Scrapes another port or path of the same pods, and keeps only the series of the same namespaces. */
  override addEndpoint(options: ScrapeEndpointOptions): void {
    const danger = whyNamespacesAreLost(this, options ?? {});
    if (danger) throw misuse(this, danger);
    addEndpointTo([this, ...this.others], options);
  }

  /** Lets subjects read this monitor object. It gives them no access to the monitor's token or to the endpoint. */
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
  const namespaces = namesToKeep(where, 'namespaces', props.namespaces, DNS_LABEL);
  const names = props.seriesNames && namesToKeep(where, 'seriesNames', props.seriesNames, SERIES_NAME);
  const namespace = endpoint.namespaceOf(where, props.metadata?.namespace);
  if (namespace !== endpoint.namespace) {
    throw misuse(
      where,
      `the monitor's token reads every tenant's series, so the monitor must stay in the controller's namespace ${endpoint.namespace}, not ${namespace}; remove the namespace from its metadata, and use grantRead`,
    );
  }
  const collectors = collectorsOrDefaults(where, props.collectors);
  const danger = whyNamespacesAreLost(where, { ...props, collectors });
  if (danger) throw misuse(where, danger);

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
  const shared = { endpoint, service, tenant };
  return choicesOf(where, collectors).map(({ kind, collectors }) => ({
    ...shared,
    kind,
    props: { ...props, collectors },
  }));
}

function choicesOf(where: Construct, collectors: Collector[]): KindChoice[] {
  const choices = kindsFor(where, collectors, 'services');
  const unable = choices.find(({ kind }) => kind.waysOut?.targetRules);
  if (!unable) return choices.length ? choices : [{ kind: serviceMonitorKind, collectors: [] }];
  throw misuse(
    where,
    `${showKind(unable.kind)} cannot express the relabeling that separates tenants; use a collector other than ${unable.collectors[0]?.id}`,
  );
}

function keep(label: string, regex: string): RelabelRule {
  return { action: 'keep', sourceLabels: [label], regex };
}

/** The entries go into a regex unescaped, which is safe since neither rule for names allows a special character. */
function namesToKeep(where: Construct, what: string, given: string[], rule: NameRule): string[] {
  if (!Array.isArray(given) || !given.length)
    throw misuse(where, `${what} lists nothing to keep; give at least one name`);
  return unique(given.map((name) => checkName(where, `${what} entry`, name, rule))).sort();
}

/** Why the options would keep the series' own `namespace` label from reaching the filter, if they would. */
function whyNamespacesAreLost(where: Construct, { honorLabels, collectors, relabelings }: MonitorProps) {
  if (honorLabels === false)
    return "honorLabels is false, so each series would get the controller's namespace; remove honorLabels";
  if (Array.isArray(relabelings) && relabelings.some((rule) => rule?.targetLabel === 'namespace')) {
    return "a relabeling sets namespace, so cluster-wide series could pass as a tenant's; remove that rule";
  }
  const found = collectorsOf(where, collectors).find((one) => overwritesNamespace(profileOfCollector(one).settings));
  if (!found) return undefined;
  return `${found.id} overrides each series' namespace label with the controller's namespace, so tenants cannot be separated; use a collector that honors labels`;
}

/**
 * Has synthesis throw if a tenant's collector selects a monitor that would give it other tenants' series.
 *
 * A collector scrapes every monitor that it selects, with that monitor's token, whoever the monitor was written for.
 */
const keepTenantsApart = whenFinished<[monitor: Monitor, namespaces: string[]]>((root, entries) => {
  const kept = new Map(entries);
  const strayMonitorsOf = strayMonitorFinder(root.node.findAll().filter((one) => one instanceof Monitor));
  const byCollector = new Map<string, Monitor[]>();
  for (const monitor of kept.keys()) for (const { id } of monitor.collectors) append(byCollector, id, monitor);
  const scrapedBy = ({ _writer }: Monitor) => _writer.connections.map(({ endpoint }) => endpoint);

  for (const [id, monitors] of byCollector) {
    const first = monitors[0] as Monitor;
    const namespaces = new Set(gather(monitors, (one) => kept.get(one)));
    const endpoints = new Set(gather(monitors, scrapedBy));
    const givesMore = (one: Monitor) =>
      kept.get(one)?.some((namespace) => !namespaces.has(namespace)) ??
      scrapedBy(one).some((endpoint) => endpoints.has(endpoint));
    const other = strayMonitorsOf(first.collectors.find((one) => one.id === id) as Collector).find(givesMore);
    if (!other) continue;
    throw misuse(
      first,
      `the tenant's collector ${id} also selects ${other.kind} ${other.name}, and would store the series of ${kept.get(other)?.join(', ') ?? 'every tenant'}; give that collector monitorLabels that only its own monitors have, and install it with that selector`,
    );
  }
});

/** Makes a function that finds the monitors which a collector selects, though they were not written for it. */
function strayMonitorFinder(monitors: Monitor[]): (collector: Collector) => Monitor[] {
  const labelsOf = memoized((one: Monitor): Labels => one.metadata.toJson().labels ?? {}, Infinity);
  const idsOf = memoized((one: Monitor) => new Set(one.collectors.map(({ id }) => id)), Infinity);
  const index = new LabelIndex(monitors, labelsOf);
  return (collector) =>
    gather(Object.entries(profileOfCollector(collector).reads), ([kind, { objects }]) => {
      const requirements = requirementsOf(objects);
      const isSelected = (one: Monitor) => one._writer.first.kind.id === kind && meetsAll(requirements, labelsOf(one));
      return index.candidates(requirements).filter((one) => isSelected(one) && !idsOf(one).has(collector.id));
    });
}
