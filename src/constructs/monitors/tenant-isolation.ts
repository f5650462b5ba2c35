/** A collector scrapes every monitor that it selects, with that monitor's token, whoever it was written for. */

import type { CollectorProfile } from '../../collectors/profile';
import { profileOfCollector } from '../../collectors/stacks/collector';
import type { Labels } from '../../kube/core-shapes';
import { LabelIndex, meetsAll, requirementsOf } from '../../kube/selector';
import { cached, gather } from '../../util/collections';
import type { ServedEndpoint } from '../endpoints/served-endpoint';
import { whenFinished } from '../objects/finished-app';
import { misuse } from '../props/misuse';
import { Monitor } from './monitor';

/** One of a `TenantMonitor`'s objects, and whose series it keeps. */
interface TenantShare {
  readonly monitor: Monitor;
  readonly namespaces: readonly string[];
}

/** What the tenants' monitors give one collector. */
interface Audience {
  readonly profile: CollectorProfile;
  readonly first: Monitor;
  readonly namespaces: Set<string>;
  readonly endpoints: Set<ServedEndpoint>;
}

function endpointsOf({ _content }: Monitor): ServedEndpoint[] {
  return _content.connections.map(({ endpoint }) => endpoint);
}

function audiencesOf(shares: readonly TenantShare[]): Iterable<Audience> {
  const audiences = new Map<string, Audience>();
  for (const { monitor, namespaces } of shares) {
    for (const profile of monitor.collectors.map(profileOfCollector)) {
      const create = (): Audience => ({ profile, first: monitor, namespaces: new Set(), endpoints: new Set() });
      const audience = cached(audiences, profile.id, create);
      for (const namespace of namespaces) audience.namespaces.add(namespace);
      for (const endpoint of endpointsOf(monitor)) audience.endpoints.add(endpoint);
    }
  }
  return audiences.values();
}

/** Has synthesis throw if a tenant's collector selects a monitor that would give it other tenants' series. */
export const keepTenantsApart = whenFinished<TenantShare>((root, shares) => {
  const monitors = root.node.findAll().filter((one) => one instanceof Monitor);
  const labels = new Map<Monitor, Labels>(monitors.map((one) => [one, one.metadata.toJson().labels ?? {}]));
  const labelsOf = (monitor: Monitor) => labels.get(monitor) ?? {};
  const index = new LabelIndex(monitors, labelsOf);
  const kept = new Map(shares.map(({ monitor, namespaces }) => [monitor, namespaces]));
  const idsOf = new Map(monitors.map((one) => [one, new Set(one.collectors.map(({ id }) => id))]));

  for (const { profile, first, namespaces, endpoints } of audiencesOf(shares)) {
    const selected = gather(Object.entries(profile.reads), ([kind, { objects }]) => {
      const requirements = requirementsOf(objects);
      const isSelected = (one: Monitor) =>
        one._content.connections[0].kind.id === kind && meetsAll(requirements, labelsOf(one));
      return index.candidates(requirements).filter(isSelected);
    });
    const givesMore = (one: Monitor) =>
      kept.get(one)?.some((namespace) => !namespaces.has(namespace)) ??
      endpointsOf(one).some((endpoint) => endpoints.has(endpoint));
    const other = selected.find((one) => !idsOf.get(one)?.has(profile.id) && givesMore(one));
    if (!other) continue;
    throw misuse(
      first,
      `its collector ${profile.id} also selects ${other.kind} ${other.name}, and would store the series of ${kept.get(other)?.join(', ') ?? 'every tenant'}; give that collector monitorLabels that only its own monitors have, and install it with that selector`,
    );
  }
});
