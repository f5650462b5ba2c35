/** The widely used exporters. Each comment names a repository, and the facts are from the file with its flags. */

import { flagOrVariable, type Program, program, type Server } from '../program';

/** prometheus/exporter-toolkit, web/kingpinflag and web/tls_config.go. */
export const toolkitServer = {
  address: ['--web.listen-address'],
  takesList: true,
  path: ['--web.telemetry-path'],
  // Releases before 2023 have the second name.
  webConfig: ['--web.config.file', '--web.config'],
} satisfies Server;

export const ROUTE_PREFIX = ['--web.route-prefix', '--web.external-url'];

/** Any program that spells its flags as the toolkit does. Many only copy the names, and turn TLS on in other ways. */
export const toolkitFamily = program('a program with the flags of the exporter toolkit', [], {
  ...toolkitServer,
  isSpelt: (given) => given.value(...toolkitServer.address) !== undefined,
  paths: [],
  prefix: ['--web.route-prefix'],
  mayHaveOtherGuards: true,
  mayHaveOtherServers: true,
});

/** A program with the toolkit's flags. If it declares the address flag in its own code, pass `takesList: false`. */
export function onToolkit(name: string, port: number, differences?: Server & Partial<Program>): Program {
  const image = name.toLowerCase().replaceAll('_', '-');
  return program(name, [image], { ...toolkitServer, defaultAddress: `:${port}`, ...differences });
}

const probesAt = (path: string, ...others: string[]) => ({ paths: ['/metrics', path, ...others], probePaths: [path] });
const redisSetting = flagOrVariable('REDIS_EXPORTER');

const jmxServer: Server = {
  completeAddress: (address) => (address.includes(':') ? address : `:${address}`),
  // Releases before 1.0 answer at every path, and later ones take TLS and passwords from their rules file.
  paths: [],
  mayHaveOtherGuards: true,
  hasMetricsAlone: true,
  loopbackFix: "leave the host out of jmx_exporter's address",
};
const JMX_AGENT = /-javaagent:[^\s=]{0,200}(?:jmx|prometheus)[^\s=]{0,200}=((?:[\w.-]+:|\[[\d:a-f]+\]:)?\d+):/;

const stateMetricsServer = (prefix: string, port: number): Server => ({
  // The config file wins over the flags.
  host: [`${prefix.replace('-', '_')}host`, `--${prefix}host`],
  port: [`${prefix.replace('-', '_')}port`, `--${prefix}port`],
  defaultAddress: `:${port}`,
  webConfig: ['tls_config', '--tls-config'],
  token: ['auth_filter', '--auth-filter'],
  hasMetricsAlone: true,
});

export const EXPORTERS: readonly Program[] = [
  // These are in the prometheus organisation.
  onToolkit('node_exporter', 9100, { hasMetricsAlone: true }),
  onToolkit('blackbox_exporter', 9115, { ...probesAt('/probe'), prefix: ROUTE_PREFIX }),
  onToolkit('snmp_exporter', 9116, probesAt('/snmp')),
  onToolkit('mysqld_exporter', 9104, probesAt('/probe')),
  onToolkit('memcached_exporter', 9150, probesAt('/scrape')),
  onToolkit('consul_exporter', 9107, { hasMetricsAlone: true }),
  onToolkit('statsd_exporter', 9102, { takesList: false }),
  onToolkit('graphite_exporter', 9108),
  onToolkit('haproxy_exporter', 9101, { hasMetricsAlone: true }),
  onToolkit('pushgateway', 9091, { prefix: ROUTE_PREFIX }),

  // These are in the prometheus-community organisation.
  onToolkit('postgres_exporter', 9187, {
    ...probesAt('/probe'),
    path: [...toolkitServer.path, '$PG_EXPORTER_WEB_TELEMETRY_PATH'],
  }),
  onToolkit('elasticsearch_exporter', 9114, probesAt('/probe')),
  onToolkit('pgbouncer_exporter', 9127, { hasMetricsAlone: true }),
  onToolkit('json_exporter', 7979, probesAt('/probe')),
  onToolkit('smartctl_exporter', 9633),
  onToolkit('stackdriver_exporter', 9255),
  onToolkit('bind_exporter', 9119, { hasMetricsAlone: true }),
  onToolkit('ipmi_exporter', 9290, probesAt('/ipmi')),
  onToolkit('systemd_exporter', 9558, { hasMetricsAlone: true }),
  onToolkit('windows_exporter', 9182, {
    configFile: { path: ['--config.file'] },
    address: [...toolkitServer.address, '--telemetry.addr', 'web.listen-address'],
    path: ['--telemetry.path', 'telemetry.path'],
    webConfig: [...toolkitServer.webConfig, 'web.config.file'],
  }),
  program('yet-another-cloudwatch-exporter', ['yet-another-cloudwatch-exporter'], {
    address: ['--listen-address'],
    defaultAddress: ':5000',
  }),

  // oliver006/redis_exporter.
  onToolkit('redis_exporter', 9121, {
    ...probesAt('/scrape'),
    isSpelt: (given) => given.value('$REDIS_EXPORTER_WEB_LISTEN_ADDRESS') !== undefined,
    address: redisSetting('web.listen-address'),
    takesList: false,
    path: redisSetting('web.telemetry-path'),
    tls: redisSetting('tls-server-key-file'),
    certificateFile: redisSetting('tls-server-cert-file'),
    clientCertificate: redisSetting('tls-server-ca-cert-file'),
    password: redisSetting('basic-auth-username'),
  }),
  // prometheus/jmx_exporter, as a server of its own and as an agent in any Java program.
  program('jmx_exporter', ['jmx-exporter'], { ...jmxServer, addressPattern: /^((?:[\w.-]+:)?\d{4,5})$/ }),
  program('a Java program with the agent of jmx_exporter', [], {
    ...jmxServer,
    isSpelt: (given) => given.find(JMX_AGENT) !== undefined,
    addressPattern: JMX_AGENT,
    mayHaveOtherServers: true,
  }),
  // kubernetes/kube-state-metrics, which has its own metrics on a second port.
  program('kube-state-metrics', ['kube-state-metrics'], {
    configFile: { path: ['--config'] },
    servers: [stateMetricsServer('', 8080), stateMetricsServer('telemetry-', 8081)],
  }),
  // percona/mongodb_exporter.
  onToolkit('mongodb_exporter', 9216, { ...probesAt('/scrape', '/scrapeall'), takesList: false }),
  // danielqsj/kafka_exporter.
  onToolkit('kafka_exporter', 9308, {
    takesList: false,
    hasMetricsAlone: true,
    tls: ['--server.tls.enabled'],
    certificateFile: ['--server.tls.cert-file'],
    clientCertificate: ['--server.tls.mutual-auth-enabled'],
  }),
  // nginx/nginx-prometheus-exporter.
  onToolkit('nginx-prometheus-exporter', 9113, {
    images: ['nginx-prometheus-exporter', 'nginx-exporter'],
    address: [...toolkitServer.address, '$LISTEN_ADDRESS'],
    path: [...toolkitServer.path, '$TELEMETRY_PATH'],
    hasMetricsAlone: true,
    webConfig: [...toolkitServer.webConfig, '$CONFIG_FILE'],
    tls: ['--web.secured-metrics', '$SECURED_METRICS'],
  }),
  // Lusitaniae/apache_exporter.
  onToolkit('apache_exporter', 9117, {
    address: [...toolkitServer.address, '--telemetry.address'],
    path: ['--telemetry.endpoint', '$METRICS_ENDPOINT'],
  }),
  // ncabatoff/process-exporter.
  onToolkit('process-exporter', 9256, { takesList: false, hasMetricsAlone: true }),
  // burningalchemist/sql_exporter. Another program has the same name, so the image's owner counts too.
  onToolkit('sql_exporter', 9399, {
    images: ['burningalchemist/sql-exporter'],
    takesList: false,
    paths: ['/metrics', '/sql_exporter_metrics'],
    path: ['--web.metrics-path'],
  }),
  // nats-io/prometheus-nats-exporter.
  program('prometheus-nats-exporter', ['nats-exporter'], {
    host: ['--addr', '--a'],
    port: ['--port', '--p'],
    defaultAddress: ':7777',
    path: ['--path'],
    tls: ['--tlscert'],
    certificateFile: ['--tlscert'],
    password: ['--http_user'],
  }),
  // NVIDIA/dcgm-exporter.
  program('dcgm-exporter', ['dcgm-exporter'], {
    address: ['--address', '--a', '$DCGM_EXPORTER_LISTEN'],
    defaultAddress: ':9400',
    hasMetricsAlone: true,
    webConfig: ['--web-config-file', '$DCGM_EXPORTER_WEB_CONFIG_FILE'],
  }),
  // google/cadvisor. Its password files guard its pages, and not its metrics.
  program('cAdvisor', ['cadvisor'], {
    host: ['--listen_ip'],
    port: ['--port'],
    defaultAddress: ':8080',
    path: ['--prometheus_endpoint'],
    prefix: ['--url_base_prefix'],
  }),
];
