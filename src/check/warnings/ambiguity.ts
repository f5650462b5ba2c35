import type { Cluster } from '../../cluster/cluster';
import { place } from '../../cluster/place';
import { cached, gather } from '../../util/collections';
import { showPath } from '../../util/path';
import { type Followed, inDoubt } from '../hops/follow';
import { suspect, type Warning } from '../results/outcome';
import { ambiguousField } from './rules';

/** Objects that kubectl and Kustomize read in different ways. */
export class Ambiguities {
  readonly warnings: readonly Warning[];
  /** The first in each namespace. An object with none may bear on any scrape. */
  private readonly byNamespace = new Map<string, Warning>();

  constructor(cluster: Cluster) {
    this.warnings = gather(cluster.entries(), (entry) => {
      const path = entry.origin.ambiguousField;
      return path && [{ problem: ambiguousField({ field: showPath(path) }), at: place(entry, ...path) }];
    });
    for (const warning of this.warnings) cached(this.byNamespace, warning.at.entry.namespace, () => warning);
  }

  /** The scrape, made `unknown` if such an object is in a namespace that it depends on. */
  appliedTo(followed: Followed): Followed {
    if (!this.byNamespace.size) return followed;
    const { job, collector, reach } = followed.scrape;
    const [anyOne = ''] = this.byNamespace.keys();
    const searched = reach.namespaces ?? [anyOne];
    const namespaces = [job.source.namespace, ...searched, collector?.account.namespace ?? '', ''];
    const warning = namespaces.map((namespace) => this.byNamespace.get(namespace)).find(Boolean);
    return warning ? inDoubt(followed, suspect(warning.problem, warning.at)) : followed;
  }
}
