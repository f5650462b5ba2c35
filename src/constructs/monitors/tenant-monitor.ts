import type { ISubject, SubjectConfiguration } from 'cdk8s-plus-28';
import type { Construct } from 'constructs';
import { type CollectorProfile, overwritesNamespace } from '../../collectors/profile';
import { profileOfCollector } from '../../collectors/stacks/collector';
import { showKind } from '../../kinds/interfaces/scrape-kind';
import { serviceMonitorKind } from '../../kinds/operator/kinds';
import type { Labels } from '../../kube/core-shapes';
import { DNS_LABEL, deriveName, LABEL_VALUE, type NameRule, RBAC_NAME } from '../../kube/names';
import { LABELS, TENANT_LABEL } from '../../kube/own-keys';
import { LabelIndex, meetsAll, requirementsOf } from '../../kube/selector';
import type { JobEndpoint } from '../../prometheus/job';
import type { RelabelRule } from '../../prometheus/relabel';
import { LEGACY_SERIES_NAME } from '../../prometheus/values';
import { cached, gather, unique } from '../../util/collections';
import type { ServedEndpoint } from '../endpoints/served-endpoint';
import { whenFinished } from '../objects/finished-app';
import { addSubjects, grant, subjectOf } from '../objects/grants';
import { checkName } from '../props/checks';
import { collectorsOf, type KindChoice, kindsFor } from '../props/collectors';
import { misuse } from '../props/misuse';
import { checkKeys } from '../props/option-keys';
import { serviceOf } from '../services/service-description';
import { checkEndpointOptions, furtherTarget, type MonitorEndpointOptions } from './further-endpoint';
import {
  furtherMonitorId,
  Monitor,
  type MonitorProps,
  type MonitorRequest,
  type ServiceMonitorProps,
  StackMonitor,
} from './monitor';
import { SCRAPE_OPTIONS } from './option-names';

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
 * A ServiceMonitor, or the like of it that its collectors read, that keeps only the series of some namespaces.
 *
 * The collector does the filtering, and the token that it sends reads every tenant's series. So the monitor stays in
 * the controller's namespace, and an admin runs the collector.
 */
export class TenantMonitor extends Monitor {
  readonly resourceType: string;
  private readonly readers: SubjectConfiguration[] = [];
  /** Those of the further kinds that the collectors need. */
  private readonly others: Monitor[];

  constructor(scope: Construct, id: string, props: TenantMonitorProps) {
    super(scope, id);
    const [first, ...others] = requestsOf(this, props);
    this._write(first as MonitorRequest);
    this.resourceType = this._content.connections[0].kind.plural;
    this.others = others.map((request) => new StackMonitor(this, furtherMonitorId(request.kind), request));
    for (const monitor of [this, ...this.others])
      keepTenantsApart(this, { monitor, namespaces: [...props.namespaces] });
  }

  /** Scrapes another port or path of the same pods, and keeps the same tenants' series of it. */
  override addEndpoint(options: MonitorEndpointOptions): void {
    refuseLostNamespaces(this, options ?? {});
    checkEndpointOptions(this, options);
    const target = furtherTarget(this, this._content.connections, options);
    for (const monitor of [this, ...this.others]) monitor._addTarget(target, options);
  }

  /** Lets subjects read this one monitor. It gives them neither its token nor the endpoint. */
  grantRead(...subjects: ISubject[]): void {
    const added = subjects.map((subject) => subjectOf(this, subject));
    if (added.length && !this.readers.length) {
      const metadata = { name: deriveName(this.name, '-viewer', RBAC_NAME), namespace: this.metadata.namespace };
      const rules = [this, ...this.others].map(({ apiGroup, resourceType, name }) => {
        return {
          apiGroups: [apiGroup],
          resources: [resourceType],
          resourceNames: [name],
          verbs: ['get', 'list', 'watch'],
        };
      });
      grant(this, 'Viewer', 'Role', metadata, rules, this.readers);
    }
    addSubjects(this.readers, added);
  }
}

/** One for each kind that the collectors need. */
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

  const tenant = deriveName(namespaces.join('.'), '', LABEL_VALUE);
  const marks: RelabelRule[] = [{ action: 'replace', targetLabel: TENANT_LABEL, replacement: tenant }];
  // A series with no namespace would get the target's, and pass as this tenant's.
  if (!namespace || namespaces.includes(namespace)) marks.push({ action: 'labeldrop', regex: 'namespace' });
  const filters = [keep('namespace', namespaces.join('|'))];
  if (names) filters.push(keep('__name__', `(?:${names.join('|')})(?:_bucket|_sum|_count)?`));
  const refine = (asked: JobEndpoint) => ({
    ...asked,
    honorLabels: true,
    targetRules: [...(asked.targetRules ?? []), ...marks],
    seriesRules: [...filters, ...(asked.seriesRules ?? [])],
  });
  const defaultName = deriveName(`${service.name}-tenant-${namespaces.join('.')}`, '');
  return choicesOf(where, props).map(({ kind, collectors }) => {
    return {
      kind,
      endpoint,
      service,
      defaultName,
      props: { ...props, collectors },
      refine,
      labels: { [LABELS.tenant]: tenant },
    };
  });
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

/** Neither rule allows a character that means something in a regex. */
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

/** A collector scrapes every monitor that it selects, with that monitor's token, whoever it was written for. */

/** One of a `TenantMonitor`'s objects, and whose series it keeps. */
interface TenantShare {
  readonly monitor: Monitor;
  readonly namespaces: readonly string[];
}

/** What the tenants' monitors give one collector. */
interface Audience {
  readonly profile: CollectorProfile;
  readonly first: Monitor;
  readonly namespaces: Set<string>;
  readonly endpoints: Set<ServedEndpoint>;
}

function endpointsOf({ _content }: Monitor): ServedEndpoint[] {
  return _content.connections.map(({ endpoint }) => endpoint);
}

function audiencesOf(shares: readonly TenantShare[]): Iterable<Audience> {
  const audiences = new Map<string, Audience>();
  for (const { monitor, namespaces } of shares) {
    for (const profile of monitor.collectors.map(profileOfCollector)) {
      const create = (): Audience => ({ profile, first: monitor, namespaces: new Set(), endpoints: new Set() });
      const audience = cached(audiences, profile.id, create);
      for (const namespace of namespaces) audience.namespaces.add(namespace);
      for (const endpoint of endpointsOf(monitor)) audience.endpoints.add(endpoint);
    }
  }
  return audiences.values();
}

/** Has synthesis throw if a tenant's collector selects a monitor that would give it other tenants' series. */
export const keepTenantsApart = whenFinished<TenantShare>((root, shares) => {
  const monitors = root.node.findAll().filter((one) => one instanceof Monitor);
  const labels = new Map<Monitor, Labels>(monitors.map((one) => [one, one.metadata.toJson().labels ?? {}]));
  const labelsOf = (monitor: Monitor) => labels.get(monitor) ?? {};
  const index = new LabelIndex(monitors, labelsOf);
  const kept = new Map(shares.map(({ monitor, namespaces }) => [monitor, namespaces]));
  const idsOf = new Map(monitors.map((one) => [one, new Set(one.collectors.map(({ id }) => id))]));

  for (const { profile, first, namespaces, endpoints } of audiencesOf(shares)) {
    const selected = gather(Object.entries(profile.reads), ([kind, { objects }]) => {
      const requirements = requirementsOf(objects);
      const isSelected = (one: Monitor) =>
        one._content.connections[0].kind.id === kind && meetsAll(requirements, labelsOf(one));
      return index.candidates(requirements).filter(isSelected);
    });
    const givesMore = (one: Monitor) =>
      kept.get(one)?.some((namespace) => !namespaces.has(namespace)) ??
      endpointsOf(one).some((endpoint) => endpoints.has(endpoint));
    const other = selected.find((one) => !idsOf.get(one)?.has(profile.id) && givesMore(one));
    if (!other) continue;
    throw misuse(
      first,
      `its collector ${profile.id} also selects ${other.kind} ${other.name}, and would store the series of ${kept.get(other)?.join(', ') ?? 'every tenant'}; give that collector monitorLabels that only its own monitors have, and install it with that selector`,
    );
  }
});
