import { checkApart } from '../check/check-apart';
import type { Checked } from '../check/engine';
import { withUnusedDirectives } from '../check/report/findings';
import { Directives } from '../cluster/directives';
import { unique } from '../util/collections';
import { portablePath } from '../util/file-path';
import { Refusal, Refusals } from '../util/refusal';
import type { Source } from '../yaml/source';
import { faultIn, Tally, type Unit, unitOf } from './read/objects';
import type { Settings } from './settings/config-file';
import { refuseUnfound } from './settings/only';
import type { Progress } from './terminal';

export function checkSources(sources: readonly Source[], settings: Settings, progress?: Progress): Checked {
  return checkUnits(sources.map(unitOf), settings, progress);
}

export function checkUnits(units: readonly Unit[], settings: Settings, progress?: Progress): Checked {
  const tally = new Tally((count) => progress?.show('reading objects', count));
  const parts = units.map((unit) => {
    let reads = 0;
    // A file counts against the limits once, however often it is read.
    const read = () => unit.read(reads++ ? undefined : tally);
    return { path: portablePath(unit.file).split('/'), bases: unit.bases, read };
  });
  const directives = new Directives(settings.suppressions, settings.dialects);
  const onProgress = (done: number, total: number) => progress?.show('following monitors', done, total);
  try {
    const checked = checkApart(parts, { ...settings, directives, onProgress });
    refuseUnfound(settings.only, 'the input');
    // A suppression may be for one of the objects that --only leaves out.
    return settings.only ? checked : { ...checked, report: withUnusedDirectives(checked.report, directives) };
  } catch (error) {
    // The check stops at the first file that is broken, so look for other broken files now, to report them all.
    const sources = error instanceof Refusal ? unique(units.flatMap((unit) => unit.sources)) : [];
    const faults = sources.length > 1 ? sources.flatMap((source) => faultIn(source) ?? []) : [];
    throw faults.length ? new Refusals(faults) : error;
  } finally {
    progress?.clear();
  }
}
