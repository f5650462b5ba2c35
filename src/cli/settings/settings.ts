import { FailOn } from '../../check/results/report';
import type { GivenDialect, Suppression } from '../../cluster/directives';
import type { CollectorProfile } from '../../collectors/profile';
import type { Exclusions } from '../read/exclusions';

/** How to check, from flags, from the config file or from the plugin's properties. */
export interface Settings {
  readonly complete?: boolean;
  readonly namespace?: string;
  readonly collectors?: readonly CollectorProfile[];
  readonly failOn?: FailOn;
  readonly excludes?: Exclusions;
  readonly suppressions?: readonly Suppression[];
  readonly dialects?: readonly GivenDialect[];
}

export interface CombinedSettings extends Settings {
  readonly failOn: FailOn;
  readonly excludes: Exclusions;
}

/** `nearer` wins where the two can disagree. What each leaves out, suppresses or states adds up. */
export function combined(farther: Settings, nearer: Settings): CombinedSettings {
  return {
    complete: nearer.complete ?? farther.complete,
    namespace: nearer.namespace ?? farther.namespace,
    collectors: nearer.collectors ?? farther.collectors,
    failOn: nearer.failOn ?? farther.failOn ?? FailOn.ERROR,
    excludes: (path, argument) => !!(nearer.excludes?.(path, argument) || farther.excludes?.(path, argument)),
    suppressions: [...(farther.suppressions ?? []), ...(nearer.suppressions ?? [])],
    dialects: [...(farther.dialects ?? []), ...(nearer.dialects ?? [])],
  };
}
