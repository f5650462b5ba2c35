/** The `select` hop, with what to say of a job that no known collector selects. */

import type { InputJob } from '../../../cluster/jobs';
import { type Place, place } from '../../../cluster/place';
import { COLLECTOR_KIND_NAMES } from '../../../collectors/objects/catalogue';
import type { CollectorProfile } from '../../../collectors/profile';
import { managedPresetOf } from '../../../collectors/stacks/catalogue';
import { kindsReadBy, nounOf } from '../../../kinds/catalogue';
import { type ScrapeKind, showKind } from '../../../kinds/interfaces/scrape-kind';
import { GROUP as OPERATOR_GROUP } from '../../../kinds/operator/kinds';
import { requirementsOf, showRequirements } from '../../../kube/selector';
import { isListed } from '../../../prometheus/job';
import { assuming, fail, lacking, type Outcome, PASS, SETTLE, suspect, unknown } from '../../results/outcome';
import type { KnownCollector } from '../../scrape/collectors';
import type { ScrapeContext } from '../../scrape/scrape-context';
import { operatorWatches } from './operators';
import { RULES } from './rules';
import { whyLeftOut } from './selectors';

const notSelected = RULES['monitor-not-selected'];
const NO_DEFAULT_CLASS = 'the collector has no default scrape class that adds credentials, TLS settings or relabeling';

/** Does any collector select the job? */
export function select(scrape: ScrapeContext): Outcome {
  const { index, job, collector } = scrape;
  if (!collector) return assuming(nobodySelects(scrape), [NO_DEFAULT_CLASS]);

  const isSelected = index.collectors.selects(collector, job);
  if (isSelected === false) return fail(whyNotSelected(scrape, collector), labelsPlace(job));
  const idleReason = collector.installation?.idleReason;
  if (idleReason) return unknown(`${collector.id} ${idleReason}`);
  const { unreadRules, needs } = collector.reads[job.kind.id] ?? {};
  if (unreadRules)
    return unknown(`${collector.id} relabels every target with ${unreadRules}, and those rules are not evaluated`);
  const watched = operatorWatches(index, collector, job.source);
  if (watched.status !== 'pass') return watched;
  const selected = isSelected ? PASS : dependsOnNamespace(job, collector);
  const outcome = needs
    ? unknown(`${collector.id} reads a ${job.kind.kind} only with ${needs}`, "check the collector's configuration")
    : selected;
  return wrongPreset(job, collector) ?? assuming(outcome, assumptionsOn(job, collector));
}

/** Warns where the input suggests that a preset does not describe the collector that is really there. */
function wrongPreset(job: InputJob, collector: KnownCollector): Outcome | undefined {
  const { id, lookalike } = collector;
  if (lookalike) {
    const message = `the ${nounOf(job.kind.id)} is meant for ${id}, but the input has ${lookalike.id} instead`;
    const fix = `give the preset the release and namespace of ${lookalike.id}`;
    return suspect(RULES['collector-not-found'](message, fix), labelsPlace(job));
  }
  const managed = managedPresetOf(collector);
  if (!managed) return undefined;
  const message = `${id} has the ServiceAccount of the ${managed.name} collector, which ${otherKind(managed.build({}), job).text}`;
  return suspect(notSelected(message, `use the preset ${managed.name} in place of custom`), labelsPlace(job));
}

function assumptionsOn(job: InputJob, { id, entry, isCustom, reads, settings }: KnownCollector): string[] {
  const { kind } = job;
  const discovery = kind.unreadDiscovery?.(job).map(({ name }) => name) ?? [];
  return [
    !entry && `${id} is installed as its preset describes`,
    isCustom &&
      isListed(kind.via) &&
      `${id} has a ${reads[kind.id]?.fields.objects} that is the same as its selector for monitors`,
    settings.reader?.convertsTo?.[kind.id] &&
      `the CRD of ${kind.id} is installed, and the operator of ${id} converts that kind`,
    discovery.length > 0 && `the settings in ${discovery.join(' and ')} are valid`,
  ].filter((one) => typeof one === 'string');
}

function dependsOnNamespace({ kind, source }: InputJob, { id, reads }: KnownCollector): Outcome {
  const namespaces = reads[kind.id]?.namespaces;
  if (!source.namespace || !namespaces) {
    const reason = `whether ${id} selects the ${nounOf(kind.id)} depends on the namespace that it is applied to`;
    return unknown(reason, SETTLE.namespace);
  }
  const wanted = showRequirements(requirementsOf(namespaces));
  return unknown(`${id} needs namespace ${source.namespace} to have ${wanted}`, SETTLE.namespaceObject);
}

function labelsPlace({ source }: InputJob): Place {
  return place(source, 'metadata', 'labels');
}

function nobodySelects(scrape: ScrapeContext): Outcome {
  const { index, job } = scrape;
  const isComplete = index.cluster.holdsAll(COLLECTOR_KIND_NAMES);
  const { everyone, areNamed } = index.collectors;
  // Unless the user names it, a collector that reads no job at all was most likely never meant to.
  const known = everyone.filter((one) => areNamed || isComplete || !one.installation?.readsNothing);
  const closest =
    known.find((one) => index.collectors.watchesNamespace(one, job) !== false) ??
    known.find(({ reads }) => reads[job.kind.id]) ??
    known[0];
  if (job.kind.hasManagedCollector && !areNamed) {
    const reason = `a ${job.kind.id} is read by a cloud provider's collector, which no manifest describes`;
    return unknown(reason, SETTLE.collector);
  }
  if (!closest) {
    const isHidden = index.cluster.isComplete && !isComplete;
    const message = isHidden ? 'no collector is among the objects that could be read' : 'no collector is in the input';
    return {
      ...lacking(isComplete, notSelected(message, SETTLE.collector), place(job.source)),
      settle: SETTLE.collector,
    };
  }
  const problem = whyNotSelected(scrape, closest, known.filter(({ reads }) => reads[job.kind.id]).length > 1);
  if (isForOtherStack(scrape))
    return unknown(`${problem.message}, and another monitor reaches the same pods`, SETTLE.collector);
  // A custom collector may belong to the vendor of the job's kind, and so read that kind after all.
  const isSure = (isComplete || areNamed) && !(isOfVendor(job) && known.some(({ isCustom }) => isCustom));
  return isSure ? fail(problem, labelsPlace(job)) : suspect(problem, labelsPlace(job), SETTLE.collector);
}

function isOfVendor({ kind }: InputJob): boolean {
  return kind.group !== OPERATOR_GROUP;
}

/** Charts ship a vendor's kind beside the operator's monitor, for the clusters that run that vendor's stack. */
function isForOtherStack({ index, job, reach: { workloads } }: ScrapeContext): boolean {
  if (!isOfVendor(job) || index.collectors.everyone.some(({ reads }) => reads[job.kind.id])) return false;
  const isRead = (other: InputJob) => other.kind !== job.kind && index.collectors.readersOf(other).length > 0;
  return workloads.length > 0 && workloads.every(({ id }) => index.claims.claimantsOf(id).some(isRead));
}

/** Where other collectors read the kind too, there is no remedy, since a person has to say which is meant. */
function whyNotSelected({ index, job }: ScrapeContext, collector: KnownCollector, hasOtherReaders = false) {
  const { id, reads, installation } = collector;
  const { readsNothing } = installation ?? {};
  if (readsNothing) return notSelected(`${id} ${readsNothing.text}`, readsNothing.fix);
  const selection = reads[job.kind.id];
  if (selection) {
    const { text, fix, remedy } = whyLeftOut(index.cluster, collector, selection, job.source, nounOf(job.kind.id));
    return notSelected(text, fix, !hasOtherReaders && remedy);
  }
  const { text, fix } = otherKind(collector, job);
  return notSelected(`${id} ${text}`, fix);
}

/** What a collector reads in place of a job's kind, and how to ask it for the scrape. */
function otherKind(collector: Pick<CollectorProfile, 'reads'>, { kind }: InputJob): { text: string; fix: string } {
  const [suited] = kindsReadBy(collector, kind.via);
  const wanted = showKind(suited ?? (kindsReadBy(collector, 'services')[0] as ScrapeKind));
  if (suited)
    return { text: `reads ${wanted}, and not ${showKind(kind)}`, fix: `describe this scrape with ${wanted} instead` };
  const fix =
    kind.via === 'probes'
      ? `scrape the prober with ${wanted}, and pass the target and the module as parameters`
      : `scrape pods of the cluster with ${wanted}, and other addresses with another collector`;
  return { text: `reads no ${kind.kind}, and no other kind that lists ${kind.via}`, fix };
}
