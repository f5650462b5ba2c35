/** A working ScrapeConfig and a working Probe, in place of the set-up's monitor. */
import type { Change, Loose } from './setup';

export const selectingLists: Change = (s) =>
  Object.assign(s.prometheus.spec, {
    probeSelector: {},
    probeNamespaceSelector: {},
    scrapeConfigSelector: {},
    scrapeConfigNamespaceSelector: {},
  });

/** Runs a known program in the set-up's pods. The Service `shop/cart-metrics` leads there from port 80. */
export const running =
  (image: string, containerPort: number): Change =>
  (s) => {
    delete s.container.args;
    Object.assign(s.container, { image, ports: [{ name: 'metrics', containerPort }] });
    Object.assign(s.servicePort, { name: 'http', port: 80 });
  };

/** Makes `s.monitor` an object of another kind, with this spec. */
export const asKind =
  (apiVersion: string, kind: string, spec: Loose): Change =>
  (s) =>
    Object.assign(s.monitor, { apiVersion, kind, spec: structuredClone(spec) });

export const FULL_NAME = 'cart-metrics.shop.svc';

export const SCRAPE_CONFIG = [
  selectingLists,
  running('prom/node-exporter:v1.8.0', 9100),
  asKind('monitoring.coreos.com/v1alpha1', 'ScrapeConfig', { staticConfigs: [{ targets: [`${FULL_NAME}:80`] }] }),
];

export const BLACKBOX = [selectingLists, running('quay.io/prometheus/blackbox-exporter:v0.25.0', 9115)];

export const PROBE = [
  ...BLACKBOX,
  asKind('monitoring.coreos.com/v1', 'Probe', {
    prober: { url: `${FULL_NAME}:80` },
    module: 'http_2xx',
    targets: { staticConfig: { static: ['https://example.com', 'https://example.org'] } },
  }),
];

export const listing =
  (...targets: string[]): Change =>
  (s) =>
    Object.assign(s.monitor.spec.staticConfigs[0], { targets });

export const spec =
  (fields: Loose): Change =>
  (s) =>
    Object.assign(s.monitor.spec, structuredClone(fields));

export const prober =
  (fields: Loose): Change =>
  (s) =>
    Object.assign(s.monitor.spec.prober, fields);

/** Mounts the prober's config file, with these modules. */
export const withModules =
  (names: string[], kind = 'ConfigMap'): Change =>
  (s) => {
    const files = { 'blackbox.yaml': `modules:\n${names.map((name) => `  ${name}: {prober: http}\n`).join('')}` };
    s.add(`${kind}/shop/modules`, kind === 'Secret' ? { stringData: files } : { data: files });
    const source = kind === 'Secret' ? { secret: { secretName: 'modules' } } : { configMap: { name: 'modules' } };
    s.pod.volumes = [{ name: 'config', ...source }];
    s.container.volumeMounts = [{ name: 'config', mountPath: '/config' }];
    s.container.args = ['--config.file=/config/blackbox.yaml'];
  };
