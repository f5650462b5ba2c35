import type { ContainerReading } from '../../../pods/container-readings';
import { type OtherListener, type OtherSetting, otherListenersOf, otherSettingsOf } from '../../../pods/other-settings';
import type { Process } from '../../../pods/process';
import { cached, gather } from '../../../util/collections';
import type { PodTarget, ScrapeContext } from '../../scrape/scrape-context';
import { type Clue, cluesOf } from './clues';
import { ownersOf } from './no-listener';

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
  otherListeners(): OtherListener[] {
    return gather(this.owners, ({ process }) => otherListenersOf(process, this.settingsOf(process)));
  }

  isScraped(port: number): boolean {
    return this.scrape.index.claims.isScraped(this.target.route.workload, port);
  }
}
