import { type Entry, type IgnoredAnnotation, ignoredAnnotation } from '../cluster/entry';
import type { InputJob } from '../cluster/jobs';
import type { Workload } from '../cluster/workloads';
import { ANNOTATIONS } from '../kube/own-keys';
import { parseServed, type ServedStatement } from '../programs/statements';
import { own } from '../util/collections';

const NOTHING: readonly ServedStatement[] = [];

/** What the monitors state about the pods that they scrape. A statement counts for its own monitor alone. */
export class JobStatements {
  /** Annotations that cannot be read. */
  readonly warnings: IgnoredAnnotation[] = [];
  private readonly bySource = new Map<Entry, readonly ServedStatement[]>();

  constructor(jobs: readonly InputJob[]) {
    const key = ANNOTATIONS.serves;
    for (const { source } of jobs) {
      const annotation = own(source.annotations, key);
      if (annotation === undefined) continue;
      const statements = parseServed(annotation);
      if (statements) {
        this.bySource.set(source, statements);
      } else {
        const text = 'it must be a JSON list, each item with a workload, port, path and mode';
        this.warnings.push(ignoredAnnotation(source, key, text));
      }
    }
  }

  /** One for each path on the port. */
  about({ source }: InputJob, { entry }: Workload, port: number): readonly ServedStatement[] {
    const all = this.bySource.get(source);
    return all?.filter((one) => one.port === port && one.workload === `${entry.kind}/${entry.name}`) ?? NOTHING;
  }
}
