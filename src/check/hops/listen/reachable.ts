import { isEveryInterface, isLoopback, joinHostPort } from '../../../kube/address';
import { POD_IP, showPlaceholders } from '../../../util/placeholder';
import type { ClusterIndex } from '../../cluster-index';
import { exits, type Listener } from '../../listeners/listener';
import { fail, type Outcome, PASS, suspect, unknown } from '../../outcome';
import { rules } from '../../rules';

/** Whether the host that a server binds can be reached from outside its pod. */
export function reachable({ relays }: ClusterIndex, listener: Listener): Outcome {
  const { process, host, port, setting, hostSetting, hasGoMetrics } = listener;
  if (isEveryInterface(host) || host === POD_IP) return PASS;
  if (host === '*' && hasGoMetrics) {
    return exits(process, hostSetting ?? setting, 'Go looks the host * up in DNS', `use the address :${port}`).outcome;
  }
  if (!isLoopback(host)) {
    return unknown(`container ${process.name} binds ${showPlaceholders(host)}, which may not be the pod's address`);
  }
  const address = joinHostPort(host, port);
  const relay = process.workload.spec.hostNetwork ? relays.on(port) : undefined;
  if (relay)
    return unknown(`container ${process.name} binds ${address}, and ${relay.id} may relay the node's port to it`);

  const isDefault = listener.certainty === 'default' && !hostSetting;
  const problem = rules.loopbackBind({ container: process.name, address, isDefault, change: openingChange(listener) });
  const { at } = hostSetting ?? setting;
  return isDefault || listener.isHostDoubtful ? suspect(problem, at) : fail(problem, at);
}

/** Some programs refuse an address with no host, so only one that is known to take it is told to use that. */
function openingChange({ host, port, setting, hostSetting, hasGoMetrics, loopbackFix }: Listener): string {
  if (loopbackFix) return loopbackFix;
  const { name, value } = hostSetting ?? setting;
  const [closed, open] = hostSetting
    ? [host, '0.0.0.0']
    : [joinHostPort(host, port), `${hasGoMetrics ? '' : '0.0.0.0'}:${port}`];
  const opened = value.includes(closed) ? value.replace(closed, open) : open;
  return name.startsWith('-') ? `pass ${name}=${opened}` : `set ${name} to ${opened}`;
}
