/** The hop `listen`: does the process start, and serve metrics on the scraped address, port and path? */

import { type Listener, type Obstacle, suspected } from '../../../pods/listener';
import { proxyChainOf } from '../../../pods/servers';
import { type Outcome, PASS, worst } from '../../results/outcome';
import type { ScrapeContext } from '../../scrape/scrape-context';
import type { PodTarget } from '../../scrape/target';
import { Evidence } from './evidence';
import { redirected, servesMetrics, strayQuery } from './paths';
import { forwards } from './proxy';
import { reachable } from './reachable';
import { finishedContainer, podRuns, podStarts, serverRuns } from './running';
import { weigh } from './weigh';

export function listen(scrape: ScrapeContext, target: PodTarget): { outcome: Outcome; listener?: Listener } {
  const { workload, container } = target.route;
  const evidence = new Evidence(scrape, target);
  const found = weigh(evidence);
  const listener = 'port' in found ? found : undefined;
  const upstream = listener?.upstream;
  // A proxy needs the other containers too.
  const shown = listener?.shownBy === 'nothing' ? undefined : listener;
  const server = upstream ? undefined : (shown?.process.container ?? container);
  const chain = upstream ? proxyChainOf(evidence.readings, upstream).map(({ process }) => process.container) : [];
  const pod = worst([podStarts(scrape.index, workload, server), podRuns(workload, server ? [server] : chain)]);
  if (pod.status === 'fail') return { outcome: pod };
  const query = strayQuery(evidence, listener);
  if ('status' in found) return { outcome: worst([pod, finishedContainer(target), found, query]) };

  const outcomes = [
    pod,
    shown ? PASS : finishedContainer(target),
    serverRuns(evidence, found, obstacleAt(found, target.path)),
    reachable(evidence, found),
    query,
    upstream ? forwards(evidence, found, upstream) : servesMetrics(evidence, found, target.path),
    redirected(evidence, found),
  ];
  return { outcome: worst(outcomes), listener };
}

/** A switch for a program's metrics says little about a path that is not one of the program's metrics paths. */
function obstacleAt({ obstacle, paths }: Listener, path: string): Obstacle | undefined {
  return obstacle?.kind === 'metrics-disabled' && paths && !paths.value.includes(path) ? suspected(obstacle) : obstacle;
}
