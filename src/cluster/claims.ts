import { append } from '../util/collections';
import type { InputJob } from './jobs';
import { type Discovery, portsFor } from './routes';
import type { Workload } from './workloads';

/** Which jobs get a target from what. It is worked out only once some scrape has gone astray. */
export class Claims {
  private byId?: Map<string, InputJob[]>;

  constructor(
    private readonly discovery: Discovery,
    private readonly jobs: readonly InputJob[],
  ) {}

  /** Whether some other job already gets a target from this Service or workload. */
  isClaimed(id: string, except?: InputJob): boolean {
    return this.claimantsOf(id).some(({ source }) => source !== except?.source);
  }

  /** The jobs that get a target from this Service or workload. */
  claimantsOf(id: string): readonly InputJob[] {
    this.byId ??= this.build();
    return this.byId.get(id) ?? [];
  }

  isScraped(workload: Workload, port: number): boolean {
    return this.isClaimed(`${workload.id}:${port}`);
  }

  private build() {
    const byId = new Map<string, InputJob[]>();
    for (const job of this.jobs) for (const id of this.claimedBy(job)) append(byId, id, job);
    return byId;
  }

  private *claimedBy(job: InputJob): Generator<string> {
    const { services, routes } = this.discovery.reachOf(job, false);
    for (const service of services) {
      if (job.endpoints.some((endpoint) => portsFor(service, endpoint).length)) yield service.id;
    }
    for (const { workload, service, port } of routes.flat()) {
      yield* [workload.id, `${workload.id}:${port}`];
      if (service) yield service.id;
    }
  }
}
