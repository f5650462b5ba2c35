import { requirementsOf, showRequirements } from '../../kube/selector';
import type { KnownCollector } from '../collection/known-collector';
import { whyLeftOut } from '../collection/left-out';
import type { InputJob } from '../model/jobs';
import type { Place } from '../model/place';
import { place } from '../model/place';
import type { Outcome } from '../outcome';
import { assuming, fail, lacking, PASS, SETTLE, suspect, unknown } from '../outcome';
import { rules } from '../rules';
import type { Problem } from '../rules/rule';
import type { ScrapeContext } from '../scrape-context';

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
  const seen = index.operators.seesJobsIn(collector, job.source.namespace);
  if (seen.status !== 'pass') return seen;
  if (collector.lookalike) {
    return suspect(rules.collectorNotFound({ collector: collector.id, found: collector.lookalike.id }), at);
  }
  const assumptions = collector.entry ? [] : [`${collector.id} is installed as its preset describes`];
  return assuming(isSelected ? PASS : dependsOnNamespace(job, collector), assumptions);
}

function labelsPlace({ source }: InputJob): Place {
  return place(source, 'metadata', 'labels');
}

function dependsOnNamespace({ kind, source }: InputJob, { id, reads }: KnownCollector): Outcome {
  const namespaces = reads[kind.id]?.namespaces;
  if (!source.namespace || !namespaces) {
    return unknown(`whether ${id} selects the monitor depends on its namespace`, SETTLE.namespace);
  }
  const wanted = showRequirements(requirementsOf(namespaces));
  return unknown(`${id} needs namespace ${source.namespace} to have ${wanted}`, SETTLE.namespaceObject);
}

function nobodySelects(scrape: ScrapeContext): Outcome {
  const { index, job, audience } = scrape;
  const { everyone, isClosed } = audience;
  const closest = everyone.find((one) => index.collectors.watchesNamespace(one, job) !== false) ?? everyone[0];
  if (job.kind.hasManagedCollector) {
    return closest && isClosed
      ? suspect(whyNotSelected(scrape, closest), labelsPlace(job))
      : unknown(`a ${job.kind.id} is read by a cloud provider's collector, which no manifest describes`);
  }
  if (closest) {
    const problem = whyNotSelected(scrape, closest);
    const isSure = index.cluster.isComplete || isClosed;
    return isSure ? fail(problem, labelsPlace(job)) : suspect(problem, labelsPlace(job), SETTLE.collector);
  }
  const problem = rules.monitorNotSelected({ text: 'no collector is in the input', fix: SETTLE.collector });
  return { ...lacking(index.cluster.isComplete, problem, place(job.source)), settle: SETTLE.collector };
}

function whyNotSelected({ index, job: { kind, source } }: ScrapeContext, collector: KnownCollector): Problem {
  const selection = collector.reads[kind.id];
  if (selection) return rules.monitorNotSelected(whyLeftOut(index.cluster, collector, selection, source, 'monitor'));
  const fix = `write a ${Object.keys(collector.reads).join(' or ')} for it`;
  return rules.monitorNotSelected({ text: `${collector.id} reads no ${kind.id}`, fix });
}
