/**
 * A dialect is the way in which a program is told to serve metrics, and what it needs in order to do so. The constructs
 * write from these fields and the checker reads with them. Flags are named without their dashes, and the keys of config
 * files with dots, as in `metrics.bindAddress`.
 */

import type { Config } from './config-files';
import type { PatternSyntax } from './path-patterns';

/** Plain HTTP, HTTPS with no auth, or HTTPS with a token that the server reviews. */
export type Mode = 'plain' | 'tls' | 'token';

export interface Dialect {
  /** The name in the dialect annotation and in reports. */
  readonly name: string;
  /** The modes in which the program can serve. The first is its default. */
  readonly modes: readonly Mode[];

  // How the program is recognised

  /** A dialect with no signature is recognised only by an image or by the dialect annotation. */
  readonly recognisedBy?: Signature;
  readonly lookalikes?: Lookalikes;
  /** Adoption may guess this dialect from a container's name, command or flag, unless it has a `foreignFlag`. */
  readonly conventions?: { containerName: string; command: string; flag: RegExp; foreignFlag: RegExp };
  /** We know no defaults, so the annotation gives the port, mode, path and certificate directory. */
  readonly isDescribedByAnnotation?: boolean;
  /** The annotation describes one port only, so the container may still be a known program with other ports. */
  readonly describesOnePort?: boolean;

  // Its settings

  readonly flags: MetricsFlagNames;
  /** Go's flag package stops at the first word that is not a flag. pflag skips that word, and wants two dashes. */
  readonly parser?: 'go' | 'pflag';
  /** The flags that take no separate value, apart from those in `flags`. */
  readonly booleanFlags?: readonly string[];
  /** The program takes each flag that it is not given from a variable of the same name, or from a config file. */
  readonly readsVariables?: boolean;
  /** The format of the file that `flags.config` names. */
  readonly configFile?: ConfigFormat;

  // Its server

  /** What the server binds when no setting gives an address. `0` means that the server is off. */
  readonly defaultAddress?: string;
  /** What the server binds when the address flag is empty. */
  readonly emptyAddress?: string;
  /** Whether the metrics have a server to themselves, or share one with an API and probes. Absent if we cannot say. */
  readonly metricsServer?: 'dedicated' | 'shared';
  /** Every path that can have metrics. If this is absent, the program's own code may add paths to `/metrics`. */
  readonly paths?: readonly string[];
  /** Whether the server redirects a path with `//` or dots to the plain one. Absent if we cannot say. */
  readonly redirects?: boolean;
  /** For a proxy: the flag with the URL of its upstream, and the flag that lists the only paths that it forwards. */
  readonly forwarding?: { readonly upstreamFlag: string; readonly allowedPathsFlag: string };
  /** The program exports the series of the Go client's own collectors. */
  readonly hasGoMetrics?: boolean;
  /** The program's series have a `namespace` label of their own. */
  readonly exportsNamespace?: boolean;

  // Its certificate

  /** Where the program looks for tls.crt and tls.key when no flag names a directory. */
  readonly defaultCertDir?: string;
  /** Where the constructs mount those files, if not at `defaultCertDir`. */
  readonly certMountPath?: string;
  /** The program signs its own certificate when it is given none. */
  readonly signsByDefault?: boolean;
  /** The program also signs its own certificate when the files that it is given are missing. */
  readonly signsWhenMissing?: boolean;
  /** The program writes the key pair that it signs to the directory that `flag` names, unless `file` is there. */
  readonly writesKeyPair?: { readonly flag: string; readonly file: string };
  /** The program exits when it is given only one of `flags.certFile` and `flags.keyFile`. */
  readonly refusesHalfPair?: boolean;

  // Its authentication

  /** The syntax of the program's lists of paths, and the paths that need no token when `flags.openPaths` is absent. */
  readonly openPaths?: { readonly syntax: PatternSyntax; readonly defaults?: readonly string[] };
  /** The server accepts client certificates only with this flag. If no flag is named, it may always accept them. */
  readonly clientCaFlag?: string;
  /** Flags that make the server judge a token by something other than the cluster's RBAC for the path. */
  readonly ownAuthFlags?: readonly string[];
  /** Set for a program that authenticates and authorizes as an aggregated API server does. */
  readonly delegation?: {
    /** `flags.reviewKubeconfig` moves only token reviews to another API server. This flag moves access reviews. */
    readonly accessKubeconfigFlag: string;
    /** The Role that lets the program read the cluster's client CA, which it does when it starts. */
    readonly clientCaRole: { readonly namespace: string; readonly name: string };
  };

  // What it needs in order to start

  /** The program exits when it has neither a mounted token nor a kubeconfig. */
  readonly needsApiServer?: boolean;
  /** A variable that names a kubeconfig, as `flags.reviewKubeconfig` does. */
  readonly kubeconfigVariable?: string;
  /** The program exits on an argument that is not a flag. */
  readonly refusesWords?: boolean;
  /** Flags of related programs, on which this program exits. */
  readonly refusedFlags?: readonly string[];
  /** The program exits if its metrics take the port of one of these servers. */
  readonly otherServers?: readonly OtherServer[];
  /** The path for readiness probes, if that is not `/readyz`. */
  readonly readinessPath?: string;
  /** What else the program needs, which no manifest proves. Reports list it as an assumption. */
  readonly assumedNeeds?: string;
}

/** The flag for each setting of the metrics server. */
export interface MetricsFlagNames {
  /** This flag takes `host:port`. */
  readonly address?: string;
  readonly host?: string;
  readonly port?: string;
  /** A boolean that turns HTTPS on. */
  readonly secure?: string;
  /** A boolean that turns HTTPS off. */
  readonly insecure?: string;
  /** A boolean that turns token auth on, where HTTPS alone does not. */
  readonly auth?: string;
  readonly certDir?: string;
  /** These two flags take the names of files in `certDir`. */
  readonly certName?: string;
  readonly keyName?: string;
  /** These two flags take whole paths. */
  readonly certFile?: string;
  readonly keyFile?: string;
  /** This flag lists the paths that need no token. */
  readonly openPaths?: string;
  /** This flag names a kubeconfig for the API server that reviews tokens. */
  readonly reviewKubeconfig?: string;
  /** This flag takes the address of the health probes. */
  readonly health?: string;
  /** This flag takes the path of the config file. */
  readonly config?: string;
}

/** What shows that a container runs a program. Every part that is given must match. */
export interface Signature {
  /** Where the signatures of several programs fit, the lowest rank wins. */
  readonly rank: number;
  /** Matches the `apiVersion` of the config file. */
  readonly apiVersion?: RegExp;
  readonly allFlags?: readonly string[];
  readonly anyFlag?: readonly string[];
}

/** How other programs with the same signature differ. It applies unless an annotation or image names the program. */
export interface Lookalikes {
  /** Some lookalikes have a parser that reads on after a word that is not a flag. */
  readonly mayReadPastWords?: boolean;
  /** The program has no subcommands, so a word before the flags may mean a lookalike, or flags that are never read. */
  readonly mayHaveSubcommands?: boolean;
  /** Where no flag shows the mode, the default mode is assumed on this port alone. */
  readonly defaultModePort?: number;
  /** Some lookalikes check no token, so token auth is assumed only beside one of these flags. */
  readonly authShownBy?: readonly string[];
  /** Some lookalikes use the flags for a server with no metrics, so the flags only show that a port is open. */
  readonly mayServeNoMetrics?: boolean;
  /** Some lookalikes ignore an argument that is not a flag. */
  readonly mayIgnoreWords?: boolean;
}

export interface OtherServer {
  /** What the server is for, in the words of a message. */
  readonly serves: string;
  /** The flag that takes the server's port, or its `host:port`. */
  readonly flag?: string;
  /** The port, or `host:port`, that the server binds without that flag. A server with neither is off. */
  readonly address?: string | number;
  /** For a server that does not always run: the flag that shows that it does. */
  readonly shownBy?: string;
}

/** Looks up the value of a flag on a command line. */
export type FlagValue = (name: string | undefined) => string | undefined;

/** What a program's config file means. */
export interface ConfigFormat {
  /** The key for the `host:port` of the metrics, and a flag that wins over that key. */
  readonly addressKey: string;
  readonly overridingFlag: string;
  /** The key for the directory of tls.crt and tls.key. */
  readonly certDirKey: string;
  /** Related programs share the format. A file for the program itself has an `apiVersion` that starts with this. */
  readonly ownApiVersionPrefix: string;
  /** The other servers that a file sets up. */
  readonly otherServers: (config: Config, flag: FlagValue) => OtherServer[];
  /** What the program itself needs in order to start with a file. */
  readonly startUpNeeds: (config: Config, flag: FlagValue) => StartUpNeeds;
  readonly template: ConfigTemplate;
}

export interface StartUpNeeds {
  /** The program exits unless the metrics certificate is in this directory. */
  readonly requiredCertDir?: string;
  /** A flag that makes the program exit, given this file. */
  readonly conflict?: { readonly flag: string; readonly text: string; readonly fix: string };
  readonly webhookPair?: WebhookPair;
  readonly serverPair?: ServerPair;
}

interface KeyPair {
  readonly directory: string;
  /** Whether the program makes the pair itself. Otherwise it must find tls.crt and tls.key in the directory. */
  readonly isManaged: boolean;
  /** The name of the volume that the constructs mount at the directory. */
  readonly volumeName: string;
}

/** The webhooks' key pair. The program writes a managed one to the Secret, which must be mounted at the directory. */
export interface WebhookPair extends KeyPair {
  readonly secretName: string;
}

/** The key pair of another server. The program writes a managed one to the directory, unless `file` is there. */
export interface ServerPair extends KeyPair {
  readonly file: string;
  /** The server's name, and how to do without the server, in the words of a message. */
  readonly server: string;
  readonly howToTurnOff: string;
  /** The config file also fits releases that need no such pair. */
  readonly mayBeUnneeded: boolean;
}

/** How the constructs write a config file. `given` is the settings that the user gave them. */
export interface ConfigTemplate {
  /** The program's name in messages. */
  readonly title: string;
  readonly mountPath: string;
  readonly volumeName: string;
  /** The keys that every file starts with. */
  readonly header: { readonly apiVersion: string; readonly kind: string };
  /** The key for the `host:port` of the health probes. */
  readonly healthKey: string;
  /** Why the given settings cannot work, if they cannot. */
  readonly refusal: (given: Config, hasCertificate: boolean) => string | undefined;
  /** Adds to the merged file any further keys that the given settings and the certificate require. */
  readonly complete: (config: Config, given: Config, hasCertificate: boolean) => Config;
}

/** How a container runs a program. The constructs fill this in from a plan, and the checker from a manifest. */
export interface Invocation {
  /** Whether the program is set up to review the tokens of scrapes. */
  readonly reviewsTokens: boolean;
  readonly flagValue: FlagValue;
  /** This is absent where the container's environment is not known. */
  readonly variable?: (name: string) => string | undefined;
}

/** Whether a program is given a kubeconfig, which takes the place of the token and may name another API server. */
export function hasKubeconfig({ flags, kubeconfigVariable }: Dialect, { flagValue, variable }: Invocation): boolean {
  return !!(flagValue(flags.reviewKubeconfig) || (kubeconfigVariable && variable?.(kubeconfigVariable)));
}

/**
 * Whether a program needs the token of its ServiceAccount.
 *
 * The constructs mount the token unless the need is `none`. The checker fails a scrape only where it is `certain`.
 */
export function tokenNeed(dialect: Dialect, invocation: Invocation): 'certain' | 'possible' | 'none' {
  const { needsApiServer, delegation } = dialect;
  if (hasKubeconfig(dialect, invocation)) {
    // Access reviews still use the pod's token, unless a second flag sends those elsewhere too.
    return delegation && !invocation.flagValue(delegation.accessKubeconfigFlag) ? 'possible' : 'none';
  }
  if (needsApiServer || invocation.reviewsTokens) return 'certain';
  // A program that delegates reads the cluster's client CA even when no path needs a token.
  return delegation ? 'possible' : 'none';
}
