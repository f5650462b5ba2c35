/** What `fix` says on standard error: what it changed, and what is left. */

import type { Finding } from '../../check/report/report';
import { formatFinding, type Paint, summary } from '../../check/report/text';
import type { Mending } from './mend';

const NOT_EDITED = '\n  (left to you, as no small edit to this text has that effect)';

export function formatAccount({ mended, report }: Mending, left: readonly Finding[], paint: Paint): string {
  const sections = [
    ...mended.map((finding) => formatFinding(finding, paint, paint('good', 'mended'))),
    ...left
      .filter(({ suppressed }) => !suppressed)
      .map((finding) => formatFinding(finding, paint) + (finding.patches?.length ? NOT_EDITED : '')),
    `${mended.length} mended; ${summary(report)}`,
  ];
  return `${sections.join('\n\n')}\n`;
}
