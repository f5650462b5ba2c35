/** The Grafanas that a check knows of, and which ConfigMaps each of them loads. */

import type { Entry } from '../../cluster/entry';
import type { Workload } from '../../cluster/workloads';
import type { DashboardSidecar } from '../../collectors/profile';
import { allContainers } from '../../kube/containers';
import type { Container } from '../../kube/core-shapes';
import { repositoryOf } from '../../programs/images';
import { cached, gather, own, unique } from '../../util/collections';
import { both, type Maybe, sameNamespace, some } from '../../util/maybe';
import { variableInField } from '../../util/placeholder';
import { type ClusterIndex, perIndex } from '../scrape/cluster-index';
import type { KnownCollector } from '../scrape/collectors';
import { collectorsOfMonitors } from './unselected-rules';

export interface KnownGrafana {
  /** How messages name it. */
  readonly title: string;
  readonly sidecar?: DashboardSidecar;
  /** Set where it may load any ConfigMap, in a way that we cannot read. */
  readonly isOpaque?: boolean;
  /** Set where its sidecar keeps the files of different ConfigMaps apart. */
  readonly renamesFiles?: boolean;
}

/** Each dashboard is tried on each Grafana, so past this many Grafanas and stacks none counts as known. */
export const MAX_GRAFANAS = 200;
/** A release that is not rendered, and that names one of these, may install a Grafana with any settings. */
const BRINGS_GRAFANA = /grafana|prometheus-stack|k8s-stack|rancher-monitoring/i;
const GRAFANA_IMAGE = /^(mirrored-grafana-)?grafana(-oss|-enterprise)?$/;

/** The Grafanas of the input, and those that come with the stacks which the dashboard may be meant for. */
export function grafanasFor(index: ClusterIndex, entry: Entry): KnownGrafana[] {
  const { cluster, collectors } = index;
  const { installed, ofStack } = grafanasIn(index);
  const declared = collectors.declaredBy(entry);
  const beside = collectorsOfMonitors(index).get(entry.namespace) ?? new Set();
  const count = installed.length + (declared.length || beside.size + collectors.everyone.length);
  if (count > MAX_GRAFANAS) return [];
  if (cluster.isComplete) return installed;
  return [...installed, ...gather(declared.length ? declared : unique([...beside, ...collectors.everyone]), ofStack)];
}

const grafanasIn = perIndex(({ cluster, workloads }) => {
  const found = workloads.map((workload) => ({ workload, grafanas: grafanasOf(workload) }));
  const namespaces = new Set(gather(found, ({ workload, grafanas }) => grafanas.map(() => workload.namespace)));
  const operated = cluster.all('Grafana').map(({ id, body }) => ({
    title: id,
    isOpaque: /"(LABEL|configMap)"/.test(JSON.stringify(body.spec?.deployment ?? {})),
  }));
  const unrendered = cluster.releases.filter(({ entry }) =>
    BRINGS_GRAFANA.test(JSON.stringify([entry.name, entry.body])),
  );
  const released = unrendered.map(({ entry }) => ({ title: entry.id, isOpaque: true }));
  const byId = new Map<string, KnownGrafana[]>();
  // A preset assumes its chart's default settings, so it gives way to a Grafana in the stack's namespace.
  const ofStack = ({ id, grafana, account }: KnownCollector) =>
    cached(byId, id, () =>
      grafana && !namespaces.has(account.namespace) ? [{ title: `the Grafana that comes with ${id}`, ...grafana }] : [],
    );
  return {
    installed: [...gather(found, ({ grafanas }) => grafanas), ...operated, ...released] as KnownGrafana[],
    ofStack,
  };
});

/** One for each sidecar of dashboards in the pods, or one with no sidecar if they only run Grafana. */
function grafanasOf({ id: title, namespace, spec }: Workload): KnownGrafana[] {
  const containers = allContainers(spec);
  const sidecars = gather(containers, (container) => {
    const [label, folder] = [settingOf(container, 'LABEL'), settingOf(container, 'FOLDER')];
    if (!label || !folder || !/dashboard/i.test(`${container.name} ${label} ${folder}`)) return undefined;
    const [value, searched] = [settingOf(container, 'LABEL_VALUE'), settingOf(container, 'NAMESPACE')];
    const sidecar = {
      label,
      value,
      namespaces: searched === 'ALL' ? undefined : (searched?.split(',') ?? [namespace]),
    };
    const isOpaque = !!variableInField([label, value, searched]) || !!container.envFrom?.length;
    return [{ title, sidecar, isOpaque, renamesFiles: !!settingOf(container, 'UNIQUE_FILENAMES') }];
  });
  const isGrafana = ({ image = '' }: Container) => GRAFANA_IMAGE.test(repositoryOf(image));
  if (sidecars.length || !containers.some(isGrafana)) return sidecars;
  return [{ title, isOpaque: spec.containers?.some((one) => !isGrafana(one) && !settingOf(one, 'LABEL')) }];
}

/** A value that comes from elsewhere is given as a variable. */
function settingOf({ env }: Container, name: string): string | undefined {
  const given = env?.findLast((one) => one.name === name);
  return given?.valueFrom ? `$(${name})` : given?.value || undefined;
}

export function loads({ sidecar, isOpaque }: KnownGrafana, entry: Entry): Maybe {
  if (isOpaque) return undefined;
  return !!sidecar && both(hasLabel(sidecar, entry), isSearched(sidecar, entry));
}

export function hasLabel({ label, value }: DashboardSidecar, { labels }: Entry): Maybe {
  const actual = own(labels, label);
  return variableInField(actual) ? undefined : actual !== undefined && actual === (value ?? actual);
}

export function isSearched({ namespaces }: DashboardSidecar, { namespace }: Entry): Maybe {
  if (!namespaces) return true;
  return variableInField(namespace) ? undefined : some(namespaces, (one) => sameNamespace(one, namespace));
}
