/** Reports on what the user asked about a running cluster. */

import { type Checked, conclude, examine } from '../check/engine';
import { type Covers, coversOf } from '../check/report/view';
import { RULES } from '../check/warnings/rules';
import { asksForScrapes, gapsThatMatter, nothingFound, unreadMonitorsOf, withLiveAdvice } from './caveats';
import { liveViewOf } from './observed/observe';
import { changedScrapes, inputsOf, overlayOf } from './overlay';
import { namespaceIn } from './read/scope';
import type { LiveOptions, Snapshot } from './snapshot';

export interface Diagnosis extends Checked {
  /** For each scrape of the report, what `--wait` is waiting for, if anything. */
  readonly awaited: readonly (string | undefined)[];
  /** Why some monitors could not be read, if another attempt may succeed. */
  readonly passingGap?: string;
}

export function diagnose(snapshot: Snapshot, liveOptions: LiveOptions): Diagnosis {
  const { scope, only, files, ...settings } = liveOptions;
  const { reader, live } = snapshot;
  const options = { ...settings, complete: true, live };
  const overlay = overlayOf(reader, files, options.namespace);
  const examined = examine(overlay.inputs, options);
  const before = overlay.changed.length ? examine(inputsOf(reader.objects.values()), options) : undefined;
  const changed = new Map(before && changedScrapes(before, examined, overlay.changed));
  // The files may break a scrape whose monitor is not among them.
  const sources = [...changed.keys()].map(({ scrape }) => scrape.job.source);
  const touched = new Set(sources.filter(({ namespace }) => reader.sees('Pod', namespace)).map(({ id }) => id));
  const covers: Covers = only ? coversOf(examined.index, only) : (id) => scope.covers(id) || touched.has(id);
  const view = liveViewOf(examined, snapshot, { covers, only, changed, isWhole: !scope.namespaces });
  // An object that --only names may well exist if its kind could not be listed.
  for (const id of only?.ids ?? []) if (!reader.sees(id.split('/')[0] ?? '', namespaceIn(id))) only?.found.add(id);

  const unread = unreadMonitorsOf(snapshot);
  // Where monitors could not be read, one of them may well lead to what --only names.
  const isEmpty = !view.results.size && (!only || unread.length > 0);
  const others = view.causes.filter(({ problem }) => problem.rule.id !== RULES['no-monitors'].id);
  const causes = isEmpty ? [...others, nothingFound(snapshot, liveOptions)] : view.causes;
  const { report, ...checked } = conclude(examined, { ...view, causes });
  return {
    ...checked,
    report: {
      ...report,
      scrapes: report.scrapes.map(withLiveAdvice),
      notFollowed: [...unread, ...(report.notFollowed ?? []), ...view.pools],
      caveats: [...view.caveats, ...gapsThatMatter(snapshot, report)],
    },
    awaited: [...view.results.keys()].map((position) => view.awaited.get(position)),
    passingGap: reader.gaps(asksForScrapes).find(({ isLasting }) => !isLasting)?.text,
  };
}
