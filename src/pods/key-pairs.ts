/** The key pairs that a program must find or write before it serves, for its metrics and for its other servers. */

import { absolutePath } from '../kube/containers';
import type { Flag } from '../kube/flags';
import { configText } from '../programs/config-files';
import type { WebhookPair } from '../programs/dialect';
import { isKnown, showPlaceholders } from '../util/placeholder';
import { exits, type Listener, type Obstacle, suspected, unreadable } from './listener';
import { mountAt, type Process } from './process';
import type { RunningDialect } from './running-program';

/** A server's certificate, and why the program exits, or may exit, if the files are missing. */
type CertificateReading = Pick<Listener, 'certificate' | 'obstacle'>;

const SELF_SIGNED: CertificateReading = { certificate: { kind: 'unmounted' } };

/** The result is empty where nothing says which certificate the server has. */
export function readCertificate(running: RunningDialect): CertificateReading {
  const { process, dialect, flagValue } = running;
  const { certFile, certDir } = dialect.flags;
  const flag = running.flag(certFile) ?? running.flag(certDir);
  const expectsFiles = flag || running.startUpNeeds?.requiredCertDir;
  if (!expectsFiles && dialect.defaultCertDir && !process.container.volumeMounts) return SELF_SIGNED;

  const [certificatePath, keyPath] = keyPairPaths(running);
  if (!certificatePath || !keyPath) {
    // If the directory for a self-signed pair already contains a pair, the program serves that pair instead.
    const directory = flagValue(dialect.writesKeyPair?.flag);
    const mayFindPair = directory !== undefined && !mountAt(process, directory)?.volume?.emptyDir;
    return dialect.signsByDefault && !mayFindPair ? SELF_SIGNED : {};
  }
  if (!isKnown(certificatePath + keyPath)) return {};
  const absent = [certificatePath, keyPath].find((path) => !process.suppliedFile(path));
  return absent ? withoutFile(running, absent, flag) : { certificate: process.file(certificatePath) };
}

/** The paths at which the program looks for its certificate and its key. */
function keyPairPaths({ dialect, statement, config, startUpNeeds, flagValue }: RunningDialect) {
  const { flags, configFile, defaultCertDir } = dialect;
  const given = flagValue(flags.certDir) || (configFile && configText(config?.content, configFile.certDirKey));
  const directory = given || (startUpNeeds?.requiredCertDir ?? statement?.certDir ?? defaultCertDir);
  const inDirectory = (name: string) => directory && `${directory.replace(/\/$/, '')}/${name}`;
  return [
    flagValue(flags.certFile) || inDirectory(flagValue(flags.certName) ?? 'tls.crt'),
    flagValue(flags.keyFile) || inDirectory(flagValue(flags.keyName) ?? 'tls.key'),
  ];
}

/** What the program does when no volume supplies one of the files. `flag` names the certificate or its directory. */
function withoutFile(running: RunningDialect, path: string, flag: Flag | undefined): CertificateReading {
  const { process, dialect } = running;
  const file = process.file(path);
  if (dialect.signsWhenMissing) return { certificate: file };
  const text = `nothing is mounted at ${showPlaceholders(path)}`;
  const isNamed = running.flagValue(dialect.flags.certFile);
  const mayBeInImage = file.kind === 'unmounted' && !process.cluster.isComplete;
  if (running.startUpNeeds?.requiredCertDir || (isNamed && !mayBeInImage)) {
    const at = flag ? process.wordPlace(flag.index) : process.place('volumeMounts');
    return { obstacle: exits(process, at, text, "mount the certificate's Secret there") };
  }
  if (isNamed)
    return { obstacle: unreadable(`${text}, so container ${process.name} exits unless its image has that file`) };
  if (!flag && !dialect.signsByDefault) return {};
  // Given an empty directory, some versions of a program exit, and others sign their own certificate.
  const obstacle = flag?.value ? unreadable(`${text}, so container ${process.name} may exit`) : undefined;
  return { certificate: file, obstacle };
}

/** Why a program with no certificate cannot write the key pair that it signs. */
export function selfSigningObstacle(running: RunningDialect): Obstacle | undefined {
  const { process, dialect, statement } = running;
  if (!dialect.writesKeyPair || running.flagValue(dialect.flags.certFile)) return undefined;
  const { flag: name, file } = dialect.writesKeyPair;
  const flag = running.flag(name);
  const fix = `pass --${name} with a directory on an emptyDir`;
  if (!flag) {
    const reason = `container ${process.name} has a read-only working directory, so it exits if it writes a self-signed certificate there, as an aggregated API server does`;
    return statement && isReadOnly(process, '.') ? unreadable(reason, fix) : undefined;
  }
  const { value: directory, at } = process.setting(flag);
  const mayHavePair = process.file(`${directory}/${file}`).kind !== 'unmounted';
  if (!directory || !isKnown(directory) || mayHavePair || !isReadOnly(process, directory)) return undefined;
  return exits(process, at, `it cannot write its self-signed certificate to ${directory}`, fix);
}

/** Another server of the program may lack its key pair. The defaults differ between releases, so this only warns. */
export function serverPairDoubt({ process, startUpNeeds }: RunningDialect): Obstacle | undefined {
  const pair = startUpNeeds?.serverPair;
  if (!pair || pair.mayBeUnneeded) return undefined;
  const { directory, file, isManaged, server, howToTurnOff } = pair;
  const doubt = (lack: string, volume: string) => {
    const fix = `mount ${volume} there, or ${howToTurnOff}`;
    return suspected(exits(process, process.place('volumeMounts'), `its ${server} ${lack} ${directory}`, fix));
  };
  if (!isManaged)
    return lacksPair(process, directory) ? doubt('finds no key pair in', "a certificate's Secret") : undefined;
  const mustWrite = process.file(`${directory}/${file}`).kind !== 'stored';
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
  return !!isEmpty || !process.suppliedFile(path);
}

/** Whether the container is sure not to be able to write in a directory. */
function isReadOnly(process: Process, directory: string): boolean {
  const found = mountAt(process, absolutePath(process.container, directory));
  if (!found) return !!process.container.securityContext?.readOnlyRootFilesystem;
  const { secret, configMap, projected } = found.volume ?? {};
  return !!(found.mount.readOnly || secret || configMap || projected);
}
