/** Answers as kubectl would for a `LiveSetup`. It throws on any call that is not a read. */
import type { Loose } from '../../check/support/setup';
import type { Api, LiveSetup, Target } from './cluster';

export interface Reply {
  stdout?: string;
  /** The call fails if there is any. */
  stderr?: string;
  hangs?: boolean;
}

const SERVED = {
  v1: 'Namespace Pod Service Endpoints ServiceAccount Secret ConfigMap Event Node',
  'apps/v1': 'Deployment ReplicaSet StatefulSet DaemonSet',
  'batch/v1': 'Job CronJob',
  'discovery.k8s.io/v1': 'EndpointSlice',
  'networking.k8s.io/v1': 'NetworkPolicy Ingress',
  'rbac.authorization.k8s.io/v1': 'Role RoleBinding ClusterRole ClusterRoleBinding',
  'monitoring.coreos.com/v1': 'Prometheus ServiceMonitor PodMonitor',
};

const pluralOf = (kind: string) =>
  kind === 'Endpoints' ? 'endpoints' : `${kind.toLowerCase().replace(/s$/, 'se').replace(/y$/, 'ie')}s`;
const isNamespaced = (kind: string) => !/^(Cluster|Namespace$|Node$|Mutating)/.test(kind);

/** The kinds of a usual cluster, and those of the set-up's objects. */
export function resourcesOf({ objects, unserved }: LiveSetup) {
  const usual = Object.entries(SERVED).flatMap(([apiVersion, kinds]) =>
    kinds.split(' ').map((kind) => ({ apiVersion, kind })),
  );
  const byKind = new Map([...usual, ...objects].map(({ apiVersion, kind }) => [kind, apiVersion]));
  return [...byKind]
    .filter(([kind]) => !unserved.includes(kind))
    .map(([kind, apiVersion]) => ({ kind, apiVersion, plural: pluralOf(kind) }));
}

/** What the API server holds at one time. */
export const storeOf = (cluster: LiveSetup) => ({ held: cluster.held(), resources: resourcesOf(cluster) });
type Store = ReturnType<typeof storeOf>;

export function kubectl(cluster: LiveSetup, store: Store, args: string[]): Reply {
  const { held, resources } = store;
  const [verb, what, path = ''] = args;
  if (verb === 'config' && what === 'view')
    return { stderr: cluster.failures.config, stdout: cluster.contextNamespace };
  if (verb === 'api-resources') {
    const rows = resources.map(
      ({ plural, apiVersion, kind }) =>
        `${plural}  ${kind === 'Pod' ? 'po' : ''}  ${apiVersion}  ${isNamespaced(kind)}  ${kind}\n`,
    );
    return { stdout: rows.join(''), stderr: cluster.failures.discovery };
  }
  if (verb === 'get' && what === 'secrets') {
    const namespace = args.find((word) => word.startsWith('--namespace='))?.split('=')[1];
    return (
      refusal(cluster, 'Secret', namespace) ?? { stdout: listed(held, 'Secret', namespace).map(secretLine).join('') }
    );
  }
  if (verb !== 'get' || what !== '--raw') throw new Error(`kubectl was asked to ${args.join(' ')}`);
  const [, namespace = '', rest] = /^\/api\/v1\/namespaces\/([^/]+)\/pods\/(.*)/.exec(path) ?? [];
  return rest ? proxy(cluster, namespace, rest) : list(cluster, store, new URL(path, 'http://api'));
}

function refusal({ forbidden, confinedTo, failures }: LiveSetup, kind: string, namespace?: string): Reply | undefined {
  if (failures[kind]) return { stderr: failures[kind] };
  const isNamed = (one: string) => one === kind || one.startsWith(`${kind}/${namespace ?? ''}`);
  if (!forbidden.some(isNamed) && (confinedTo?.includes(namespace ?? '') ?? true)) return undefined;
  const [plural, where] = [pluralOf(kind), namespace ? `in the namespace "${namespace}"` : 'at the cluster scope'];
  return {
    stderr: `Error from server (Forbidden): ${plural} is forbidden: User "ann" cannot list resource "${plural}" ${where}\n`,
  };
}

const listed = (held: Loose[], kind: string, namespace?: string) =>
  held.filter((one) => one.kind === kind && (!namespace || one.metadata.namespace === namespace));

function list(cluster: LiveSetup, { held, resources }: Store, { pathname, searchParams }: URL): Reply {
  const [, apiVersion, namespace, plural] = /^\/apis?\/(.+?)\/(?:namespaces\/([^/]+)\/)?(\w+)$/.exec(pathname) ?? [];
  const { kind } = resources.find((one) => one.plural === plural && one.apiVersion === apiVersion) ?? {};
  if (!kind) return { stderr: 'Error from server (NotFound): the server could not find the requested resource\n' };
  const [, key = '', values] = /^(\S+) in \((.*)\)$/.exec(searchParams.get('labelSelector') ?? '') ?? [];
  const items = listed(held, kind, namespace)
    .filter(({ metadata }) => values?.split(',').includes(metadata.labels?.[key]) ?? true)
    .map((one) => ({ ...one, apiVersion: undefined, kind: undefined }));
  return refusal(cluster, kind, namespace) ?? { stdout: JSON.stringify({ apiVersion, kind: `${kind}List`, items }) };
}

/** What the command's template prints. The end-to-end tests run the template itself. */
function secretLine({ metadata: { namespace, name, annotations }, type, data, stringData }: Loose): string {
  const keys = Object.entries({ ...data, ...stringData }).map(([key, value]) => [value ? 'filled' : 'empty', key]);
  return `${new URLSearchParams([...Object.entries({ namespace, name, type, ...annotations }), ...keys])}\n`;
}

function proxy(cluster: LiveSetup, namespace: string, path: string): Reply {
  const pod = path.replace(/^https:/, '').split(':')[0] as string;
  if (refusal(cluster, 'proxy', namespace))
    return {
      stderr: `Error from server (Forbidden): pods "${pod}" is forbidden: User "ann" cannot get resource "pods/proxy" in API group "" in the namespace "${namespace}"\n`,
    };
  const api = cluster.apis.get(pod);
  if (api?.hangs || api?.failure) return { hangs: api.hangs, stderr: api.failure };
  const base = `${api?.address.replace('POD', pod)}/`;
  const answer = api && path.startsWith(base) && answerOf(cluster, api, path.slice(base.length));
  return answer ? { stdout: answer } : { stderr: 'Error from server (NotFound): the server could not find the page\n' };
}

function answerOf(cluster: LiveSetup, { targets, jobs, hasReloaded, lastConfigTime, isVmagent }: Api, path: string) {
  const success = (data: Loose) => JSON.stringify({ status: 'success', data });
  const configs = jobs?.map((name) => `- job_name: ${name}\n  params:\n    key:\n    - SEKRETparam\n`);
  return {
    'api/v1/targets?state=active': success({ activeTargets: targets.map((one) => apiTargetOf(cluster, one)) }),
    'api/v1/status/config': configs && success({ yaml: `scrape_configs:\n${configs.join('')}` }),
    'api/v1/status/runtimeinfo': !isVmagent && success({ reloadConfigSuccess: hasReloaded, lastConfigTime }),
    metrics: isVmagent && `vm_promscrape_config_last_reload_successful ${Number(hasReloaded)}\n`,
  }[path];
}

function apiTargetOf({ endpoint }: LiveSetup, { pool, url, namespace, pod, service, error = '', raw }: Target) {
  return {
    scrapePool: pool,
    scrapeUrl: url ?? `${endpoint.scheme ?? 'http'}://10.1.0.1:8443${endpoint.path ?? '/metrics'}`,
    health: error ? 'down' : 'up',
    lastError: error,
    labels: { job: service ?? pool, namespace, pod, service },
    discoveredLabels: {
      job: pool,
      __meta_kubernetes_namespace: namespace,
      __meta_kubernetes_pod_name: pod,
      __meta_kubernetes_service_name: service,
    },
    ...raw,
  };
}
