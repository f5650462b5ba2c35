import { gather } from '../../util/collections';
import type { Dialect, MetricsFlagNames, Signature } from '../dialect';
import { byImage } from '../images';
import type { Program } from '../program';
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
import { CLUSTER_PROGRAMS, kubeComponent } from './kubernetes';
import { kueue } from './kueue';
import { MONITORING_PROGRAMS } from './monitoring';
import { springBoot } from './spring-boot';

/** The list of programs, and the ways to look one up. */

/** The programs that an annotation can name, in the order in which the docs and messages list them. */
const NAMED = [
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

/** Where the spellings of several fit, the first wins. */
export const PROGRAMS: readonly Program[] = [
  ...NAMED,
  ...EXPORTERS,
  ...MONITORING_PROGRAMS,
  ...CLUSTER_PROGRAMS,
  ...CONTROLLERS,
  ...APPLICATIONS,
  springBoot,
  toolkitFamily,
];

export const DIALECTS: readonly Dialect[] = NAMED.map(({ dialect }) => dialect);

export const DIALECT_NAMES: readonly string[] = [...DIALECTS.map(({ name }) => name), CUSTOM_DIALECT];

export function takesFlagNames(dialect: string): boolean {
  return dialect === CUSTOM_DIALECT;
}

/** The program of a dialect. Only `custom` uses `flags`. */
export function programNamed(dialect: string, flags: MetricsFlagNames = {}) {
  return takesFlagNames(dialect) ? customProgram(flags) : NAMED.find(({ name }) => name === dialect);
}

export const programOfImage = byImage(PROGRAMS);

/** The programs with no dialect that the spelling of their settings shows. */
export const SPELT_PROGRAMS = PROGRAMS.filter(({ isSpelt }) => isSpelt);

/** The dialects that can be recognised, in the order in which they are tried. */
export const SIGNATURES: readonly (Signature & { readonly program: Program })[] = NAMED.flatMap((program) =>
  program.dialect.recognisedBy ? { ...program.dialect.recognisedBy, program } : [],
).sort((a, b) => a.rank - b.rank);

/** The program whose dialect a container's flags, or the `apiVersion` of its config file, point to. */
export function recogniseDialect(hasFlag: (name: string) => boolean, apiVersion = ''): Program | undefined {
  return SIGNATURES.find(
    (signature) =>
      (signature.apiVersion?.test(apiVersion) ?? true) &&
      (signature.allFlags?.every(hasFlag) ?? true) &&
      (signature.anyFlag?.some(hasFlag) ?? true),
  )?.program;
}

/** The dialect of the very program that a config file with this `apiVersion` is for. A relative's file gives none. */
export function configOwner(apiVersion: string): Dialect | undefined {
  return DIALECTS.find(({ configFile }) => {
    const prefix = configFile?.ownApiVersionPrefix;
    return prefix && apiVersion.startsWith(prefix);
  });
}

/** A command line is split into flags before its program is known, so every dialect's booleans count for all. */
const BOOLEAN_FLAGS: ReadonlySet<string | undefined> = new Set(
  gather(DIALECTS, ({ flags, booleanFlags = [] }) => [flags.secure, flags.insecure, flags.auth, ...booleanFlags]),
);

/** Whether a flag takes no separate value, in any dialect. */
export function isBooleanFlag(name: string): boolean {
  return BOOLEAN_FLAGS.has(name);
}

/** Whether a program that no image gives away has an address setting of this name, and serves HTTPS by default. */
export function isSecureByDefault(name: string): boolean {
  return NAMED.some(
    ({ images, dialect: { modes, flags, configFile } }) =>
      !images && modes[0] !== 'plain' && (name === `--${flags.address}` || name === configFile?.addressKey),
  );
}
