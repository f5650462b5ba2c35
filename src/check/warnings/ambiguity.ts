/** Objects that kubectl and Kustomize read in different ways. */
import { showPath } from '../../util/path';
import { type Followed, inDoubt } from '../follow';
import type { Cluster } from '../model/cluster';
import type { Entry } from '../model/entry';
import { KINDS, type Kind } from '../model/kinds';
import { place } from '../model/place';
import { suspect } from '../outcome';
import type { Findings } from '../report/findings';
import { rules } from '../rules';

export class Ambiguities {
  /** The first in each namespace. An object with none may bear on any scrape. */
  private readonly byNamespace = new Map<string, Entry>();

  constructor(cluster: Cluster, findings: Findings) {
    for (const entry of cluster.all(...(Object.keys(KINDS) as Kind[]))) {
      if (!entry.origin.ambiguousField) continue;
      findings.add('warning', ...warningOf(entry));
      if (!this.byNamespace.has(entry.namespace)) this.byNamespace.set(entry.namespace, entry);
    }
  }

  /** The scrape, made `unknown` if such an object is in a namespace that it depends on. */
  appliedTo(followed: Followed): Followed {
    if (!this.byNamespace.size) return followed;
    const { monitor, collector, reach } = followed.scrape;
    const [anyOne = ''] = this.byNamespace.keys();
    const searched = reach.namespaces ?? [anyOne];
    const namespaces = [monitor.entry.namespace, ...searched, collector?.namespace ?? '', ''];
    const entry = namespaces.map((namespace) => this.byNamespace.get(namespace)).find(Boolean);
    return entry ? inDoubt(followed, suspect(...warningOf(entry))) : followed;
  }
}

function warningOf(entry: Entry) {
  const path = entry.origin.ambiguousField ?? [];
  return [rules.ambiguousField({ field: showPath(path) }), place(entry, ...path)] as const;
}
