import { leadsToPod } from '../../cluster/routes';
import { isLoopback } from '../../kube/address';
import type { Listener } from '../../pods/listener';
import { metricsListenersOf } from '../../pods/servers';
import { meaningOf } from '../../programs/setting-names';
import { gather } from '../../util/collections';
import type { Followed } from '../hops/follow';
import type { Warning } from '../results/outcome';
import type { ClusterIndex } from '../scrape/cluster-index';
import { howToAsk } from './advice';
import { unscrapedWorkload } from './rules';
import { unreadAnnotations } from './unread-annotations';
import type { WarningCheck } from './warning-check';

/** Warns of workloads that serve metrics to nobody. */
export class UnscrapedWorkloads implements WarningCheck {
  /** The ids of the Services and workloads that some job reaches or was meant for. */
  private readonly intended = new Set<string>();

  constructor(private readonly index: ClusterIndex) {}

  /** A job that fails early still shows which workloads somebody means to scrape. */
  ofScrape({ scrape: { reach, routes }, steps, targets }: Followed): undefined {
    const reached = targets.length ? routes.filter(leadsToPod).map(({ workload }) => workload) : reach.workloads;
    for (const { id } of reached) this.intended.add(id);
    for (const id of gather(steps, ([, { meantFor }]) => meantFor)) this.intended.add(id);
  }

  atEnd(): Warning[] {
    const { discovery, workloads, containers } = this.index;
    const services = discovery.services.all.items.filter(({ id }) => this.intended.has(id));
    for (const { id } of gather(services, (service) => discovery.podsOf(service).workloads)) this.intended.add(id);

    const others = workloads.filter(({ id, isScaledToZero }) => !this.intended.has(id) && !isScaledToZero);
    const annotated = unreadAnnotations(this.index, others);
    const fix = howToAsk(this.index);
    return gather(others, (workload) => {
      const ofAnnotations = annotated.get(workload.id);
      // Users' suppressions name the older rule, so that one stays where both apply.
      const listener = metricsListenersOf(containers.of(workload)).find(asksForScrape);
      if (!listener) return ofAnnotations && [ofAnnotations];
      const { process, port, setting } = listener;
      const problem = unscrapedWorkload({
        container: process.name,
        port,
        setting: setting.name,
        isAnnotated: !!ofAnnotations,
        fix: ofAnnotations?.problem.choices ?? fix,
      });
      return [{ problem, at: process.place() }];
    });
  }
}

/** A loopback address is closed on purpose, and a server such as etcd has a listen address for other reasons. */
function asksForScrape({ host, program, setting }: Listener): boolean {
  return !isLoopback(host) && (!program || !!meaningOf(setting.name)?.namesMetrics);
}
