/** All that a pod shows about one target's port. Most scrapes need little of it, so each part is read on first use. */

import type { Entry } from '../../../cluster/entry';
import { type Place, place } from '../../../cluster/place';
import { podDeclares, type Workload } from '../../../cluster/workloads';
import { declares } from '../../../kube/containers';
import type { Labels } from '../../../kube/core-shapes';
import { ANNOTATIONS } from '../../../kube/own-keys';
import { mentionsAnywhere } from '../../../pods/config-files';
import type { ContainerReading } from '../../../pods/container-readings';
import { guessListeners, type OtherSetting } from '../../../pods/guesses';
import type { Listener } from '../../../pods/listener';
import { probeCommandsOf, probesOf } from '../../../pods/ports';
import type { Process } from '../../../pods/process';
import type { ServedStatement } from '../../../programs/statements';
import { gather, own } from '../../../util/collections';
import type { ScrapeContext } from '../../scrape/scrape-context';
import type { PodTarget } from '../../scrape/target';

/** Evidence about a port other than a program's settings. A `statement` is from the annotation cdk8s-scrape/serves. */
export interface Clue {
  readonly kind: 'statement' | 'probe' | 'command' | 'annotation';
  /** The words by which messages name the clue. */
  readonly name: string;
  readonly at: Place;
  /** Whether the clue shows that something listens on the port, at the pod's address. */
  readonly showsOpen: boolean;
  /** The container that the clue is about, if it says. */
  readonly process?: Process;
  readonly isSecure?: boolean;
  /** The path at which the clue puts the metrics. */
  readonly path?: string;
  /** The names of the headers that a probe sends, in lower case. */
  readonly headers?: readonly string[];
}

export class Evidence {
  readonly workload: Workload;
  readonly port: number;
  readonly readings: readonly ContainerReading[];
  /** The monitor's statements about the port, without those that are guesses or name a container that the pod lacks. */
  readonly statements: readonly ServedStatement[];
  private allClues?: Clue[];

  constructor(
    readonly scrape: ScrapeContext,
    readonly target: PodTarget,
  ) {
    this.workload = target.route.workload;
    this.port = target.port;
    this.readings = scrape.index.containers.of(this.workload);
    const stated = scrape.index.statements.about(scrape.job, this.workload, this.port);
    const hasContainer = (name: string) => this.readings.some(({ process }) => process.name === name);
    this.statements = stated.filter(
      ({ guessed, container }) => !guessed && (container === undefined || hasContainer(container)),
    );
  }

  /** The containers that may own the port: those that declare it, or all of them if none does. */
  get owners(): readonly ContainerReading[] {
    const declaring = this.readings.filter(({ process }) => declares(process.container, this.port));
    return declaring.length ? declaring : this.readings;
  }

  /** The clues about the port, with the strongest first. */
  get clues(): readonly Clue[] {
    this.allClues ??= gather([statementClues, probeClues, commandClues, annotationClues], (read) => read(this));
    return this.allClues;
  }

  /** The settings of a container that no known program accounts for. */
  settingsOf(process: Process): readonly OtherSetting[] {
    return this.readings.find((one) => one.process === process)?.otherSettings() ?? [];
  }

  /** `settingsOf`, and those found inside other text such as JAVA_OPTS, which may raise a doubt but never confirm. */
  signsIn(process: Process): readonly OtherSetting[] {
    return this.readings.find((one) => one.process === process)?.allSettings() ?? [];
  }

  /** The servers that the owners' other settings seem to set up, on any port. */
  get guessedListeners(): Listener[] {
    return gather(this.owners, ({ process, otherSettings }) => guessListeners(process, otherSettings()));
  }

  /** Whether the port's number is in any setting or file of an owner. */
  get isMentioned(): boolean {
    return this.owners.some(({ process }) => mentionsAnywhere(process, this.port));
  }

  isScraped(port: number): boolean {
    return this.scrape.index.claims.isScraped(this.workload, port);
  }
}

function statementClues({ scrape, readings, statements }: Evidence): Clue[] {
  return statements.map(({ container, path, mode }) => {
    const process = readings.find((reading) => reading.process.name === container)?.process;
    const at = place(scrape.job.source, 'metadata', 'annotations', ANNOTATIONS.serves);
    const name = `the annotation ${ANNOTATIONS.serves}`;
    return { kind: 'statement', name, at, showsOpen: true, process, isSecure: mode !== 'plain', path };
  });
}

/** A TCP probe is left out, because it does not show that the server speaks HTTP. */
function probeClues({ readings, port }: Evidence): Clue[] {
  return gather(readings, ({ process }) => {
    const probes = probesOf(process.container).filter((probe) => probe.port === port && probe.scheme);
    return probes.map(({ field, path = '', scheme, reachesPod, headers }) => ({
      kind: 'probe',
      name: `the ${field} of container ${process.name}`,
      at: process.place(field),
      showsOpen: reachesPod,
      process,
      isSecure: scheme === 'HTTPS',
      path: /\/(metrics|prometheus)\/?$/.test(path) ? path : undefined,
      headers,
    }));
  });
}

/** A probe that runs a client such as curl may show that the server wants HTTPS, a host name or a login. */
function commandClues({ readings, port }: Evidence): Clue[] {
  return gather(readings, ({ process }) =>
    probeCommandsOf(process.container).flatMap(({ field, text }): Clue[] => {
      const [call, scheme] = new RegExp(`(https://)?[^\\s/]{1,99}:${port}\\b`).exec(text) ?? [];
      if (!call) return [];
      const named = text.match(/(?<=(?:-H|--header)[ ='"]{1,3})[\w-]+(?=:)/g) ?? [];
      const headers = [...named.map((one) => one.toLowerCase()), ...(/ (-u|--user)\b/.test(text) ? ['auth'] : [])];
      const [name, at] = [`the ${field} of container ${process.name}`, process.place(field)];
      return [{ kind: 'command', name, at, showsOpen: false, isSecure: scheme ? true : undefined, headers }];
    }),
  );
}

/** What the `prometheus.io/*` annotations ask for, unless they turn scraping off. */
export function scrapeAnnotationsIn(annotations: Labels) {
  const [scrape, port, path, scheme] = ['scrape', 'port', 'path', 'scheme'].map(
    (key) => own(annotations, `prometheus.io/${key}`) || undefined,
  );
  if (scrape === 'false' || (!port && !path && !scheme)) return undefined;
  return { port: /^\d+$/.test(port ?? '') ? Number(port) : undefined, path: path?.replace(/^\/?/, '/'), scheme };
}

function annotationClues({ workload, port, target }: Evidence): Clue[] {
  const { service, servicePort } = target.route;
  const cluesIn = (annotations: Labels, entry: Entry): Clue[] => {
    const isOfPod = entry !== service;
    const asked = scrapeAnnotationsIn(annotations);
    // Charts often put the Service's own port in its annotation, which then still gives the path and the scheme.
    if (!asked || ![undefined, port, isOfPod ? port : servicePort?.port].includes(asked.port)) return [];
    const name = `the ${isOfPod ? 'pod' : 'Service'}'s prometheus.io annotations`;
    const showsOpen = asked.port === port && (isOfPod || podDeclares(workload, port));
    const isSecure = asked.scheme ? asked.scheme.toLowerCase() === 'https' : undefined;
    return [{ kind: 'annotation', name, at: place(entry), showsOpen, isSecure, path: asked.path }];
  };
  return [...cluesIn(workload.annotations, workload.entry), ...(service ? cluesIn(service.annotations, service) : [])];
}
