/** What Kueue needs in order to start, beside its metrics settings: cmd/kueue/main.go and pkg/visibility. */
import { KUEUE, servesVisibility } from '../../programs/dialects';
import { type Outcome, suspect } from '../outcome';
import { rules } from '../rules';
import { type ConfigFile, isKueues } from './config-file';
import type { Flags, Known } from './known';
import { exits, type Reading } from './listener';
import { isReadOnly, mountAt } from './mounts';
import type { Process } from './process';

const GATES = 'feature-gates';

export function managesCertificates(config: ConfigFile | undefined): boolean {
  return config?.internalCertManagement?.enable !== false;
}

/** The other servers of Kueue, JobSet or LeaderWorkerSet. */
export function kueueServers({ config }: Known, flag: Flags): { serves: string; address: string }[] {
  const health = flag('health-probe-bind-address')?.value ?? config?.health?.healthProbeBindAddress ?? ':8081';
  const hasVisibility = isKueues(config) && servesVisibility(flag(GATES)?.value, config?.featureGates);
  const visibility = flag('visibility-server-port')?.value ?? config?.visibilityServer?.bindPort ?? 8082;
  return [
    { serves: 'health probes', address: health },
    { serves: 'webhooks', address: `${config?.webhook?.port ?? 9443}` },
    { serves: 'profiles', address: config?.pprofBindAddress ?? '' },
    { serves: 'the visibility server', address: hasVisibility ? `${visibility}` : '' },
  ];
}

export function gateConflict({ process, config }: Known, flag: Flags): Reading | undefined {
  const gates = flag(GATES);
  if (!isKueues(config) || !gates?.value || !config?.featureGates) return undefined;
  const text = 'feature gates are set both by flag and in the config file';
  return exits(process, process.setting(gates), text, 'keep them in one place');
}

/** No setting shows what the visibility server does. That is a default, which differs between releases. */
export function visibilityDoubt({ process, config }: Known, flag: Flags): Outcome | undefined {
  // The first API version also fits releases that used another directory, or had no such server.
  const isRecent = isKueues(config) && !config?.apiVersion?.endsWith('/v1beta1');
  if (!isRecent || !servesVisibility(flag(GATES)?.value, config?.featureGates)) return undefined;

  const directory = KUEUE.visibilityDir;
  const doubt = (lack: string, volume: string) => {
    const text = `its visibility server ${lack} ${directory}`;
    const fix = `mount ${volume} there, or turn the feature gate VisibilityOnDemand off`;
    return suspect(rules.processExits({ container: process.name, text, fix }), process.place('volumeMounts'));
  };
  if (!managesCertificates(config)) {
    return lacksPair(process, directory) ? doubt('finds no key pair in', "a certificate's Secret") : undefined;
  }
  const hasOwnPair = process.file(`${directory}/apiserver.crt`).kind === 'stored';
  return isReadOnly(process, directory) && !hasOwnPair
    ? doubt('cannot write its key pair to', 'an emptyDir')
    : undefined;
}

/** Whether a directory is sure to have no `tls.crt`. An init container may fill an emptyDir. */
function lacksPair(process: Process, directory: string): boolean {
  const path = `${directory}/tls.crt`;
  const isEmpty = mountAt(process, path)?.volume?.emptyDir && !process.workload.spec.initContainers?.length;
  return !!isEmpty || ['unmounted', 'missing'].includes(process.file(path).kind);
}

/** Where Kueue looks for its webhook's certificate, if it is sure to find none there. */
export function missingWebhookCertificate(process: Process, config: ConfigFile | undefined): string | undefined {
  if (!isKueues(config)) return undefined;
  const directory = config?.webhook?.certDir ?? KUEUE.webhookCertDir;
  const { volume } = mountAt(process, directory) ?? {};
  if (managesCertificates(config)) return !volume || volume.emptyDir ? directory : undefined;
  // Upstream ships the Secret empty, for Kueue's own management to fill.
  const store = process.stores.get('Secret', process.workload.namespace, volume?.secret?.secretName ?? '');
  return lacksPair(process, directory) || store?.keys.length === 0 ? directory : undefined;
}
