import { ANNOTATIONS } from '../../kube/own-keys';
import { DEFAULT_CONTAINER } from '../../kube/well-known';
import { DIALECTS, dialectOf, KUEUE, parseStatements, SPELLINGS, type Statement } from '../../programs/dialects';
import { gather, IN_HAND, memoized, own } from '../../util/collections';
import type { Cluster } from '../model/cluster';
import { place } from '../model/place';
import type { Stores } from '../model/stores';
import type { Workload } from '../model/workloads';
import type { Warning } from '../outcome';
import { type Outcome, worst } from '../outcome';
import { rules } from '../rules';
import { type ConfigFile, configFileOf } from './config-file';
import type { Known } from './known';
import { exits, type Listener, type Reading } from './listener';
import { Process, type Setting } from './process';
import { flagsReadBy, readDialect } from './read-dialect';
import { readSpellings } from './read-spellings';

/** What one container does about metrics, as far as its manifest shows. */
export interface ContainerReading {
  readonly process: Process;
  readonly config?: ConfigFile;
  readonly listeners: readonly Listener[];
  /** Whether it starts, and its settings could be read. */
  readonly start: Outcome;
  /** The setting that turns metrics off, and the word that kept a flag from turning them on. */
  readonly off?: { readonly off: Setting; readonly cutBy?: number };
}

export class ContainerReadings {
  /** Dialect annotations that cannot be read. */
  readonly warnings: Warning[] = [];
  private readonly statements = new Map<Workload, readonly Statement[]>();

  constructor(
    private readonly cluster: Cluster,
    private readonly stores: Stores,
    workloads: readonly Workload[],
  ) {
    const key = ANNOTATIONS.dialect;
    const parse = memoized(parseStatements);
    for (const workload of workloads) {
      const annotation = own(workload.entry.annotations, key) ?? own(workload.annotations, key);
      if (annotation === undefined) continue;
      const statements = parse(annotation);
      if (statements) {
        this.statements.set(workload, statements);
      } else {
        const text = `it must be a JSON list of statements, or one of ${Object.keys(DIALECTS).join(', ')}`;
        const at = place(workload.entry, 'metadata', 'annotations', key);
        this.warnings.push({ problem: rules.invalidAnnotation({ key, text }), at });
      }
    }
  }

  readonly of = memoized((workload: Workload): readonly ContainerReading[] => {
    const statements = this.statements.get(workload) ?? [];
    return workload.containers.map((container, i) => {
      const stated = statements.filter((s) =>
        s.container ? s.container === container.name : i === defaultContainer(workload),
      );
      const booleans = stated.map(({ flags }) => flags?.secure);
      return programOf(new Process(this.cluster, this.stores, workload, container, booleans), stated);
    });
  }, IN_HAND);
}

function defaultContainer({ containers, annotations }: Workload): number {
  const name = own(annotations, DEFAULT_CONTAINER);
  return Math.max(
    containers.findIndex((container) => container.name === name),
    0,
  );
}

function programOf(process: Process, statements: readonly Statement[]): ContainerReading {
  const config = configFileOf(process);
  const known: Known[] = gather(statements, (statement) => {
    const dialect = dialectOf(statement);
    return dialect ? [{ process, dialect, statement, config }] : [];
  });
  if (known.every(({ dialect }) => dialect === DIALECTS.none)) {
    const has = (name: string) => process.line.flags.some((flag) => flag.name === name);
    const dialect = KUEUE.family.test(config?.apiVersion ?? '')
      ? DIALECTS.kueue
      : SPELLINGS.find(({ all, any }) => all.every(has) && (any?.some(has) ?? true))?.dialect;
    // Flags that we can read come first: they are what the program obeys.
    if (dialect) known.unshift({ process, dialect, config });
  }

  const isKueue = known.some(({ dialect }) => dialect === DIALECTS.kueue);
  const taken = gather(known, ({ dialect }) => flagsReadBy(dialect));
  const readings = [
    ...unsplitFlag(process, known),
    ...known.map(readDialect),
    ...readSpellings(process, taken, isKueue ? undefined : config),
  ];
  const listeners = gather(readings, (reading) => ('listener' in reading ? [reading.listener] : undefined));
  return {
    process,
    config,
    listeners: listeners
      .filter((listener) => !isOutranked(listener, listeners))
      .map((listener) => withBoundHost(listener, listeners)),
    start: worst(gather(readings, (reading) => ('outcome' in reading ? [reading.outcome] : undefined))),
    off: readings.find((reading) => 'off' in reading),
  };
}

/** `--flag value` in one argument, which a parser takes for the name of a flag that it lacks. */
function unsplitFlag(process: Process, known: readonly Known[]): Reading[] {
  const { flags, stray = Infinity, end = Infinity } = process.line;
  const hasParser = known.some(({ dialect }) => dialect.parser);
  const flag = flags.find(
    ({ name, index }) => index < stray && index < end && (hasParser ? /^[\w.-]+\s/ : /^metrics[\w.-]*\s/i).test(name),
  );
  if (!flag) return [];
  const name = flag.name.split(/\s/)[0];
  return [
    exits(process, process.setting(flag), `--${name} and what follows it are one argument`, `write --${name}=VALUE`),
  ];
}

/** A hint adds nothing to what the same program is known to do on that port. */
function isOutranked({ certainty, port }: Listener, all: readonly Listener[]): boolean {
  return certainty === 'hint' && all.some((other) => other.port === port && other.certainty !== 'hint');
}

/** A statement of `none` says what is served on a port, but a flag for that port still says on which interface. */
function withBoundHost(listener: Listener, all: readonly Listener[]): Listener {
  const bound =
    listener.host === '' &&
    listener.certainty === 'named' &&
    all.find(({ port, host }) => port === listener.port && host !== '');
  return bound ? { ...listener, host: bound.host, setting: bound.setting, hostSetting: bound.hostSetting } : listener;
}
