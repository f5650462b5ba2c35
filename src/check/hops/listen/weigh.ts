/** Weighs the evidence about a port, and comes to one server. docs/evidence.md gives the order. */

import type { Listener } from '../../../pods/listener';
import { isSet, outermost } from '../../../pods/servers';
import { gather } from '../../../util/collections';
import type { Outcome } from '../../results/outcome';
import { contradiction, refutation, unsupported } from './contradictions';
import type { Evidence } from './evidence';
import { withGuards } from './guards';

/** A server on the port, or why there may be none. */
export type PortReading = { readonly listener: Listener } | { readonly outcome: Outcome };

export function weigh(evidence: Evidence): PortReading {
  const { readings, target } = evidence;
  // Sidecars often share an image, so a default counts only in a container that may own the port.
  const counts = ({ certainty, process }: Listener) =>
    certainty !== 'default' || evidence.owners.some((one) => one.process === process);
  const isOnPort = ({ port }: Listener) => port === target.port;
  const read = outermost(gather(readings, ({ listeners }) => listeners).filter((one) => isOnPort(one) && counts(one)));
  if (read && isSet(read)) return { listener: withGuards(evidence, read) };

  const refuted = read ? undefined : refutation(evidence);
  if (refuted) return { outcome: refuted };
  const set = outermost(evidence.otherListeners().filter(isOnPort));
  // A setting of the same container may move a default server to another host.
  const moved =
    read?.certainty === 'default' && !read.hostSetting && set?.process === read.process && withHost(read, set);
  const listener = moved || (read ?? set ?? fromClues(evidence));
  if (!listener) return { outcome: unsupported(evidence) };
  const doubt = contradiction(evidence, listener);
  return doubt ? { outcome: doubt } : { listener: withGuards(evidence, listener) };
}

function withHost(listener: Listener, { host, setting, hostSetting, isHostGuessed }: Listener): Listener {
  return { ...listener, host, setting, hostSetting, isHostGuessed, certainty: 'hint' };
}

/** The server that a statement, a probe or an annotation shows. */
function fromClues({ clues, owners, target: { port } }: Evidence): Listener | undefined {
  const clue = clues.find(({ showsOpen }) => showsOpen);
  const process = clue?.process ?? owners[0]?.process;
  if (!clue || !process) return undefined;
  const server = `the server on port ${port} of ${process.workload.id}`;
  const assumptions = clue.statement ? [] : [`${server} has metrics, going by ${clue.name}`];
  const setting = { name: clue.name, value: '', at: clue.at };
  return { process, host: '', port, setting, certainty: 'hint', isFromClue: true, assumptions };
}
