/** Finds the certificate that a known program serves. */

import { COMPONENT_CERT_DIR_FLAG, DIALECTS, KUEUE } from '../../programs/dialects';
import { isKnown, showPlaceholders } from '../../util/placeholder';
import { fail, type Outcome, unknown } from '../outcome';
import { rules } from '../rules';
import { isKueues } from './config-file';
import type { Flags, Known } from './known';
import { managesCertificates } from './kueue';
import { type MountedFile, mountAt } from './mounts';

/** With neither field, nothing says what it serves. */
interface ServedCertificate {
  readonly certificate?: MountedFile;
  /** Why the program exits, or may, for want of the files. */
  readonly certificateFault?: Outcome;
}

const SELF_SIGNED: ServedCertificate = { certificate: { kind: 'unmounted' } };

export function certificateOf({ process, dialect, statement, config }: Known, flag: Flags): ServedCertificate {
  const { certDir, certFile, certName, keyFile, keyName } = dialect.flags;
  const given = flag(certFile) ?? flag(certDir);
  // Kueue then insists on a directory of its own. JobSet takes one from its config file.
  const isOwnManaged = isKueues(config) && !managesCertificates(config);
  const configured = dialect === DIALECTS.kueue ? config?.metrics?.certDir : undefined;
  const directory =
    flag(certDir)?.value ||
    configured ||
    (isOwnManaged ? KUEUE.certDir : (statement?.certDir ?? dialect.defaultCertDir));
  if (!given && !isOwnManaged && dialect.defaultCertDir && !process.container.volumeMounts) return SELF_SIGNED;
  const inDirectory = (name: string) => directory && `${directory.replace(/\/$/, '')}/${name}`;
  const mayHoldPair = (own?: string) => own !== undefined && !mountAt(process, own)?.volume?.emptyDir;
  const paths = [
    flag(certFile)?.value || inDirectory(flag(certName)?.value ?? 'tls.crt'),
    flag(keyFile)?.value || inDirectory(flag(keyName)?.value ?? 'tls.key'),
  ];
  // With no files named, the programs that we know sign their own; a directory of its own may hold anything.
  if (!paths[0] || !paths[1])
    return dialect.parser && !mayHoldPair(flag(COMPONENT_CERT_DIR_FLAG)?.value) ? SELF_SIGNED : {};
  if (!isKnown(paths.join(''))) return {};

  const files = paths.map((path) => process.file(path as string));
  const absent = files.findIndex(({ kind }) => kind === 'unmounted' || kind === 'missing');
  if (absent < 0) return { certificate: files[0] };
  const text = `nothing is mounted at ${showPlaceholders(paths[absent] as string)}`;
  const certificate = files[absent];
  if (dialect.signsWhenMissing) return { certificate };
  if (isOwnManaged || flag(certFile)?.value) {
    const at = given ? process.wordPlace(given.index) : process.place('volumeMounts');
    if (certificate?.kind === 'unmounted' && !isOwnManaged && !process.cluster.isComplete) {
      return {
        certificateFault: unknown(`${text}, so container ${process.name} exits unless its image has that file`),
      };
    }
    return {
      certificateFault: fail(
        rules.processExits({ container: process.name, text, fix: "mount the certificate's Secret there" }),
        at,
      ),
    };
  }
  if (!dialect.parser && !given) return {};
  // Some versions of the scaffold exit here, and others fall back to a self-signed certificate.
  return {
    certificate,
    certificateFault: given?.value ? unknown(`${text}, so container ${process.name} may exit`) : undefined,
  };
}
