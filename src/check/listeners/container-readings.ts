import { ANNOTATIONS } from '../../kube/own-keys';
import { DEFAULT_CONTAINER } from '../../kube/well-known';
import { parseAnnotation, type StatedProgram } from '../../programs/annotation';
import { isBooleanFlag, PROGRAMS, recogniseProgram } from '../../programs/catalogue';
import { gather, IN_HAND, memoized, own } from '../../util/collections';
import type { Cluster } from '../model/cluster';
import { ignoredAnnotation } from '../model/ignored-annotation';
import type { Stores } from '../model/stores';
import type { Workload } from '../model/workloads';
import { type Outcome, type Warning, worst } from '../outcome';
import { type ConfigFile, configFileOf } from './config-file';
import { KnownProcess, metricsFlagsOf } from './known-process';
import type { Listener } from './listener';
import { Process, type Setting } from './process';
import { readByConvention } from './read-conventions';
import { readProgram } from './read-program';
import { unsplitFlag } from './start-up';

/** What one container does about metrics, as far as its manifest shows. */
export interface ContainerReading {
  readonly process: Process;
  readonly config?: ConfigFile;
  readonly listeners: readonly Listener[];
  /** Whether it starts, and its settings could be read. */
  readonly start: Outcome;
  /** The setting that turns metrics off. `cutBy` is the word at which the parser stopped, short of a metrics flag. */
  readonly off?: { readonly off: Setting; readonly cutBy?: number };
}

/** Reads the containers of a workload when they are first asked for. */
export class ContainerReadings {
  /** Dialect annotations that cannot be read. */
  readonly warnings: Warning[] = [];
  private readonly stated = new Map<Workload, readonly StatedProgram[]>();

  constructor(
    private readonly cluster: Cluster,
    private readonly stores: Stores,
    workloads: readonly Workload[],
  ) {
    const key = ANNOTATIONS.dialect;
    const parse = memoized(parseAnnotation);
    for (const workload of workloads) {
      const annotation = own(workload.entry.annotations, key) ?? own(workload.annotations, key);
      if (annotation === undefined) continue;
      const stated = parse(annotation);
      if (stated) {
        this.stated.set(workload, stated);
      } else {
        const text = `it must be a JSON list of statements, or one of ${PROGRAMS.map(({ name }) => name).join(', ')}`;
        this.warnings.push(ignoredAnnotation(workload.entry, key, text));
      }
    }
  }

  readonly of = memoized((workload: Workload): readonly ContainerReading[] => {
    const inWorkload = this.stated.get(workload) ?? [];
    return workload.containers.map((container, i) => {
      const stated = inWorkload.filter(({ statement }) =>
        statement.container ? statement.container === container.name : i === defaultContainer(workload),
      );
      const isBoolean = (name: string) =>
        isBooleanFlag(name) || stated.some(({ statement }) => statement.flags?.secure === name);
      return readContainer(new Process(this.cluster, this.stores, workload, container, isBoolean), stated);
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

function readContainer(process: Process, stated: readonly StatedProgram[]): ContainerReading {
  const config = configFileOf(process);
  const known = knownProcesses(process, stated, config);
  const takenFlags = gather(known, ({ program }) => metricsFlagsOf(program));
  const isConfigTaken = known.some(({ program }) => program.configFile);
  const unsplit = unsplitFlag(process, known);
  const readings = [
    ...(unsplit ? [unsplit] : []),
    ...known.map(readProgram),
    ...readByConvention(process, takenFlags, isConfigTaken ? undefined : config),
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

/** The process as each program that is stated for it. Where the statements name none, it may still be recognised. */
function knownProcesses(process: Process, stated: readonly StatedProgram[], config?: ConfigFile): KnownProcess[] {
  const known = stated.map(({ program, statement }) => new KnownProcess(process, program, config, statement));
  if (!stated.every(({ program }) => program.describesOnePort)) return known;
  const program = recogniseProgram((name) => process.line.flags.some((flag) => flag.name === name), config?.apiVersion);
  // Flags that we can read come first, since they are what the program obeys.
  if (program) known.unshift(new KnownProcess(process, program, config));
  return known;
}

/** A hint is dropped where a surer reading of the same container has that port. */
function isOutranked({ certainty, port }: Listener, all: readonly Listener[]): boolean {
  return certainty === 'hint' && all.some((other) => other.port === port && other.certainty !== 'hint');
}

/** A statement that gives only a port takes its host from any setting that binds the same port. */
function withBoundHost(listener: Listener, all: readonly Listener[]): Listener {
  const bound =
    listener.host === '' &&
    listener.certainty === 'named' &&
    all.find(({ port, host }) => port === listener.port && host !== '');
  return bound ? { ...listener, host: bound.host, setting: bound.setting, hostSetting: bound.hostSetting } : listener;
}
