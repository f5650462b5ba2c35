/** Reads what each container of a workload does about metrics, as far as the manifests show. */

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
import { FEW_RESULTS, gather, lazy, memoized, own, unique } from '../util/collections';
import { type ConfigFile, flaggedFileOf } from './config-files';
import { guessMetricsServers, type OtherSetting, otherSettingsOf } from './guesses';
import { innerSettingsOf } from './inner-settings';
import type { Listener, Obstacle, TurnedOff } from './listener';
import { Process } from './process';
import { readProgram } from './read-program';
import { programsOf } from './running-program';
import { unsplitFlag } from './start-up';

export interface ContainerReading {
  readonly process: Process;
  /** The YAML file that a flag such as `--config` names. */
  readonly config?: ConfigFile;
  /** The settings that no known program accounts for. Few scrapes need them, so they are read on first use. */
  readonly otherSettings: () => readonly OtherSetting[];
  /** `otherSettings`, plus the settings found inside their values, in scripts and in files that we cannot parse. */
  readonly allSettings: () => readonly OtherSetting[];
  readonly listeners: readonly Listener[];
  /** Why the container does not start, or why its settings could not be read. */
  readonly obstacle?: Obstacle;
  readonly off?: TurnedOff;
}

/** Reads the containers of a workload when they are first asked for. */
export class ContainerReadings {
  /** The dialect annotations that cannot be read. */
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
      const configured = cluster.directives.dialectsOf(workload.id, workload.containers);
      // For each container, the checker's config file overrides the annotation.
      const isKept = (one: StatedProgram) =>
        !configured?.some((other) => containerOf(workload, other) === containerOf(workload, one));
      const stated = configured ? [...annotated.filter(isKept), ...configured] : annotated;
      if (stated.length) this.stated.set(workload, stated);
    }
  }

  private annotatedPrograms({ entry, annotations }: Workload): StatedProgram[] {
    const annotation = own(entry.annotations, ANNOTATIONS.dialect) ?? own(annotations, ANNOTATIONS.dialect);
    const stated = annotation === undefined ? [] : this.parse(annotation);
    if (stated) return stated;
    const text = `it must be a JSON list of statements, or one of ${DIALECTS.map(({ name }) => name).join(', ')}`;
    this.warnings.push(ignoredAnnotation(entry, ANNOTATIONS.dialect, text));
    return [];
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

/** Reads a dialect's name, or a JSON list of statements. A malformed list, or an unknown dialect, gives undefined. */
function parseAnnotation(annotation: string): StatedProgram[] | undefined {
  const text = annotation.trim();
  const statements = text.startsWith('[') ? parseStatements(text, statementShape) : [{ dialect: text }];
  const stated = statements?.flatMap((statement: Statement) => {
    const program = programNamed(statement.dialect ?? '', statement.flags);
    return program ? { program, statement } : [];
  });
  return stated?.length === statements?.length ? stated : undefined;
}

/** The position of the container that a statement is about, or -1. */
function containerOf({ containers, annotations }: Workload, { statement }: StatedProgram): number {
  const name = statement.container || own(annotations, DEFAULT_CONTAINER);
  const position = containers.findIndex((container) => container.name === name);
  return statement.container ? position : Math.max(position, 0);
}

function readContainer(process: Process, stated: readonly StatedProgram[]): ContainerReading {
  const config = flaggedFileOf(process);
  const programs = programsOf(process, stated, config);
  const taken = gather(programs, ({ settingNames }) => settingNames);
  const isConfigTaken = programs.some(({ program }) => program.configFile);
  const readings = gather(programs, readProgram);
  readings.push(...guessMetricsServers(process, taken, isConfigTaken ? undefined : config));

  const all = readings.filter((reading) => 'port' in reading);
  const listeners = all.filter((one) => !isOutranked(one, all)).map((one) => withBoundHost(one, all));
  const obstacles = readings.filter((reading) => 'kind' in reading);
  const obstacle =
    unsplitFlag(process, programs) ??
    obstacles.find(({ isKnown }) => isKnown) ??
    obstacles.find(({ kind }) => kind !== 'unreadable') ??
    obstacles[0];
  const otherSettings = lazy(() => otherSettingsOf(process, taken));
  // For a program that is recognised by its image, we already know every place that it reads settings from.
  const isDescribed = programs.some(({ isByImage }) => isByImage);
  const allSettings = lazy(() => otherSettings().concat(isDescribed ? [] : innerSettingsOf(process, otherSettings())));
  const off = readings.find((reading) => 'off' in reading);
  return { process, config, otherSettings, allSettings, listeners, obstacle, off };
}

/** A hint is dropped if a surer listener has the same port, and a default is dropped if any setting gives its port. */
function isOutranked({ certainty, port }: Listener, all: readonly Listener[]): boolean {
  if (certainty !== 'hint' && certainty !== 'default') return false;
  return all.some((other) => other.port === port && other.certainty !== certainty && other.certainty !== 'default');
}

/** A statement that gives only a port takes its host from any setting that binds the same port. */
function withBoundHost(listener: Listener, all: readonly Listener[]): Listener {
  if (listener.host !== '' || listener.certainty !== 'named') return listener;
  const bound = all.find(({ port, host, certainty }) => port === listener.port && host && certainty !== 'default');
  return bound ? { ...listener, host: bound.host, setting: bound.setting, hostSetting: bound.hostSetting } : listener;
}

/** Reads a workload that is in no cluster yet. `configMapNamed` finds a ConfigMap of the workload's namespace. */
export function readWorkloadAlone(
  manifest: { readonly spec: { readonly template: { readonly spec: PodSpec } } },
  configMapNamed: (name: string) => unknown,
): readonly ContainerReading[] {
  const objects = [manifest, ...configMapsOf(manifest.spec.template.spec).map(configMapNamed)];
  const inputs = objects.map((object) => ({ object, origin: {} }));
  const cluster = new Cluster(inputs, {});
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

/** The metrics port that a container's settings give, when they are read in this dialect. */
export function portGivenTo({ flags, configFile }: Dialect, { process, config }: ContainerReading): number | undefined {
  const flag = process.flag(flags.address ?? configFile?.overridingFlag) ?? process.flag(flags.port);
  const address = flag?.value ?? (configFile && configText(config?.content, configFile.addressKey)) ?? '';
  const port = Number(splitHostPort(address)?.port ?? address);
  return isPort(port) ? port : undefined;
}
