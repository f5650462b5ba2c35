import { wordsOfCode } from './manual';

/**
 * Those of the lost paths that the changelog does not announce. It announces one in a row of a table, whose first cell
 * has the path's first name and its last as code. That row also stands for each path that goes on from there.
 */
export function unannounced(lost: string[], changelog: string): string[] {
  const [unreleased] = changelog.match(/^## Unreleased$(\n(?!## ).*)*/m) ?? [''];
  const rows = (unreleased.match(/^\|[^|\n]*/gm) ?? []).map(wordsOfCode);
  return lost
    .filter((path) => !lost.some((other) => path.startsWith(`${other}.`)))
    .filter((path) => {
      const names = path.split('.');
      return !rows.some((words) => words.has(names[0]) && words.has(names.at(-1)));
    });
}
