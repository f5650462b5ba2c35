import { processExits } from '../check/hops/listen/rules';
import { fail, type Outcome, unknown } from '../check/results/outcome';
import type { MaybeRemedy } from '../cluster/remedy';
import { splitHostPort } from '../kube/address';
import { isPort } from '../kube/names';
import type { CommonProgram } from '../programs/program';
import { firstWordOf } from '../util/masking';
import { isKnown, POD_IP, showPlaceholders } from '../util/placeholder';
import type { MountedFile } from './mounts';
import type { Process, Setting } from './process';
import { changeSetting } from './setting-changes';

/** A server that a container is told to run for metrics. */
export interface Listener {
  readonly process: Process;
  readonly host: string;
  readonly port: number;
  /** What gives the port, and what gives the host if that is something else. */
  readonly setting: Setting;
  readonly hostSetting?: Setting;
  /**
   * How sure it is that the metrics are here, and on no other port.
   *
   * - `sole`: the program is known, and serves them nowhere else.
   * - `named`: a setting names metrics, in a program that we do not know.
   * - `main`: a setting puts a known program's main server here, and it may have others.
   * - `default`: the program is known, and no setting gives the port.
   * - `hint`: the port is open.
   */
  readonly certainty: 'sole' | 'named' | 'main' | 'default' | 'hint';
  /** Set where a statement, a probe or an annotation shows it, and no setting does. */
  readonly isFromClue?: boolean;
  /** The common program that it belongs to. */
  readonly program?: CommonProgram;
  readonly assumptions: readonly string[];
  /** A reason why the server may not run at all. The other fields describe it as it would run. */
  readonly doubt?: Outcome;
  /** Undefined where nothing says. */
  readonly isSecure?: boolean;
  /** What shows the scheme, where that is not the program's dialect or its defaults. */
  readonly schemeShownBy?: string;
  /** Set where the scheme and the need of a token are only what is usual, so that they cannot fail a scrape. */
  readonly restsOnDefaults?: boolean;
  /** A setting that may give it TLS or authentication, where that is why those are not known. */
  readonly guardSign?: string;
  readonly needsToken?: boolean;
  /** What it asks of a client, other than a token that Kubernetes reviews. */
  readonly demands?: readonly Demand[];
  /** Whether it is stated to accept the credentials that the scrape sends. */
  readonly acceptsCredentials?: boolean;
  /** Whether `needsToken` rests on the habit of turning on HTTPS and token auth with one flag. */
  readonly isTokenInferred?: boolean;
  /** Every path with metrics. Undefined where nothing says. */
  readonly paths?: readonly string[];
  /** Whether the program is known to have no way of serving metrics at another path. */
  readonly hasFixedPaths?: boolean;
  /** Its paths, where other releases may have more. One that ends in a slash stands for all below it. */
  readonly likelyPaths?: readonly string[];
  /** Those of them that probe the target which a parameter names. */
  readonly probePaths?: readonly string[];
  /** The usual paths, and the setting that has moved the metrics from them. */
  readonly movedPaths?: { readonly from: readonly string[]; readonly by: string };
  /** Whether its server has nothing but metrics. Undefined for a program that we do not know. */
  readonly hasMetricsAlone?: boolean;
  /** What to do if its host is a loopback address, where that is not to bind every interface. */
  readonly loopbackFix?: string;
  /** Set where the host is a default, or is from a file that the program may not read. */
  readonly isHostDoubtful?: boolean;
  /** Its certificate. An unmounted or missing file means one that it signs itself. */
  readonly certificate?: MountedFile;
  /** The flags that tell it where its key pair is. */
  readonly keyPairFlags?: { readonly certDir?: string; readonly certFile?: string; readonly keyFile?: string };
  /** Whether it redirects a path with `//` or dots to the plain one. Undefined where nothing says. */
  readonly redirects?: boolean;
  /** Whether a path needs no token. */
  readonly isOpen?: (path: string) => boolean;
  /** Why its decisions on tokens cannot be worked out from this cluster's RBAC. */
  readonly foreignAuth?: string;
  readonly acceptsClientCertificates?: boolean;
  /** For a proxy: where it forwards to, and the only paths that it forwards. */
  readonly upstream?: Setting;
  readonly forwardedPaths?: readonly string[];
  /** Whether its series have a `namespace` label of their own. */
  readonly exportsNamespace?: boolean;
  /** Whether it is known to export the series of the Go client's own collectors. */
  readonly hasGoMetrics?: boolean;
}

export interface Demand {
  /** `secret` is a token or key of the program's own. */
  readonly kind: 'password' | 'certificate' | 'secret';
  /** The setting that makes it. */
  readonly by: string;
}

/** What one setting comes to: a server, a server turned off, or a failure or unknown that affects the whole process. */
export type Reading = { listener: Listener } | { off: Setting; cutBy?: number } | { outcome: Outcome };

/** The failure of a process that exits because of a setting. */
export function exits(
  process: Process,
  { at }: Pick<Setting, 'at'>,
  text: string,
  fix: string,
  remedy?: MaybeRemedy,
): { outcome: Outcome } {
  return { outcome: fail(processExits({ container: process.name, text, fix }, remedy), at) };
}

/** Where a server listens, and the settings that say so. */
export type BoundAddress = Pick<Listener, 'host' | 'port' | 'setting' | 'hostSetting'>;

/** Reads the `host:port` that a setting comes to, or tells why the process does not listen there. */
export function readAddress(
  process: Process,
  setting: Setting,
  address: string,
): { host: string; port: number } | Reading {
  if (address === '0') return { off: setting };
  const variable = /\$\(([^)$]*)\)|\$\{?(\w+)/.exec(address);
  const unexpanded = variable && unexpandedVariable(process, setting, variable);
  if (unexpanded) return unexpanded;

  const parts = splitHostPort(address);
  const isReadable = !variable && isKnown(parts ? parts.port : address.replaceAll(POD_IP, ''));
  // Port 0 is chosen at random, and Go looks a name such as `http` up in /etc/services.
  if (!isReadable || (parts && /^(0*|[a-z][a-z-]*)$/.test(parts.port))) {
    return { outcome: unknown(`${showSetting(setting)}, so the port is not known until the pod runs`) };
  }
  if (!parts || !/^\d+$/.test(parts.port) || !isPort(Number(parts.port)) || /["'\s/]/.test(parts.host)) {
    const fix = 'write it as :PORT, with no quotes or spaces inside the value';
    return exits(process, setting, `${showSetting(setting)}, which is not an address`, fix, tidied(process, setting));
  }
  return { host: parts.host, port: Number(parts.port) };
}

/** A `$(NAME)` that the kubelet left as it was, or a `$NAME` that was written for a shell. */
function unexpandedVariable(
  process: Process,
  setting: Setting,
  [, forKubelet, forShell]: string[],
): Reading | undefined {
  if (forKubelet !== undefined) {
    const text = `${showSetting(setting)}, and no variable ${forKubelet} is defined before it`;
    return exits(process, setting, text, `add ${forKubelet} to env`);
  }
  if (!forShell || !process.env().values.has(forShell)) return undefined;
  const remedy = changeSetting(process, setting, `$(${forShell})`, /\$\{\w+\}|\$\w+/.exec(setting.value)?.[0]);
  return exits(process, setting, `${showSetting(setting)}, and no shell expands it`, `write $(${forShell})`, remedy);
}

/** For an address with quotes, spaces or a scheme around it, or a port with no colon. */
function tidied(process: Process, setting: Setting): MaybeRemedy {
  const bare = setting.value.replace(/^["'\s]{1,4}|["'\s]{1,4}$/g, '').replace(/^http:\/\/|\/$/g, '');
  const value = /^\d+$/.test(bare) && !/port$/i.test(setting.name) ? `:${bare}` : bare;
  return value !== setting.value && isPort(Number(/\d+$/.exec(value))) && changeSetting(process, setting, value);
}

function showSetting({ name, value }: Setting): string {
  return `${name} is ${JSON.stringify(showPlaceholders(firstWordOf(value)))}`;
}

/** The end of a sentence about what is not known of its guards. */
export function showSign({ guardSign }: Listener): string {
  return guardSign ? `, and ${guardSign} may bear on that` : '';
}
