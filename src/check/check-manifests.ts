import { type Collector, isCollector, profileOfCollector } from '../collectors/stacks/collector';
import { DNS_LABEL } from '../kube/names';
import { check, type EngineOptions } from './engine';
import type { Report } from './results/report';

/** Options for a check. */
export interface CheckOptions {
  /**
   * Whether the objects are the whole cluster, so that an object that is not among them does not exist.
   *
   * @default false - a missing object may exist elsewhere, so a scrape that needs it is `unknown`
   */
  readonly complete?: boolean;

  /**
   * The namespace of objects that have none.
   *
   * @default - those objects share one namespace, whose name is unknown
   */
  readonly namespace?: string;

  /**
   * Collectors that are installed, and are not among the objects.
   *
   * @default - only Prometheus objects, and the collectors that a monitor was written for
   */
  readonly collectors?: Collector[];
}

/** Follows every scrape in a list of Kubernetes objects. Items that are not Kubernetes objects are ignored. */
export function checkManifests(objects: readonly unknown[], options: CheckOptions = {}): Report {
  if (!Array.isArray(objects)) {
    throw new Error(
      `checkManifests: objects is ${typeof objects}, not an array; pass parsed objects, such as Testing.synth(chart)`,
    );
  }
  return check([{ object: objects, origin: {} }], engineOptions(options)).report;
}

export function engineOptions({ complete, namespace, collectors = [] }: CheckOptions): EngineOptions {
  if (namespace !== undefined && !DNS_LABEL.test(namespace))
    throw new Error(`namespace "${namespace}" is not valid; use ${DNS_LABEL.allows}`);
  if (!collectors.every(isCollector))
    throw new Error('collectors must come from Collector, such as Collector.kubePrometheus()');
  return { complete, namespace, collectors: collectors.map(profileOfCollector) };
}
