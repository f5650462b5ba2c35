/** Lists the programs whose dashboards differ from that of any controller, and chooses a program's rows. */

import { gather, lazy } from '../../util/collections';
import { controllerRows, type ProgramPanels, type Row } from './controller';
import { karmadaPanels } from './karmada';
import { kueuePanels } from './kueue';

export type { Panel, Row } from './controller';

const programs = lazy((): ProgramPanels[] => [
  ...kueuePanels(),
  ...karmadaPanels(),
  { names: /^kube-component$/, rows: [], lacks: /^controller_runtime_/ },
]);

/** A program's own rows, and then the usual ones. The first of `names` that matches a program chooses that program. */
export function rowsFor(names: readonly string[]): Row[] {
  const [program] = gather(names, (name) => programs().filter((one) => one.names.test(name)));
  const isExported = (query: string) => !seriesIn(query).some((name) => program?.lacks?.test(name));
  const usual = controllerRows().map((row) => ({
    ...row,
    panels: row.panels.filter(({ query }) => isExported(query)),
  }));
  return [...(program?.rows ?? []), ...usual];
}

/** The names of the series in a query. Each series must have braces, as in a panel's query. */
export function seriesIn(query: string): string[] {
  return query.match(/\w+(?=\{)/g) ?? [];
}
