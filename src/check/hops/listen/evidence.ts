import { type Place, place } from '../../../cluster/place';
import { podDeclares } from '../../../cluster/workloads';
import type { Labels } from '../../../kube/core-shapes';
import { ANNOTATIONS } from '../../../kube/own-keys';
import type { ContainerReading } from '../../../pods/container-readings';
import { guessListeners, type OtherSetting, otherSettingsOf } from '../../../pods/guesses';
import type { Listener } from '../../../pods/listener';
import { probesOf } from '../../../pods/ports';
import type { Process } from '../../../pods/process';
import type { ServedStatement } from '../../../programs/statements';
import { cached, gather, own } from '../../../util/collections';
import type { ScrapeContext } from '../../scrape/scrape-context';
import type { PodTarget } from '../../scrape/target';
import { ownersOf } from './wrong-port';

/** All that a pod shows about one target's port. Most scrapes need little of it, so each part is read on first use. */
export class Evidence {
  readonly readings: readonly ContainerReading[];
  private allClues?: Clue[];
  private settings?: Map<Process, OtherSetting[]>;

  constructor(
    readonly scrape: ScrapeContext,
    readonly target: PodTarget,
  ) {
    this.readings = scrape.index.containers.of(target.route.workload);
  }

  /** The containers that may be the ones to listen on the port. */
  get owners(): readonly ContainerReading[] {
    return ownersOf(this.readings, this.target.port);
  }

  /** Strongest first. */
  get clues(): readonly Clue[] {
    this.allClues ??= cluesOf(this.scrape, this.target, this.readings);
    return this.allClues;
  }

  get statements(): Clue[] {
    return this.clues.filter(({ statement }) => statement);
  }

  /** What a container is given that no known program accounts for. */
  settingsOf(process: Process): readonly OtherSetting[] {
    this.settings ??= new Map();
    const reading = this.readings.find((one) => one.process === process) as ContainerReading;
    return cached(this.settings, process, () => otherSettingsOf(reading));
  }

  /** The servers that those settings of the owners seem to set up, on any port. */
  otherListeners(): Listener[] {
    return gather(this.owners, ({ process }) => guessListeners(process, this.settingsOf(process)));
  }

  isScraped(port: number): boolean {
    return this.scrape.index.claims.isScraped(this.target.route.workload, port);
  }
}

/** What speaks of a pod's port, apart from the settings of its programs. */
export interface Clue {
  readonly kind: 'statement' | 'probe' | 'annotation';
  /** As a message says it. */
  readonly name: string;
  readonly at: Place;
  /** Whether it shows that something listens there, on the pod's address. */
  readonly showsOpen: boolean;
  /** The container that it is about, if it says. */
  readonly process?: Process;
  readonly isSecure?: boolean;
  /** Where it says that the metrics are. */
  readonly path?: string;
  readonly showsAuth?: boolean;
  readonly statement?: ServedStatement;
}

/** The clues about the target's port, strongest first. */
export function cluesOf(scrape: ScrapeContext, target: PodTarget, readings: readonly ContainerReading[]): Clue[] {
  return [
    // What the constructs guessed is no evidence.
    ...statementClues(scrape, target, readings).filter(({ statement }) => !statement?.guessed),
    ...gather(readings, ({ process }) => probeClues(process, target.port)),
    ...annotationClues(target),
  ];
}

/** A statement about a container that the pod lacks counts for nothing. */
function statementClues(
  { index, job }: ScrapeContext,
  target: PodTarget,
  readings: readonly ContainerReading[],
): Clue[] {
  return gather(index.statements.about(job, target.route.workload, target.port), (statement): Clue[] => {
    const { container, path, mode } = statement;
    const process = readings.find((reading) => reading.process.name === container)?.process;
    if (container !== undefined && !process) return [];
    const at = place(job.source, 'metadata', 'annotations', ANNOTATIONS.serves);
    const name = `the annotation ${ANNOTATIONS.serves}`;
    return [{ kind: 'statement', name, at, showsOpen: true, process, isSecure: mode !== 'plain', path, statement }];
  });
}

/** A probe that only connects does not show that the server speaks HTTP. */
function probeClues(process: Process, port: number): Clue[] {
  const probes = probesOf(process.container).filter((probe) => probe.port === port && probe.path !== undefined);
  return probes.map(({ field, path = '', scheme, reachesPod, sendsCredentials }) => ({
    kind: 'probe',
    name: `the ${field} of container ${process.name}`,
    at: process.place(field),
    showsOpen: reachesPod,
    process,
    isSecure: scheme === 'HTTPS',
    path: /\/(metrics|prometheus)\/?$/.test(path) ? path : undefined,
    showsAuth: sendsCredentials,
  }));
}

/** What the `prometheus.io/*` annotations ask for, unless they turn scraping off. */
export function scrapeAnnotationsIn(annotations: Labels) {
  const [scrape, port, path, scheme] = ['scrape', 'port', 'path', 'scheme'].map(
    (key) => own(annotations, `prometheus.io/${key}`) || undefined,
  );
  if (scrape === 'false' || (!port && !path && !scheme)) return undefined;
  return { port: /^\d+$/.test(port ?? '') ? Number(port) : undefined, path: path?.replace(/^\/?/, '/'), scheme };
}

/** Charts often put the Service's own port in its annotation, so that one still speaks of the path. */
function annotationClues({ route: { workload, service, servicePort }, port }: PodTarget): Clue[] {
  const isDeclared = podDeclares(workload, port);
  const annotated = [
    { entry: workload.entry, annotations: workload.annotations, name: "the pod's", isOfPod: true },
    ...(service ? [{ entry: service, annotations: service.annotations, name: "the Service's", isOfPod: false }] : []),
  ];
  return gather(annotated, ({ entry, annotations, name, isOfPod }): Clue[] => {
    const asked = scrapeAnnotationsIn(annotations);
    if (!asked || ![undefined, port, isOfPod ? port : servicePort?.port].includes(asked.port)) return [];
    const clue: Clue = {
      kind: 'annotation',
      name: `${name} prometheus.io annotations`,
      at: place(entry),
      showsOpen: asked.port === port && (isOfPod || isDeclared),
      isSecure: asked.scheme ? asked.scheme.toLowerCase() === 'https' : undefined,
      path: asked.path,
    };
    return [clue];
  });
}
