import type { Flag } from '../kube/flags';
import { configText } from '../programs/config-files';
import type { WebhookPair } from '../programs/dialect';
import { isKnown, showPlaceholders } from '../util/placeholder';
import { exits, type Obstacle, suspected, unreadable } from './listener';
import { isAbsent, isReadOnly, type MountedFile, mountAt } from './mounts';
import type { Process } from './process';
import type { DialectCommand } from './running-programs';

/** The key pairs that a program must find or write before it serves: that of its metrics, and those of its other servers. */

/** With neither field, nothing says what it serves. */
interface CertificateReading {
  readonly certificate?: MountedFile;
  /** Why the program exits, or may exit, for want of the files. */
  readonly obstacle?: Obstacle;
}

const SELF_SIGNED: CertificateReading = { certificate: { kind: 'unmounted' } };

export function readCertificate(command: DialectCommand): CertificateReading {
  const { process, dialect } = command;
  const expectsFiles = certificateFlag(command) || command.startUpNeeds?.requiredCertDir;
  if (!expectsFiles && dialect.defaultCertDir && !process.container.volumeMounts) return SELF_SIGNED;

  const paths = keyPairPaths(command);
  if (!paths) return dialect.signsByDefault && !mayFindOwnPair(command) ? SELF_SIGNED : {};
  if (!isKnown(paths.join(''))) return {};
  const [certificatePath, keyPath] = paths;
  const certificate = process.file(certificatePath);
  if (isAbsent(certificate)) return withoutFile(command, certificatePath, certificate);
  const key = process.file(keyPath);
  return isAbsent(key) ? withoutFile(command, keyPath, key) : { certificate };
}

function certificateFlag(command: DialectCommand): Flag | undefined {
  const { certFile, certDir } = command.dialect.flags;
  return command.flag(certFile) ?? command.flag(certDir);
}

/** The paths at which it looks for its certificate and its key. */
function keyPairPaths(command: DialectCommand): [string, string] | undefined {
  const { certFile, certName, keyFile, keyName } = command.dialect.flags;
  const directory = certificateDirectory(command);
  const inDirectory = (name: string) => directory && `${directory.replace(/\/$/, '')}/${name}`;
  const certificate = command.flagValue(certFile) || inDirectory(command.flagValue(certName) ?? 'tls.crt');
  const key = command.flagValue(keyFile) || inDirectory(command.flagValue(keyName) ?? 'tls.key');
  return certificate && key ? [certificate, key] : undefined;
}

function certificateDirectory(command: DialectCommand): string | undefined {
  const { dialect, statement, config, startUpNeeds } = command;
  const key = dialect.configFile?.certDirKey;
  const given = command.flagValue(dialect.flags.certDir) || (key && configText(config?.content, key));
  return given || (startUpNeeds?.requiredCertDir ?? statement?.certDir ?? dialect.defaultCertDir);
}

/** Whether the directory for the key pair that it signs may hold one already, which it would then serve. */
function mayFindOwnPair(command: DialectCommand): boolean {
  const directory = command.flagValue(command.dialect.writesKeyPair?.flag);
  return directory !== undefined && !mountAt(command.process, directory)?.volume?.emptyDir;
}

/** What the program does when no volume supplies one of the two files. */
function withoutFile(command: DialectCommand, path: string, file: MountedFile): CertificateReading {
  const { process, dialect } = command;
  if (dialect.signsWhenMissing) return { certificate: file };
  const text = `nothing is mounted at ${showPlaceholders(path)}`;
  if (command.startUpNeeds?.requiredCertDir) return { obstacle: exitForWantOfFile(command, text) };
  if (command.flagValue(dialect.flags.certFile)) {
    if (file.kind !== 'unmounted' || process.cluster.isComplete) return { obstacle: exitForWantOfFile(command, text) };
    return { obstacle: unreadable(`${text}, so container ${process.name} exits unless its image has that file`) };
  }
  const flag = certificateFlag(command);
  if (!flag && !dialect.signsByDefault) return {};
  // Given an empty directory, some versions of a program exit, and others sign their own certificate.
  const obstacle = flag?.value ? unreadable(`${text}, so container ${process.name} may exit`) : undefined;
  return { certificate: file, obstacle };
}

function exitForWantOfFile(command: DialectCommand, text: string): Obstacle {
  const { process } = command;
  const flag = certificateFlag(command);
  const at = flag ? process.wordPlace(flag.index) : process.place('volumeMounts');
  return exits(process, { at }, text, "mount the certificate's Secret there");
}

/** Why a program with no certificate cannot write the key pair that it signs. */
export function selfSigningObstacle(command: DialectCommand): Obstacle | undefined {
  const { process, dialect, statement } = command;
  if (!dialect.writesKeyPair || command.flagValue(dialect.flags.certFile)) return undefined;
  const { flag: name, file } = dialect.writesKeyPair;
  const flag = command.flag(name);
  const fix = `pass --${name} with a directory on an emptyDir`;
  if (!flag) {
    if (!statement || !isReadOnly(process, '.')) return undefined;
    const reason = `container ${process.name} exits if it writes its own key pair, as an aggregated API server does`;
    return unreadable(reason, fix);
  }
  const { value: directory = '' } = flag;
  const mayHavePair = process.file(`${directory}/${file}`).kind !== 'unmounted';
  if (!directory || !isKnown(directory) || mayHavePair || !isReadOnly(process, directory)) return undefined;
  return exits(process, process.setting(flag), `it cannot write its own key pair to ${directory}`, fix);
}

/** Another of its servers has no key pair. That rests on defaults which differ between releases, so it only warns. */
export function serverPairDoubt({ process, startUpNeeds }: DialectCommand): Obstacle | undefined {
  const pair = startUpNeeds?.serverPair;
  if (!pair || pair.mayBeUnneeded) return undefined;
  const { directory, server, howToTurnOff } = pair;
  const doubt = (lack: string, volume: string) => {
    const text = `its ${server} ${lack} ${directory}`;
    const fix = `mount ${volume} there, or ${howToTurnOff}`;
    return suspected(exits(process, { at: process.place('volumeMounts') }, text, fix));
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
