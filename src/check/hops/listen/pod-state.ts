/** Whether a live pod's status shows that the containers which answer the scrape are running. */

import { place } from '../../../cluster/place';
import { haltsOf } from '../../../cluster/pod-status';
import type { Workload } from '../../../cluster/workloads';
import type { Container } from '../../../kube/core-shapes';
import { fail, type Outcome, PASS, suspect, unknown } from '../../results/outcome';
import { podNotRunning } from './rules';

/** `servers` holds the containers that all have to run. With none, nothing says which container answers. */
export function podRuns({ livePod, containers }: Workload, servers: readonly Container[]): Outcome {
  if (!livePod) return PASS;
  if (livePod.body.status?.phase === 'Unknown') return unknown(`the node of ${livePod.id} does not report its state`);
  const halts = haltsOf(livePod);
  const haltOf = ({ name }: Container) => halts.find(({ container = name }) => container === name);
  const found = (servers.length ? servers : containers).map(haltOf);
  const halt = found.find(Boolean);
  if (!halt) return PASS;
  const isSure = servers.length > 0 || found.every(Boolean);
  return (isSure ? fail : suspect)(podNotRunning(halt), place(livePod, 'status'));
}
