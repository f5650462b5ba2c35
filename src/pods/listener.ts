import type { Place } from '../cluster/place';
import type { MaybeRemedy } from '../cluster/remedy';
import type { Dialect } from '../programs/dialect';
import type { Program } from '../programs/program';
import type { AddressName } from '../programs/setting-names';
import type { MountedFile } from './mounts';
import type { Process, Setting } from './process';

/** What a reading of a container comes to: its servers, and what may keep them from running. */

/** Something that a manifest tells of a server. A guess may give a warning, and never an error. */
export interface Fact<T> {
  readonly value: T;
  readonly isKnown: boolean;
  /** What shows it, where that is not the program's dialect or its defaults. */
  readonly shownBy?: string;
}

export function known<T>(value: T, shownBy?: string): Fact<T> {
  return { value, isKnown: true, shownBy };
}

export function guessed<T>(value: T, shownBy?: string): Fact<T> {
  return { value, isKnown: false, shownBy };
}

/** Where a server listens, and the settings that say so. */
export interface BoundAddress {
  readonly host: string;
  readonly port: number;
  /** The setting that gives the port, or the one that a user would add to change it. */
  readonly setting: Setting;
  /** The setting that gives the host, if that is another one. */
  readonly hostSetting?: Setting;
  /** Set where the host is a default, or is from a file that the program may not read. */
  readonly isHostGuessed?: boolean;
}

/** A server that a container runs for metrics. A field is absent where nothing tells it. */
export interface Listener extends BoundAddress {
  readonly process: Process;
  readonly program?: Program;
  /**
   * How sure it is that the metrics are here, and on no other port. The first three are known, and the others guessed.
   *
   * - `sole`: the program is known, and serves them nowhere else.
   * - `named`: a setting names metrics, in a program that we do not know.
   * - `main`: a setting puts a known program's main server here, and it may have others.
   * - `default`: the program is known, and no setting gives the port.
   * - `hint`: the port is open.
   */
  readonly certainty: 'sole' | 'named' | 'main' | 'default' | 'hint';
  /** For a hint from a setting: what the setting's name says. */
  readonly addressName?: AddressName;
  /** Set where a statement, a probe or an annotation shows it, and no setting does. */
  readonly isFromClue?: boolean;
  readonly assumptions: readonly string[];
  /** A reason why the server may not run at all. The other fields describe it as it would run. */
  readonly obstacle?: Obstacle;
  /** What to do if its host is a loopback address, where that is not to bind every interface. */
  readonly loopbackFix?: string;

  // How it is guarded

  readonly https?: Fact<boolean>;
  /** Its certificate. An unmounted or missing file means one that it signs itself. */
  readonly certificate?: MountedFile;
  /** Whether it has Kubernetes review a token. */
  readonly needsToken?: Fact<boolean>;
  /** Whether `needsToken` rests on the habit of turning on HTTPS and token auth with one flag. */
  readonly isTokenInferred?: boolean;
  /** Whether a path needs no token. */
  readonly isOpen?: (path: string) => boolean;
  /** Why its decisions on tokens cannot be worked out from this cluster's RBAC. */
  readonly foreignAuth?: string;
  readonly acceptsClientCertificates?: boolean;
  /** What it asks of a client, other than a token that Kubernetes reviews. */
  readonly demands?: readonly Demand[];
  /** Whether it is stated to accept the credentials that the scrape sends. */
  readonly acceptsCredentials?: boolean;
  /** A setting that may give it TLS or authentication, where that is why those are not known. */
  readonly guardSign?: string;

  // What it serves

  /** The paths with metrics. Where they are guessed, it may have more, and one that ends in a slash covers all below it. */
  readonly paths?: Fact<readonly string[]>;
  /** The usual paths, where a setting has moved the metrics from them. */
  readonly movedFrom?: readonly string[];
  /** The paths that probe the target which a parameter names. */
  readonly probePaths?: readonly string[];
  /** Whether its server has nothing but metrics. */
  readonly hasMetricsAlone?: boolean;
  /** For a proxy: where it forwards to, and the only paths that it forwards. */
  readonly upstream?: Setting;
  readonly forwardedPaths?: readonly string[];
  /** The dialect that it is sure to speak, which tells the further habits of its server. */
  readonly dialect?: Dialect;
  /** Whether its series have a `namespace` label of their own. */
  readonly exportsNamespace?: boolean;
}

export interface Demand {
  /** `secret` is a token or key of the program's own. */
  readonly kind: 'password' | 'certificate' | 'secret';
  /** The setting that makes it. */
  readonly by: string;
}

/** The end of a sentence about what is not known of a server's guards. */
export function showSign({ guardSign }: Listener): string {
  return guardSign ? `, and ${guardSign} may bear on that` : '';
}

interface Fault {
  readonly isKnown: boolean;
  readonly container: string;
  readonly at: Place;
  readonly remedy?: MaybeRemedy;
}

/** Something that keeps a container from serving metrics, or that keeps us from telling whether it does. */
export type Obstacle =
  | { readonly kind: 'unreadable'; readonly isKnown: false; readonly reason: string; readonly settle?: string }
  | (Fault & { readonly kind: 'exits'; readonly text: string; readonly fix: string })
  | (Fault & { readonly kind: 'no-token' })
  | (Fault & { readonly kind: 'switched-off'; readonly setting: string; readonly is: string; readonly example: string })
  | (Fault & { readonly kind: 'dialect-guessed'; readonly account: string });

/** A server that its address turns off. `cutBy` is the word at which the parser stopped, short of a metrics flag. */
export interface TurnedOff {
  readonly off: Setting;
  readonly cutBy?: number;
}

/** What one setting comes to. An obstacle here affects the whole process. */
export type Reading = Listener | TurnedOff | Obstacle;

export const STATE_DIALECT =
  'state the dialect in the annotation cdk8s-scrape/dialect on the workload, or in .cdk8s-scrape.yaml';

/** `settle` says what would make it readable. */
export function unreadable(reason: string, settle?: string): Obstacle {
  return { kind: 'unreadable', isKnown: false, reason, settle };
}

export function exits(
  process: Process,
  { at }: { at: Place },
  text: string,
  fix: string,
  remedy?: MaybeRemedy,
): Obstacle {
  return { kind: 'exits', isKnown: true, container: process.name, at, text, fix, remedy };
}

/** The same obstacle, as one that is only suspected. */
export function suspected(obstacle: Obstacle): Obstacle {
  return { ...obstacle, isKnown: false };
}
