/** What a preset is, and the options that presets take. */

import { stringMap, strings } from '../kube/core-shapes';
import type { Account } from '../kube/rbac';
import { DURATION } from '../prometheus/values';
import type { Shaped } from '../util/shape';
import type { CollectorProfile } from './profile';

export const descriptorShape = {
  preset: 'string',
  namespace: 'string',
  release: 'string',
  name: 'string',
  serviceAccountName: 'string',
  allocatorServiceAccountName: 'string',
  monitorLabels: stringMap,
  ruleLabels: stringMap,
  podLabels: stringMap,
  autopilot: 'boolean',
  allowFileAccess: 'boolean',
  allowSecretAccess: 'boolean',
  allocatorMtls: 'boolean',
  clusterWideDiscovery: 'boolean',
  ignoreNamespaceSelectors: 'boolean',
  overrideHonorLabels: 'boolean',
  enforcedNamespaceLabel: 'string',
  scrapeInterval: DURATION,
  scrapeClasses: strings,
} as const;

/** A preset's name and options: the form in which a collector is stored in an annotation or typed after a flag. */
export type Descriptor = Shaped<typeof descriptorShape>;

/** A known way to install a collector. */
export interface Preset {
  /** Its name on the command line and in annotations. */
  readonly name: string;
  readonly required?: readonly (keyof Descriptor)[];
  readonly optional?: readonly (keyof Descriptor)[];
  /** If a cloud provider runs the stack, these are the ServiceAccounts that its collector may run as. */
  readonly managedAccounts?: readonly Account[];
  build(options: Descriptor): Omit<CollectorProfile, 'id' | 'monitorLabels' | 'ruleLabels'>;
}

/** Helm's usual name for a release of a chart. */
export function helmFullName(release: string, chart: string, max: number): string {
  return (release.includes(chart) ? release : `${release}-${chart}`).slice(0, max).replace(/-$/, '');
}
