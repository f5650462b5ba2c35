/**
 * A dialect is the way in which a program is told to serve metrics, and what it needs in order to do so. The constructs
 * write from these fields and the checker reads with them. Flags are named without their dashes.
 */

import type { Config } from './config-files';
import type { PatternSyntax } from './path-patterns';

/** Plain HTTP, HTTPS with no auth, or HTTPS with a token that the server reviews. */
export type Mode = 'plain' | 'tls' | 'token';

export interface Dialect {
  /** Its name in the annotation and in reports. */
  readonly name: string;
  /** What it can serve. The first is its default. */
  readonly modes: readonly Mode[];

  // How it is recognised

  /** Without this, only an image or the dialect annotation can name it. */
  readonly recognisedBy?: Signature;
  /** How other programs with that signature differ. None of it applies where the annotation names the program. */
  readonly lookalikes?: Lookalikes;
  /** What its containers usually look like. Where adoption is given no flags, that makes the dialect a fair guess. */
  readonly conventions?: Conventions;
  /** The annotation gives its port, mode, path and certificate directory, as we know no defaults. */
  readonly isDescribedByAnnotation?: boolean;
  /** The annotation describes one port only, so the container may still be a known program with other ports. */
  readonly describesOnePort?: boolean;

  // Its settings

  readonly flags: MetricsFlagNames;
  /** Go's flag package stops at the first word that is not a flag. pflag skips it, and wants two dashes. */
  readonly parser?: 'go' | 'pflag';
  /** Its flags that take no separate value, apart from those in `flags`. */
  readonly booleanFlags?: readonly string[];
  /** It takes each flag that it is not given from a variable of the same name, in upper case. */
  readonly readsVariables?: boolean;
  /** The file that `flags.config` names. */
  readonly configFile?: ConfigFormat;

  // Its server

  /** What it binds when nothing says. `0` is off. */
  readonly defaultAddress?: string;
  /** What it binds when the address flag is empty. */
  readonly emptyAddress?: string;
  /** Whether metrics have a server to themselves, or share one with its API and probes. Absent where we cannot say. */
  readonly metricsServer?: 'dedicated' | 'shared';
  /** Every path that it can serve metrics on. Without this, its own code may add some. */
  readonly paths?: readonly string[];
  /** Whether it redirects a path with `//` or dots to the plain one. Absent where we cannot say. */
  readonly redirects?: boolean;
  /** Set for a proxy, which forwards requests and has no metrics of its own. */
  readonly forwarding?: Forwarding;
  /** It exports the series of the Go client's own collectors. */
  readonly hasGoMetrics?: boolean;
  /** Its series have a `namespace` label of their own. */
  readonly exportsNamespace?: boolean;

  // Its certificate

  /** Where it looks for tls.crt and tls.key when no flag says. */
  readonly defaultCertDir?: string;
  /** Where the constructs mount them, if not there. */
  readonly certMountPath?: string;
  /** It signs its own certificate when it is given none. */
  readonly signsByDefault?: boolean;
  /** It also does so when the files that it is given are missing. */
  readonly signsWhenMissing?: boolean;
  /** It may write the key pair that it signs to disk: in the directory that `flag` names, unless `file` is there. */
  readonly writesKeyPair?: { readonly flag: string; readonly file: string };
  /** It exits when it is given only one of `flags.certFile` and `flags.keyFile`. */
  readonly refusesHalfPair?: boolean;

  // Whom it lets in

  /** How it reads `flags.openPaths`, and the paths that need no token when that flag is absent. */
  readonly openPaths?: { readonly syntax: PatternSyntax; readonly defaults?: readonly string[] };
  /** It takes client certificates only when it is given this flag. Without this field, it may always take them. */
  readonly clientCaFlag?: string;
  /** Flags with which it decides on a token by something other than the cluster's RBAC for the path. */
  readonly ownAuthFlags?: readonly string[];
  /** Set where it authenticates and authorizes as an aggregated API server does. */
  readonly delegation?: Delegation;

  // What it needs in order to start

  /** It exits when it has neither a mounted token nor a kubeconfig. */
  readonly needsApiServer?: boolean;
  /** A variable that names a kubeconfig, as `flags.reviewKubeconfig` does. */
  readonly kubeconfigVariable?: string;
  /** It exits on an argument that is not a flag. */
  readonly refusesWords?: boolean;
  /** Flags that its relatives have, and that it exits on. */
  readonly refusedFlags?: readonly string[];
  /** Its other servers. It exits if the metrics take the port of one. */
  readonly otherServers?: readonly OtherServer[];
  /** Where it answers readiness probes, if not at `/readyz`. */
  readonly readinessPath?: string;
  /** What else it needs, which no manifest proves. Reports list it as an assumption. */
  readonly assumedNeeds?: string;
}

/** The flag for each setting of the metrics server. */
export interface MetricsFlagNames {
  /** Takes `host:port`. */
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
  /** Take the names of the files in `certDir`. */
  readonly certName?: string;
  readonly keyName?: string;
  /** Take the paths of the files. */
  readonly certFile?: string;
  readonly keyFile?: string;
  /** Lists the paths that need no token. */
  readonly openPaths?: string;
  /** Points token reviews at an API server of its own. */
  readonly reviewKubeconfig?: string;
  /** Takes the address of the health probes. */
  readonly health?: string;
  /** Takes the path of the config file. */
  readonly config?: string;
}

/** What shows that a container runs a program. Every part that is given must hold. */
export interface Signature {
  /** Where several programs fit, the lowest rank wins. */
  readonly rank: number;
  /** Matches the `apiVersion` of its config file. */
  readonly apiVersion?: RegExp;
  readonly allFlags?: readonly string[];
  /** At least one of these is given. */
  readonly anyFlag?: readonly string[];
}

export interface Lookalikes {
  /** Some use a parser that reads on after a word that is not a flag. */
  readonly mayReadPastWords?: boolean;
  /** It has no subcommands, so a word before the flags may mean another program, or flags that are never read. */
  readonly mayHaveSubcommands?: boolean;
  /** Where no flag shows the mode, the default one is assumed on this port alone. */
  readonly defaultModePort?: number;
  /** Some check no token, so token auth is assumed only beside one of these flags. */
  readonly authShownBy?: readonly string[];
  /** Some use the flags for a server with no metrics, so the flags show no more than that a port is open. */
  readonly mayServeNoMetrics?: boolean;
  /** Some ignore an argument that is not a flag. */
  readonly mayIgnoreWords?: boolean;
}

/** Any one of the first three suggests the program, unless a flag matches `foreignFlag`. */
export interface Conventions {
  readonly containerName: string;
  readonly command: string;
  readonly flag: RegExp;
  readonly foreignFlag: RegExp;
}

export interface Forwarding {
  /** Takes the URL that requests go to. */
  readonly upstreamFlag: string;
  /** Lists the only paths that are forwarded, in the syntax of `openPaths`. The program exits if given both lists. */
  readonly allowedPathsFlag: string;
}

export interface Delegation {
  /** `flags.reviewKubeconfig` moves token reviews only. This flag moves access reviews. */
  readonly accessKubeconfigFlag: string;
  /** The Role that lets it read the cluster's client CA, which it does when it starts. */
  readonly clientCaRole: { readonly namespace: string; readonly name: string };
}

export interface OtherServer {
  /** What it is for, as a message says it. */
  readonly serves: string;
  /** Takes a port, or `host:port`. */
  readonly flag: string;
  /** Its port without that flag. */
  readonly port?: number;
  /** The flag that shows it to run, if it does not always. */
  readonly shownBy?: string;
}

/** The value that the command line gives a flag. */
export type FlagValue = (name: string) => string | undefined;

/** What a program's config file means. Keys are written with dots, as in `metrics.bindAddress`. */
export interface ConfigFormat {
  /** Takes the `host:port` of the metrics. */
  readonly addressKey: string;
  /** A flag that wins over `addressKey`. */
  readonly overridingFlag?: string;
  /** Takes the directory of tls.crt and tls.key. */
  readonly certDirKey?: string;
  /** Where relatives share the format: how the `apiVersion` starts in a file of the program itself. */
  readonly ownApiVersionPrefix?: string;
  /** The other servers that the file sets up. An empty address is a server that is off. */
  readonly otherServers?: (config: Config, flag: FlagValue) => ServerAddress[];
  /** What the program itself needs in order to start with this file. */
  readonly startUpNeeds?: (config: Config, flag: FlagValue) => StartUpNeeds;
  /** Set where the constructs write the file. */
  readonly template?: ConfigTemplate;
}

export interface ServerAddress {
  readonly serves: string;
  /** A port, or `host:port`. */
  readonly address: string;
}

export interface StartUpNeeds {
  /** It exits unless the metrics certificate is in this directory. */
  readonly requiredCertDir?: string;
  /** A flag that makes it exit, given this file. */
  readonly conflict?: { readonly flag: string; readonly text: string; readonly fix: string };
  readonly webhookPair?: WebhookPair;
  readonly serverPair?: ServerPair;
}

interface KeyPair {
  readonly directory: string;
  /** Whether the program makes the pair itself. Otherwise it must find tls.crt and tls.key in the directory. */
  readonly isManaged: boolean;
  /** The volume that the constructs mount there. */
  readonly volumeName: string;
}

/** The key pair of its webhooks. A managed one is written to a Secret, which must be mounted at the directory. */
export interface WebhookPair extends KeyPair {
  readonly secretName: string;
}

/** The key pair of some other server. A managed one is written to the directory, unless `file` is there already. */
export interface ServerPair extends KeyPair {
  readonly file: string;
  /** The server, and how to do without it, as a message says them. */
  readonly server: string;
  readonly howToTurnOff: string;
  /** Set where the file also fits releases that need no such pair. */
  readonly mayBeUnneeded: boolean;
}

export interface ConfigTemplate {
  /** The program's name, as a message says it. */
  readonly title: string;
  readonly mountPath: string;
  readonly volumeName: string;
  /** What every file starts from. */
  readonly header: { readonly apiVersion: string; readonly kind: string };
  /** Takes the `host:port` of the health probes. */
  readonly healthKey: string;
  /** Why the settings that a user gave cannot work, if they cannot. */
  readonly refusal: (given: Config, hasCertificate: boolean) => string | undefined;
  /** The merged file, with whatever else those settings and the certificate call for. */
  readonly complete: (config: Config, given: Config, hasCertificate: boolean) => Config;
}

/** How a container runs a program. */
export interface Invocation {
  /** Whether it is set up to review the tokens of scrapes. */
  readonly reviewsTokens: boolean;
  flagValue(name: string | undefined): string | undefined;
  /** Absent where the container's environment is not known. */
  variable?(name: string): string | undefined;
}

/** Whether it is given a kubeconfig, which takes the place of the token and may name another API server. */
export function hasKubeconfig({ flags, kubeconfigVariable }: Dialect, invocation: Invocation): boolean {
  if (invocation.flagValue(flags.reviewKubeconfig)) return true;
  return !!kubeconfigVariable && !!invocation.variable?.(kubeconfigVariable);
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
  // It reads the cluster's client CA even when no path needs a token.
  return delegation ? 'possible' : 'none';
}
