import type { Program, Server } from '../program';

/** The widely used exporters. The comment on each names its repository; the facts are from the file with its flags. */

/** prometheus/exporter-toolkit, web/kingpinflag and web/tls_config.go. */
export const toolkitServer = {
  address: ['--web.listen-address'],
  takesList: true,
  path: ['--web.telemetry-path'],
  // The second is what releases before 2023 call it.
  webConfig: ['--web.config.file', '--web.config'],
} satisfies Server;

/** Any program that spells its flags as the toolkit does. Many copy the names, and have other ways to TLS. */
export const toolkitFamily: Program = {
  name: 'a program with the flags of the exporter toolkit',
  isSpelt: (given) => given.value(...toolkitServer.address) !== undefined,
  servers: [{ ...toolkitServer, paths: [], prefix: ['--web.route-prefix'], mayHaveOtherGuards: true }],
  mayHaveOtherServers: true,
};

function onToolkit(name: string, port: number, differences: Server = {}, image = name): Program {
  const server = { ...toolkitServer, defaultAddress: `:${port}`, ...differences };
  return { name, images: [image.replaceAll('_', '-')], servers: [server] };
}

const probesAt = (path: string, ...others: string[]) => ({ paths: ['/metrics', path, ...others], probePaths: [path] });
const UNDER_ROUTE_PREFIX = { prefix: ['--web.route-prefix', '--web.external-url'] };
/** Where the flag is the program's own, the last one wins. */
const ONE_ADDRESS = { takesList: false };
const METRICS_ALONE = { hasMetricsAlone: true };

/** In the prometheus organisation. */
const OFFICIAL = [
  onToolkit('node_exporter', 9100, METRICS_ALONE),
  onToolkit('blackbox_exporter', 9115, { ...probesAt('/probe'), ...UNDER_ROUTE_PREFIX }),
  onToolkit('snmp_exporter', 9116, probesAt('/snmp')),
  onToolkit('mysqld_exporter', 9104, probesAt('/probe')),
  onToolkit('memcached_exporter', 9150, probesAt('/scrape')),
  onToolkit('consul_exporter', 9107, METRICS_ALONE),
  onToolkit('statsd_exporter', 9102, ONE_ADDRESS),
  onToolkit('graphite_exporter', 9108),
  onToolkit('haproxy_exporter', 9101, METRICS_ALONE),
  onToolkit('pushgateway', 9091, UNDER_ROUTE_PREFIX),
];

/** In the prometheus-community organisation. */
const COMMUNITY = [
  onToolkit('postgres_exporter', 9187, {
    ...probesAt('/probe'),
    path: [...toolkitServer.path, '$PG_EXPORTER_WEB_TELEMETRY_PATH'],
  }),
  onToolkit('elasticsearch_exporter', 9114, probesAt('/probe')),
  onToolkit('pgbouncer_exporter', 9127, METRICS_ALONE),
  onToolkit('json_exporter', 7979, probesAt('/probe')),
  onToolkit('smartctl_exporter', 9633),
  onToolkit('stackdriver_exporter', 9255),
  onToolkit('bind_exporter', 9119, METRICS_ALONE),
  onToolkit('ipmi_exporter', 9290, probesAt('/ipmi')),
  onToolkit('systemd_exporter', 9558, METRICS_ALONE),
  {
    ...onToolkit('windows_exporter', 9182, {
      address: [...toolkitServer.address, '--telemetry.addr', 'web.listen-address'],
      path: ['--telemetry.path', 'telemetry.path'],
      webConfig: [...toolkitServer.webConfig, 'web.config.file'],
    }),
    configFile: { path: ['--config.file'] },
  },
  {
    name: 'yet-another-cloudwatch-exporter',
    images: ['yet-another-cloudwatch-exporter'],
    servers: [{ address: ['--listen-address'], defaultAddress: ':5000' }],
  },
];

const redisSetting = (flag: string) => [`--${flag}`, `$REDIS_EXPORTER_${flag.toUpperCase().replace(/\W/g, '_')}`];

/** oliver006/redis_exporter. */
const redis: Program = {
  ...onToolkit('redis_exporter', 9121, {
    ...ONE_ADDRESS,
    ...probesAt('/scrape'),
    address: redisSetting('web.listen-address'),
    path: redisSetting('web.telemetry-path'),
    tls: redisSetting('tls-server-key-file'),
    certificateFile: redisSetting('tls-server-cert-file'),
    clientCertificate: redisSetting('tls-server-ca-cert-file'),
    password: redisSetting('basic-auth-username'),
  }),
  isSpelt: (given) => given.value('$REDIS_EXPORTER_WEB_LISTEN_ADDRESS') !== undefined,
};

const jmxServer = {
  ...METRICS_ALONE,
  completeAddress: (address) => (address.includes(':') ? address : `:${address}`),
  // Releases before 1.0 answer at every path, and later ones take TLS and passwords from their rules file.
  paths: [],
  mayHaveOtherGuards: true,
  loopbackFix: "leave the host out of jmx_exporter's address",
} satisfies Server;
const JMX_AGENT = /-javaagent:[^\s=]{0,200}(?:jmx|prometheus)[^\s=]{0,200}=((?:[\w.-]+:|\[[\d:a-f]+\]:)?\d+):/;

/** prometheus/jmx_exporter, as a server of its own or as an agent in any Java program. */
const jmx: Program[] = [
  { name: 'jmx_exporter', images: ['jmx-exporter'], servers: [{ ...jmxServer, address: /^((?:[\w.-]+:)?\d{4,5})$/ }] },
  {
    name: 'a Java program with the agent of jmx_exporter',
    isSpelt: (given) => given.find(JMX_AGENT) !== undefined,
    servers: [{ ...jmxServer, address: JMX_AGENT }],
    mayHaveOtherServers: true,
  },
];

const stateMetricsServer = (prefix: string, port: number): Server => ({
  // Its config file wins over its flags.
  host: [`${prefix.replace('-', '_')}host`, `--${prefix}host`],
  port: [`${prefix.replace('-', '_')}port`, `--${prefix}port`],
  defaultAddress: `:${port}`,
  webConfig: ['tls_config', '--tls-config'],
  token: ['auth_filter', '--auth-filter'],
  ...METRICS_ALONE,
});

export const EXPORTERS: readonly Program[] = [
  ...OFFICIAL,
  ...COMMUNITY,
  redis,
  ...jmx,
  // kubernetes/kube-state-metrics, which has its own metrics on a second port.
  {
    name: 'kube-state-metrics',
    images: ['kube-state-metrics'],
    configFile: { path: ['--config'] },
    servers: [stateMetricsServer('', 8080), stateMetricsServer('telemetry-', 8081)],
  },
  // percona/mongodb_exporter.
  onToolkit('mongodb_exporter', 9216, { ...ONE_ADDRESS, ...probesAt('/scrape', '/scrapeall') }),
  // danielqsj/kafka_exporter.
  onToolkit('kafka_exporter', 9308, {
    ...METRICS_ALONE,
    ...ONE_ADDRESS,
    tls: ['--server.tls.enabled'],
    certificateFile: ['--server.tls.cert-file'],
    clientCertificate: ['--server.tls.mutual-auth-enabled'],
  }),
  // nginx/nginx-prometheus-exporter.
  {
    ...onToolkit('nginx-prometheus-exporter', 9113, {
      ...METRICS_ALONE,
      address: [...toolkitServer.address, '$LISTEN_ADDRESS'],
      path: [...toolkitServer.path, '$TELEMETRY_PATH'],
      webConfig: [...toolkitServer.webConfig, '$CONFIG_FILE'],
      tls: ['--web.secured-metrics', '$SECURED_METRICS'],
    }),
    images: ['nginx-prometheus-exporter', 'nginx-exporter'],
  },
  // Lusitaniae/apache_exporter.
  onToolkit('apache_exporter', 9117, {
    address: [...toolkitServer.address, '--telemetry.address'],
    path: ['--telemetry.endpoint', '$METRICS_ENDPOINT'],
  }),
  // ncabatoff/process-exporter.
  onToolkit('process-exporter', 9256, { ...ONE_ADDRESS, ...METRICS_ALONE }),
  // burningalchemist/sql_exporter. Another program has the same name.
  onToolkit(
    'sql_exporter',
    9399,
    { ...ONE_ADDRESS, paths: ['/metrics', '/sql_exporter_metrics'], path: ['--web.metrics-path'] },
    'burningalchemist/sql-exporter',
  ),
  // nats-io/prometheus-nats-exporter.
  {
    name: 'prometheus-nats-exporter',
    images: ['nats-exporter'],
    servers: [
      {
        host: ['--addr', '--a'],
        port: ['--port', '--p'],
        defaultAddress: ':7777',
        path: ['--path'],
        tls: ['--tlscert'],
        certificateFile: ['--tlscert'],
        password: ['--http_user'],
      },
    ],
  },
  // NVIDIA/dcgm-exporter.
  {
    name: 'dcgm-exporter',
    images: ['dcgm-exporter'],
    servers: [
      {
        address: ['--address', '--a', '$DCGM_EXPORTER_LISTEN'],
        defaultAddress: ':9400',
        ...METRICS_ALONE,
        webConfig: ['--web-config-file', '$DCGM_EXPORTER_WEB_CONFIG_FILE'],
      },
    ],
  },
  // google/cadvisor. Its password files guard its pages, and not its metrics.
  {
    name: 'cAdvisor',
    images: ['cadvisor'],
    servers: [
      {
        host: ['--listen_ip'],
        port: ['--port'],
        defaultAddress: ':8080',
        path: ['--prometheus_endpoint'],
        prefix: ['--url_base_prefix'],
      },
    ],
  },
];
