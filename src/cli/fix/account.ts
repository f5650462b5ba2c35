/** What `fix` says on standard error: what it changed, and what is left. */

import { formatFinding, type Paint, printable, summary } from '../../check/report/text';
import type { LeftFinding, Mending } from './mend';

export function formatAccount({ mended, report }: Mending, left: readonly LeftFinding[], paint: Paint): string {
  const unsafe = left.filter(({ risk, obstacle }) => risk && !obstacle).length;
  const sections = [
    ...mended.map((finding) => formatFinding(finding, paint, paint('good', 'mended'))),
    ...left.map((finding) => formatFinding(finding, paint) + remarkOn(finding)),
    ...(unsafe ? [`--unsafe-fixes would mend ${unsafe} more; read the risk of each above first`] : []),
    `${mended.length} mended; ${summary(report)}`,
  ];
  return `${sections.join('\n\n')}\n`;
}

function remarkOn({ obstacle }: LeftFinding): string {
  return obstacle ? `\n  left to you: ${printable(obstacle)}` : '';
}
