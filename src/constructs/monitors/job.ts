/** Checks the scrape options, and turns them into a job and its endpoints. */

import { SizeRoundingBehavior } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { profileOfCollector } from '../../collectors/stacks/collector';
import type { ScrapeKind } from '../../kinds/interfaces/scrape-kind';
import { scrapeConfigKind } from '../../kinds/operator/listing-kinds';
import { LABEL_KEY } from '../../kube/names';
import { COUNT_FIELDS, isListed, type JobEndpoint } from '../../prometheus/job';
import { ENDPOINT_SETTING_NAMES, endpointsRoleOf, JOB_SETTING_NAMES } from '../../prometheus/operator/settings';
import type { RelabelRule } from '../../prometheus/relabel';
import { formatDuration, isLonger } from '../../prometheus/values';
import { own, renamed } from '../../util/collections';
import { checkList, checkMember, checkName, millisecondsOf, misuse, show, textRule } from '../props/checks';
import { takeDefault } from '../props/defaults';
import { checkKeys } from '../props/option-keys';
import { type Connection, credentialsOf, portOf, tlsOf } from './connection';
import type { PerEndpointOptions, Relabeling } from './per-endpoint-options';
import { type ScrapeOptions, SelectorMechanism, ServiceDiscoveryRole } from './scrape-options';

/** Makes a job with the settings that apply to all its endpoints, and with no endpoints yet. */
export function jobOf(where: IConstruct, options: ScrapeOptions, connection: Connection) {
  const { kind } = connection;
  const { bodySizeLimit, nativeHistogramMinBucketFactor, selectorMechanism, serviceDiscoveryRole } = options;
  checkJobOptions(where, options, kind);
  return {
    jobName: isListed(kind.via) ? (options.job ?? undefined) : undefined,
    nativeHistogramMinBucketFactor: nativeHistogramMinBucketFactor?.toString(),
    bodySizeLimit: bodySizeLimit && `${bodySizeLimit.toKibibytes({ rounding: SizeRoundingBehavior.FLOOR })}KiB`,
    discovery: {
      via: kind.via,
      ...selectionOf(where, connection),
      isSelectedByApi: selectorMechanism ? selectorMechanism === SelectorMechanism.ROLE_SELECTOR : undefined,
      role: endpointsRoleOf(serviceDiscoveryRole ?? undefined),
      attachesNodes: options.attachNodeMetadata,
    },
    endpoints: [] as JobEndpoint[],
    ...copyOfSettings(where, renamed(options, JOB_SETTING_NAMES), JOB_SETTING_NAMES),
  };
}

function selectionOf(where: IConstruct, { kind, endpoint, service, namespace }: Connection) {
  const { selection } = endpoint.pods;
  if (isListed(kind.via)) return {};
  const isUsersOwn = selection?.via === kind.via && (!service || service.isNameUnknown);
  return {
    selector: isUsersOwn
      ? selection.selector
      : { matchLabels: { ...(service?.labels ?? endpoint.selectorFor(where)) } },
    namespaces:
      selection?.namespaces ?? (namespace === endpoint.namespace ? undefined : [endpoint.namespace as string]),
  };
}

/** Relabeling expands `$` in a value. vmagent expands `{{` too, and `%{` anywhere in its configuration. */
const JOB_NAME = textRule("one line of text with no '$', '{{' or '%{'", /^\S(.*\S)?$/, /[$\p{Cc}]|[{%]\{/u);

const OF_SERVICES = ['targetLabels', 'serviceDiscoveryRole'] as const;
const OF_PODS = ['jobLabel', 'podTargetLabels', 'attachNodeMetadata', 'selectorMechanism', 'filterRunning'] as const;

function checkJobOptions(where: IConstruct, options: ScrapeOptions, kind: ScrapeKind): void {
  if (options.job != null) checkName(where, 'job', options.job, JOB_NAME);
  if (options.job && options.jobLabel) throw misuse(where, 'job and jobLabel both set the job; remove one');
  const ofPods = isListed(kind.via) && [...OF_SERVICES, ...OF_PODS].find((key) => options[key] !== undefined);
  if (ofPods)
    throw misuse(where, `${ofPods} applies to pods or Services, and a ${kind.kind} selects none; remove ${ofPods}`);
  const ofService = OF_SERVICES.find((key) => options[key] !== undefined);
  if (kind.via === 'pods' && ofService) {
    throw misuse(where, `${ofService} applies to a Service, and a ${kind.kind} selects none; remove ${ofService}`);
  }
  checkLimits(where, options);
  for (const key of ['jobLabel', 'targetLabels', 'podTargetLabels'] as const) {
    for (const label of [options[key] ?? []].flat()) checkName(where, key, label, LABEL_KEY);
  }
  checkMember(where, 'selectorMechanism', options.selectorMechanism ?? undefined, SelectorMechanism);
  checkMember(where, 'serviceDiscoveryRole', options.serviceDiscoveryRole ?? undefined, ServiceDiscoveryRole);
}

function checkLimits(where: IConstruct, options: ScrapeOptions): void {
  const { bodySizeLimit, nativeHistogramMinBucketFactor: factor } = options;
  for (const key of COUNT_FIELDS) {
    const limit = options[key] ?? 0;
    if (Number.isSafeInteger(limit) && limit >= 0) continue;
    throw misuse(where, `${key} ${show(limit)} is not valid; use a whole number, or 0 for no limit`);
  }
  if (factor !== undefined && !(Number.isFinite(factor) && factor >= 0)) {
    throw misuse(where, `nativeHistogramMinBucketFactor ${show(factor)} is not valid; use a number such as 1.1`);
  }
  if (bodySizeLimit !== undefined && typeof bodySizeLimit?.toKibibytes !== 'function') {
    throw misuse(where, `bodySizeLimit is ${show(bodySizeLimit)}; pass a Size, such as Size.mebibytes(10)`);
  }
}

export function jobEndpointOf(where: IConstruct, options: ScrapeOptions, connection: Connection): JobEndpoint {
  const { kind, endpoint, collectors } = connection;
  const port = portOf(where, connection);
  checkRules(where, 'relabelings', options.relabelings);
  checkRules(where, 'metricRelabelings', options.metricRelabelings);
  const given = copyOfSettings(where, renamed(options, ENDPOINT_SETTING_NAMES), ENDPOINT_SETTING_NAMES);
  const honorsByDefault = endpoint.settings.flags.dialect.exportsNamespace && !kind.waysOut?.honorLabels;
  const wanted: JobEndpoint = {
    port,
    ...listedIn(connection, options.job),
    path: endpoint.path,
    scheme: endpoint.secure ? 'https' : 'http',
    tls: tlsOf(where, connection),
    credentials: credentialsOf(where, connection),
    ...timingOf(where, options),
    ...given,
    honorLabels: given.honorLabels ?? (honorsByDefault || undefined),
    targetRules: given.targetRules?.map(withoutDefaultRegex),
    seriesRules: given.seriesRules?.map(withoutDefaultRegex),
  };
  const readers = collectors.map((collector) => profileOfCollector(collector).settings.reader);
  return readers.reduce((one, reader) => reader?.spellOut?.(one) ?? one, wanted);
}

function listedIn({ kind, endpoint, collectors }: Connection, job: string | undefined): JobEndpoint | undefined {
  if (!endpoint.pods.listed) return undefined;
  const { targetGroups, prober, module } = endpoint.pods.listed;
  // A collector that reads a ScrapeConfig with code of its own ignores its jobName, but takes a label of its targets.
  const needsLabel =
    job && kind === scrapeConfigKind && collectors.some((one) => profileOfCollector(one).settings.reader);
  return {
    targetGroups: targetGroups?.map((group) => (needsLabel ? { ...group, labels: { job } } : group)),
    prober,
    module,
  };
}

function timingOf(where: IConstruct, options: PerEndpointOptions): Pick<JobEndpoint, 'interval' | 'timeout'> {
  const [interval, timeout] = (['interval', 'timeout'] as const).map((key) => {
    const duration = options[key] ?? takeDefault(where, key);
    return duration === undefined ? undefined : formatDuration(millisecondsOf(where, key, duration));
  });
  // A timeout from ScrapeDefaults is shortened to the interval. The scrape's own timeout is not, so it may be refused.
  return { interval, timeout: !options.timeout && isLonger(timeout, interval) ? interval : timeout };
}

function checkRules(where: IConstruct, what: string, rules: Relabeling[] | undefined): void {
  checkList(where, what, rules, 'objects');
  const keys = ['action', 'sourceLabels', 'separator', 'regex', 'targetLabel', 'replacement', 'modulus'] as const;
  for (const [i, rule] of (rules ?? []).entries()) checkKeys(where, rule, keys, `${what}[${i}]`);
}

/** Prometheus refuses any regex on these two actions, even the one that it would use by default. */
function withoutDefaultRegex(rule: RelabelRule): RelabelRule {
  const isRefused = rule.regex === '(.*)' && /^(keep|drop)equal$/i.test(String(rule.action));
  return isRefused ? { ...rule, regex: undefined } : rule;
}

/** A deep copy, so that a caller's later changes cannot slip past validation. */
function copyOfSettings<T extends object>(where: IConstruct, settings: T, optionNames: Record<string, string>): T {
  const withoutNulls = (key: string, value: unknown) => {
    const gap = Array.isArray(value) ? value.findIndex((item) => item == null) : -1;
    if (gap >= 0) throw misuse(where, `${own(optionNames, key) ?? key}[${gap}] is null; remove it`);
    return value ?? undefined;
  };
  return Object.keys(settings).length ? JSON.parse(JSON.stringify(settings, withoutNulls)) : settings;
}
