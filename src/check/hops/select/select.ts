import type { InputJob } from '../../../cluster/jobs';
import { managedPresetOf } from '../../../collectors/stacks/catalogue';
import { kindsReadBy } from '../../../kinds/catalogue';
import { type ScrapeKind, showKind } from '../../../kinds/interfaces/scrape-kind';
import { requirementsOf, showRequirements } from '../../../kube/selector';
import { assuming, fail, type Outcome, PASS, SETTLE, suspect, unknown } from '../../results/outcome';
import type { Problem } from '../../results/rule';
import type { KnownCollector } from '../../scrape/known-collector';
import type { ScrapeContext } from '../../scrape/scrape-context';
import { collectorNotFound, monitorNotSelected } from './rules';
import { labelsPlace, nobodySelects, whyNotSelected } from './unselected';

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
  const mistaken = mistakenIdentity(job, collector);
  if (mistaken) return suspect(mistaken, at);
  return assuming(isSelected ? PASS : dependsOnNamespace(job, collector), assumptionsOn(job, collector));
}

/** Signs that a preset does not describe the collector that is really there. */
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
