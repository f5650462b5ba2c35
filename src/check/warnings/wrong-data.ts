/** Warns of a target that is up, and whose stored series are not the ones that were meant. */

import { endpointPlace, jobPlace } from '../../cluster/jobs';
import type { PodRoute } from '../../cluster/routes';
import { overwritesNamespace } from '../../collectors/profile';
import type { Labels } from '../../kube/core-shapes';
import { sanitizeLabelName } from '../../kube/names';
import { LABELS } from '../../kube/own-keys';
import { GENERATED_POD_LABEL } from '../../kube/well-known';
import { listenersOf } from '../../pods/servers';
import { fieldName, isListed, type JobEndpoint, portAskedFor } from '../../prometheus/job';
import { actionOf, type RelabelRule, showRule } from '../../prometheus/relabel';
import { gather, own } from '../../util/collections';
import { isKnown } from '../../util/placeholder';
import { acceptanceOf } from '../hops/accept/acceptance';
import { allTargetsOf, type Followed, type FollowedTarget, stepsOf } from '../hops/follow';
import { nameDeletion } from '../hops/relabel/names';
import type { Drop } from '../hops/relabel/relabel';
import { dropOfAll, tenantsOf } from '../hops/relabel/series';
import { hasFailed, type Warning } from '../results/outcome';
import { rulePlace, rulesIn, type ScrapeContext } from '../scrape/scrape-context';
import { type AnyTarget, seriesLabels, type Target, targetLabels } from '../scrape/target';
import { RULES } from './rules';

/** Labels whose values differ between the pods of one workload. */
const PER_POD_LABEL = /^(pod|__address__|__meta_kubernetes_pod_(name|ip|uid|node_name|host_ip))$/;

export function wrongData(followed: Followed): Warning[] {
  const { scrape } = followed;
  const misread = gather(
    acceptanceOf(scrape).misread.allFor(scrape.endpoint),
    ({ problem, at }) => problem && at && [{ problem, at }],
  );
  if (hasFailed(stepsOf(followed))) return misread;
  const targets = followed.targets.map(({ target }) => target);
  const found = [noSeries(followed), droppedPods(followed, targets), missingJobLabel(scrape, targets)];
  return [...misread, ...found.filter((warning) => !!warning), ...mixedUpLabels(scrape, targets)];
}

function noSeries(followed: Followed): Warning | undefined {
  const { scrape } = followed;
  const all = rulesIn(scrape, 'seriesRules');
  if (!all.length || stepsOf(followed).some(([, { problem }]) => problem?.rule.id === 'series-name-dropped'))
    return undefined;
  const targets = allTargetsOf(followed).map(({ target }) => target);
  const position = nameDeletion(all) ?? dropOnAllTargets(scrape, targets, all);
  if (position === undefined) return undefined;
  const rule = all[position] as RelabelRule;
  const choices = rule.sourceLabels?.some((name) => /^__(meta_|address__)/.test(name))
    ? 'move the rule to relabelings; discovery labels are gone by the time that metric relabeling runs'
    : 'correct or remove the rule; a series must pass every rule, and a regex must match the whole value';
  const problem = RULES['no-series-kept'](`${showRule(rule)} leaves no series`, choices);
  return { problem, at: rulePlace(scrape, 'seriesRules', position) };
}

/** If the rules leave no series of any target, the position of the rule that drops those of the last target. */
function dropOnAllTargets(scrape: ScrapeContext, targets: readonly AnyTarget[], all: readonly RelabelRule[]) {
  // No label is known if the pods are not in the input, or if honorLabels lets a series' own labels win.
  if (!targets.length || scrape.endpoint.honorLabels) return dropOfAll(all, new Map());
  // The rule `namespace-overwritten` covers the label `namespace`.
  const isRead = (name: string) => name !== 'namespace' && all.some(({ sourceLabels }) => sourceLabels?.includes(name));
  let position: number | undefined;
  for (const target of targets) {
    const fixed = [...seriesLabels(scrape, target)].filter(([name, value]) => isRead(name) && isKnown(value));
    position = dropOfAll(all, new Map(fixed));
    if (position === undefined) break;
  }
  return position;
}

function droppedPods({ scrape, drops }: Followed, targets: readonly Target[]): Warning | undefined {
  if (!drops.length) return undefined;
  const { index, job, endpoint } = scrape;
  const portOf = ({ service, port }: PodRoute) => `${service?.id} ${port}`;
  const keptPorts = new Set(targets.map(({ discovered }) => portOf(discovered)));
  const keptWorkloads = new Set(targets.map(({ discovered }) => discovered.workload.id));
  const keptPods = new Set(targets.map(({ discovered }) => discovered.workload));

  const isLoss = (drop: Drop) => {
    const { workload, port } = drop.route;
    if (!drop.rule || !/^(keep|drop)$/.test(actionOf(drop.rule)) || !keptPorts.has(portOf(drop.route))) return false;
    if (drop.isSharded) return true;
    if (drop.isDoubt) return picksPods(drop.rule) && (workload.pods > 1 || workload.entry.kind === 'DaemonSet');
    if (keptPods.has(workload) || !workload.pods) return false;
    const serves = listenersOf(index.containers.of(workload)).some((one) => one.port === port);
    return keptWorkloads.has(workload.id) || serves;
  };
  const loss = drops.find(isLoss);
  const isSibling = (other: JobEndpoint) => other !== endpoint && portAskedFor(other) === portAskedFor(endpoint);
  if (!loss?.rule || job.endpoints.some(isSibling) || index.claims.isClaimed(loss.route.workload.id, job))
    return undefined;
  const { id } = loss.route.workload;
  const problem = RULES['pods-left-out'](
    `${showRule(loss.rule)} leaves out ${keptWorkloads.has(id) ? 'some' : 'the'} pods of ${id}, and nothing else scrapes them`,
    'remove the rule, or suppress this warning if the other pods are enough',
  );
  return { problem, at: loss.at };
}

/** Whether a rule keeps only some pods. With a variable such as `$(NODE_NAME)`, other collectors keep the rest. */
function picksPods({ sourceLabels = [], regex = '' }: RelabelRule): boolean {
  return sourceLabels.some((name) => PER_POD_LABEL.test(name)) && !regex.includes('$(');
}

function hasLabel(labels: Labels | undefined, key: string): boolean {
  const name = sanitizeLabelName(key);
  return !!own(labels, key) || Object.keys(labels ?? {}).some((other) => sanitizeLabelName(other) === name);
}

function missingJobLabel(scrape: ScrapeContext, targets: readonly Target[]): Warning | undefined {
  const { job } = scrape;
  const label = job.jobFromLabel;
  const [first] = targets;
  if (!label || !first || (!first.discovered.service && GENERATED_POD_LABEL.test(label))) return undefined;
  const labelledOf = ({ discovered }: Target) => discovered.service ?? discovered.workload;
  const isReplaced = rulesIn(scrape, 'targetRules').some(({ targetLabel }) => targetLabel === 'job');
  if (isReplaced || targets.some((target) => hasLabel(labelledOf(target).labels, label))) return undefined;
  const actual = targetLabels(scrape, first.discovered).get('job');
  // Some users write the job's name in this field. If the job has that name anyway, nothing is lost.
  if (actual === label) return undefined;
  const [field, { id }] = [fieldName(job, 'jobFromLabel'), labelledOf(first)];
  const problem = RULES['label-not-found'](
    `${field} names the label ${label}, which ${id} does not have, so job is ${actual}`,
    `set ${field} to the key of a label that ${id} has, whose value becomes job; or set job in a relabeling with targetLabel: job`,
  );
  return { problem, at: jobPlace(job, 'jobFromLabel') };
}

/**
 * Warns of a label to copy from the Service that only the pods have, or the reverse. A label that neither has may be
 * added later, so it counts only on a Service of the constructs, which inherits no label from its workload.
 */
function mixedUpLabels({ job }: ScrapeContext, targets: readonly Target[]): Warning[] {
  if (!job.copiedServiceLabels && !job.copiedPodLabels) return [];
  const labelled = {
    copiedServiceLabels: targets.flatMap(({ discovered }) => discovered.service ?? []),
    copiedPodLabels: targets.map(({ discovered }) => discovered.workload),
  };
  type List = keyof typeof labelled;
  const has = (list: List, label: string) => labelled[list].some(({ labels }) => hasLabel(labels, label));
  const inWrongList = (list: List, other: List) =>
    (job[list] ?? []).flatMap((label, i) => {
      if (has(list, label) || job[other]?.includes(label)) return [];
      const isMisplaced = has(other, label);
      if (!isMisplaced && !has(list, LABELS.service)) return [];
      const message = `${fieldName(job, list)} names the label ${label}, which ${labelled[list][0]?.id ?? ''} does not have, so no series gets it`;
      const fix = isMisplaced
        ? `list the label in ${fieldName(job, other)}`
        : "add the label to the Service's metadata; on a Scrape, use serviceMetadata";
      return { problem: RULES['label-not-found'](message, fix), at: jobPlace(job, list, i) };
    });
  return [
    ...inWrongList('copiedServiceLabels', 'copiedPodLabels'),
    ...inWrongList('copiedPodLabels', 'copiedServiceLabels'),
  ];
}

export function overwrittenNamespace({ scrape, targets }: Followed): Warning[] {
  const { job, endpoint, collector } = scrape;
  const reads = (label: string) => endpoint.seriesRules?.some(({ sourceLabels }) => sourceLabels?.includes(label));
  const tenants = reads('namespace') ? tenantsOf(endpoint) : [];
  const hasOwnNamespace = ({ listener, target, steps }: FollowedTarget) =>
    (listener?.exportsNamespace || tenants.some((tenant) => tenant !== target.discovered.workload.namespace)) &&
    !hasFailed(steps);
  if (!targets.some(hasOwnNamespace) || reads('exported_namespace')) return [];

  const isForced = collector && overwritesNamespace(collector.settings, job.source);
  // A listed target has no namespace label unless it is given one.
  const isUnlabelled = isListed(job.discovery.via) && !targets.some(({ target }) => target.labels?.has('namespace'));
  if ((endpoint.honorLabels || isUnlabelled) && !isForced) return [];
  const problem = isForced
    ? RULES['namespace-overwritten'](
        `${collector.id} overrides the namespace label, so the series' own namespace label is lost or stored as exported_namespace`,
        'use a collector that honours labels, or query exported_namespace',
      )
    : RULES['namespace-overwritten'](
        "honorLabels is off, so the series' own namespace label is stored as exported_namespace",
        'set honorLabels: true',
      );
  return [{ problem, at: endpointPlace(scrape, 'honorLabels') }];
}
