/** The list of programs, and the ways to look one up. */

import { gather, lazy } from '../../util/collections';
import type { Dialect, MetricsFlagNames, Signature } from '../dialect';
import { byImage } from '../images';
import type { Names, Program, Server } from '../program';
import { APPLICATIONS } from './applications';
import { karmada, kserveLlmisvc, kubebuilder, OTHER_MANAGERS } from './controller-runtime';
import { CONTROLLERS } from './controllers';
import { CUSTOM_DIALECT, customProgram, noFlags } from './described';
import { EXPORTERS, ROUTE_PREFIX, toolkitFamily, toolkitServer } from './exporters';
import { CLUSTER_PROGRAMS, kubeComponent, kubeRbacProxy } from './kubernetes';
import { kueue } from './kueue';
import { MONITORING_PROGRAMS } from './monitoring';
import { springBoot } from './spring-boot';

/** The programs that an annotation can name, in the order in which the docs and messages list them. */
const NAMED = [kubebuilder, kserveLlmisvc, kueue, karmada, kubeComponent, kubeRbacProxy, ...OTHER_MANAGERS, noFlags];

/** Where a container's settings fit the spellings of several programs, the first program wins. */
export function allPrograms(): Program[] {
  return [
    ...NAMED,
    ...EXPORTERS,
    ...MONITORING_PROGRAMS,
    ...CLUSTER_PROGRAMS,
    ...CONTROLLERS,
    ...APPLICATIONS,
    springBoot,
    toolkitFamily,
  ];
}

export const DIALECTS: readonly Dialect[] = NAMED.map(({ dialect }) => dialect);

export const DIALECT_NAMES: readonly string[] = [...DIALECTS.map(({ name }) => name), CUSTOM_DIALECT];

export function takesFlagNames(dialect: string): boolean {
  return dialect === CUSTOM_DIALECT;
}

/** The program that speaks a dialect. Only the dialect `custom` uses `flags`. */
export function programNamed(dialect: string, flags: MetricsFlagNames = {}) {
  return takesFlagNames(dialect) ? customProgram(flags) : NAMED.find(({ name }) => name === dialect);
}

export const programOfImage = byImage(allPrograms);

/** The programs that have no dialect, and can be recognised by the spelling of their settings. */
export const speltPrograms = lazy(() => allPrograms().filter(({ isSpelt }) => isSpelt));

/** The flags of the exporter toolkit that a program lacks. They are so common that people pass them to any program. */
export function foreignFlags(servers: readonly Server[]): Names {
  const { address, path, webConfig } = toolkitServer;
  const own = gather(servers, (one) => [one.address, one.path, one.prefix, one.webConfig]).flat();
  // A program outside the toolkit's family may have a route prefix that does not move its metrics.
  const prefix = address.some((name) => own.includes(name)) ? ROUTE_PREFIX : [];
  return [...address, ...path, ...webConfig, ...prefix].filter((name) => !own.includes(name));
}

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

/** The dialect whose own config file has this `apiVersion`. The file of a related program gives undefined. */
export function configOwner(apiVersion: string): Dialect | undefined {
  return DIALECTS.find(({ configFile }) => configFile && apiVersion.startsWith(configFile.ownApiVersionPrefix));
}

/** A command line is split into flags before its program is known, so every dialect's booleans count for all. */
const BOOLEAN_FLAGS: ReadonlySet<string | undefined> = new Set(
  gather(DIALECTS, ({ flags, booleanFlags = [] }) => [flags.secure, flags.insecure, flags.auth, ...booleanFlags]),
);

/** Whether a flag takes no separate value, in any dialect. */
export function isBooleanFlag(name: string): boolean {
  return BOOLEAN_FLAGS.has(name);
}

/** Whether a setting is the address of a dialect that defaults to HTTPS and cannot be recognised by its image. */
export function isSecureByDefault(name: string): boolean {
  return NAMED.some(
    ({ images, dialect: { modes, flags, configFile } }) =>
      !images && modes[0] !== 'plain' && (name === `--${flags.address}` || name === configFile?.addressKey),
  );
}
