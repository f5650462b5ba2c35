/** Reads a whole repository: manifests, kustomizations, charts, encrypted files and unrelated files. */
import { join, resolve } from 'node:path';
import type { EngineOptions } from '../../check/engine';
import { append, unique } from '../../util/collections';
import { portablePath } from '../../util/file-path';
import type { Source } from '../../yaml/source';
import { type Exclusions, filesAt, type InputFile, readFound } from '../read/files';
import type { Unit } from '../read/objects';
import { Assembly } from './assembly';
import { Builder } from './build';
import { gapAt } from './gap';
import { chartsFinder, gapOfChart } from './other-tools';
import { treesOf } from './trees';
import { Triage } from './triage';

export interface Repository extends Pick<EngineOptions, 'notFollowed' | 'mayLackObjects' | 'paths'> {
  readonly units: readonly Unit[];
}

export async function readRepository(
  paths: readonly string[],
  excludes: Exclusions,
  host: { readonly stdin: AsyncIterable<Buffer>; readonly env: NodeJS.ProcessEnv },
  onBuild: (done: number, total: number) => void,
): Promise<Repository> {
  const triage = new Triage(paths);
  const isWanted = (path: string) => !paths.some((argument) => excludes(path, argument));
  const onUnreadable = (path: string, cause: string) =>
    triage.gaps.push(gapAt(path, `this cannot be read: ${cause}; fix the link or the permissions, or exclude it`));
  const others: string[] = [];
  const all = filesAt(paths, excludes, { onUnreadable, onOther: (path) => others.push(path) });
  const found = outsideCharts(all, others, triage, isWanted);
  const trees = treesOf(found);
  const resources = new Set(trees.flatMap((tree) => tree.resources));
  const nonManifests = new Set(trees.flatMap(({ members }) => members.flatMap((member) => member.nonManifests)));
  const known = new Set(found.map(({ real }) => real));
  const outside = [...resources].filter((file) => !known.has(file) && isWanted(file));
  const files = [...found, ...filesAt(outside.map(portablePath), excludes)];

  const realPaths = new Map(files.map(({ path, real }) => [path, real]));
  const sources = new Map<string, Source>();
  await readFound(files, host, (file, bytes) => {
    const real = realPaths.get(file) as string;
    const source = triage.admit(file, bytes, resources.has(real) || !nonManifests.has(real));
    if (source) sources.set(real, source);
  });
  const assembly = new Assembly(sources, triage, new Builder(host.env));
  for (const [i, tree] of trees.entries()) {
    onBuild(i, trees.length);
    assembly.addTree(tree);
  }
  assembly.addLooseFiles(trees);
  // Of two versions of an object the last counts, so the units keep the order of their files.
  const positions = new Map(files.map(({ path }, i) => [path, i]));
  const units = assembly.units.sort((a, b) => (positions.get(a.file) ?? 0) - (positions.get(b.file) ?? 0));
  triage.refuseFaults(unique(units.flatMap((unit) => unit.sources)));
  const gaps = unique(triage.gaps);
  const seen = [...files.map(({ path }) => portablePath(path)), ...gaps.map(({ object }) => object)];
  return { units, paths: seen, notFollowed: [...gaps, ...triage.remarks], mayLackObjects: gaps.length > 0 };
}

/** The files that the user named or that belong to no chart. The charts and the `others` are recorded in `triage`. */
function outsideCharts(
  files: readonly InputFile[],
  others: readonly string[],
  triage: Triage,
  isWanted: (path: string) => boolean,
): InputFile[] {
  const chartOf = chartsFinder();
  for (const path of others) if (!chartOf(resolve(path))) triage.noteOther(path);
  const byChart = new Map<string | undefined, InputFile[]>();
  for (const file of files) append(byChart, triage.isNamed(file.path) ? undefined : chartOf(resolve(file.path)), file);
  for (const chart of byChart.keys()) {
    const gap = chart && isWanted(join(chart, 'templates')) && gapOfChart(chart);
    if (gap) triage.gaps.push(gap);
  }
  return byChart.get(undefined) ?? [];
}
