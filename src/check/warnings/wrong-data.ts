/** Warnings for a target that is up, and whose stored series are not the ones that were meant. */

import type { Labels } from '../../kube/core-shapes';
import { sanitizeLabelName } from '../../kube/names';
import type { Relabeling } from '../../prometheus/operator/shapes';
import { actionOf, showRule } from '../../prometheus/relabel';
import { own } from '../../util/collections';
import { isKnown } from '../../util/placeholder';
import { alloyMisreadingsOf } from '../collection/alloy';
import { metricRelabelingsOf, relabelingsOf } from '../collection/inherited';
import { type Followed, hasFailed } from '../follow';
import type { Drop } from '../hops/relabel';
import { endpointPlace, type Monitor } from '../model/monitors';
import { place } from '../model/place';
import type { Warning } from '../outcome';
import { dropOfAll, metricRulePlace, nameDeletion } from '../relabeling/series';
import { seriesLabels } from '../relabeling/target-labels';
import { rules } from '../rules';
import type { Scrape, Target } from '../scrape-context';

/** Labels whose values differ between the pods of one workload. */
const OF_ONE_POD = /^(pod|__address__|__meta_kubernetes_pod_(name|ip|uid|node_name|host_ip))$/;

/** `written` is the monitor before any collector's reading of it. */
export function wrongDataOf(followed: Followed, written: Monitor): Warning[] {
  const { scrape } = followed;
  const targets = followed.targets.filter(({ steps }) => !hasFailed(steps)).map(({ target }) => target);
  const misread = scrape.collector?.isAlloy ? misreadings(scrape, written) : [];
  if (hasFailed(followed.steps) || targets.length < followed.targets.length) return misread;
  const found = [noSeries(scrape, targets), podsLeftOut(followed, targets), jobLabel(scrape, targets)];
  return [...misread, ...found.filter((warning) => !!warning), ...mixedUpLabels(scrape, targets)];
}

function misreadings({ index }: Scrape, written: Monitor): Warning[] {
  const warnings = [...alloyMisreadingsOf(written.endpoints[index] ?? {})].map((misreading) => ({
    problem: rules.settingMisread(misreading),
    at: endpointPlace(written, index, ...misreading.path),
  }));
  if (!written.spec.scrapeClass) return warnings;
  const text = `Alloy ignores scrape class "${written.spec.scrapeClass}"`;
  const problem = rules.settingMisread({ text, fix: 'put its settings in the endpoint' });
  return [...warnings, { problem, at: place(written.entry, 'spec', 'scrapeClass') }];
}

function noSeries(scrape: Scrape, targets: readonly Target[]): Warning | undefined {
  const all = metricRelabelingsOf(scrape);
  if (!all.length) return undefined;
  const warn = (position: number, rule = all[position] as Relabeling) => {
    const isOfDiscovery = !!rule.sourceLabels?.some((name) => /^__(meta_|address__)/.test(name));
    return {
      problem: rules.noSeriesKept({ rule: showRule(rule), isOfDiscovery }),
      at: metricRulePlace(scrape, position),
    };
  };
  const deletion = nameDeletion(all);
  if (deletion >= 0) return warn(deletion);

  // Without honorLabels the target's labels win, so each series has them. Another warning covers `namespace`.
  const reads = (name: string) => name !== 'namespace' && all.some(({ sourceLabels }) => sourceLabels?.includes(name));
  const fixedOn = (target: Target) =>
    scrape.endpoint.honorLabels ? [] : [...seriesLabels(scrape, target)].filter(([k, v]) => reads(k) && isKnown(v));
  let position: number | undefined;
  // Where the pods are not in the input, no label is known.
  for (const fixed of targets.length ? targets.map(fixedOn) : [[]]) {
    position = dropOfAll(all, new Map(fixed))?.rule;
    if (position === undefined) return undefined;
  }
  return warn(position ?? 0);
}

function podsLeftOut({ scrape, drops }: Followed, targets: readonly Target[]): Warning | undefined {
  if (!drops.length) return undefined;
  const { world, monitor } = scrape;
  const portOf = ({ route }: Pick<Target, 'route'>) => `${route.service?.id} ${route.port}`;
  const keptPorts = new Set(targets.map(portOf));
  const keptWorkloads = new Set(targets.map(({ route }) => route.workload.id));
  const keptPods = new Set(targets.map(({ route }) => route.workload));

  const isLoss = (drop: Drop) => {
    const { workload, port } = drop.route;
    if (!drop.rule || !/^(keep|drop)$/.test(actionOf(drop.rule)) || !keptPorts.has(portOf(drop))) return false;
    if (drop.isSharded) return true;
    if (drop.isDoubt) return picksPods(drop.rule) && (workload.pods > 1 || workload.entry.kind === 'DaemonSet');
    if (keptPods.has(workload) || !workload.pods) return false;
    const serves = world.programs.of(workload).some(({ listeners }) => listeners.some((one) => one.port === port));
    return keptWorkloads.has(workload.id) || serves;
  };
  const loss = drops.find(isLoss);
  const hasSibling = monitor.endpoints.some(
    (other) => other !== scrape.endpoint && other.port === scrape.endpoint.port,
  );
  if (!loss?.rule || hasSibling || world.claims.isClaimed(loss.route.workload.id, monitor)) return undefined;
  const { id } = loss.route.workload;
  const problem = rules.podsLeftOut({ rule: showRule(loss.rule), workload: id, isSome: keptWorkloads.has(id) });
  return { problem, at: loss.at };
}

/** A regex with a variable, such as `$(NODE_NAME)`, gives each collector its own share. */
function picksPods({ sourceLabels = [], regex = '' }: Relabeling): boolean {
  return sourceLabels.some((name) => OF_ONE_POD.test(name)) && !regex.includes('$(');
}

function hasLabel(labels: Labels | undefined, key: string): boolean {
  const name = sanitizeLabelName(key);
  return !!own(labels, key) || Object.keys(labels ?? {}).some((other) => sanitizeLabelName(other) === name);
}

function jobLabel(scrape: Scrape, targets: readonly Target[]): Warning | undefined {
  const { monitor } = scrape;
  const { jobLabel: label } = monitor.spec;
  if (!label || /^(pod-template|controller-revision)-hash$/.test(label)) return undefined;
  const holders = targets.map(({ route }) => route.service ?? route.workload);
  const [holder] = holders;
  const isMoot = relabelingsOf(scrape).some(({ targetLabel }) => targetLabel === 'job');
  if (!holder || isMoot || holders.some(({ labels }) => hasLabel(labels, label))) return undefined;
  const job = targets[0]?.route.service?.name ?? `${monitor.entry.namespace}/${monitor.entry.name}`;
  // Whoever took the field for the job's name got what they meant.
  if (job === label) return undefined;
  const fix = "give it the key of a label, not the job's name; to name the job, add a relabeling with targetLabel: job";
  const problem = rules.labelNotFound({ field: 'jobLabel', label, holder: holder.id, effect: `job is ${job}`, fix });
  return { problem, at: place(monitor.entry, 'spec', 'jobLabel') };
}

/** A label that nothing has may be meant for later. One that the other kind of object has is in the wrong list. */
function mixedUpLabels({ monitor }: Scrape, targets: readonly Target[]): Warning[] {
  const { spec, entry } = monitor;
  if (!spec.targetLabels && !spec.podTargetLabels) return [];
  const holders = {
    targetLabels: targets.flatMap(({ route }) => route.service ?? []),
    podTargetLabels: targets.map(({ route }) => route.workload),
  };
  const has = (field: keyof typeof holders, label: string) =>
    holders[field].some(({ labels }) => hasLabel(labels, label));
  const inWrongList = (field: keyof typeof holders, other: keyof typeof holders) =>
    (spec[field] ?? []).flatMap((label, i) => {
      if (has(field, label) || !has(other, label) || spec[other]?.includes(label)) return [];
      const values = { field, label, holder: holders[field][0]?.id ?? '', effect: 'no series gets it' };
      return {
        problem: rules.labelNotFound({ ...values, fix: `list it in ${other}` }),
        at: place(entry, 'spec', field, i),
      };
    });
  return [...inWrongList('targetLabels', 'podTargetLabels'), ...inWrongList('podTargetLabels', 'targetLabels')];
}
