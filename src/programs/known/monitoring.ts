/** The programs of the monitoring stacks, which have metrics of their own. */

import { type Given, type Names, onSwitch, type Program, program, type Server } from '../program';
import { dropped, onToolkit, ROUTE_PREFIX, toolkitServer } from './exporters';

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

/** The flags without which a program exits. */
const VICTORIA_METRICS_NEEDS: Readonly<Record<string, Names>> = {
  vmagent: ['remoteWrite.url', 'remoteWrite.multitenantURL'],
  vlagent: ['remoteWrite.url'],
  vmalert: ['datasource.url'],
  vmauth: ['auth.config'],
};

/** VictoriaMetrics/VictoriaMetrics, lib/httpserver and lib/envflag, which all of its programs share. */
function victoriaMetricsServers(given: Given, defaultAddress?: string, needs?: Names): Server[] {
  const readsVariables = /^(true|1)$/.test(given.value('--envflag.enable') ?? '');
  const prefix = given.value('--envflag.prefix') ?? '';
  const names = (flag: string) => [`--${flag}`, ...(readsVariables ? [`$${prefix}${flag.replace('.', '_')}`] : [])];
  const has = (flag: string) => !!given.value(...names(flag));
  // With a list of values, `-tls` differs from one address to the next.
  const hasMixedTls = !!given.value(...names('tls'))?.includes(',') || given.values('--tls').length > 1;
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
      needs: needs?.flatMap(names),
      doubts: [{ names: names('httpListenAddr.useProxyProtocol'), effect: 'expects the PROXY protocol' }],
    },
  ];
}

const TELEMETRY = 'service.telemetry.metrics';

/** The Collector ignores this key from 0.123 on, and later releases do not start with it. */
const OLD_ADDRESS = dropped([`${TELEMETRY}.address`], '0.123');

/** The Collector's own metrics. */
function telemetryServers(given: Given): Server[] {
  const defaultAddress = given.isBefore('0.111') ? ':8888' : 'localhost:8888';
  const switches = [{ names: [`${TELEMETRY}.level`], on: /^(?!none$)/i, example: 'normal', byDefault: 'on' }] as const;
  const readers = given.keys.filter((key) => key.startsWith(`${TELEMETRY}.readers.`));
  const pulled = readers.filter((key) => key.endsWith('.pull.exporter.prometheus.port'));
  return [
    ...pulled.map((key) => ({ host: [key.replace(/port$/, 'host')], port: [key], switches, hasMetricsAlone: true })),
    {
      address: [`${TELEMETRY}.address`],
      defaultAddress: readers.length ? undefined : defaultAddress,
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

/** prometheus-operator/prometheus-operator, pkg/server. It demands a client certificate only if its CA file exists. */
function operatorServer(given: Given): Server {
  const [tls, caFlag] = [['--web.enable-tls'], '--web.client-ca-file'];
  const caFile = given.value(caFlag);
  const hasCa = caFile === '' ? false : given.hasFile(caFile ?? '/etc/tls/private/tls-ca.crt');
  const isSure = !!caFile && hasCa;
  const doubt = { names: tls, effect: 'requires a client certificate if its client CA file exists' };
  return {
    address: toolkitServer.address,
    defaultAddress: ':8080',
    tls,
    certificateFile: ['--web.cert-file'],
    clientCertificate: isSure ? [caFlag] : undefined,
    doubts: isSure || hasCa === false ? [] : [doubt],
  };
}

/** grafana/alloy, internal/alloycli/cmd_run.go. The `http` block of its file, in its own language, guards the server. */
function alloyServer({ files }: Given): Server {
  const hasBlock = files.some(({ text }) => /^[ \t]*http[ \t]*\{/m.test(text));
  return {
    address: ['--server.http.listen-addr'],
    defaultAddress: '127.0.0.1:12345',
    mayHaveOtherGuards: true,
    doubts: hasBlock ? [{ effect: 'has an http block in its config, which may add TLS or a login' }] : [],
  };
}

export const MONITORING_PROGRAMS: readonly Program[] = [
  // prometheus/prometheus, cmd/prometheus/main.go.
  onToolkit('Prometheus', 9090, { path: undefined, prefix: ROUTE_PREFIX }),
  // prometheus/alertmanager, cmd/alertmanager/main.go.
  onToolkit('Alertmanager', 9093, { path: undefined, prefix: ROUTE_PREFIX }),
  program('the Prometheus operator', ['prometheus-operator'], { servers: (given) => [operatorServer(given)] }),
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
    hasStrictFlags: true,
  }),
  ...Object.entries(VICTORIA_METRICS_PORTS).map(([name, port]) =>
    program(name, [name, `victoriametrics-${name}`], {
      servers: (given) => victoriaMetricsServers(given, `:${port}`, VICTORIA_METRICS_NEEDS[name]),
    }),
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
    servers: (given) =>
      [...telemetryServers(given), ...exporterServers(given)].map((one) => ({ ...one, doubts: [OLD_ADDRESS] })),
  },
  // fluent/fluent-bit, src/flb_config.c and src/http_server. An output plugin may serve more metrics on another port.
  program('Fluent Bit', ['fluent-bit'], {
    configFile: { path: ['--config', '--c'], fileNames: ['fluent-bit.conf'], isNeeded: true },
    host: ['service.http_listen', '--L', '--http_listen'],
    port: ['service.http_port', '--P', '--http_port', '--port'],
    defaultAddress: ':2020',
    paths: ['/api/v1/metrics/prometheus', '/api/v2/metrics/prometheus'],
    switches: [onSwitch(['service.http_server', '--H', '--http_server', '--http'], 'off')],
    mayHaveOtherServers: true,
  }),
  program('Grafana Alloy', ['grafana/alloy', 'grafana-alloy'], { servers: (given) => [alloyServer(given)] }),
];
