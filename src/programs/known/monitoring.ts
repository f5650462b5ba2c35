/** The programs of the monitoring stacks, which have metrics of their own. */

import { type Given, onSwitch, type Program, program, type Server } from '../program';
import { onToolkit, ROUTE_PREFIX, toolkitServer } from './exporters';

const VICTORIA_METRICS_PORTS = {
  'victoria-metrics': 8428,
  vmagent: 8429,
  vmalert: 8880,
  vmauth: 8427,
  vminsert: 8480,
  vmselect: 8481,
  vmstorage: 8482,
  'victoria-logs': 9428,
  vlagent: 9429,
  'victoria-traces': 10428,
};

/** VictoriaMetrics/VictoriaMetrics, lib/httpserver and lib/envflag, which all of its programs share. */
function victoriaMetricsServers(given: Given, defaultAddress?: string): Server[] {
  const readsVariables = /^(true|1)$/.test(given.value('--envflag.enable') ?? '');
  const prefix = given.value('--envflag.prefix') ?? '';
  const names = (flag: string) => [`--${flag}`, ...(readsVariables ? [`$${prefix}${flag.replace('.', '_')}`] : [])];
  const has = (flag: string) => !!given.value(...names(flag));
  // With a list of values, `-tls` differs from one address to the next.
  const hasMixedTls = !!given.value(...names('tls'))?.includes(',');
  return [
    {
      // Once vmauth has an internal address, it serves its metrics only there.
      address: names(has('httpInternalListenAddr') ? 'httpInternalListenAddr' : 'httpListenAddr'),
      takesList: true,
      defaultAddress,
      prefix: names('http.pathPrefix'),
      tls: hasMixedTls ? undefined : names('tls'),
      mayHaveOtherGuards: hasMixedTls,
      certificateFile: names('tlsCertFile'),
      clientCertificate: names('mtls'),
      // If an auth key is set, the server asks for that in place of the password.
      ownSecret: names('metricsAuthKey'),
      password: has('metricsAuthKey') ? undefined : names('httpAuth.username'),
    },
  ];
}

const TELEMETRY = 'service.telemetry.metrics';

/** The Collector's own metrics. Before 0.111 the default is every interface, and from 0.123 on `address` is ignored. */
function telemetryServers({ keys }: Given): Server[] {
  const switches = [{ names: [`${TELEMETRY}.level`], on: /^(?!none$)/i, example: 'normal', byDefault: 'on' }] as const;
  const readers = keys.filter((key) => key.startsWith(`${TELEMETRY}.readers.`));
  const pulled = readers.filter((key) => key.endsWith('.pull.exporter.prometheus.port'));
  return [
    ...pulled.map((key) => ({ host: [key.replace(/port$/, 'host')], port: [key], switches, hasMetricsAlone: true })),
    {
      address: [`${TELEMETRY}.address`],
      defaultAddress: readers.length ? undefined : 'localhost:8888',
      loopbackFix: `give ${TELEMETRY}.readers a pull reader whose prometheus exporter has the host 0.0.0.0`,
      switches,
      hasMetricsAlone: true,
    },
  ];
}

/** The Collector's prometheus exporters. An exporter starts only if a pipeline lists it. */
function exporterServers(given: Given): Server[] {
  const lists = given.keys.filter((key) => /^service\.pipelines\.metrics[^.]*\.exporters$/.test(key));
  const used = new Set([...new Set(lists)].flatMap((key) => given.values(key)));
  const names = given.keys.flatMap((key) => /^exporters\.(prometheus(?:\/[^.]+)?)\.endpoint$/.exec(key)?.[1] ?? []);
  const [list = 'service.pipelines.metrics.exporters'] = lists;
  return names.map((name) => ({
    address: [`exporters.${name}.endpoint`],
    switches: used.has(name) ? [] : [{ names: [list], on: /(?!)/, example: `a list with ${name}`, byDefault: 'off' }],
    tls: [`exporters.${name}.tls.cert_file`],
    ownSecret: [`exporters.${name}.auth.authenticator`],
    hasMetricsAlone: true,
  }));
}

export const MONITORING_PROGRAMS: readonly Program[] = [
  // prometheus/prometheus, cmd/prometheus/main.go.
  onToolkit('Prometheus', 9090, { prefix: ROUTE_PREFIX }),
  // prometheus/alertmanager, cmd/alertmanager/main.go.
  onToolkit('Alertmanager', 9093, { prefix: ROUTE_PREFIX }),
  // prometheus-operator/prometheus-operator, pkg/server. The operator demands a client certificate if it has a CA file.
  program('the Prometheus operator', ['prometheus-operator'], {
    address: toolkitServer.address,
    defaultAddress: ':8080',
    tls: ['--web.enable-tls'],
    certificateFile: ['--web.cert-file'],
    clientCertificate: ['--web.client-ca-file'],
  }),
  // prometheus-operator/prometheus-operator, cmd/prometheus-config-reloader.
  program("the Prometheus operator's config reloader", ['prometheus-config-reloader'], {
    address: ['--listen-address'],
    webConfig: ['--web-config-file'],
  }),
  // thanos-io/thanos, pkg/extkingpin and pkg/server/http. No route prefix moves the metrics.
  program('Thanos', ['thanos'], {
    address: ['--http-address'],
    defaultAddress: ':10902',
    webConfig: ['--http.config'],
  }),
  ...Object.entries(VICTORIA_METRICS_PORTS).map(([name, port]) =>
    program(name, [name, `victoriametrics-${name}`], { servers: (given) => victoriaMetricsServers(given, `:${port}`) }),
  ),
  program('a program of VictoriaMetrics', [], {
    isSpelt: (given) => given.value('--httpListenAddr') !== undefined,
    servers: victoriaMetricsServers,
  }),
  // open-telemetry/opentelemetry-collector, service/telemetry, and the contrib repository's prometheusexporter.
  {
    name: 'the OpenTelemetry Collector',
    images: ['opentelemetry-collector', 'opentelemetry-collector-contrib', 'opentelemetry-collector-k8s'],
    isSpelt: ({ keys }) => keys.some((key) => key.startsWith('service.pipelines.')),
    configFile: { path: ['--config'], fileNames: ['config.yaml'], overlays: { settings: ['--set'] }, isNeeded: true },
    servers: (given) => [...telemetryServers(given), ...exporterServers(given)],
  },
  // fluent/fluent-bit, src/flb_config.c and src/http_server. An output plugin may serve more metrics on another port.
  program('Fluent Bit', ['fluent-bit'], {
    configFile: { path: ['--config', '--c'], fileNames: ['fluent-bit.conf'], isNeeded: true },
    host: ['--L', 'service.http_listen'],
    port: ['--P', 'service.http_port'],
    defaultAddress: ':2020',
    paths: ['/api/v1/metrics/prometheus', '/api/v2/metrics/prometheus'],
    switches: [onSwitch(['--H', 'service.http_server'], 'off')],
    mayHaveOtherServers: true,
  }),
  // grafana/alloy, internal/alloycli/cmd_run.go. A file in Alloy's own language may add TLS and passwords.
  program('Grafana Alloy', ['grafana/alloy', 'grafana-alloy'], {
    address: ['--server.http.listen-addr'],
    defaultAddress: '127.0.0.1:12345',
    mayHaveOtherGuards: true,
  }),
];
