import { append } from '../../util/collections';
import type { Monitor } from '../model/monitors';
import type { Workload } from '../model/workloads';
import { type Discovery, portsFor } from './routes';

/** Which monitors get a target from what. It is worked out only once some scrape has gone astray. */
export class Claims {
  private byId?: Map<string, Monitor[]>;

  constructor(
    private readonly discovery: Discovery,
    private readonly monitors: readonly Monitor[],
  ) {}

  /** Whether some other monitor already gets a target from this Service or workload. */
  isClaimed(id: string, except?: Monitor): boolean {
    this.byId ??= this.build();
    return !!this.byId.get(id)?.some(({ entry }) => entry !== except?.entry);
  }

  isScraped(workload: Workload, port: number): boolean {
    return this.isClaimed(`${workload.id}:${port}`);
  }

  private build() {
    const byId = new Map<string, Monitor[]>();
    for (const monitor of this.monitors) {
      const { services, routes } = this.discovery.reachOf(monitor, false);
      for (const service of services) {
        if (monitor.endpoints.some((endpoint) => portsFor(service, endpoint).length)) append(byId, service.id, monitor);
      }
      for (const ofEndpoint of routes) {
        for (const { workload, service, port } of ofEndpoint) {
          append(byId, workload.id, monitor);
          append(byId, `${workload.id}:${port}`, monitor);
          if (service) append(byId, service.id, monitor);
        }
      }
    }
    return byId;
  }
}
