/** What the monitors state about the pods that they scrape. A statement counts for its own monitor alone. */

import { type Entry, type IgnoredAnnotation, ignoredAnnotation } from '../cluster/entry';
import type { InputJob } from '../cluster/jobs';
import type { Workload } from '../cluster/workloads';
import { ANNOTATIONS } from '../kube/own-keys';
import { parseStatements, type ServedStatement, servedShape } from '../programs/statements';
import { own } from '../util/collections';

export class JobStatements {
  /** The annotations that cannot be read. */
  readonly warnings: IgnoredAnnotation[] = [];
  private readonly bySource = new Map<Entry, readonly ServedStatement[]>();

  constructor(jobs: readonly InputJob[]) {
    const text = 'it must be a JSON list, each item with a workload, port, path and mode';
    for (const { source } of jobs) {
      const annotation = own(source.annotations, ANNOTATIONS.serves);
      if (annotation === undefined) continue;
      const statements = parseStatements(annotation, servedShape);
      if (statements) this.bySource.set(source, statements);
      else this.warnings.push(ignoredAnnotation(source, ANNOTATIONS.serves, text));
    }
  }

  /** A monitor's statements about one port of a workload. There is one statement for each path. */
  about({ source }: InputJob, { entry }: Workload, port: number): readonly ServedStatement[] {
    const all = this.bySource.get(source);
    return all?.filter((one) => one.port === port && one.workload === `${entry.kind}/${entry.name}`) ?? [];
  }
}
