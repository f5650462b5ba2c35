import { gather } from '../../util/collections';
import type { MetricsFlagNames, Program, Signature } from '../dialect';
import { byImage } from '../images';
import type { CommonProgram } from '../program';
import { APPLICATIONS } from './applications';
import {
  clusterApi,
  externalSecrets,
  karmada,
  kserveLlmisvc,
  kubebuilder,
  openTelemetryOperator,
} from './controller-runtime';
import { CONTROLLERS } from './controllers';
import { CUSTOM_DIALECT, customProgram, noFlags } from './described';
import { EXPORTERS, toolkitFamily } from './exporters';
import { kubeRbacProxy } from './kube-rbac-proxy';
import { CLUSTER_PROGRAMS, CONTROL_PLANE, kubeComponent } from './kubernetes';
import { kueue } from './kueue';
import { PROMETHEUS_FAMILY, TELEMETRY_AGENTS, VICTORIA_METRICS } from './monitoring';
import { springBoot } from './spring-boot';

/** The list of programs that have a dialect, and the ways to look one up. */

/** In the order in which the docs and messages list them. */
export const PROGRAMS: readonly Program[] = [
  kubebuilder,
  kserveLlmisvc,
  kueue,
  karmada,
  kubeComponent,
  kubeRbacProxy,
  externalSecrets,
  openTelemetryOperator,
  clusterApi,
  noFlags,
];

export const DIALECTS: readonly string[] = [...PROGRAMS.map(({ name }) => name), CUSTOM_DIALECT];

const BY_NAME = new Map(PROGRAMS.map((program) => [program.name, program]));

export function takesFlagNames(dialect: string): boolean {
  return dialect === CUSTOM_DIALECT;
}

/** The program of a dialect. Only `custom` uses `flags`. */
export function programNamed(dialect: string, flags: MetricsFlagNames = {}): Program | undefined {
  return takesFlagNames(dialect) ? customProgram(flags) : BY_NAME.get(dialect);
}

export const programOfImage = byImage([...PROGRAMS, ...CONTROL_PLANE]);

const rankOf = ({ rank = Number.MAX_SAFE_INTEGER }: Signature) => rank;

/** The programs that can be recognised, in the order in which they are tried. */
export const SIGNATURES: readonly (Signature & { readonly program: Program })[] = PROGRAMS.flatMap((program) =>
  program.recognisedBy ? { ...program.recognisedBy, program } : [],
).sort((a, b) => rankOf(a) - rankOf(b));

/** The program that a container's flags, or the `apiVersion` of its config file, point to. */
export function recogniseProgram(hasFlag: (name: string) => boolean, apiVersion = ''): Program | undefined {
  return SIGNATURES.find(
    (signature) =>
      (signature.apiVersion?.test(apiVersion) ?? true) &&
      (signature.allFlags?.every(hasFlag) ?? true) &&
      (signature.anyFlag?.some(hasFlag) ?? true),
  )?.program;
}

/** The program that a config file with this `apiVersion` is for. A file of one of its relatives gives none. */
export function configOwner(apiVersion: string): Program | undefined {
  return PROGRAMS.find(({ configFile }) => {
    const prefix = configFile?.ownApiVersionPrefix;
    return prefix && apiVersion.startsWith(prefix);
  });
}

/** A command line is split into flags before its program is known, so every program's booleans count for all. */
const BOOLEAN_FLAGS: ReadonlySet<string | undefined> = new Set(
  gather(PROGRAMS, ({ flags, booleanFlags = [] }) => [flags.secure, flags.insecure, flags.auth, ...booleanFlags]),
);

/** Whether a flag takes no separate value, in any program of the list. */
export function isBooleanFlag(name: string): boolean {
  return BOOLEAN_FLAGS.has(name);
}

const SECURE_ADDRESS_NAMES = new Set(
  gather(PROGRAMS, ({ modes, flags, configFile, images }) =>
    modes[0] === 'plain' || images ? [] : [`--${flags.address}`, configFile?.addressKey],
  ),
);

/** Whether a program that no image gives away has an address setting of this name, and serves HTTPS by default. */
export function isSecureByDefault(name: string): boolean {
  return SECURE_ADDRESS_NAMES.has(name);
}

/** Where the spellings of several fit, the first wins. */
export const COMMON_PROGRAMS: readonly CommonProgram[] = [
  ...EXPORTERS,
  ...PROMETHEUS_FAMILY,
  ...VICTORIA_METRICS,
  ...CLUSTER_PROGRAMS,
  ...TELEMETRY_AGENTS,
  ...CONTROLLERS,
  ...APPLICATIONS,
  springBoot,
  toolkitFamily,
];

export const SPELT_PROGRAMS = COMMON_PROGRAMS.filter(({ isSpelt }) => isSpelt);

export const commonProgramOfImage = byImage(COMMON_PROGRAMS);
