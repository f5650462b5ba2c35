/** How a program serves metrics. A program is data, and no code asks which program it has. */

import type { Dialect } from './dialect';
import { CONFIG_FLAGS } from './setting-names';

/**
 * The places in which one setting may be given: `--flag`, `-Dproperty`, `$VARIABLE` or `config.key`. The first that is
 * set wins. A key is matched in any case, and a flag with one dash or two. `a.b.*` matches `a.b` and all below it.
 */
export type Names = readonly string[];

export interface Program {
  /** The program's name in messages. */
  readonly name: string;
  /** The repository names of its images, in the form that `byImage` looks up. */
  readonly images?: readonly string[];
  /** Whether a container has settings that only this program, or its family, uses. This recognises it in any image. */
  readonly isSpelt?: (given: Given) => boolean;
  readonly configFile?: ConfigSource;
  /** The servers that have metrics, or a function that works them out from the container's settings. */
  readonly servers: readonly Server[] | ((given: Given) => readonly Server[]);
  /** Plugins, or the code of a program of this family, may serve metrics on further ports. */
  readonly mayHaveOtherServers?: boolean;
  /** The program's parser exits on a long flag with one dash, and on a repeated flag that takes no list. */
  readonly hasStrictFlags?: boolean;
  /** Set where we know the command line well enough to write its flags, and to tell what makes the program exit. */
  readonly dialect?: Dialect;
}

/** Where a program finds its config file. */
export interface ConfigSource {
  /** The settings that take the file's path. */
  readonly path?: Names;
  /** For a path that no named setting holds: a pattern that captures it in any argument or variable. */
  readonly pathPattern?: RegExp;
  /** The names, or the whole paths, that the file has when no setting gives its path. */
  readonly fileNames?: readonly string[];
  /** The program mounts no file, and asks the API server for a ConfigMap. It reads the first of `keys` that exists. */
  readonly configMap?: { readonly name: Names; readonly defaultName: string; readonly keys: readonly string[] };
  /** Settings, and other files, that the program merges into the file. We do not reproduce the merge. */
  readonly overlays?: { readonly settings: Names; readonly files?: RegExp };
  /** The program always reads a file. If none is mounted, it reads one from its image, which may say anything. */
  readonly isNeeded?: boolean;
  /** The program ignores its other flags and variables once it has a file. */
  readonly replacesFlags?: boolean;
}

/** What one container gives a program. */
export interface Given {
  /** The value of the first of these settings that is set. */
  value(...names: Names): string | undefined;
  /** Every value of a key that holds a list. */
  values(key: string): string[];
  /** The group that a pattern captures in the first argument or variable that it matches. */
  find(pattern: RegExp): string | undefined;
  /** Whether a volume supplies a file. The result is undefined for a volume that we cannot see into. */
  hasFile(path: string): boolean | undefined;
  /** Whether the tag of the program's own image shows a release before this one, such as `0.123`. */
  isBefore(release: string): boolean;
  /** The files that the container mounts from the ConfigMaps of the input. */
  readonly files: readonly { readonly path: string; readonly text: string }[];
  /** The keys of the config file. */
  readonly keys: readonly string[];
  /** The words of the command line. */
  readonly words: readonly string[];
  readonly probes: readonly { readonly port: number; readonly path?: string }[];
}

/** One HTTP server of a program. A field of the type `Names` lists the settings that set the field's value. */
export interface Server {
  // Where the server listens

  /** The address is `host:port`, or a URL. */
  readonly address?: Names;
  /** For an address that no named setting holds: a pattern that captures it in any argument or variable. */
  readonly addressPattern?: RegExp;
  readonly host?: Names;
  readonly port?: Names;
  /** A server with no default address runs only if it is given one. */
  readonly defaultAddress?: string;
  /** What the server binds when it is given an empty address, if that is not the default. */
  readonly emptyAddress?: string;
  /** The address may be repeated, or be a list with commas, and each item adds a listener. */
  readonly takesList?: boolean;
  /** Turns another form of address that the program accepts into `host:port`. */
  readonly completeAddress?: (address: string) => string;
  /** The program exits on an address that has no host. */
  readonly needsHost?: boolean;
  /** The advice for a loopback address, where binding every interface would expose more than the metrics. */
  readonly loopbackFix?: string;

  // What the server serves

  /** The paths that have metrics, by default `/metrics`. An empty list means that they are unknown. */
  readonly paths?: readonly string[];
  /** This setting replaces the first of `paths`. */
  readonly path?: Names;
  /** This setting takes a path, or a URL with a path, that goes in front of all of `paths`. */
  readonly prefix?: Names;
  /** Those of `paths` at which the program probes the target that a parameter names. */
  readonly probePaths?: readonly string[];
  readonly modules?: ModuleSource;
  readonly switches?: readonly MetricsSwitch[];
  /** The server has metrics, and at most health checks and Go's profiles. It has no API, page or probe path. */
  readonly hasMetricsAlone?: boolean;
  /** The metrics are an optional part of the build, and no setting shows that this build includes them. */
  readonly mayLackMetrics?: boolean;

  // What may keep the server from serving

  /** The program exits unless one of these settings is given. */
  readonly needs?: Names;
  readonly doubts?: readonly Doubt[];

  // How the server is guarded. Each setting after `webConfig` is on when it has any value but a false one.

  /** This setting takes the path of a web config file of the exporter toolkit. */
  readonly webConfig?: Names;
  readonly tls?: Names;
  /** The server has TLS unless `tls` turns it off. */
  readonly isSecureByDefault?: boolean;
  readonly certificateFile?: Names;
  readonly clientCertificate?: Names;
  readonly password?: Names;
  /** The server asks for a token, and has Kubernetes review it. */
  readonly token?: Names;
  /** The server asks for a token or key of its own. `true` means that it does so by default. */
  readonly ownSecret?: Names | true;
  /** The server may get TLS or authentication in ways that these fields do not describe. */
  readonly mayHaveOtherGuards?: boolean;
}

/** Where a prober finds the modules that the parameter `module` chooses from. It refuses any other. */
export interface ModuleSource {
  /** The settings that take the path of a YAML file, and the key there whose map has the modules. */
  readonly file: Names;
  readonly key: string;
  /** The module for a scrape that names none. */
  readonly byDefault: string;
  /** The file in the official `images`, and the modules each release added. From `unknownFrom` on it may have more. */
  readonly inImage: {
    readonly images: RegExp;
    readonly path: string;
    readonly since: Readonly<Record<string, readonly string[]>>;
    readonly unknownFrom: string;
  };
}

/** A setting that turns a server's metrics on and off. */
export interface MetricsSwitch {
  readonly names: Names;
  /** Matches the values that turn the metrics on. */
  readonly on: RegExp;
  /** One such value, for a fix. */
  readonly example: string;
  /** The state of the switch when it is not set. `unknown` is for a setting that is often built into the image. */
  readonly byDefault: 'on' | 'off' | 'unknown';
}

/** Something that changes a server in a way that we do not follow, so that a scrape of it is `unknown`. */
export interface Doubt {
  /** The settings that raise the doubt. A doubt with no names always applies. */
  readonly names?: Names;
  /** Matches the values that raise the doubt. By default, every value does except a false one. */
  readonly values?: RegExp;
  /** The first release to which it applies. */
  readonly since?: string;
  /** Completes "container NAME ...". */
  readonly effect: string;
}

/** Describes a program. Unless `facts` lists `servers`, the program has one server, which `facts` describes too. */
export function program(name: string, images: readonly string[], facts: Server & Partial<Program>): Program {
  return { name, images, servers: [facts], ...facts };
}

/** The program that speaks a dialect. Its server is the one that the dialect's flags set up. */
export function speaking({ images, ...dialect }: Dialect & Pick<Program, 'images'>): Program & { dialect: Dialect } {
  const { name, flags, configFile, defaultAddress, emptyAddress } = dialect;
  const named = (flag?: string) => (flag ? [`--${flag}`] : undefined);
  const address = configFile ? [`--${configFile.overridingFlag}`, configFile.addressKey] : named(flags.address);
  const server = { address, host: named(flags.host), port: named(flags.port), defaultAddress, emptyAddress };
  const path = CONFIG_FLAGS.map((flag) => `--${flag}`);
  return { name, images, configFile: configFile && { path }, servers: [server], dialect };
}

/** For a program that takes each `--some-flag` from a variable `PREFIX_SOME_FLAG` too. */
export function flagOrVariable(prefix: string): (flag: string) => Names {
  return (flag) => [`--${flag}`, `$${prefix}_${flag.toUpperCase().replace(/\W/g, '_')}`];
}

/** For a guard that needs two settings. Returns names that have a value only if both settings are given. */
export function both(given: Given, first: Names, second: Names): Names {
  return given.value(...first) ? second : first;
}

/** A switch that is on when its setting is true. */
export function onSwitch(names: Names, byDefault: MetricsSwitch['byDefault']): MetricsSwitch {
  return { names, on: /^(true|t|on|yes|1)$/i, example: 'true', byDefault };
}

/** A switch that is off when its setting is true. */
export function offSwitch(names: Names): MetricsSwitch {
  return { names, on: /^(false|f|0|)$/i, example: 'false', byDefault: 'on' };
}
