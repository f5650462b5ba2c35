/** Weighs the evidence about a port, in the order that docs/evidence.md gives. This file alone decides what wins. */

import type { Listener } from '../../../pods/listener';
import { isSet, listenersOf } from '../../../pods/servers';
import type { Outcome } from '../../results/outcome';
import {
  annotatedElsewhere,
  hasTheMetrics,
  likelierServer,
  movedBySetting,
  neverMentioned,
  otherPurpose,
  portOfService,
  switchedOff,
  unconfirmedGuess,
  unscrapedOf,
} from './contradictions';
import type { Evidence } from './evidence';
import { withGuards } from './guards';
import { wrongPort } from './rules';
import { bySettingsAlone, otherUseOf, outermost } from './wrong-port';

/** The server on the port, or else the outcome that says why there may be none. */
export function weigh(evidence: Evidence): Listener | Outcome {
  const { readings, port } = evidence;
  // Sidecars often share an image, so a default counts only in a container that may own the port.
  const counts = ({ certainty, process }: Listener) =>
    certainty !== 'default' || evidence.owners.some((one) => one.process === process);
  const read = outermost(listenersOf(readings).filter((one) => one.port === port && counts(one)));
  if (read && isSet(read)) return withGuards(evidence, read);
  const refuted = read ? undefined : refutation(evidence);
  if (refuted) return refuted;

  const guess = outermost(evidence.guessedListeners.filter((one) => one.port === port));
  const listener = read ? withGuessedHost(read, guess) : (guess ?? fromClues(evidence));
  if (!listener) return withoutServer(evidence);
  return contradiction(evidence, listener) ?? withGuards(evidence, listener);
}

/** A setting of the same container may move a program's default server to another host. */
function withGuessedHost(listener: Listener, guess: Listener | undefined): Listener {
  if (listener.certainty !== 'default' || listener.hostSetting || guess?.process !== listener.process) return listener;
  const { host, setting, hostSetting, isHostGuessed } = guess;
  return { ...listener, host, setting, hostSetting, isHostGuessed, certainty: 'hint' };
}

/** The server that a statement, a probe or an annotation shows. */
function fromClues({ clues, owners, workload, port }: Evidence): Listener | undefined {
  const clue = clues.find(({ showsOpen }) => showsOpen);
  const process = clue?.process ?? owners[0]?.process;
  if (!clue || !process) return undefined;
  const { statement, name, at } = clue;
  const assumptions = statement ? [] : [`the server on port ${port} of ${workload.id} has metrics, going by ${name}`];
  return {
    process,
    host: '',
    port,
    setting: { name, value: '', at },
    certainty: 'hint',
    isFromClue: true,
    assumptions,
  };
}

/** No known setting puts a server on the port. This gives the outcome if the settings also rule out weaker evidence. */
function refutation(evidence: Evidence): Outcome | undefined {
  const { owners, statements, port } = evidence;
  const outcome = bySettingsAlone(evidence);
  if (!statements.length) {
    const isUnread = owners.some(({ obstacle, off, listeners }) => obstacle || (off && !listeners.length));
    return outcome.status === 'fail' || isUnread ? outcome : undefined;
  }
  if (outcome.status !== 'fail') return undefined;
  // A statement may add a second server, unless the server that is known to have the metrics goes unscraped.
  const isSecondServer = outcome.problem?.rule.id === wrongPort.id && !unscrapedOf(evidence).some(hasTheMetrics);
  return isSecondServer && !otherUseOf(owners, port) ? undefined : outcome;
}

/** The outcome where nothing at all shows a server on the port. */
function withoutServer(evidence: Evidence): Outcome {
  return (
    likelierServer(evidence) ??
    portOfService(evidence) ??
    annotatedElsewhere(evidence) ??
    neverMentioned(evidence) ??
    unconfirmedGuess(evidence) ??
    bySettingsAlone(evidence)
  );
}

/** Why a server that only weak evidence shows may not be there, or may have no metrics. */
function contradiction(evidence: Evidence, listener: Listener): Outcome | undefined {
  const likelier = likelierServer(evidence, listener);
  if (likelier || evidence.statements.length) return likelier;
  return (
    annotatedElsewhere(evidence, listener) ??
    movedBySetting(evidence, listener) ??
    otherPurpose(evidence, listener) ??
    switchedOff(evidence, listener)
  );
}
