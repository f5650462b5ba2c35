import { checkApart } from '../check/check-apart';
import type { Checked } from '../check/engine';
import { withUnusedDirectives } from '../check/report/findings';
import { Directives } from '../cluster/directives';
import { portablePath } from '../util/file-path';
import type { Source } from '../yaml/source';
import { readObjects, Tally } from './read/objects';
import type { Settings } from './settings/config-file';
import type { Progress } from './terminal';

export function checkSources(sources: readonly Source[], settings: Settings, progress?: Progress): Checked {
  const tally = new Tally((count) => progress?.show('reading objects', count));
  const parts = sources.map((source) => {
    let reads = 0;
    // A file counts against the limits once, however often it is read.
    return { path: portablePath(source.file).split('/'), read: () => readObjects(source, reads++ ? undefined : tally) };
  });
  const directives = new Directives(settings.suppressions, settings.dialects);
  const onProgress = (done: number, total: number) => progress?.show('following monitors', done, total);
  try {
    const checked = checkApart(parts, { ...settings, directives, onProgress });
    return { ...checked, report: withUnusedDirectives(checked.report, directives) };
  } finally {
    progress?.clear();
  }
}
