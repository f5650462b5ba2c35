/** The result of reading a container: its servers, and what may keep them from running. */

import type { Place } from '../cluster/place';
import type { MaybeRemedy } from '../cluster/remedy';
import type { Dialect } from '../programs/dialect';
import type { Program } from '../programs/program';
import type { AddressName } from '../programs/setting-names';
import type { MountedFile, Process, Setting } from './process';

/** Something that a manifest shows about a server. A guess may give a warning, and never an error. */
export interface Fact<T> {
  readonly value: T;
  readonly isKnown: boolean;
  /** What shows the value, where that is not the program's dialect or its defaults. */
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
  /** The setting that gives the port, or the one that a user would add to change the port. */
  readonly setting: Setting;
  /** The setting that gives the host, if that is not `setting`. */
  readonly hostSetting?: Setting;
  /** Whether the host is a default, or is from a file that the program may not read. */
  readonly isHostGuessed?: boolean;
}

/** A server that a container runs for metrics. A field is absent where the manifest does not show its value. */
export interface Listener extends BoundAddress {
  readonly process: Process;
  readonly program?: Program;
  /**
   * How sure it is that the metrics are on this port and no other. The first three are known, and the others guessed.
   *
   * - `sole`: the program is known, and serves metrics nowhere else.
   * - `named`: a setting names metrics, in a program that we do not know.
   * - `main`: a setting puts a known program's main server here, and the program may have other servers.
   * - `default`: the program is known, and no setting gives the port. Defaults differ between releases and builds.
   * - `hint`: we only know that the port is open.
   */
  readonly certainty: 'sole' | 'named' | 'main' | 'default' | 'hint';
  /** For a server that was guessed from a setting: what the setting's name says. */
  readonly addressName?: AddressName;
  /** For a server that no setting shows: whether a statement, a probe or an annotation does, or nothing at all. */
  readonly shownBy?: 'clue' | 'nothing';
  readonly assumptions: readonly string[];
  /** A reason why the server may not run at all. The other fields describe the server as it would run. */
  readonly obstacle?: Obstacle;
  /** The fix for a loopback host, where binding every interface would be the wrong advice. */
  readonly loopbackFix?: string;

  // How the server is guarded

  readonly https?: Fact<boolean>;
  /** An unmounted or missing file means that the server signs its own certificate. */
  readonly certificate?: MountedFile;
  /** Whether the server asks for a token, and has Kubernetes review it. */
  readonly needsToken?: Fact<boolean>;
  /** Whether `needsToken` is only inferred from the convention that one flag turns on both HTTPS and token auth. */
  readonly isTokenInferred?: boolean;
  /** Whether a path needs no token. */
  readonly isOpen?: (path: string) => boolean;
  /** Why the server's decisions on tokens cannot be worked out from this cluster's RBAC. */
  readonly foreignAuth?: string;
  readonly acceptsClientCertificates?: boolean;
  /** What the server asks of a client, other than a token that Kubernetes reviews. */
  readonly demands?: readonly Demand[];
  /** Whether a statement says that the server accepts the credentials that the scrape sends. */
  readonly acceptsCredentials?: boolean;
  /** What suggests that the server has TLS, where `https` is not known. */
  readonly tlsSign?: string;
  /** What suggests that the server asks for credentials, where `needsToken` is not known. */
  readonly authSign?: string;

  // What the server serves

  /** The paths with metrics. A guessed list may lack some, and a guess that ends in a slash covers all below it. */
  readonly paths?: Fact<readonly string[]>;
  /** The program's usual paths, if a setting has moved the metrics away from them. */
  readonly movedFrom?: readonly string[];
  /** The paths at which the program probes the target that a parameter names. */
  readonly probePaths?: readonly string[];
  readonly modules?: Modules;
  /** Whether the server has nothing but metrics. */
  readonly hasMetricsAlone?: boolean;
  /** Whether the program is known, but a build or a config that we cannot see decides if it has metrics here. */
  readonly mayLackMetrics?: boolean;
  /** For a proxy: the URL that it forwards to, and the only paths that it forwards. An empty list allows all paths. */
  readonly upstream?: Setting;
  readonly forwardedPaths?: readonly string[];
  /** The program's dialect, if it is certain. It describes the rest of the server's behaviour. */
  readonly dialect?: Dialect;
  /** Whether the program's series have a `namespace` label of their own. */
  readonly exportsNamespace?: boolean;
}

/** The modules of a prober. */
export interface Modules {
  readonly byDefault: string;
  /** Absent where the input does not show them. A guessed list may lack some. */
  readonly names?: Fact<readonly string[]>;
  /** Whether the names come from a Secret, so that no message may show them. */
  readonly isSecret?: boolean;
  /** Why the prober may have no config file, without which it exits. */
  readonly obstacle?: Obstacle;
}

export interface Demand {
  /** A `secret` is a token or key of the program's own. */
  readonly kind: 'password' | 'certificate' | 'secret';
  /** The setting that makes the server ask for it. */
  readonly by: string;
}

/** Something that keeps a container from serving metrics. */
interface Fault {
  /** The id of the rule under which the `listen` hop reports it. */
  readonly kind: 'process-exits' | 'token-not-mounted' | 'metrics-disabled' | 'dialect-guessed';
  readonly isKnown: boolean;
  readonly message: string;
  readonly choices: string;
  readonly at: Place;
  readonly remedy?: MaybeRemedy;
  readonly settle?: string;
}

/** Something that keeps us from telling whether a container has a fault. */
interface Doubt {
  /** With `unconfirmed`, nothing suggests a fault, and we only do not know how the program behaves. */
  readonly kind: 'unreadable' | 'unconfirmed';
  readonly isKnown: false;
  readonly reason: string;
  readonly settle?: string;
}

export type Obstacle = Fault | Doubt;

/** A server that its address setting turns off. */
export interface TurnedOff {
  readonly off: Setting;
  /** The position of the word at which the parser stopped, if that kept it from reading a metrics flag. */
  readonly cutBy?: number;
}

/** The result of reading one address setting. An obstacle here affects the whole process. */
export type Reading = Listener | TurnedOff | Obstacle;

export const STATE_DIALECT =
  'state how the container serves metrics in the annotation cdk8s-scrape/dialect on the workload, or in .cdk8s-scrape.yaml';

/** `settle` says what the user can do to make the settings readable. */
export function unreadable(reason: string, settle?: string): Obstacle {
  return { kind: 'unreadable', isKnown: false, reason, settle };
}

/** The obstacle where a parser may stop at a word that is not a flag, and leave a metrics flag unread. */
export function mayStopAt(process: Process, index: number, settle?: string): Obstacle {
  return unreadable(`container ${process.name} may stop reading flags at ${process.showWord(index)}`, settle);
}

export function exits(process: Process, at: Place, text: string, choices: string, remedy?: MaybeRemedy): Fault {
  const message = `container ${process.name} exits at start-up: ${text}`;
  return { kind: 'process-exits', isKnown: true, message, choices, at, remedy };
}

/** `is` shows the value that the setting has, and `example` is a value that turns the metrics on. */
export function switchedOff(process: Process, { name, at }: Setting, is: string, example: string): Fault {
  const message = `container ${process.name} serves no metrics, because ${name} is ${is}`;
  const choices = `set ${name}${name.startsWith('-') ? '=' : ' to '}${example}`;
  return { kind: 'metrics-disabled', isKnown: true, message, choices, at };
}

/** The same obstacle, as one that is only suspected. */
export function suspected(obstacle: Obstacle): Obstacle {
  return { ...obstacle, isKnown: false };
}
