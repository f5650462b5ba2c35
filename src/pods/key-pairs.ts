import { processExits } from '../check/hops/listen/rules';
import { type Outcome, suspect, unknown } from '../check/results/outcome';
import type { Flag } from '../kube/flags';
import { configText } from '../programs/config-files';
import type { WebhookPair } from '../programs/dialect';
import { isKnown, showPlaceholders } from '../util/placeholder';
import { exits } from './listener';
import { isAbsent, isReadOnly, type MountedFile, mountAt } from './mounts';
import type { Process } from './process';
import type { KnownProcess } from './running-programs';

/** Finds the certificate that a known program serves. */

/** With neither field, nothing says what it serves. */
interface CertificateReading {
  readonly certificate?: MountedFile;
  /** Why the program exits, or may exit, for want of the files. */
  readonly fault?: Outcome;
}

const SELF_SIGNED: CertificateReading = { certificate: { kind: 'unmounted' } };

export function readCertificate(known: KnownProcess): CertificateReading {
  const { process, program } = known;
  const expectsFiles = certificateFlag(known) || known.startUpNeeds?.requiredCertDir;
  if (!expectsFiles && program.defaultCertDir && !process.container.volumeMounts) return SELF_SIGNED;

  const paths = keyPairPaths(known);
  if (!paths) return program.signsByDefault && !mayFindOwnPair(known) ? SELF_SIGNED : {};
  if (!isKnown(paths.join(''))) return {};
  const [certificatePath, keyPath] = paths;
  const certificate = process.file(certificatePath);
  if (isAbsent(certificate)) return withoutFile(known, certificatePath, certificate);
  const key = process.file(keyPath);
  return isAbsent(key) ? withoutFile(known, keyPath, key) : { certificate };
}

function certificateFlag(known: KnownProcess): Flag | undefined {
  const { certFile, certDir } = known.program.flags;
  return known.flag(certFile) ?? known.flag(certDir);
}

/** The paths at which it looks for its certificate and its key. */
function keyPairPaths(known: KnownProcess): [string, string] | undefined {
  const { certFile, certName, keyFile, keyName } = known.program.flags;
  const directory = certificateDirectory(known);
  const inDirectory = (name: string) => directory && `${directory.replace(/\/$/, '')}/${name}`;
  const certificate = known.flagValue(certFile) || inDirectory(known.flagValue(certName) ?? 'tls.crt');
  const key = known.flagValue(keyFile) || inDirectory(known.flagValue(keyName) ?? 'tls.key');
  return certificate && key ? [certificate, key] : undefined;
}

function certificateDirectory(known: KnownProcess): string | undefined {
  const { program, statement, config, startUpNeeds } = known;
  const key = program.configFile?.certDirKey;
  const given = known.flagValue(program.flags.certDir) || (key && configText(config?.content, key));
  return given || (startUpNeeds?.requiredCertDir ?? statement?.certDir ?? program.defaultCertDir);
}

/** Whether the directory for the key pair that it signs may hold one already, which it would then serve. */
function mayFindOwnPair(known: KnownProcess): boolean {
  const directory = known.flagValue(known.program.writesKeyPair?.flag);
  return directory !== undefined && !mountAt(known.process, directory)?.volume?.emptyDir;
}

/** What the program does when no volume supplies one of the two files. */
function withoutFile(known: KnownProcess, path: string, file: MountedFile): CertificateReading {
  const { process, program } = known;
  if (program.signsWhenMissing) return { certificate: file };
  const text = `nothing is mounted at ${showPlaceholders(path)}`;
  if (known.startUpNeeds?.requiredCertDir) return { fault: exitForWantOfFile(known, text) };
  if (known.flagValue(program.flags.certFile)) {
    if (file.kind !== 'unmounted' || process.cluster.isComplete) return { fault: exitForWantOfFile(known, text) };
    return { fault: unknown(`${text}, so container ${process.name} exits unless its image has that file`) };
  }
  const flag = certificateFlag(known);
  if (!flag && !program.signsByDefault) return {};
  // Given an empty directory, some versions of a program exit, and others sign their own certificate.
  const fault = flag?.value ? unknown(`${text}, so container ${process.name} may exit`) : undefined;
  return { certificate: file, fault };
}

function exitForWantOfFile(known: KnownProcess, text: string): Outcome {
  const { process } = known;
  const flag = certificateFlag(known);
  const at = flag ? process.wordPlace(flag.index) : process.place('volumeMounts');
  return exits(process, { at }, text, "mount the certificate's Secret there").outcome;
}

/** Key pairs, other than a mounted metrics certificate, that a program must find or write before it serves. */

/** Why a program with no certificate cannot write the key pair that it signs. */
export function selfSigningFault(known: KnownProcess): Outcome | undefined {
  const { process, program, statement } = known;
  if (!program.writesKeyPair || known.flagValue(program.flags.certFile)) return undefined;
  const { flag: name, file } = program.writesKeyPair;
  const flag = known.flag(name);
  const fix = `pass --${name} with a directory on an emptyDir`;
  if (!flag) {
    if (!statement || !isReadOnly(process, '.')) return undefined;
    const reason = `container ${process.name} exits if it writes its own key pair, as an aggregated API server does`;
    return unknown(reason, fix);
  }
  const { value: directory = '' } = flag;
  const mayHavePair = process.file(`${directory}/${file}`).kind !== 'unmounted';
  if (!directory || !isKnown(directory) || mayHavePair || !isReadOnly(process, directory)) return undefined;
  return exits(process, process.setting(flag), `it cannot write its own key pair to ${directory}`, fix).outcome;
}

/** Another of its servers has no key pair. That rests on defaults which differ between releases, so it only warns. */
export function serverPairDoubt({ process, startUpNeeds }: KnownProcess): Outcome | undefined {
  const pair = startUpNeeds?.serverPair;
  if (!pair || pair.mayBeUnneeded) return undefined;
  const { directory, server, howToTurnOff } = pair;
  const doubt = (lack: string, volume: string) => {
    const text = `its ${server} ${lack} ${directory}`;
    const fix = `mount ${volume} there, or ${howToTurnOff}`;
    return suspect(processExits({ container: process.name, text, fix }), process.place('volumeMounts'));
  };
  if (!pair.isManaged) {
    return lacksPair(process, directory) ? doubt('finds no key pair in', "a certificate's Secret") : undefined;
  }
  const mustWrite = process.file(`${directory}/${pair.file}`).kind !== 'stored';
  return mustWrite && isReadOnly(process, directory) ? doubt('cannot write its key pair to', 'an emptyDir') : undefined;
}

/** Whether the program is sure to find no certificate for its webhooks. */
export function lacksWebhookPair(process: Process, { directory, isManaged }: WebhookPair): boolean {
  const { volume } = mountAt(process, directory) ?? {};
  if (isManaged) return !volume || !!volume.emptyDir;
  // Upstream manifests ship the Secret empty, for the program's own certificate management to fill.
  const store = process.stores.get('Secret', process.workload.namespace, volume?.secret?.secretName ?? '');
  return lacksPair(process, directory) || store?.keys.length === 0;
}

/** Whether a directory is sure to have no `tls.crt`. An init container may fill an emptyDir. */
function lacksPair(process: Process, directory: string): boolean {
  const path = `${directory}/tls.crt`;
  const isEmpty = mountAt(process, path)?.volume?.emptyDir && !process.workload.spec.initContainers?.length;
  return !!isEmpty || isAbsent(process.file(path));
}
