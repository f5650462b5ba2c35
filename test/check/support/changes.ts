/** Changes to the working set-up that many tests share. */
import type { Collector } from '../../../src/collectors/stacks/collector';
import { ANNOTATIONS } from '../../../src/kube/own-keys';
import { TOKEN_SECRET } from '../../../src/kube/well-known';
import { type Change, type Loose, object, type Setup } from './setup';

type Part = Exclude<keyof Setup, 'options' | 'objects' | 'add' | 'bind' | 'remove' | 'copy'>;

export const set =
  (part: Part, fields: Loose): Change =>
  (s) =>
    Object.assign(s[part], structuredClone(fields));
export const spec =
  (part: Part, fields: Loose): Change =>
  (s) =>
    Object.assign(s[part].spec, structuredClone(fields));
export const meta =
  (part: Part, fields: Loose): Change =>
  (s) =>
    Object.assign(s[part].metadata, structuredClone(fields));
export const add =
  (id: string, body?: Loose): Change =>
  (s) =>
    s.add(id, body);
export const bind =
  (id: string, role: string, ...subjects: Loose[]): Change =>
  (s) =>
    s.bind(id, role, ...subjects);
export const without =
  (...parts: Part[]): Change =>
  (s) =>
    s.remove(...parts.map((part) => s[part]));
export const all =
  (...changes: Change[]): Change =>
  (s) =>
    changes.map((change) => change(s));

export const endpoint = (fields: Loose) => set('endpoint', fields);
export const path = (value: string) => endpoint({ path: value });
export const args = (...words: string[]) => set('container', { args: words });
export const env = (...variables: Loose[]) => set('container', { env: variables });
export const relabelings = (...rules: Loose[]) => endpoint({ relabelings: rules });
export const series = (...metricRelabelings: Loose[]) => endpoint({ metricRelabelings });
export const keep = (label: string, regex: string) => ({ action: 'keep', sourceLabels: [label], regex });
export const drop = (label: string, regex: string) => ({ action: 'drop', sourceLabels: [label], regex });
export const dialect = (value: Loose) =>
  meta('workload', {
    annotations: { [ANNOTATIONS.dialect]: typeof value === 'string' ? value : JSON.stringify([value]) },
  });

/** A program that serves what the monitor asks for, and of which nothing else is known. */
export const stranger = all(args(), dialect({ dialect: 'none', port: 8443, mode: 'token' }));
export const component = all(dialect('kube-component'), args('--secure-port=8443'));

export const partial: Change = (s) => Object.assign(s.options, { complete: false });

/** The objects of the workload's own chart, and nothing of the collector. */
export const chartOnly = all(
  partial,
  without('monitoring', 'prometheus', 'collectorAccount', 'discoveryRole', 'discoveryBinding'),
);

export const collectors = (...given: Collector[]) =>
  all(chartOnly, (s) => Object.assign(s.options, { collectors: given }));

/** Takes the Prometheus and the monitor away, and names these collectors for a partial input. */
export const instead =
  (...given: Collector[]): Change =>
  (s) => {
    s.remove(s.prometheus, s.monitor);
    s.options = { collectors: given };
  };

export const noToken = endpoint({ bearerTokenFile: undefined });

export const plain = all(
  args('--metrics-bind-address=:8443', '--metrics-secure=false'),
  endpoint({ scheme: undefined, bearerTokenFile: undefined, tlsConfig: undefined }),
);

/** Sends the token of `shop/scraper`, which may read the path. */
export const tokenSecret = all(
  add('ServiceAccount/shop/scraper'),
  add('Secret/shop/token', { type: TOKEN_SECRET.type, annotations: { [TOKEN_SECRET.account]: 'scraper' } }),
  (s) => s.readerBinding.subjects.push({ kind: 'ServiceAccount', namespace: 'shop', name: 'scraper' }),
  endpoint({ bearerTokenFile: undefined, authorization: { credentials: { name: 'token', key: 'token' } } }),
);

export const podMonitor = all(tokenSecret, endpoint({ port: 'metrics' }), without('service'), (s) =>
  Object.assign(s.monitor, {
    kind: 'PodMonitor',
    spec: { selector: { matchLabels: { app: 'cart' } }, podMetricsEndpoints: [s.endpoint] },
  }),
);

export const mount =
  (mountPath: string, source: Loose, options: Loose = {}): Change =>
  (s) => {
    const name = `volume-${s.pod.volumes?.length ?? 0}`;
    s.pod.volumes = [...(s.pod.volumes ?? []), { name, ...source }];
    s.container.volumeMounts = [...(s.container.volumeMounts ?? []), { name, mountPath, ...options }];
  };

export const SERVER_NAME = 'cart-metrics.shop.svc';

export const certificate = (name: string, fields: Loose = {}) =>
  add(`Certificate/shop/${name}`, {
    spec: { secretName: name, dnsNames: [SERVER_NAME], issuerRef: { kind: 'ClusterIssuer', name: 'ca' }, ...fields },
  });

export const trusts = (name: string, key = 'ca.crt', serverName: string | null = SERVER_NAME) =>
  endpoint({ tlsConfig: { ca: { secret: { name, key } }, serverName } });

/** Serves the Secret `serving` and verifies it. Something else has to make that Secret. */
export const verified = all(
  (s) => s.container.args.push('--metrics-cert-path=/certs'),
  mount('/certs', { secret: { secretName: 'serving' } }),
  trusts('serving'),
);

/** A kube-rbac-proxy on 8443, in front of plain HTTP on loopback. */
export const proxy =
  (...extra: string[]): Change =>
  (s) => {
    const flags = ['--secure-listen-address=0.0.0.0:8443', '--upstream=http://127.0.0.1:8080/', ...extra];
    s.pod.containers.push({ name: 'proxy', args: flags, ports: s.container.ports });
    Object.assign(s.container, { args: ['--metrics-bind-address=127.0.0.1:8080'], ports: [] });
  };

/** Kueue, which reads its metrics address from a mounted file. */
export const bareKueue = (config: string, project = 'kueue') =>
  all(
    args('--config=/config.yaml'),
    add('ConfigMap/shop/config', { data: { file: `apiVersion: config.${project}.x-k8s.io/v1beta2\n${config}` } }),
    mount('/config.yaml', { configMap: { name: 'config' } }, { subPath: 'file' }),
  );

/** Mounts a Secret with a key pair, for a server other than that of the metrics. */
export const keyPairAt = (mountPath: string) =>
  all(
    add('Secret/shop/pair', { stringData: { 'tls.crt': 'a', 'tls.key': 'b' } }),
    mount(mountPath, { secret: { secretName: 'pair' } }),
  );
export const webhookPair = keyPairAt('/tmp/k8s-webhook-server/serving-certs');

export const kueue = (config: string, project = 'kueue') => all(bareKueue(config, project), webhookPair);

export const workloadKind =
  (kind: string): Change =>
  (s) => {
    const { template } = s;
    const shapes: Loose = { Pod: template.spec, CronJob: { jobTemplate: { spec: { template } } } };
    const own = /^Deployment$|Set$/.test(kind) ? { selector: s.workload.spec.selector } : {};
    s.remove(s.workload);
    s.workload = object(`${kind}/shop/cart`, { labels: kind === 'Pod' ? template.metadata.labels : undefined });
    s.objects.push(Object.assign(s.workload, { spec: shapes[kind] ?? { ...own, template } }));
  };

export const policy = (id: string, fields: Loose) =>
  add(`NetworkPolicy/${id}`, { spec: { podSelector: {}, ...fields } });

/** Takes the namespace off everything in `shop`, as `helm template` leaves it. */
export const unplaced: Change = (s) => {
  for (const { metadata } of s.objects) if (metadata.namespace === 'shop') metadata.namespace = undefined;
};

export const targetPort = (port: number) => set('servicePort', { targetPort: port });

/** A program of which nothing is known, scraped over plain HTTP on the port that it declares. */
export const app = (port = 8080, container: Loose = {}) =>
  all(
    plain,
    set('container', { name: 'app', args: [], ports: [{ name: 'http', containerPort: port }], ...container }),
    set('servicePort', { name: 'http', targetPort: port }),
    endpoint({ port: 'http' }),
  );

export const probe = (fields: Loose = {}) =>
  set('container', { readinessProbe: { httpGet: { port: 'http', path: '/ready', ...fields } } });

export const variables = (values: Loose) => env(...Object.entries(values).map(([name, value]) => ({ name, value })));

/** Mounts a ConfigMap with one file. */
export const file = (path: string, text: string) =>
  all(
    add('ConfigMap/shop/files', { data: { file: text } }),
    mount(path, { configMap: { name: 'files' } }, { subPath: 'file' }),
  );

export const overHttps = endpoint({ scheme: 'https', tlsConfig: { insecureSkipVerify: true } });

/** Adds the Deployment of the Prometheus operator, with this tag on its image. */
export const operatorOf = (tag: string) =>
  add('Deployment/monitoring/operator', {
    spec: {
      selector: { matchLabels: { app: 'operator' } },
      template: {
        metadata: { labels: { app: 'operator' } },
        spec: { containers: [{ name: 'operator', image: `example.com/prometheus-operator:${tag}` }] },
      },
    },
  });
