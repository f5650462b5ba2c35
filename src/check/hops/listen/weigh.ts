/**
 * Decides which server is on the scraped port. From the strongest evidence to the weakest:
 *
 * 1. A setting of a known program, or one that names metrics. Only this can prove that the port is wrong.
 * 2. A known program's default. It gives at most a warning, because releases and builds differ.
 * 3. Any other listen setting.
 * 4. The user's statement, an HTTP probe, or a `prometheus.io/port` annotation.
 */

import { mentionsAnywhere } from '../../../pods/config-files';
import type { Listener } from '../../../pods/listener';
import type { Process } from '../../../pods/process';
import { isSetForMetrics, listenersOf } from '../../../pods/servers';
import type { Outcome } from '../../results/outcome';
import { contradiction, isKnownToHaveMetrics, unscrapedListenersOf, withoutServer } from './contradictions';
import type { Evidence } from './evidence';
import { withGuards } from './guards';
import { RULES } from './rules';
import { unsure } from './running';
import { bySettingsAlone, otherUseOf, outermost } from './wrong-port';

/** The server on the port, or else the outcome that says why there may be none. */
export function weigh(evidence: Evidence): Listener | Outcome {
  const { readings, port } = evidence;
  // Sidecars often share an image, so a default counts only in a container that may own the port.
  const counts = ({ certainty, process }: Listener) =>
    certainty !== 'default' || evidence.owners.some((one) => one.process === process);
  const configured = outermost(listenersOf(readings).filter((one) => one.port === port && counts(one)));
  if (configured && isSetForMetrics(configured)) return withGuards(evidence, configured);
  const refuted = configured ? undefined : refutation(evidence);
  if (refuted) return refuted;

  const guess = outermost(evidence.guessedListeners.filter((one) => one.port === port));
  const shown = configured ? withGuessedHost(configured, guess) : (guess ?? fromClues(evidence));
  const listener = shown ?? withoutServer(evidence) ?? presumed(evidence);
  if ('status' in listener) return listener;
  return contradiction(evidence, listener) ?? withGuards(evidence, listener);
}

/** A setting of the same container may move a program's default server to another host. */
function withGuessedHost(listener: Listener, guess: Listener | undefined): Listener {
  if (listener.certainty !== 'default' || listener.hostSetting || guess?.process !== listener.process) return listener;
  const { host, setting, hostSetting, isHostGuessed } = guess;
  return { ...listener, host, setting, hostSetting, isHostGuessed, certainty: 'hint' };
}

/** The server that a statement, a probe or an annotation shows. */
function fromClues(evidence: Evidence): Listener | undefined {
  const { clues, workload, port } = evidence;
  const clue = clues.find(({ showsOpen }) => showsOpen);
  const process = clue?.process ?? likeliestOwner(evidence);
  if (!clue || !process) return undefined;
  const annotation = clues.find(({ kind, showsOpen }) => kind === 'annotation' && showsOpen);
  const assumption = `the server on port ${port} of ${workload.id} has metrics, according to ${annotation?.name}`;
  const assumptions = annotation && clue.kind !== 'statement' ? [assumption] : [];
  const setting = { name: clue.name, value: '', at: clue.at };
  return { process, host: '', port, setting, certainty: 'hint', shownBy: 'clue', assumptions };
}

/** With no evidence for or against a server on the port, one is presumed, because the later checks need a container. */
function presumed(evidence: Evidence): Listener | Outcome {
  const { port } = evidence;
  const process = likeliestOwner(evidence);
  if (!process) return unexplained(evidence);
  const setting = { name: '', value: '', at: process.place() };
  return { process, host: '', port, setting, certainty: 'hint', shownBy: 'nothing', assumptions: [] };
}

function likeliestOwner({ owners, port }: Evidence): Process | undefined {
  return ((owners.length > 1 && owners.find((one) => mentionsAnywhere(one.process, port))) || owners[0])?.process;
}

function unexplained({ workload, port }: Evidence): Outcome {
  return unsure(`no setting, HTTP probe or annotation of ${workload.id} shows what listens on port ${port}`);
}

/** No known setting puts a server on the port. This gives the outcome if the settings also rule out weaker evidence. */
function refutation(evidence: Evidence): Outcome | undefined {
  const { owners, statements, port } = evidence;
  const outcome = bySettingsAlone(evidence);
  if (!statements.length) {
    const isUnread = owners.some(({ obstacle, off, listeners }) => obstacle || (off && !listeners.length));
    return outcome ?? (isUnread ? unexplained(evidence) : undefined);
  }
  if (outcome?.status !== 'fail') return undefined;
  // A statement may add a second server, unless the server that is known to have the metrics goes unscraped.
  const isSecondServer =
    outcome.problem?.rule.id === RULES['wrong-port'].id && !unscrapedListenersOf(evidence).some(isKnownToHaveMetrics);
  return isSecondServer && !otherUseOf(owners, port) ? undefined : outcome;
}
