/** Lists the presets, and turns a descriptor into a collector's profile. */

import { isDeepStrictEqual } from 'node:util';
import { DNS_LABEL, DNS_SUBDOMAIN, LABEL_KEY, LABEL_VALUE, type NameRule, objectId } from '../../kube/names';
import { isRecord } from '../../util/collections';
import { showPath } from '../../util/path';
import { conform } from '../../util/shape';
import { type Descriptor, descriptorShape, type Preset } from '../preset';
import type { CollectorProfile } from '../profile';
import { alloy } from './alloy';
import { azureManaged } from './azure-managed';
import { custom } from './custom';
import { googleManaged } from './google-managed';
import { kubePrometheus } from './kube-prometheus';
import { kubePrometheusStack, rancher } from './kube-prometheus-stack';
import { openTelemetry } from './open-telemetry';
import { openShiftPlatform, openShiftUserWorkload } from './openshift';
import { prometheusChart } from './prometheus-chart';
import { victoriaMetrics } from './victoria-metrics';

export const PRESETS: readonly Preset[] = [
  kubePrometheus,
  kubePrometheusStack,
  openShiftPlatform,
  openShiftUserWorkload,
  rancher,
  alloy,
  openTelemetry,
  victoriaMetrics,
  googleManaged,
  azureManaged,
  prometheusChart,
  custom,
];

export const PRESET_NAMES = PRESETS.map(({ name }) => name);

/** The profile for a descriptor from an annotation, a config file or a flag. It throws if the descriptor is invalid. */
export function profileOf(stored: unknown): CollectorProfile {
  // Version 1 of the stored formats lets `custom` have a `release`, which has no effect.
  return buildProfile(isRecord(stored) && stored.preset === custom.name ? { ...stored, release: undefined } : stored);
}

/** The profile for a descriptor. It throws an error that says what is wrong with an invalid one. */
export function buildProfile(input: unknown): CollectorProfile {
  const { value: options, defects } = conform(input, descriptorShape, true);
  const preset = PRESETS.find(({ name }) => name === options.preset);
  if (!preset) throw new Error(`"${options.preset ?? ''}" is not a collector; use one of ${PRESET_NAMES.join(', ')}`);
  const malformed = defects.map(({ path, text }) => `${showPath(path)} ${text}`);
  const fault = [extraOption(preset, input as object), ...malformed, ...valueFaults(preset, options)].find(Boolean);
  if (fault) throw new Error(`collector ${preset.name}: ${fault}`);
  const profile = preset.build(options);
  const { kind, name, account, reads, readsRules, rulerReads } = profile;
  const monitorLabels = Object.values(reads)[0]?.objects?.matchLabels;
  const ruleLabels = (rulerReads ?? readsRules)?.objects?.matchLabels;
  return { ...profile, id: objectId(kind, account.namespace, name), monitorLabels, ruleLabels };
}

/** If a `custom` collector has the ServiceAccount of a managed stack, this returns the preset of that stack. */
export function managedPresetOf({ isCustom, account }: CollectorProfile): Preset | undefined {
  if (!isCustom) return undefined;
  return PRESETS.find(({ managedAccounts }) => managedAccounts?.some((one) => isDeepStrictEqual(one, account)));
}

function extraOption({ required = [], optional = [] }: Preset, input: object): string | undefined {
  const options = [...required, ...optional];
  const taken: string[] = ['preset', ...options];
  const extra = Object.entries(input).find(([key, value]) => value != null && !taken.includes(key));
  return extra && `"${extra[0]}" is not an option; this collector takes ${options.join(', ') || 'no options'}`;
}

function* valueFaults({ required = [] }: Preset, options: Descriptor): Generator<string | undefined> {
  const missing = required.filter((key) => !options[key]);
  if (missing.length)
    yield `no ${missing.join(' or ')} is given; set ${missing.join(' and ')} to what the collector was installed with`;

  const check = (what: string, value: string | undefined, rule: NameRule) =>
    value === undefined || rule.test(value) ? undefined : `${what} "${value}" is not valid; use ${rule.allows}`;
  const { namespace, release, monitorLabels, ruleLabels, podLabels } = options;
  yield check('namespace', namespace, DNS_LABEL);
  yield check('release', release, DNS_SUBDOMAIN) ?? check('release', release, LABEL_VALUE);
  for (const key of ['name', 'serviceAccountName', 'allocatorServiceAccountName'] as const) {
    yield check(key, options[key], DNS_SUBDOMAIN);
  }
  for (const [key, value] of [monitorLabels, ruleLabels, podLabels].flatMap((labels) => Object.entries(labels ?? {}))) {
    yield check('label key', key, LABEL_KEY) ?? check('label value', value, LABEL_VALUE);
  }
}
