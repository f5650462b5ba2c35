/** Fits the queries of our alerts and panels to the labels that a monitor gives its series. */

import type { IConstruct } from 'constructs';
import { profileOfCollector } from '../../collectors/stacks/collector';
import { TENANT_LABEL } from '../../kube/own-keys';
import { seriesIn } from '../../programs/panels/catalogue';
import { matchersFor } from '../../prometheus/promql';
import { applyRelabeling } from '../../prometheus/relabel';
import { LEGACY_SERIES_NAME } from '../../prometheus/values';
import { gather, unique } from '../../util/collections';
import { misuse } from '../props/checks';
import type { MonitorWriter } from './monitor-writer';
import {
  identifyingLabels,
  jobAsRead,
  namespacesMatcher,
  scrapedLabelsOf,
  seriesLabelsOf,
  upLabelsOf,
  withGivenJob,
} from './series-labels';

/** A label's name in one of our queries. No name of a series or function is followed by one of these characters. */
const LABEL = /\b[a-z_]+(?=[,)=!])/g;
/** Labels of a controller's series that its pods may have too. */
const OWN_LABELS = ['name', 'controller'];

interface QueryOptions {
  /** The `job` that the user says the series have. */
  readonly job?: string;
  /** Whether the series have a `namespace` label of their own. */
  readonly hasNamespaces?: boolean;
}

export class MonitorQueries {
  /** The matchers that find the monitor's series, with no braces. */
  readonly matchers: string;
  /** The labels that identify the source of a series. An alert keeps them, so that it can be routed by them. */
  readonly origin: string[];
  /** Whether the series keep the label `instance`. */
  readonly hasInstances: boolean;
  /** For each endpoint, the labels of its series as they are scraped. */
  private readonly scraped: Map<string, string>[];
  /** For each label that both the series and their target have, the names under which the series' value is stored. */
  private readonly storedAs = new Map<string, string[]>();

  constructor(
    where: IConstruct,
    private readonly monitor: MonitorWriter,
    { job, hasNamespaces = false }: QueryOptions,
  ) {
    const { kind, collectors } = monitor.first;
    if (kind.via === 'probes') throw misuse(where, `a ${kind.kind} scrapes no controller; pass a controller's monitor`);
    const asRead = jobAsRead(monitor);
    const up = upLabelsOf(monitor, asRead);
    this.scraped = scrapedLabelsOf(monitor, up, hasNamespaces);
    const stored = withGivenJob(where, monitor, seriesLabelsOf(monitor, this.scraped), job);
    this.hasInstances = stored.every(({ instance }) => instance);

    const overrides = collectors.map((one) => !!profileOfCollector(one).settings.overridesHonorLabels);
    const honored = gather(asRead.endpoints, ({ honorLabels }) =>
      overrides.length ? overrides.map((isOverridden) => !!honorLabels && !isOverridden) : [!!honorLabels],
    );
    // A label that the series bring themselves does not identify their target.
    const own = hasNamespaces && honored.includes(true) ? [...OWN_LABELS, 'namespace'] : OWN_LABELS;
    const names = identifyingLabels(monitor).filter((name) => !own.includes(name));
    this.matchers = matchersFor(stored, names) + namespacesMatcher(monitor, 'series');
    this.origin = unique([...names, 'namespace']).filter((name) => name !== TENANT_LABEL);

    const ofTarget = new Set([...this.origin, 'instance', 'pod']);
    if (hasNamespaces) ofTarget.delete('namespace');
    for (const [name, value] of gather(up, Object.entries)) {
      if (!value || ofTarget.has(name)) continue;
      this.storedAs.set(name, unique(honored.map((isHonored) => (isHonored ? name : `exported_${name}`))));
    }
  }

  /** Whether the series of a query can get past the monitor's metric relabelings. */
  mayKeep(query: string): boolean {
    return seriesIn(query).every((name) => this.storedName(name));
  }

  /** The name that the metric relabelings leave a series with, or undefined if they drop it. */
  private storedName(name: string): string | undefined {
    const names = gather(this.monitor.job.endpoints, ({ seriesRules = [] }, i) => {
      const labels = new Map(this.scraped[i]).set('__name__', name);
      const { kept } = applyRelabeling(labels, seriesRules, () => true);
      return kept === false ? undefined : [labels.get('__name__') ?? ''];
    });
    return names.length ? (names.find((one) => LEGACY_SERIES_NAME.test(one)) ?? name) : undefined;
  }

  /** Puts `matchers` into the braces of each series of a query, and names series and labels as they are stored. */
  fit(query: string, matchers = this.matchers): string {
    const named = query.replace(LABEL, (name, at) => {
      const names = this.storedAs.get(name) ?? [name];
      // A list of labels can take both names, for collectors that differ. A matcher can take only one.
      return /[,)]/.test(query.charAt(at + name.length)) ? names.join(', ') : (names[0] as string);
    });
    return named.replace(
      /(\w+)\{(\}?)/g,
      (_, name, end) => `${this.storedName(name) ?? name}{${matchers}${end || ','}`,
    );
  }

  /** A legend or a template, with its labels under the names that they are stored as. */
  fitText(text: string): string {
    return text.replace(/(?<=\{\{|\$labels\.)\w+/g, (name) => this.storedAs.get(name)?.[0] ?? name);
  }
}
