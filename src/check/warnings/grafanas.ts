/** The Grafanas that a check knows of, and which ConfigMaps each of them loads. */

import type { Entry } from '../../cluster/entry';
import type { Workload } from '../../cluster/workloads';
import type { DashboardSidecar } from '../../collectors/profile';
import { allContainers } from '../../kube/containers';
import type { Container } from '../../kube/core-shapes';
import { Process } from '../../pods/process';
import { repositoryOf } from '../../programs/images';
import { cached, gather, own, unique } from '../../util/collections';
import { both, type Maybe, sameNamespace, some } from '../../util/maybe';
import { isKnown, variableInField } from '../../util/placeholder';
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

const grafanasIn = perIndex((index) => {
  const { cluster, workloads } = index;
  const found = workloads.map((workload) => ({ workload, grafanas: grafanasOf(index, workload) }));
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
function grafanasOf(index: ClusterIndex, workload: Workload): KnownGrafana[] {
  const { id: title, spec } = workload;
  const containers = allContainers(spec);
  const sidecars = gather(containers, (container) => dashboardSidecarIn(index, workload, container));
  const isGrafana = ({ image = '' }: Container) => GRAFANA_IMAGE.test(repositoryOf(image));
  if (sidecars.length || !containers.some(isGrafana)) return sidecars;
  // A sidecar with a LABEL loads something else, such as data sources. Any other container may load dashboards.
  return [{ title, isOpaque: spec.containers?.some((one) => !isGrafana(one) && !setsLabel(one)) }];
}

const setsLabel = ({ env }: Container) => !!env?.some(({ name }) => name === 'LABEL');

/** kiwigrid/k8s-sidecar is set up by its variables. It may also run as an init container. */
function dashboardSidecarIn({ cluster, stores }: ClusterIndex, workload: Workload, container: Container) {
  if (!setsLabel(container) && !container.envFrom) return undefined;
  const { env } = new Process(cluster, stores, workload, container, () => false);
  const settingOf = (name: string) => env.values.get(name) || undefined;
  const [label, folder, value, searched] = ['LABEL', 'FOLDER', 'LABEL_VALUE', 'NAMESPACE'].map(settingOf);
  if (!label || !folder || !/dashboard/i.test(`${container.name} ${label} ${folder}`)) return undefined;
  const namespaces = searched === 'ALL' ? undefined : (searched?.split(',') ?? [workload.namespace]);
  const isOpaque = env.isOpen || [label, value, searched].some((one = '') => !isKnown(one) || variableInField(one));
  const renamesFiles = !!settingOf('UNIQUE_FILENAMES');
  return [{ title: workload.id, sidecar: { label, value, namespaces }, isOpaque, renamesFiles }];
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
