import { extended } from '../util/collections';
import type { Dialect } from './dialect';
import { CONFIG_FLAGS } from './setting-names';

/** How a program serves metrics. A program is data, and no code asks which program it has. */

/**
 * The places in which one setting may be given, the one that wins first: `--flag`, `-Dproperty`, `$VARIABLE` or
 * `config.key`.
 *
 * A key is matched in any case, and a flag with one dash or two.
 */
export type Names = readonly string[];

export interface Program {
  /** As a message says it. */
  readonly name: string;
  /** The repository names of its images, in the form that `byImage` looks up. */
  readonly images?: readonly string[];
  /** Whether the settings are spelt as only this program, or its family, spells them. */
  readonly isSpelt?: (given: Given) => boolean;
  readonly configFile?: ConfigSource;
  /** Its servers with metrics. It is a function where they depend on its settings in a way that the fields cannot say. */
  readonly servers: readonly Server[] | ((given: Given) => readonly Server[]);
  /** Set where plugins, or the code of a program of the family, may serve metrics on further ports. */
  readonly mayHaveOtherServers?: boolean;
  /** Set where we know its command line well enough to write its flags, and to tell what makes it exit. */
  readonly dialect?: Dialect;
}

export interface ConfigSource {
  /** Takes the file's path. */
  readonly path?: Names;
  /** What its file is called otherwise. */
  readonly fileNames?: readonly string[];
  /** Set where it reads a key of a ConfigMap through the API server, and no mounted file. */
  readonly configMap?: { readonly name: Names; readonly key: string };
  /** Settings, and the names of other files, that it lays over the file in ways that we do not follow. */
  readonly overlays?: { readonly settings: Names; readonly files?: RegExp };
  /** Set where it always has a file, so that with none mounted, the image's own may say anything. */
  readonly isNeeded?: boolean;
  /** Set where it ignores its other flags and variables once it is given a file. */
  readonly replacesFlags?: boolean;
}

/** What one container gives the program. */
export interface Given {
  /** Undefined unless one of the names is seen to be set. */
  value(...names: Names): string | undefined;
  /** Every value of a key that holds a list. */
  values(key: string): string[];
  /** The group of a pattern, in the first argument or variable that it matches. */
  find(pattern: RegExp): string | undefined;
  /** The keys of its config file. */
  readonly keys: readonly string[];
  readonly words: readonly string[];
  /** What the user states about this endpoint. */
  readonly statement?: { readonly port?: number; readonly path?: string };
  readonly probes: readonly { readonly port: number; readonly path?: string }[];
}

export interface Server {
  // Where it listens

  /** Takes `host:port`, or a URL. A pattern finds the address, as its group, in any argument or variable. */
  readonly address?: Names | RegExp;
  readonly host?: Names;
  readonly port?: Names;
  /** Without this, the server runs only where it is given an address. */
  readonly defaultAddress?: string;
  /** What it binds when it is given an empty address, if that is not the default. */
  readonly emptyAddress?: string;
  /** Set where repeats of the address, and the items of a list with commas, each add a listener. */
  readonly takesList?: boolean;
  /** Makes `host:port` of another form that the program accepts. */
  readonly completeAddress?: (address: string) => string;
  /** It exits on an address with no host. */
  readonly needsHost?: boolean;
  /** What to do about a loopback address, where binding every interface would lay more open than the metrics. */
  readonly loopbackFix?: string;

  // What it serves

  /** The paths with metrics, by default `/metrics`. The list is empty where we cannot tell them. */
  readonly paths?: readonly string[];
  /** Moves the first of `paths`. */
  readonly path?: Names;
  /** Takes a path, or a URL with one, that goes in front of all of them. */
  readonly prefix?: Names;
  /** Those of `paths` at which it probes the target that a parameter names. */
  readonly probePaths?: readonly string[];
  readonly switches?: readonly MetricsSwitch[];
  /**
   * Set where it only reports on the process: its metrics, and at most its health and Go's profiles. A server with an
   * API, a page, or a path that probes other hosts has more.
   */
  readonly hasMetricsAlone?: boolean;

  // How it is guarded. Apart from `webConfig`, each of these is on where it is set to anything but false.

  /** Takes the path of a web config file of the exporter toolkit. */
  readonly webConfig?: Names;
  readonly tls?: Names;
  readonly certificateFile?: Names;
  readonly clientCertificate?: Names;
  readonly password?: Names;
  /** It has Kubernetes review a token. */
  readonly token?: Names;
  /** It wants a token or key of its own. True where it does so by default. */
  readonly ownSecret?: Names | true;
  /** Set where these fields do not tell all the ways in which it may get TLS or authentication. */
  readonly mayHaveOtherGuards?: boolean;
}

/** A setting without which a server has no metrics. */
export interface MetricsSwitch {
  readonly names: Names;
  /** Matches the values that turn them on. */
  readonly on: RegExp;
  /** One such value, for a fix. */
  readonly example: string;
  /** What holds where it is not set. `unknown` is for a setting that is often built into the image. */
  readonly byDefault: 'on' | 'off' | 'unknown';
}

export function booleanSwitch(names: Names, byDefault: MetricsSwitch['byDefault']): MetricsSwitch {
  return { names, on: /^(true|t|on|yes|1)$/i, example: 'true', byDefault };
}

/** For a setting that turns the metrics off. */
export function offSwitch(names: Names): MetricsSwitch {
  return { names, on: /^(false|f|0|)$/i, example: 'false', byDefault: 'on' };
}

/** The program that speaks a dialect. Its server is the one that the dialect's flags set up. */
export function speaking({
  images,
  ...dialect
}: Dialect & Pick<Program, 'images'>): Program & { readonly dialect: Dialect } {
  const { name, flags, configFile, defaultAddress, emptyAddress, paths = ['/metrics'] } = dialect;
  const flagNamed = (flag?: string) => (flag ? [`--${flag}`] : undefined);
  const server: Server = {
    address: configFile
      ? [...(flagNamed(configFile.overridingFlag) ?? []), configFile.addressKey]
      : flagNamed(flags.address),
    host: flagNamed(flags.host),
    port: flagNamed(flags.port),
    defaultAddress,
    emptyAddress,
    paths: dialect.forwarding ? [] : paths,
  };
  const servers = ({ statement: { port, path } = {} }: Given): Server[] => [
    extended(server, {
      defaultAddress: defaultAddress ?? (port && !server.address && !server.port ? `:${port}` : undefined),
      paths: path && !dialect.forwarding ? [path, ...(dialect.isDescribedByAnnotation ? [] : paths)] : server.paths,
    }),
  ];
  return {
    name,
    images,
    configFile: configFile && { path: CONFIG_FLAGS.map((flag) => `--${flag}`) },
    servers,
    dialect,
  };
}

/** The keys of the file that `webConfig` names: prometheus/exporter-toolkit, web/tls_config.go. */
export const WEB_CONFIG = {
  tls: /^tls_server_config\.(cert|key|client_ca)(_file)?$/,
  certificateFile: 'tls_server_config.cert_file',
  clientAuth: 'tls_server_config.client_auth_type',
  demandsCertificate: /^Require/,
  user: /^basic_auth_users\./,
} as const;
