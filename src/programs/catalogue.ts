/** The list of programs that have a dialect, and the ways to look one up. */

import { gather } from '../util/collections';
import {
  clusterApi,
  externalSecrets,
  kserveLlmisvc,
  kubebuilder,
  openTelemetryOperator,
} from './families/controller-runtime';
import { CUSTOM_DIALECT, customProgram, noFlags } from './families/described';
import { karmada } from './families/karmada';
import { CONTROL_PLANE, kubeComponent } from './families/kube-component';
import { kubeRbacProxy } from './families/kube-rbac-proxy';
import { kueue } from './families/kueue';
import { byImage } from './images';
import type { MetricsFlagNames, Program, Signature } from './program';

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
