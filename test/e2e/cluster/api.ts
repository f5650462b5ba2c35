import { Agent } from 'node:https';
import { request } from './http';

const GROUPS = {
  'api/v1': ['namespaces', 'nodes', 'pods', 'services', 'endpoints', 'secrets', 'configmaps', 'serviceaccounts'],
  'apis/apps/v1': ['deployments', 'statefulsets', 'daemonsets'],
  'apis/authorization.k8s.io/v1': ['subjectaccessreviews'],
  'apis/rbac.authorization.k8s.io/v1': ['roles', 'rolebindings', 'clusterroles', 'clusterrolebindings'],
  'apis/cert-manager.io/v1': ['certificates', 'issuers', 'clusterissuers'],
  'apis/monitoring.coreos.com/v1': ['prometheuses', 'servicemonitors', 'podmonitors', 'probes', 'prometheusrules'],
  'apis/monitoring.coreos.com/v1alpha1': ['scrapeconfigs', 'prometheusagents'],
  'apis/events.k8s.io/v1': ['events'],
  'apis/operator.victoriametrics.com/v1beta1': [
    'vmagents',
    'vmservicescrapes',
    'vmpodscrapes',
    'vmprobes',
    'vmstaticscrapes',
  ],
};

export const encode = (files) => Object.fromEntries(Object.entries(files).map(([key, text]) => [key, btoa(text)]));
export const idOf = ({ kind, metadata }) => [kind, metadata.namespace, metadata.name].filter(Boolean).join('/');

/** The text under each key of a Secret or ConfigMap. */
export function contents({ kind, data = {} }) {
  if (kind !== 'Secret') return data;
  return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, Buffer.from(value, 'base64').toString()]));
}

export function ownedBy({ apiVersion, kind, metadata: { name, uid } }) {
  return [{ apiVersion, kind, name, uid, controller: true }];
}

/** An administrator's client. A resource may name a subresource, as in `pods/status`. */
export class Api {
  constructor(url, tls) {
    this.url = url;
    this.agent = new Agent({ ...tls, keepAlive: true, maxSockets: 8 });
  }

  async send(method, path, object, type = 'application/json') {
    const sent = JSON.stringify(object) ?? '';
    // Node leaves the length out of a DELETE.
    const headers = { 'content-type': type, 'content-length': Buffer.byteLength(sent) };
    const { status, body } = await request(this.url + path, { method, agent: this.agent, headers, body: sent });
    if (status >= 300) throw Object.assign(new Error(`${method} ${path}: ${status} ${body}`), { status });
    return body.startsWith('{') ? JSON.parse(body) : body;
  }

  path(resource, { namespace, name } = {}) {
    const [plural, subresource] = resource.split('/');
    const group = Object.keys(GROUPS).find((key) => GROUPS[key].includes(plural));
    return `/${[group, namespace && `namespaces/${namespace}`, plural, name, subresource].filter(Boolean).join('/')}`;
  }

  async list(...resources) {
    const lists = await Promise.all(resources.map((resource) => this.send('GET', this.path(resource))));
    return lists.flatMap(({ apiVersion, kind, items }) =>
      items.map((item) => ({ apiVersion, kind: kind.replace(/List$/, ''), ...item })),
    );
  }

  get(resource, namespace, name) {
    return this.send('GET', this.path(resource, { namespace, name }));
  }

  create(resource, object) {
    const { namespace, name } = object.metadata ?? {};
    return this.send('POST', this.path(resource, { namespace, name: resource.includes('/') && name }), object);
  }

  /** Creates or updates. */
  put(resource, object) {
    const path = `${this.path(resource, object.metadata)}?fieldManager=e2e&force=true`;
    return this.send('PATCH', path, object, 'application/apply-patch+yaml');
  }

  patch(resource, { metadata }, patch) {
    return this.send('PATCH', this.path(resource, metadata), patch, 'application/merge-patch+json');
  }

  delete(resource, { metadata }) {
    return this.send('DELETE', this.path(resource, metadata), { gracePeriodSeconds: 0 });
  }

  async token(namespace, name) {
    const { status } = await this.create('serviceaccounts/token', { metadata: { namespace, name }, spec: {} });
    return status.token;
  }

  /** The answer to a request that has this token, and not the administrator's certificate. */
  getWith(token, path) {
    return request(this.url + path, { ca: this.agent.options.ca, headers: { authorization: `Bearer ${token}` } });
  }

  /** The token that a ServiceMonitor's first endpoint takes from a Secret. */
  async tokenSentBy({ metadata, spec }) {
    const { name, key } = spec.endpoints[0].authorization.credentials;
    return contents(await this.get('secrets', metadata.namespace, name))[key];
  }

  /** Whether a ServiceAccount may make a request: `{ verb, path }`, or `{ verb, group, resource, namespace, name }`. */
  async allows({ namespace, name }, attributes) {
    const { status } = await this.create('subjectaccessreviews', {
      spec: {
        user: `system:serviceaccount:${namespace}:${name}`,
        groups: ['system:serviceaccounts', `system:serviceaccounts:${namespace}`, 'system:authenticated'],
        [attributes.path ? 'nonResourceAttributes' : 'resourceAttributes']: attributes,
      },
    });
    return status.allowed;
  }
}
