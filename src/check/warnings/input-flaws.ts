/** Warns of objects that are or may be refused, given twice or ambiguous, and of annotations that cannot be read. */

import type { IgnoredAnnotation, InputFlaw } from '../../cluster/entry';
import { place, variableAt } from '../../cluster/place';
import { leadsToPod, type ServiceEntry } from '../../cluster/routes';
import { hasNodePorts } from '../../kube/validation';
import { append, cached, gather } from '../../util/collections';
import { showPath } from '../../util/path';
import { type Followed, inDoubt } from '../hops/follow';
import { refusalOf } from '../hops/match/match';
import { RULES as MATCH } from '../hops/match/rules';
import { type Outcome, suspect, type Warning } from '../results/outcome';
import { type ClusterIndex, perIndex } from '../scrape/cluster-index';
import type { ScrapeContext } from '../scrape/scrape-context';
import { RULES } from './rules';

export function inputFlaws({ cluster, containers, statements, collectors }: ClusterIndex): Warning[] {
  const flaws = [...cluster.flaws, ...containers.warnings, ...statements.warnings, ...collectors.ignoredAnnotations];
  return flaws.flatMap((flaw) => warningOf(flaw) ?? []);
}

function warningOf(flaw: InputFlaw): Warning | undefined {
  if (flaw.kind === 'ignored-annotation') return annotationWarning(flaw);
  if (flaw.kind === 'conflict') {
    const { construct, file } = flaw.earlier.origin;
    const other = construct ?? file;
    const message = `this object is also given${other ? ` in ${other}` : ''} with other contents, and only this version counts`;
    return {
      problem: RULES['conflicting-objects'](message, 'remove or rename one of the two objects'),
      at: place(flaw.entry),
    };
  }
  const refusal = refusalOf(flaw.entry, flaw.defect);
  // A field that holds a variable may be valid once that is filled in.
  return variableAt(refusal.at) ? undefined : refusal;
}

export function annotationWarning({ entry, key, text }: IgnoredAnnotation): Warning {
  const problem = RULES['invalid-annotation'](
    `annotation ${key} is ignored: ${text}`,
    'correct or remove the annotation',
  );
  return { problem, at: place(entry, 'metadata', 'annotations', key) };
}

/** Warns of the objects that kubectl and Kustomize read in different ways. */
export const ambiguitiesOf = perIndex(({ cluster }): Warning[] =>
  gather(cluster.entries(), (entry) => {
    const path = entry.origin.ambiguousField;
    if (!path) return undefined;
    const message = `${showPath(path)} is set before a merge key that sets it too; kubectl takes the merged value, and Kustomize takes the value that is set here`;
    return [{ problem: RULES['ambiguous-field'](message, 'move << to the top of its map'), at: place(entry, ...path) }];
  }),
);

const firstAmbiguityByNamespace = perIndex((index) => {
  const byNamespace = new Map<string, Warning>();
  for (const warning of ambiguitiesOf(index)) cached(byNamespace, warning.at.entry.namespace, () => warning);
  return byNamespace;
});

/** The scrape, made `unknown` if the input leaves open what the cluster makes of an object that it depends on. */
export function unlessAmbiguous(followed: Followed): Followed {
  const warning = ambiguityFor(followed.scrape);
  if (warning) return inDoubt(followed, suspect(warning.problem, warning.at));
  // A refused Service cannot make a broken scrape work, so the scrape's own faults stay errors.
  const doubt = nodePortDoubt(followed.scrape);
  return doubt ? { ...followed, steps: [...followed.steps, ['match', doubt]] } : followed;
}

/** An ambiguous object that has no namespace, or has one that the scrape depends on. */
function ambiguityFor({ index, job, collector, reach }: ScrapeContext): Warning | undefined {
  // An object that a trial has changed has lost its origin, and is still ambiguous.
  const byNamespace = firstAmbiguityByNamespace(index.earlier ?? index);
  if (!byNamespace.size) return undefined;
  // A job that searches all namespaces depends on every ambiguous object, so the first one will do.
  const [first = ''] = byNamespace.keys();
  const reached = [...(reach.namespaces ?? [first]), ...reach.services.map(({ namespace }) => namespace)];
  const namespaces = [job.source.namespace, ...reached, collector?.account.namespace ?? '', ''];
  return namespaces.map((namespace) => byNamespace.get(namespace)).find(Boolean);
}

/** The default of kube-apiserver's --service-node-port-range. */
const [LOWEST, HIGHEST] = [30000, 32767];

/** Whether the API server accepts a node port depends on its flags, and on which Service it gets first. */
function nodePortDoubt({ index, routes }: ScrapeContext): Outcome | undefined {
  const doubts = nodePortDoubtsOf(index);
  if (!doubts.size) return undefined;
  return routes
    .filter(leadsToPod)
    .map(({ service }) => service && doubts.get(service))
    .find(Boolean);
}

const nodePortDoubtsOf = perIndex(({ cluster }) => {
  const askers = new Map<number, { service: ServiceEntry; position: number }[]>();
  for (const service of cluster.all('Service')) {
    const { spec = {} } = service.body;
    if (service.defects.length || !hasNodePorts(spec)) continue;
    spec.ports?.forEach(({ nodePort }, position) => {
      if (nodePort) append(askers, nodePort, { service, position });
    });
  }
  const doubts = new Map<ServiceEntry, Outcome>();
  for (const [port, all] of askers) {
    // A Service with a uid comes from a cluster, which has accepted it.
    for (const { service, position } of all.filter((one) => !one.service.metadata.uid)) {
      const problem = nodePortProblem(port, all.find((one) => one.service !== service)?.service);
      if (problem) doubts.set(service, suspect(problem, place(service, 'spec', 'ports', position, 'nodePort')));
    }
  }
  return doubts;
});

function nodePortProblem(port: number, rival: ServiceEntry | undefined) {
  const raise = (text: string) =>
    MATCH['invalid-object'](`nodePort ${port} ${text}`, 'remove nodePort, so that the cluster picks a free one');
  if (port < LOWEST || port > HIGHEST) {
    return raise(`is outside ${LOWEST}-${HIGHEST}, so an API server with the default range refuses the Service`);
  }
  return rival && raise(`is also used by ${rival.id}, so the API server refuses whichever Service comes second`);
}
