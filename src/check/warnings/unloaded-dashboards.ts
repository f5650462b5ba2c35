/** Warns of a dashboard that no known Grafana loads. If no Grafana is known at all, labels and namespaces are not judged. */

import type { Cluster } from '../../cluster/cluster';
import type { Entry } from '../../cluster/entry';
import { type Place, place } from '../../cluster/place';
import { workloadsUsing } from '../../cluster/workloads';
import { USUAL_SIDECAR } from '../../collectors/profile';
import { unwrapped } from '../../grafana/dashboard';
import { objectId } from '../../kube/names';
import { requirementsOf, selects, showRequirements } from '../../kube/selector';
import { cached, gather, memoized, own } from '../../util/collections';
import { sameNamespace, some } from '../../util/maybe';
import { variableInField } from '../../util/placeholder';
import { isDeployedByOthers } from '../hops/match/deployed-by-others';
import type { Warning } from '../results/outcome';
import type { ClusterIndex } from '../scrape/cluster-index';
import { grafanasFor, hasLabel, isSearched, type KnownGrafana, loads, MAX_GRAFANAS } from './grafanas';
import { type DashboardFile, dashboardFilesIn, hasDashboardLabel } from './queries';
import { RULES } from './rules';

const OPENSHIFT_LABEL = 'console.openshift.io/dashboard';

export function unloadedDashboards(index: ClusterIndex): Warning[] {
  const { cluster } = index;
  // The part of a live cluster that was read may well lack the Grafana.
  if (cluster.live && !cluster.holdsAll(['Deployment', 'StatefulSet', 'Grafana', 'GrafanaDashboard'])) return [];
  const isUsed = usageIn(cluster);
  const takenIn = memoized((_: KnownGrafana) => new Map<string, DashboardFile>(), Infinity);
  const ofFiles = gather(dashboardFilesIn(index), (file) => {
    if (isUsed(file.entry) || own(file.entry.labels, OPENSHIFT_LABEL)) return undefined;
    const grafanas = grafanasFor(index, file.entry);
    const loading = grafanas.find((one) => loads(one, file.entry));
    const isMeant = loading || hasDashboardLabel(file.entry);
    const fault = (isMeant && fileFault(file)) || unfound(index, file.entry, grafanas);
    const found = fault ?? (loading && clashOf(file, loading, takenIn(loading)));
    return found ? [found] : undefined;
  });
  return [...ofFiles, ...unselectedByOperator(index)];
}

function warning(at: Place, message: string, fix: string): Warning {
  return { problem: RULES['dashboard-not-loaded'](message, fix), at };
}

/** Makes the test for a ConfigMap that a pod mounts or a GrafanaDashboard names, and that therefore needs no sidecar. */
function usageIn(cluster: Cluster): (configMap: Entry) => boolean {
  const referring = cluster.all('GrafanaDashboard');
  const named = new Set(
    referring.map(({ namespace, body }) => objectId('ConfigMap', namespace, body.spec?.configMapRef?.name ?? '')),
  );
  return ({ id, kind, namespace, name }) => named.has(id) || workloadsUsing(cluster, kind, namespace, name).length > 0;
}

function unfound(index: ClusterIndex, entry: Entry, grafanas: readonly KnownGrafana[]): Warning | undefined {
  if (isDeployedByOthers(index, entry) || some(grafanas, (one) => loads(one, entry)) !== false) return undefined;
  const closest = grafanas.find(({ sidecar }) => sidecar && hasLabel(sidecar, entry));
  const { title, sidecar } = closest ?? grafanas.find((one) => one.sidecar) ?? grafanas[0] ?? {};
  const at = place(entry, 'metadata', closest ? 'namespace' : 'labels');
  if (!sidecar) {
    // With no label, it may be for pods or a GrafanaDashboard that the input lacks.
    if (!title || !hasDashboardLabel(entry)) return undefined;
    const fix = 'turn on the sidecar for dashboards, mount the ConfigMap, or name it in a GrafanaDashboard';
    return warning(at, `${title} has no sidecar that loads dashboards from labelled ConfigMaps`, fix);
  }
  const searched = sidecar.namespaces?.join(' or ');
  if (closest)
    return warning(at, `${title} looks for dashboards only in ${searched}`, `move the ConfigMap to ${searched}`);
  const label = `${sidecar.label}: "${sidecar.value ?? USUAL_SIDECAR.value}"`;
  const move = isSearched(sidecar, entry) === false ? `, and move the ConfigMap to ${searched}` : '';
  const wanted = sidecar.value ? label : sidecar.label;
  return warning(at, `${title} loads only the ConfigMaps with the label ${wanted}`, `set the label ${label}${move}`);
}

/** grafana/grafana reads only the files that end in `.json`, and needs a title at the top of each. */
function fileFault({ entry, key, json }: DashboardFile): Warning | undefined {
  const at = place(entry, 'data', key);
  if (!json) return warning(at, `${key} is not a valid JSON object, so Grafana skips it`, 'correct the JSON');
  if (!key.endsWith('.json'))
    return warning(at, `Grafana skips ${key}, because its name does not end in .json`, 'rename the key');
  if (unwrapped(json) === json) return undefined;
  const message = `${key} has the dashboard inside a field "dashboard", as Grafana's API returns it, so Grafana skips the file`;
  return warning(at, message, 'keep only the value of that field');
}

/** `taken` holds the file names and uids of the dashboards that this Grafana has loaded so far. */
function clashOf(file: DashboardFile, grafana: KnownGrafana, taken: Map<string, DashboardFile>): Warning | undefined {
  const { entry, key, text, json } = file;
  const folder = Object.entries(entry.annotations).find(([name]) => /folder|directory/i.test(name))?.[1];
  const namesake = cached(taken, `file ${folder} ${grafana.renamesFiles && entry.id} ${key}`, () => file);
  const at = place(entry, 'data', key);
  if (namesake !== file) {
    const message = `${namesake.entry.id} has a key ${key} too, and ${grafana.title} writes both to one file`;
    return namesake.text === text ? undefined : warning(at, message, 'rename one of the keys');
  }
  const twin = typeof json?.uid === 'string' && json.uid ? cached(taken, `uid ${json.uid}`, () => file) : file;
  const message = `${key} has the same uid as ${twin.key} of ${twin.entry.id}, so ${grafana.title} loads only one of the two`;
  return twin === file ? undefined : warning(at, message, 'give one of the dashboards another uid');
}

/** grafana/grafana-operator, controllers/controller_shared.go. */
function unselectedByOperator(index: ClusterIndex): Warning[] {
  const { cluster } = index;
  const instances = cluster.all('Grafana');
  if (instances.length ? instances.length > MAX_GRAFANAS : !cluster.holdsAll(['Grafana'])) return [];
  return gather(cluster.all('GrafanaDashboard'), (entry) => {
    const { instanceSelector, allowCrossNamespaceImport } = entry.body.spec ?? {};
    if (isDeployedByOthers(index, entry) || variableInField([instanceSelector, entry.namespace])) return undefined;
    const wanted = showRequirements(requirementsOf(instanceSelector));
    const selected = instances.filter((one) => selects(instanceSelector, one));
    const [first] = selected;
    const at = place(entry, 'spec', 'instanceSelector');
    if (!first) {
      const fix = instances[0] ? `select the labels of ${instances[0].id}` : 'add a Grafana object with those labels';
      return [warning(at, `no Grafana in the input matches the instanceSelector ${wanted}`, fix)];
    }
    if (allowCrossNamespaceImport || some(selected, (one) => sameNamespace(one.namespace, entry.namespace)) !== false)
      return undefined;
    const fix = `move the dashboard to ${first.namespace}, or set allowCrossNamespaceImport: true`;
    return [warning(at, `${first.id} is in another namespace, so the operator does not give it this dashboard`, fix)];
  });
}
