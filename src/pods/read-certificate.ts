/** Finds the certificate that a known program serves. */

import { type Outcome, unknown } from '../check/results/outcome';
import type { Flag } from '../kube/flags';
import { configText } from '../programs/config-format';
import { isKnown, showPlaceholders } from '../util/placeholder';
import type { KnownProcess } from './known-process';
import { exits } from './listener';
import { isAbsent, type MountedFile, mountAt } from './mounts';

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
