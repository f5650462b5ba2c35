/** The widely used exporters. Each comment names the repository whose flag declarations the entry is taken from. */

import { both, type Doubt, flagOrVariable, type Given, type Program, program, type Server } from '../program';

const TOOLKIT_DOUBTS: readonly Doubt[] = [
  { names: ['--web.systemd-socket'], effect: 'expects its socket from systemd' },
  { names: ['--web.telemetry-path'], values: /^\w/, effect: 'is given a path that does not start with a slash' },
];

/** A setting that older releases take, and that those from `since` on refuse or ignore. */
export function dropped(names: readonly string[], since?: string): Doubt {
  return { names, values: /^/, since, effect: 'has a setting that newer releases refuse or ignore' };
}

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
  const doubts = [...TOOLKIT_DOUBTS, dropped(['--web.config'])];
  return program(name, [image], {
    ...toolkitServer,
    defaultAddress: `:${port}`,
    hasStrictFlags: true,
    doubts,
    ...differences,
  });
}

/** For a program with the toolkit's flags, whose server depends on its other settings too. */
function depending(base: Program, differences: (given: Given) => Server): Program {
  return { ...base, servers: (given) => [{ ...(base as Server), ...differences(given) }] };
}

const probesAt = (path: string, ...others: string[]) => ({ paths: ['/metrics', path, ...others], probePaths: [path] });
const redisSetting = flagOrVariable('REDIS_EXPORTER');

/** oliver006/redis_exporter, main.go and exporter/http.go. */
function redisServer(given: Given): Server {
  const passwords = ['basic-auth-password', 'basic-auth-hash-password'].flatMap(redisSetting);
  const password = passwords.filter((name) => given.value(name) !== '');
  const hasScrapePath = /^(false|f|0)?$/i.test(given.value(...redisSetting('disable-scrape-endpoint')) ?? '');
  return {
    ...(hasScrapePath && probesAt('/scrape')),
    address: redisSetting('web.listen-address'),
    defaultAddress: ':9121',
    path: redisSetting('web.telemetry-path'),
    tls: both(given, redisSetting('tls-server-cert-file'), redisSetting('tls-server-key-file')),
    certificateFile: redisSetting('tls-server-cert-file'),
    clientCertificate: redisSetting('tls-server-ca-cert-file'),
    password: both(given, password, redisSetting('basic-auth-username')),
    doubts: TOOLKIT_DOUBTS,
  };
}

/** prometheus/mysqld_exporter, config/config.go. It exits if it has no user name for the database. */
function mysqldNeeds(given: Given): Server {
  const mayHaveFile = ['/', '/home/', '/root/'].some((home) => given.hasFile(`${home}.my.cnf`) !== false);
  const needs = ['--mysqld.username', '--config.my-cnf'];
  return mayHaveFile ? {} : { needs: given.isBefore('0.15') ? ['$DATA_SOURCE_NAME', ...needs] : needs };
}

/** prometheus/jmx_exporter, HTTPServerFactory.java. */
const jmxServer: Server = {
  completeAddress: (address) => (address.includes(':') ? address : `:${address}`),
  path: ['httpServer.metrics.path'],
  tls: ['httpServer.ssl.certificate.alias'],
  clientCertificate: ['httpServer.ssl.mutualTLS'],
  password: ['httpServer.authentication.basic.username'],
  ownSecret: ['httpServer.authentication.plugin.class'],
  mayHaveOtherGuards: true,
  hasMetricsAlone: true,
  loopbackFix: "leave the host out of jmx_exporter's address",
};
/** Releases before 1.0 answer at every path. */
const jmxPaths = (isOld: boolean): Server => (isOld ? { paths: ['/metrics', '/'] } : {});
const JMX_ADDRESS = /^((?:[\w.-]+:)?\d{4,5})$/;
const JMX_AGENT = /-javaagent:[^\s=]{0,200}(?:jmx|prometheus)[^\s=]{0,200}=((?:[\w.-]+:|\[[\d:a-f]+\]:)?\d+):/;
const JMX_AGENT_FILE = /-javaagent:[^\s=]{0,200}(?:jmx|prometheus)[^\s=]{0,200}=\S{0,99}\d:(\/[^\s"']+)/;

const stateMetricsServer = (prefix: string, port: number): Server => ({
  // The config file wins over the flags.
  host: [`${prefix.replace('-', '_')}host`, `--${prefix}host`],
  port: [`${prefix.replace('-', '_')}port`, `--${prefix}port`],
  defaultAddress: `:${port}`,
  webConfig: ['tls_config', '--tls-config'],
  token: ['auth_filter', '--auth-filter'],
  hasMetricsAlone: true,
});

/** prometheus/blackbox_exporter: Dockerfile, blackbox.yml and prober/handler.go. */
const BLACKBOX_MODULES: Server['modules'] = {
  file: ['--config.file'],
  key: 'modules',
  byDefault: 'http_2xx',
  inImage: {
    images: /(^|\/)prom(etheus)?\/blackbox-exporter([:@]|$)/,
    path: '/etc/blackbox_exporter/config.yml',
    since: {
      '0.0': ['http_2xx', 'http_post_2xx', 'tcp_connect', 'pop3s_banner', 'ssh_banner', 'irc_banner', 'icmp'],
      '0.20': ['grpc', 'grpc_plain'],
      '0.22': ['icmp_ttl5'],
      '0.26': ['ssh_banner_extract'],
      '0.28': ['http_3xx', 'postgresql'],
    },
    unknownFrom: '0.29',
  },
};

export const EXPORTERS: readonly Program[] = [
  // These are in the prometheus organisation.
  onToolkit('node_exporter', 9100, { hasMetricsAlone: true }),
  onToolkit('blackbox_exporter', 9115, {
    ...probesAt('/probe'),
    path: undefined,
    prefix: ROUTE_PREFIX,
    modules: BLACKBOX_MODULES,
  }),
  onToolkit('snmp_exporter', 9116, probesAt('/snmp')),
  depending(onToolkit('mysqld_exporter', 9104, probesAt('/probe')), mysqldNeeds),
  depending(onToolkit('memcached_exporter', 9150), (given) => probesAt(given.value('--web.scrape-path') ?? '/scrape')),
  onToolkit('consul_exporter', 9107, { hasMetricsAlone: true }),
  onToolkit('statsd_exporter', 9102, { takesList: false, webConfig: undefined }),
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
  depending(onToolkit('stackdriver_exporter', 9255), (given) => ({
    paths: ['/metrics', given.value('--web.stackdriver-telemetry-path') ?? '/metrics'],
  })),
  onToolkit('bind_exporter', 9119, { hasMetricsAlone: true }),
  onToolkit('ipmi_exporter', 9290, { ...probesAt('/ipmi'), path: undefined }),
  onToolkit('systemd_exporter', 9558, { hasMetricsAlone: true }),
  onToolkit('windows_exporter', 9182, {
    configFile: { path: ['--config.file'] },
    address: [...toolkitServer.address, '--telemetry.addr', 'web.listen-address'],
    path: ['--telemetry.path', 'telemetry.path'],
    webConfig: [...toolkitServer.webConfig, 'web.config.file'],
    doubts: [dropped(['--telemetry.addr', '--web.config'], '0.21')],
  }),
  program('yet-another-cloudwatch-exporter', ['yet-another-cloudwatch-exporter'], {
    address: ['--listen-address'],
    defaultAddress: ':5000',
  }),

  program('redis_exporter', ['redis-exporter'], {
    isSpelt: (given) => given.value('$REDIS_EXPORTER_WEB_LISTEN_ADDRESS') !== undefined,
    servers: (given) => [redisServer(given)],
  }),
  // prometheus/jmx_exporter, as a server of its own and as an agent in any Java program.
  program('jmx_exporter', ['jmx-exporter'], {
    configFile: { pathPattern: /^([^-].*\.ya?ml)$/, isNeeded: true },
    servers: (given) => [
      { ...jmxServer, ...jmxPaths(given.isBefore('1.0')), addressPattern: JMX_ADDRESS, needs: ['hostPort', 'jmxUrl'] },
    ],
  }),
  program('a Java program with the agent of jmx_exporter', [], {
    isSpelt: (given) => given.find(JMX_AGENT) !== undefined,
    configFile: { pathPattern: JMX_AGENT_FILE },
    servers: (given) => [
      {
        ...jmxServer,
        ...jmxPaths(!!given.find(/(javaagent-0\.)/)),
        addressPattern: JMX_AGENT,
        doubts: [
          { names: ['hostPort', 'jmxUrl'], effect: 'gives its agent a remote JMX address, which the agent may reject' },
        ],
      },
    ],
    mayHaveOtherServers: true,
  }),
  // kubernetes/kube-state-metrics, which has its own metrics on a second port.
  program('kube-state-metrics', ['kube-state-metrics'], {
    configFile: { path: ['--config'] },
    servers: [stateMetricsServer('', 8080), stateMetricsServer('telemetry-', 8081)],
  }),
  // percona/mongodb_exporter.
  onToolkit('mongodb_exporter', 9216, {
    ...probesAt('/scrape', '/scrapeall'),
    takesList: false,
    hasStrictFlags: false,
    webConfig: ['--web.config'],
    needs: ['--mongodb.uri', '$MONGODB_URI'],
    doubts: TOOLKIT_DOUBTS,
  }),
  // danielqsj/kafka_exporter.
  onToolkit('kafka_exporter', 9308, {
    takesList: false,
    hasMetricsAlone: true,
    webConfig: undefined,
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
    // Releases before 0.12 have Go's own parser.
    hasStrictFlags: false,
    doubts: [
      ...TOOLKIT_DOUBTS,
      {
        names: ['--web.secured-metrics', '$SECURED_METRICS'],
        effect: 'has a TLS setting that only old releases support',
      },
    ],
  }),
  // Lusitaniae/apache_exporter.
  onToolkit('apache_exporter', 9117, {
    address: [...toolkitServer.address, '--telemetry.address'],
    path: ['--telemetry.endpoint', '$METRICS_ENDPOINT'],
    doubts: [...TOOLKIT_DOUBTS, dropped(['--telemetry.address', '--web.config'], '0.13')],
  }),
  // ncabatoff/process-exporter.
  onToolkit('process-exporter', 9256, { takesList: false, hasStrictFlags: false, hasMetricsAlone: true }),
  // burningalchemist/sql_exporter. Another program has the same name, so the image's owner counts too.
  onToolkit('sql_exporter', 9399, {
    images: ['burningalchemist/sql-exporter'],
    takesList: false,
    hasStrictFlags: false,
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
    doubts: [{ names: ['--web-systemd-socket'], effect: 'expects its socket from systemd' }],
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
