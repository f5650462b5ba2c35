/** Key pairs, other than a mounted metrics certificate, that a program must find or write before it serves. */

import { processExits } from '../check/hops/listen/rules';
import { type Outcome, suspect, unknown } from '../check/results/outcome';
import type { WebhookPair } from '../programs/config-format';
import { isKnown } from '../util/placeholder';
import type { KnownProcess } from './known-process';
import { exits } from './listener';
import { isAbsent, isReadOnly, mountAt } from './mounts';
import type { Process } from './process';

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
