/** Puts the files of a repository together as they are applied. */
import { dirname } from 'node:path';
import { originWith } from '../../cluster/entry';
import { append, memoized } from '../../util/collections';
import { Refusal } from '../../util/refusal';
import type { Source } from '../../yaml/source';
import { patchFaults } from '../read/kustomize';
import { faultIn, readObjects, type Tally, type Unit } from '../read/objects';
import type { FileInput, SpanOrigin } from '../read/origin';
import { type Builder, BuiltSource } from './build';
import { hasCiphertext, inTheClear } from './encrypted';
import { type FluxFolder, fluxFinder, placed } from './flux';
import { gapAt } from './gap';
import { MAY_ASK_FOR_SCRAPES } from './other-tools';
import type { Tree } from './trees';
import type { Triage } from './triage';

const HAS_WORKLOAD = /\bkind["']?: *["']?(?:Deployment|StatefulSet|DaemonSet|Rollout)\b/;
const UNLISTED =
  'the kustomization in its folder does not list this file; to include the file, list it under resources';

export class Assembly {
  readonly units: Unit[] = [];
  private readonly fluxOf: (file: string) => FluxFolder | undefined;
  private readonly patchFaultOf = patchFaults();

  /** `sources` are by real path. */
  constructor(
    private readonly sources: ReadonlyMap<string, Source>,
    private readonly triage: Triage,
    private readonly builder: Builder,
  ) {
    this.fluxOf = fluxFinder([...sources.values()]);
  }

  addTree(tree: Tree): void {
    const { file, folder, obstacle, whyUnused } = tree;
    const { gaps } = this.triage;
    const sources = tree.resources.flatMap((path) => this.sources.get(path) ?? []);
    const bases = sources.filter(({ text }) => HAS_WORKLOAD.test(text)).map((source) => source.file);
    const flux = this.fluxOf(file);
    if (whyUnused) {
      const matters = bases.length > 0 || sources.some(({ text }) => MAY_ASK_FOR_SCRAPES.test(text));
      if (matters) gaps.push(gapAt(folder, whyUnused));
      return;
    }
    const built = flux?.gap ?? (this.builder.isNeededFor(tree) ? this.builder.build(tree) : undefined);
    if (!built || built instanceof BuiltSource) {
      if (obstacle) gaps.push(this.builder.gapOf(folder, obstacle));
      this.units.push(unitFrom(file, built ? [built] : sources, flux, bases));
    } else {
      gaps.push(built);
      for (const source of sources) this.noteFaultIn(source);
    }
  }

  /** Adds the files that no kustomization lists. */
  addLooseFiles(trees: readonly Tree[]): void {
    const used = new Set(trees.flatMap(({ resources, members }) => [...resources, ...members.map(({ file }) => file)]));
    // An unlisted file beside a kustomization that changes objects is often a patch that is switched off.
    const closed = trees.filter(({ changesObjects, whyUnused }) => changesObjects || whyUnused);
    const folders = new Set(closed.flatMap(({ members }) => members.map(({ folder }) => folder)));
    const byFlux = new Map<FluxFolder, Source[]>();
    for (const [real, source] of this.sources) {
      if (used.has(real) || this.leavesOut(source, folders.has(dirname(real)))) continue;
      const flux = this.fluxOf(source.file);
      if (flux?.spec.targetNamespace || flux?.spec.commonMetadata) append(byFlux, flux, source);
      else this.units.push(unitFrom(source.file, [source]));
    }
    for (const [flux, sources] of byFlux) this.units.push(unitFrom(sources[0]?.file ?? '', sources, flux));
  }

  /** Whether to skip a loose file, because it is not applied as it is. This also records the reason. */
  private leavesOut({ file, text }: Source, isUnlisted: boolean): boolean {
    const { gaps, faults, isNamed } = this.triage;
    const patchFault = this.patchFaultOf(file);
    if (isNamed(file)) {
      if (patchFault) faults.push(new Refusal(`${file}: ${patchFault}`));
      return !!patchFault;
    }
    const gap = patchFault ? gapAt(file, patchFault) : this.fluxOf(file)?.gap;
    if (gap) gaps.push(gap);
    else if (isUnlisted && MAY_ASK_FOR_SCRAPES.test(text)) gaps.push(gapAt(file, UNLISTED));
    return !!gap || isUnlisted;
  }

  /** A broken manifest gives exit status 2, whether or not there is a tool to build it with. */
  private readonly noteFaultIn = memoized((source: Source) => {
    const fault = faultIn(source);
    if (fault) this.triage.faults.push(fault);
  }, Infinity);
}

function unitFrom(file: string, sources: readonly Source[], flux?: FluxFolder, bases?: readonly string[]): Unit {
  function* read(tally?: Tally) {
    for (const source of sources) yield* inputsOf(source, tally);
  }
  return { file, sources, bases, read: flux ? (tally) => placed([...read(tally)], flux.spec) : read };
}

function* inputsOf(source: Source, tally?: Tally): Generator<FileInput> {
  const isBuilt = source instanceof BuiltSource;
  if (!isBuilt && !hasCiphertext(source)) return yield* readObjects(source, tally);
  for (const { object, origin } of readObjects(source, tally)) {
    const shown = isBuilt ? (originWith(origin, { lineOf: () => undefined }) as SpanOrigin) : origin;
    yield { object: inTheClear(object), origin: shown };
  }
}
