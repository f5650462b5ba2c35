import { SCRAPE_KINDS } from '../../kinds';
import type { ScrapeKind } from '../../kinds/kind';
import type { Requirement } from '../../kube/selector';
import { requirementsOf } from '../../kube/selector';
import type { EndpointField, JobField, LocatedEndpoint, LocatedJob } from '../../prometheus/located-job';
import { pathTo } from '../../prometheus/located-job';
import { gather } from '../../util/collections';
import type { Path } from '../../util/path';
import type { Cluster } from './cluster';
import type { Entry } from './entry';
import type { Place } from './place';
import { place } from './place';

/** A job that an object of the input asks for. */
export interface InputJob extends LocatedJob {
  readonly source: Entry;
  readonly kind: ScrapeKind;
  /** Its selector. */
  readonly requirements: readonly Requirement[];
}

export function jobsOf(cluster: Cluster): InputJob[] {
  return gather(SCRAPE_KINDS, (kind) =>
    gather(cluster.ofKind(kind.id), (source) =>
      kind.read(source).map((job) => ({
        kind,
        requirements: requirementsOf(job.discovery.selector),
        ...job,
        source,
        // A refused object is reported as down even if none of its endpoints could be read.
        endpoints: source.defects.length && !job.endpoints.length ? [blankEndpointOf(job)] : job.endpoints,
      })),
    ),
  );
}

function blankEndpointOf(job: LocatedJob): LocatedEndpoint {
  return { position: 0, references: [], at: [...pathTo(job, 'endpoints'), 0], pathOf: () => [] };
}

export function jobPlace(job: InputJob, field: JobField, ...within: Path): Place {
  return place(job.source, ...pathTo(job, field), ...within);
}

export function endpointPlace(
  { job, endpoint }: { job: InputJob; endpoint: LocatedEndpoint },
  field?: EndpointField,
  ...within: Path
): Place {
  return place(job.source, ...(field ? pathTo(endpoint, field) : endpoint.at), ...within);
}
