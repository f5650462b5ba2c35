/** Turns a target and the scrape options into a job. */

import { SizeRoundingBehavior } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { profileOfCollector } from '../../collectors/stacks/collector';
import type { ScrapeKind } from '../../kinds/interfaces/scrape-kind';
import { LABEL_KEY } from '../../kube/names';
import {
  COUNT_FIELDS,
  type JobDiscovery,
  type JobEndpoint,
  type PortChoice,
  RULE_LISTS,
  type ScrapeJob,
} from '../../prometheus/job';
import { endpointsRoleOf } from '../../prometheus/operator/settings';
import type { RelabelRule } from '../../prometheus/relabel';
import { own, renamed } from '../../util/collections';
import { checkList, checkMember, checkName, durationText, misuse, show } from '../props/checks';
import { checkKeys } from '../props/option-keys';
import { type Connection, credentialsOf, tlsOf } from './connection';
import { OF_ENDPOINT, OF_JOB } from './option-names';
import type { PerEndpointOptions, Relabeling } from './per-endpoint-options';
import { type ScrapeOptions, SelectorMechanism, ServiceDiscoveryRole } from './scrape-options';

export function jobOf(where: IConstruct, options: ScrapeOptions, connection: Connection): ScrapeJob {
  const endpoints = [jobEndpointOf(where, options, connection)];
  checkJobOptions(where, options, connection.kind);
  const { bodySizeLimit, nativeHistogramMinBucketFactor: factor } = options;
  return {
    nativeHistogramMinBucketFactor: factor?.toString(),
    bodySizeLimit: bodySizeLimit && `${bodySizeLimit.toKibibytes({ rounding: SizeRoundingBehavior.FLOOR })}KiB`,
    discovery: discoveryOf(where, options, connection),
    endpoints,
    ...copied(where, options, OF_JOB),
  };
}

function discoveryOf(where: IConstruct, options: ScrapeOptions, connection: Connection): JobDiscovery {
  const { kind, endpoint, service, namespace } = connection;
  const { selectorMechanism, serviceDiscoveryRole, attachNodeMetadata } = options;
  return {
    via: kind.via,
    selector: { matchLabels: { ...(service?.labels ?? endpoint.selectorFor(where)) } },
    namespaces: namespace === endpoint.namespace ? undefined : [endpoint.namespace as string],
    isSelectedByApi: selectorMechanism ? selectorMechanism === SelectorMechanism.ROLE_SELECTOR : undefined,
    role: endpointsRoleOf(serviceDiscoveryRole ?? undefined),
    attachesNodes: attachNodeMetadata,
  };
}

export function jobEndpointOf(where: IConstruct, options: PerEndpointOptions, connection: Connection): JobEndpoint {
  const { kind, endpoint, collectors } = connection;
  const port = portOf(where, connection);
  for (const list of RULE_LISTS) checkRules(where, OF_ENDPOINT[list], options[OF_ENDPOINT[list]]);
  const given = copied(where, options, OF_ENDPOINT);
  const wanted: JobEndpoint = {
    port,
    path: endpoint.path,
    scheme: endpoint.secure ? 'https' : 'http',
    tls: tlsOf(where, connection),
    credentials: credentialsOf(where, connection),
    interval: durationText(where, 'interval', options.interval),
    timeout: durationText(where, 'timeout', options.timeout),
    ...given,
    honorLabels:
      given.honorLabels ??
      ((endpoint.settings.flags.dialect.exportsNamespace && !kind.waysOut?.honorLabels) || undefined),
    targetRules: given.targetRules?.map(withoutIdleRegex),
    seriesRules: given.seriesRules?.map(withoutIdleRegex),
  };
  return collectors.reduce(
    (one, collector) => profileOfCollector(collector).settings.reader?.spellOut?.(one) ?? one,
    wanted,
  );
}

function checkRules(where: IConstruct, what: string, rules: Relabeling[] | undefined): void {
  checkList(where, what, rules, 'objects');
  const keys = ['action', 'sourceLabels', 'separator', 'regex', 'targetLabel', 'replacement', 'modulus'] as const;
  for (const [i, rule] of (rules ?? []).entries()) checkKeys(where, rule, keys, `${what}[${i}]`);
}

function portOf(where: IConstruct, { kind, endpoint: { port, pods }, service }: Connection): PortChoice {
  if (kind.choosesPortBy === 'number') {
    // Someone else's Service cannot be annotated at all, and that error, which comes later, helps more than this one.
    if (!pods.isPortUnknown || service?.isExternal) return { number: port };
    throw misuse(where, "annotations need the port's number, which is unknown; set port in the target's metrics");
  }
  if (service) return { service: service.portName };
  if (kind.choosesPortBy === 'either' && (pods.isUndeclared || typeof pods.targetPort === 'number'))
    return { number: port };
  if (!pods.isUndeclared) return { container: pods.targetPort };
  throw misuse(
    where,
    `no container declares port ${port}, so only a Service can lead to it; declare it, or scrape through a Service`,
  );
}

/** Prometheus refuses any regex on these two actions, even the one that it would use by default. */
function withoutIdleRegex(rule: RelabelRule): RelabelRule {
  return rule.regex === '(.*)' && /^(keep|drop)equal$/i.test(String(rule.action))
    ? { ...rule, regex: undefined }
    : rule;
}

/** A deep copy, so that a caller's later changes cannot slip past validation. */
function copied<const Sources extends Record<string, keyof ScrapeOptions>>(
  where: IConstruct,
  options: ScrapeOptions,
  sources: Sources,
): ReturnType<typeof renamed<ScrapeOptions, Sources>> {
  const withoutNulls = (key: string, value: unknown) => {
    const gap = Array.isArray(value) ? value.findIndex((item) => item == null) : -1;
    if (gap >= 0) throw misuse(where, `${own(sources, key) ?? key}[${gap}] is null; remove it`);
    return value ?? undefined;
  };
  const given = renamed(options, sources);
  return Object.keys(given).length ? JSON.parse(JSON.stringify(given, withoutNulls)) : given;
}

function checkJobOptions(where: IConstruct, options: ScrapeOptions, kind: ScrapeKind): void {
  const ofService = (['targetLabels', 'serviceDiscoveryRole'] as const).find((key) => options[key] !== undefined);
  if (kind.via === 'pods' && ofService) {
    throw misuse(where, `${ofService} is about a Service, and a ${kind.kind} has none; remove it`);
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
