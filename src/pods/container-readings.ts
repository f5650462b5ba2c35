import { Cluster } from '../cluster/cluster';
import { type IgnoredAnnotation, ignoredAnnotation } from '../cluster/entry';
import { Stores } from '../cluster/stores';
import { type Workload, workloadsOf } from '../cluster/workloads';
import { splitHostPort } from '../kube/address';
import { runningContainers, sourcesOf } from '../kube/containers';
import type { PodSpec } from '../kube/core-shapes';
import { isPort } from '../kube/names';
import { ANNOTATIONS } from '../kube/own-keys';
import { DEFAULT_CONTAINER } from '../kube/well-known';
import { configText } from '../programs/config-files';
import type { Dialect } from '../programs/dialect';
import { DIALECTS, isBooleanFlag, programNamed } from '../programs/known/catalogue';
import { parseStatements, type StatedProgram, type Statement, statementShape } from '../programs/statements';
import { FEW_RESULTS, gather, memoized, own, unique } from '../util/collections';
import { type ConfigFile, configFileOf } from './config-files';
import { guessMetricsServers } from './guesses';
import type { Listener, Obstacle, TurnedOff } from './listener';
import { Process } from './process';
import { readProgram } from './read-program';
import { programsOf, settingNamesOf } from './running-programs';
import { unsplitFlag } from './start-up';

/** What one container does about metrics, as far as its manifest shows. */
export interface ContainerReading {
  readonly process: Process;
  readonly config?: ConfigFile;
  /** The flags, variables and keys that a known program accounts for. */
  readonly taken: readonly string[];
  readonly listeners: readonly Listener[];
  /** Why it does not start, or why its settings could not be read. */
  readonly obstacle?: Obstacle;
  readonly off?: TurnedOff;
}

/** Reads the containers of a workload when they are first asked for. */
export class ContainerReadings {
  /** Dialect annotations that cannot be read. */
  readonly warnings: IgnoredAnnotation[] = [];
  private readonly stated = new Map<Workload, readonly StatedProgram[]>();
  private readonly parse = memoized(parseAnnotation);

  constructor(
    private readonly cluster: Cluster,
    private readonly stores: Stores,
    workloads: readonly Workload[],
  ) {
    for (const workload of workloads) {
      const annotated = this.annotatedPrograms(workload);
      const given = cluster.directives.dialectsOf(workload.id, workload.containers);
      const stated = given ? withGivenPrograms(workload, annotated ?? [], given) : annotated;
      if (stated) this.stated.set(workload, stated);
    }
  }

  private annotatedPrograms({ entry, annotations }: Workload): StatedProgram[] | undefined {
    const key = ANNOTATIONS.dialect;
    const annotation = own(entry.annotations, key) ?? own(annotations, key);
    if (annotation === undefined) return undefined;
    const stated = this.parse(annotation);
    if (stated) return stated;
    const text = `it must be a JSON list of statements, or one of ${DIALECTS.map(({ name }) => name).join(', ')}`;
    this.warnings.push(ignoredAnnotation(entry, key, text));
    return undefined;
  }

  readonly of = memoized((workload: Workload): readonly ContainerReading[] => {
    const inWorkload = this.stated.get(workload) ?? [];
    return workload.containers.map((container, i) => {
      const stated = inWorkload.filter((one) => containerOf(workload, one) === i);
      const isBoolean = (name: string) =>
        isBooleanFlag(name) || stated.some(({ statement }) => statement.flags?.secure === name);
      return readContainer(new Process(this.cluster, this.stores, workload, container, isBoolean), stated);
    });
  }, FEW_RESULTS);
}

/** Reads a workload that is in no cluster yet. `configMapNamed` finds a ConfigMap of the workload's namespace. */
export function readWorkloadAlone(
  manifest: { readonly spec: { readonly template: { readonly spec: PodSpec } } },
  configMapNamed: (name: string) => unknown,
): readonly ContainerReading[] {
  const objects = [manifest, ...configMapsOf(manifest.spec.template.spec).map(configMapNamed)];
  const cluster = new Cluster(
    objects.map((object) => ({ object, origin: {} })),
    {},
  );
  const [workload] = workloadsOf(cluster);
  return workload ? new ContainerReadings(cluster, new Stores(cluster), [workload]).of(workload) : [];
}

function configMapsOf(spec: PodSpec): string[] {
  const inVariables = gather(runningContainers(spec), ({ env = [], envFrom = [] }) => [
    ...env.map(({ valueFrom }) => valueFrom?.configMapKeyRef),
    ...envFrom.map(({ configMapRef }) => configMapRef),
  ]);
  const mounted = gather(spec.volumes ?? [], sourcesOf).filter(({ kind }) => kind === 'ConfigMap');
  const references = [...inVariables, ...mounted.map(({ projection }) => projection)];
  return unique(references.flatMap((reference) => reference?.name ?? []));
}

/** The port that a container's own settings give, if it is taken to speak this dialect. */
export function portGivenTo(dialect: Dialect, { process, config }: ContainerReading): number | undefined {
  const { flags, configFile } = dialect;
  const flag = process.flag(flags.address ?? configFile?.overridingFlag) ?? process.flag(flags.port);
  const address = flag?.value ?? (configFile && configText(config?.content, configFile.addressKey)) ?? '';
  const port = Number(splitHostPort(address)?.port ?? address);
  return isPort(port) ? port : undefined;
}

/** The position of the container that a statement is about, or -1. */
function containerOf({ containers, annotations }: Workload, { statement }: StatedProgram): number {
  const name = statement.container || own(annotations, DEFAULT_CONTAINER);
  const position = containers.findIndex((container) => container.name === name);
  return statement.container ? position : Math.max(position, 0);
}

/** What the config file says of a container replaces what the annotation says of it. */
function withGivenPrograms(workload: Workload, annotated: StatedProgram[], given: StatedProgram[]): StatedProgram[] {
  const replaced = new Set(given.map((one) => containerOf(workload, one)));
  return [...annotated.filter((one) => !replaced.has(containerOf(workload, one))), ...given];
}

function readContainer(process: Process, stated: readonly StatedProgram[]): ContainerReading {
  const config = configFileOf(process);
  const programs = programsOf(process, stated, config);
  const taken = gather(programs, settingNamesOf);
  const isConfigTaken = programs.some(({ program }) => program.configFile);
  const unsplit = unsplitFlag(process, programs);
  const readings = [
    ...(unsplit ? [unsplit] : []),
    ...gather(programs, readProgram),
    ...guessMetricsServers(process, taken, isConfigTaken ? undefined : config),
  ];
  const listeners = readings.filter((reading) => 'port' in reading);
  const obstacles = readings.filter((reading) => 'kind' in reading);
  return {
    process,
    config,
    taken,
    listeners: listeners
      .filter((listener) => !isOutranked(listener, listeners))
      .map((listener) => withBoundHost(listener, listeners)),
    obstacle:
      obstacles.find(({ isKnown }) => isKnown) ?? obstacles.find(({ kind }) => kind !== 'unreadable') ?? obstacles[0],
    off: readings.find((reading) => 'off' in reading),
  };
}

/** A hint is dropped where a surer reading of the same container has that port, and a default where any setting has. */
function isOutranked({ certainty, port }: Listener, all: readonly Listener[]): boolean {
  if (certainty !== 'hint' && certainty !== 'default') return false;
  return all.some((other) => other.port === port && other.certainty !== certainty && other.certainty !== 'default');
}

/** A statement that gives only a port takes its host from any setting that binds the same port. */
function withBoundHost(listener: Listener, all: readonly Listener[]): Listener {
  const bound =
    listener.host === '' &&
    listener.certainty === 'named' &&
    all.find(({ port, host, certainty }) => port === listener.port && host !== '' && certainty !== 'default');
  return bound ? { ...listener, host: bound.host, setting: bound.setting, hostSetting: bound.hostSetting } : listener;
}

/** Reads a dialect's name, or a JSON list of statements. Undefined if it is malformed or names no known dialect. */
export function parseAnnotation(annotation: string): StatedProgram[] | undefined {
  const stated: StatedProgram[] = [];
  const statements = statementsIn(annotation.trim());
  for (const statement of statements ?? []) {
    const program = programNamed(statement.dialect ?? '', statement.flags);
    if (!program) return undefined;
    stated.push({ program, statement });
  }
  return statements && stated;
}

function statementsIn(text: string): Statement[] | undefined {
  return text.startsWith('[') ? parseStatements(text, statementShape) : [{ dialect: text }];
}
