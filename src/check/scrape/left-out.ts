import type { Cluster } from '../../cluster/cluster';
import type { Entry } from '../../cluster/entry';
import type { ObjectSelection } from '../../collectors/profile';
import { meets, requirementsOf, showRequirements } from '../../kube/selector';
import type { KnownCollector } from './known-collector';

/** Why a collector does not select an object of a kind that it reads. `noun` is the word for such an object. */
export function whyLeftOut(
  cluster: Cluster,
  collector: KnownCollector,
  { objects, namespaces, fields }: ObjectSelection,
  { kind, labels, namespace }: Entry,
  noun: string,
): { text: string; fix: string } {
  const say = (text: string, fix: string) => ({ text: `${collector.id} ${text}`, fix });
  if (!objects) {
    return say(`has no ${fields.objects}, so it selects no ${kind}`, `set ${fields.objects} on it; {} selects all`);
  }
  const unmet = requirementsOf(objects).filter((requirement) => !meets(requirement, labels));
  if (unmet.length) {
    const has = unmet.map(({ key }) => (Object.hasOwn(labels, key) ? `${key}=${labels[key]}` : `no label ${key}`));
    const wanted = showRequirements(unmet);
    return say(
      `selects ${noun}s with ${wanted}, and this one has ${has.join(', ')}`,
      `give the ${noun} ${wanted}, or change ${fields.objects}`,
    );
  }
  if (!namespaces) {
    return say(
      `has no ${fields.namespaces}, so it selects ${noun}s in ${collector.account.namespace} only`,
      `set ${fields.namespaces} on it, or move the ${noun} there`,
    );
  }
  const known = cluster.namespaceLabels(namespace).labels;
  const wanted = showRequirements(requirementsOf(namespaces).filter((requirement) => !meets(requirement, known)));
  return say(
    `selects ${noun}s in namespaces with ${wanted}, and ${namespace} is not one`,
    `make Namespace ${namespace} meet ${wanted}, or change ${fields.namespaces}, or move the ${noun}`,
  );
}
