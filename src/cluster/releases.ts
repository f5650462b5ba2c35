/** Objects from which a controller deploys a chart or a folder, and whether the input holds what they deploy. */

import { digest, objectId } from '../kube/names';
import { gather, isRecord, own } from '../util/collections';
import { valueAt } from '../util/path';
import { conform, type Shaped } from '../util/shape';
import type { Entry } from './entry';
import { isTemplated } from './object-kinds';

/** The kinds that deploy something, and those that say where it comes from, by their API group. */
export const RELEASE_KINDS: Readonly<Record<string, readonly string[]>> = {
  'helm.toolkit.fluxcd.io': ['HelmRelease'],
  'kustomize.toolkit.fluxcd.io': ['Kustomization'],
  'source.toolkit.fluxcd.io': ['HelmRepository', 'OCIRepository', 'GitRepository'],
  'helm.cattle.io': ['HelmChart'],
  'argoproj.io': ['Application', 'ApplicationSet'],
};

/** One chart or folder that an object deploys. An ApplicationSet has neither. */
export interface Release {
  readonly entry: Entry;
  /** The namespace that it deploys to. It is empty if that is unknown. */
  readonly namespace: string;
  readonly chart?: Chart;
  /** A path from the root of a repository. */
  readonly folder?: string;
  /** The repository, and the Flux object that names it. */
  readonly url?: string;
  readonly sourceId?: string;
}

export interface Chart {
  readonly release: string;
  /** Its name in a Helm repository, or its path in a Git repository. It is absent where the URL is the chart's own. */
  readonly name?: string;
  readonly isInGit?: boolean;
  readonly version?: string;
  /** The fields of the object that give it values. */
  readonly values: readonly string[];
}

const sourceRef = { kind: 'string', name: 'string', namespace: 'string' } as const;
const argoSource = {
  repoURL: 'string',
  chart: 'string',
  path: 'string',
  targetRevision: 'string',
  ref: 'string',
  helm: 'any',
} as const;
const shapes = {
  flux: {
    releaseName: 'string',
    targetNamespace: 'string',
    chart: { spec: { chart: 'string', version: 'string', valuesFiles: 'any', sourceRef } },
    chartRef: sourceRef,
    sourceRef,
    path: 'string',
  },
  source: { url: 'string', ref: { tag: 'string', semver: 'string' } },
  k3s: { chart: 'string', repo: 'string', version: 'string', targetNamespace: 'string' },
  argo: { source: argoSource, sources: [argoSource], destination: { namespace: 'string' } },
} as const;

const specOf = (entry?: Entry) => valueAt(entry?.body, ['spec']);

/** The releases whose objects the input lacks. `others` are the entries of the kinds that the checker reads. */
export function unrenderedReleases(unread: readonly Entry[], others: readonly Entry[], paths: readonly string[]) {
  const sources = new Map<string, Entry>();
  // Overlays may each have a source of one name, so the one in the release's own file wins.
  for (const one of unread) sources.set(one.id, one).set(`${one.id} ${one.origin.file}`, one);
  const marks = new Set(gather([...unread, ...others], marksOf));
  const folders = foldersIn(paths);
  return gather(unread, (entry) => releasesOf(entry, sources)).filter(({ entry, namespace, chart, folder }) => {
    if (marks.has(entry.id) || marks.has(objectId(entry.kind, '', entry.name))) return false;
    if (chart) return ![namespace || '*', ''].some((one) => marks.has(`${one} ${chart.release}`));
    return folder === undefined || !folders.has(stepsOf(folder).join('/'));
  });
}

function releasesOf(entry: Entry, sources: ReadonlyMap<string, Entry>): Release[] | undefined {
  if (entry.kind === 'HelmRelease' || entry.kind === 'Kustomization') return ofFlux(entry, sources);
  if (entry.kind === 'HelmChart') return [ofK3s(entry)];
  if (entry.kind === 'Application') return ofArgo(entry);
  return entry.kind === 'ApplicationSet' ? [{ entry, namespace: '' }] : undefined;
}

/** fluxcd/helm-controller, api/v2/helmrelease_types.go. */
function ofFlux(entry: Entry, sources: ReadonlyMap<string, Entry>): Release[] {
  const spec = conform(specOf(entry), shapes.flux).value;
  const { targetNamespace = '', chart: { spec: template = {} } = {} } = spec;
  const { kind = 'HelmRepository', name = '', namespace } = spec.chartRef ?? template.sourceRef ?? spec.sourceRef ?? {};
  const sourceId = objectId(kind, namespace ?? entry.namespace, name);
  const source = sources.get(`${sourceId} ${entry.origin.file}`) ?? sources.get(sourceId);
  const { url, ref } = conform(specOf(source), shapes.source).value;
  if (entry.kind === 'Kustomization') {
    const { path: folder = '.' } = spec;
    // The source flux-system is the repository that holds the object, so its root is the input itself.
    const isOwnRoot = name === 'flux-system' && !stepsOf(folder).length;
    return isOwnRoot ? [] : [{ entry, namespace: targetNamespace, folder, url, sourceId }];
  }
  const chart = {
    release: shortened(spec.releaseName || (targetNamespace ? `${targetNamespace}-${entry.name}` : entry.name)),
    name: template.chart,
    isInGit: kind === 'GitRepository' || kind === 'Bucket',
    version: spec.chartRef ? (ref?.semver ?? ref?.tag) : template.version,
    values: [
      ...fieldsSet(template, 'spec.chart.spec', ['valuesFiles']),
      ...fieldsSet(specOf(entry), 'spec', ['valuesFrom', 'values']),
    ],
  };
  return [{ entry, namespace: targetNamespace || entry.namespace, chart, url, sourceId }];
}

/** Helm refuses a longer name. fluxcd/helm-controller, internal/release/name.go. */
function shortened(release: string): string {
  return release.length > 53 ? `${release.slice(0, 40)}-${digest(release).slice(0, 12)}` : release;
}

/** k3s-io/helm-controller, pkg/apis/helm.cattle.io/v1/types.go. */
function ofK3s(entry: Entry): Release {
  const { chart: name, repo, version, targetNamespace } = conform(specOf(entry), shapes.k3s).value;
  const values = fieldsSet(specOf(entry), 'spec', ['valuesContent', 'values', 'valuesSecrets', 'set']);
  const isUrl = !!name?.includes('://');
  const chart = { release: entry.name, name: isUrl ? undefined : name, version, values };
  return { entry, namespace: targetNamespace || entry.namespace, chart, url: isUrl ? name : repo };
}

const ARGO_VALUE_FIELDS = ['valueFiles', 'values', 'valuesObject', 'parameters', 'fileParameters'];

/** argoproj/argo-cd, pkg/apis/application/v1alpha1/types.go. */
function ofArgo(entry: Entry): Release[] {
  const { source = {}, sources = [], destination: { namespace = '' } = {} } = conform(specOf(entry), shapes.argo).value;
  const read = (one: Shaped<typeof argoSource>, field: string): Release[] => {
    const { repoURL: url, chart: name, path: folder = '.', ref, targetRevision: version, helm } = one;
    // A source with a ref and no path only lends its files of values to another.
    if (!name) return ref && !one.path ? [] : [{ entry, namespace, folder, url }];
    const release = String(valueAt(helm, ['releaseName']) || entry.name);
    const values = fieldsSet(helm, `${field}.helm`, ARGO_VALUE_FIELDS);
    // Argo CD writes the address of an OCI registry with no scheme.
    const withScheme = url && !/:\/\/|[{$]/.test(url) ? `oci://${url}` : url;
    return [{ entry, namespace, chart: { release, name, version, values }, url: withScheme }];
  };
  return sources.length ? gather(sources, (one, i) => read(one, `spec.sources[${i}]`)) : read(source, 'spec.source');
}

function fieldsSet(parent: unknown, path: string, fields: readonly string[]): string[] {
  return fields.filter((field) => valueAt(parent, [field])).map((field) => `${path}.${field}`);
}

/** The Application that Argo CD has marked an object with. */
export function argoApplicationOf({ labels, annotations }: Pick<Entry, 'labels' | 'annotations'>): string | undefined {
  const mark = own(annotations, 'argocd.argoproj.io/tracking-id') ?? own(labels, 'argocd.argoproj.io/instance');
  return mark?.split(':')[0];
}

/** Who deployed an object, according to its metadata: ids of Flux or Argo CD objects, and `namespace release` for Helm. */
function marksOf({ kind, namespace, labels, annotations, metadata }: Entry): string[] {
  const byFlux = (owner: string, group: string) =>
    objectId(owner, own(labels, `${group}/namespace`) ?? '', own(labels, `${group}/name`) ?? '');
  const marks = [
    byFlux('HelmRelease', 'helm.toolkit.fluxcd.io'),
    byFlux('Kustomization', 'kustomize.toolkit.fluxcd.io'),
    objectId('Application', '', argoApplicationOf({ labels, annotations })?.split('_').at(-1) ?? ''),
    ...(metadata.ownerReferences ?? []).map((owner) => objectId(owner.kind ?? '', namespace, owner.name ?? '')),
  ];
  // People copy a chart's labels to the monitors and Services that they write beside it, so only a workload counts.
  if (!isTemplated(kind)) return marks;
  const isOfHelm =
    [labels['app.kubernetes.io/managed-by'], labels.heritage].includes('Helm') || labels['helm.sh/chart'];
  const labelled = isOfHelm ? (labels['app.kubernetes.io/instance'] ?? labels.release) : undefined;
  const release = annotations['meta.helm.sh/release-name'] ?? labelled;
  return release ? [...marks, `${namespace} ${release}`, `* ${release}`] : marks;
}

/** Every run of steps in the paths, since the input may be named from above the root of its repository. */
function foldersIn(paths: readonly string[]): Set<string> {
  const runsFrom = (steps: string[]) => steps.map((_, last) => steps.slice(0, last + 1).join('/'));
  return new Set(gather(paths.map(stepsOf), (steps) => gather(steps, (_, first) => runsFrom(steps.slice(first)))));
}

function stepsOf(path: string): string[] {
  return path.split('/').filter((step) => step && step !== '.');
}

/** Whether the object was read from a cluster, where its controller has acted on it. */
export function isLive({ body }: Entry): boolean {
  const status = valueAt(body, ['status']);
  return isRecord(status) && !!(status.conditions || status.reconciledAt || status.jobName);
}
