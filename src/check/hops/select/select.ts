/** The `select` hop, with what to say of a job that no known collector selects. */

import type { InputJob } from '../../../cluster/jobs';
import { type Place, place } from '../../../cluster/place';
import { managedPresetOf } from '../../../collectors/stacks/catalogue';
import { kindsReadBy } from '../../../kinds/catalogue';
import { type ScrapeKind, showKind } from '../../../kinds/interfaces/scrape-kind';
import { GROUP as OPERATOR_GROUP } from '../../../kinds/operator/kinds';
import { requirementsOf, showRequirements } from '../../../kube/selector';
import {
  assuming,
  fail,
  lacking,
  type Outcome,
  PASS,
  type Problem,
  SETTLE,
  suspect,
  unknown,
} from '../../results/outcome';
import type { KnownCollector } from '../../scrape/collectors';
import type { ScrapeContext } from '../../scrape/scrape-context';
import { operatorWatches } from './operators';
import { collectorNotFound, monitorNotSelected } from './rules';
import { selecting, whyLeftOut } from './selectors';

const NO_DEFAULT_CLASS = 'the collector has no default scrape class that adds credentials, TLS settings or relabeling';

/** Does any collector select the job? */
export function select(scrape: ScrapeContext): Outcome {
  const { index, job, collector } = scrape;
  if (!collector) return assuming(nobodySelects(scrape), [NO_DEFAULT_CLASS]);

  const at = labelsPlace(job);
  const isSelected = index.collectors.selects(collector, job);
  if (isSelected === false) return fail(whyNotSelected(scrape, collector), at);
  const idleReason = collector.installation?.idleReason;
  if (idleReason) return unknown(`${collector.id} ${idleReason}`);
  const seen = operatorWatches(index, collector, job.source.namespace);
  if (seen.status !== 'pass') return seen;
  const mistaken = mistakenIdentity(job, collector);
  if (mistaken) return suspect(mistaken, at);
  return assuming(isSelected ? PASS : dependsOnNamespace(job, collector), assumptionsOn(job, collector));
}

/** A sign that a preset does not describe the collector that is really there. */
function mistakenIdentity({ kind }: InputJob, collector: KnownCollector): Problem | undefined {
  const { id, lookalike } = collector;
  if (lookalike) return collectorNotFound({ collector: id, found: lookalike.id });
  const managed = managedPresetOf(collector);
  if (!managed) return undefined;
  const wanted = showKind(kindsReadBy(managed.build({}), kind.via)[0] as ScrapeKind);
  const text = `${id} has the ServiceAccount of the ${managed.name} collector, which reads ${wanted}, and not ${showKind(kind)}`;
  return monitorNotSelected({ text, fix: `use the preset ${managed.name} in place of custom` });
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
    return unknown(
      `a ${job.kind.id} is read by a cloud provider's collector, which no manifest describes`,
      SETTLE.collector,
    );
  }
  if (!closest) {
    const problem = monitorNotSelected({ text: 'no collector is in the input', fix: SETTLE.collector });
    return { ...lacking(isComplete, problem, place(job.source)), settle: SETTLE.collector };
  }
  const problem = whyNotSelected(scrape, closest, known.filter(({ reads }) => reads[job.kind.id]).length > 1);
  if (isSpare(scrape))
    return unknown(`${problem.message}, and another monitor reaches the same pods`, SETTLE.collector);
  // A collector that is described by hand may well be that vendor's.
  const isSure = (isComplete || areNamed) && !(isOfVendor(job) && known.some(({ isCustom }) => isCustom));
  return isSure ? fail(problem, labelsPlace(job)) : suspect(problem, labelsPlace(job), SETTLE.collector);
}

function isOfVendor({ kind }: InputJob): boolean {
  return kind.group !== OPERATOR_GROUP;
}

/** Charts ship a vendor's kind beside the operator's monitor, for the clusters that run that vendor's stack. */
function isSpare({ index, job, reach: { workloads } }: ScrapeContext): boolean {
  if (!isOfVendor(job) || index.collectors.everyone.some(({ reads }) => reads[job.kind.id])) return false;
  const isRead = (other: InputJob) => other.kind !== job.kind && index.collectors.readersOf(other).length > 0;
  return workloads.length > 0 && workloads.every(({ id }) => index.claims.claimantsOf(id).some(isRead));
}

/** Where other collectors read the kind too, there is no remedy, since a person has to say which is meant. */
function whyNotSelected(scrape: ScrapeContext, collector: KnownCollector, hasOtherReaders = false): Problem {
  const { cluster } = scrape.index;
  const { kind, source } = scrape.job;
  const { id, reads, installation } = collector;
  const { readsNothing } = installation ?? {};
  if (readsNothing) return monitorNotSelected({ ...readsNothing, text: `${id} ${readsNothing.text}` });
  const selection = reads[kind.id];
  if (selection) {
    const remedy = !hasOtherReaders && selecting(cluster, collector, selection, source);
    return monitorNotSelected(whyLeftOut(cluster, collector, selection, source, 'monitor'), remedy);
  }
  const wanted = showKind(kindsReadBy(collector, kind.via)[0] as ScrapeKind);
  return monitorNotSelected({
    text: `${id} reads ${wanted}, and not ${showKind(kind)}`,
    fix: `ask for this scrape with ${wanted}`,
  });
}
