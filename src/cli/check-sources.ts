import { checkApart } from '../check/check-apart';
import type { Checked, EngineOptions } from '../check/engine';
import { withUnusedDirectives } from '../check/report/findings';
import { Directives } from '../cluster/directives';
import type { Source } from '../yaml/source';
import { partsOf } from './read/objects';
import type { Settings } from './settings/config-file';
import type { Progress } from './terminal';

export function checkSources(
  sources: readonly Source[],
  { complete, namespace, collectors, suppressions, dialects }: Settings,
  { progress, ...options }: Pick<EngineOptions, 'explains' | 'unsafeFixes'> & { readonly progress?: Progress } = {},
): Checked {
  try {
    const directives = new Directives(suppressions, dialects);
    const parts = partsOf(sources, (count) => progress?.show('reading objects', count));
    const onProgress = (done: number, total: number) => progress?.show('following monitors', done, total);
    const checked = checkApart(parts, { ...options, complete, namespace, collectors, directives, onProgress });
    return { ...checked, report: withUnusedDirectives(checked.report, directives) };
  } finally {
    progress?.clear();
  }
}
