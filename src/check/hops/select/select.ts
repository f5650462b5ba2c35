/** The `select` hop, with what to say of a job that no known collector selects. */

import type { InputJob } from '../../../cluster/jobs';
import { type Place, place } from '../../../cluster/place';
import { managedPresetOf } from '../../../collectors/stacks/catalogue';
import { kindsReadBy } from '../../../kinds/catalogue';
import { type ScrapeKind, showKind } from '../../../kinds/interfaces/scrape-kind';
import { GROUP as OPERATOR_GROUP } from '../../../kinds/operator/kinds';
import { requirementsOf, showRequirements } from '../../../kube/selector';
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
  const watched = operatorWatches(index, collector, job.source.namespace);
  if (watched.status !== 'pass') return watched;
  const outcome = isSelected ? PASS : dependsOnNamespace(job, collector);
  return wrongPreset(job, collector) ?? assuming(outcome, assumptionsOn(job, collector));
}

/** Warns where the input suggests that a preset does not describe the collector that is really there. */
function wrongPreset(job: InputJob, collector: KnownCollector): Outcome | undefined {
  const { id, lookalike } = collector;
  if (lookalike) {
    const message = `the monitor is meant for ${id}, but the input has ${lookalike.id} instead`;
    const problem = RULES['collector-not-found'](message, "give the preset that one's release and namespace");
    return suspect(problem, labelsPlace(job));
  }
  const managed = managedPresetOf(collector);
  if (!managed) return undefined;
  const wanted = showKind(kindsReadBy(managed.build({}), job.kind.via)[0] as ScrapeKind);
  const message = `${id} has the ServiceAccount of the ${managed.name} collector, which reads ${wanted}, and not ${showKind(job.kind)}`;
  return suspect(notSelected(message, `use the preset ${managed.name} in place of custom`), labelsPlace(job));
}

function assumptionsOn({ kind }: InputJob, { id, entry, settings: { reader } }: KnownCollector): string[] {
  const assumptions = entry ? [] : [`${id} is installed as its preset describes`];
  if (!reader?.convertsTo?.[kind.id]) return assumptions;
  return [...assumptions, `the CRD of ${kind.id} is installed, and the operator of ${id} converts that kind`];
}

function dependsOnNamespace({ kind, source }: InputJob, { id, reads }: KnownCollector): Outcome {
  const namespaces = reads[kind.id]?.namespaces;
  if (!source.namespace || !namespaces) {
    return unknown(`whether ${id} selects the monitor depends on its namespace`, SETTLE.namespace);
  }
  const wanted = showRequirements(requirementsOf(namespaces));
  return unknown(`${id} needs namespace ${source.namespace} to have ${wanted}`, SETTLE.namespaceObject);
}

function labelsPlace({ source }: InputJob): Place {
  return place(source, 'metadata', 'labels');
}

function nobodySelects(scrape: ScrapeContext): Outcome {
  const { index, job } = scrape;
  const { isComplete } = index.cluster;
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
    const problem = notSelected('no collector is in the input', SETTLE.collector);
    return { ...lacking(isComplete, problem, place(job.source)), settle: SETTLE.collector };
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
    const { text, fix, remedy } = whyLeftOut(index.cluster, collector, selection, job.source, 'monitor');
    return notSelected(text, fix, !hasOtherReaders && remedy);
  }
  const wanted = showKind(kindsReadBy(collector, job.kind.via)[0] as ScrapeKind);
  return notSelected(`${id} reads ${wanted}, and not ${showKind(job.kind)}`, `ask for this scrape with ${wanted}`);
}
