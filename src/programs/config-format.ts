/** What a program's config file means. Keys are written with dots, as in `metrics.bindAddress`. */

import { isRecord } from '../util/collections';
import { valueAt } from '../util/path';
import { parseYaml } from '../util/yaml';

/** A parsed config file. */
export type Config = Record<string, unknown>;

/** The value that the command line gives a flag. */
export type FlagValue = (name: string) => string | undefined;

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

/** The documents of a YAML file, or none if it is not YAML. */
export function configDocuments(text = ''): unknown[] {
  try {
    return parseYaml(text);
  } catch {
    return [];
  }
}

export function configValue(config: Config | undefined, key: string): unknown {
  return valueAt(config, key.split('.'));
}

/** A scalar, as text. */
export function configText(config: Config | undefined, key: string): string | undefined {
  const value = configValue(config, key);
  return value === undefined || typeof value === 'object' ? undefined : String(value);
}

/** A copy in which `key` has this value. */
export function withConfigValue(config: Config, key: string, value: unknown): Config {
  const nested = key.split('.').reduceRight((inner, step) => ({ [step]: inner }), value);
  return mergeConfig(config, nested as Config);
}

/** Merges maps key by key. Any other value of `over` replaces that of `base`. */
export function mergeConfig(base: Config, over: Config): Config {
  const merged = new Map(Object.entries(base));
  for (const [key, value] of Object.entries(over)) {
    if (value === undefined) continue;
    const under = merged.get(key);
    merged.set(key, isRecord(value) ? mergeConfig(isRecord(under) ? under : {}, value) : value);
  }
  return Object.fromEntries(merged);
}
