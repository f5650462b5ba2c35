/** Widely run applications that serve their own metrics. */

import { both, flagOrVariable, type Given, offSwitch, onSwitch, type Program, program, type Server } from '../program';

/** grafana/grafana, pkg/setting. Grafana's login does not guard the metrics. */
function grafanaServer(given: Given): Server {
  const setting = (key: string) => [`$GF_${key.toUpperCase().replace('.', '_')}`, key];
  const isSecure = /^(https|h2)$/.test(given.value(...setting('server.protocol')) ?? '');
  return {
    host: setting('server.http_addr'),
    port: setting('server.http_port'),
    defaultAddress: ':3000',
    paths: given.value(...setting('server.serve_from_sub_path')) === 'true' ? [] : undefined,
    switches: [onSwitch(setting('metrics.enabled'), 'on')],
    tls: isSecure ? setting('server.protocol') : undefined,
    certificateFile: setting('server.cert_file'),
    password: both(given, setting('metrics.basic_auth_username'), setting('metrics.basic_auth_password')),
    doubts: [{ names: setting('server.protocol'), values: /^socket/, effect: 'listens on a Unix socket' }],
  };
}

/** grafana/dskit, server/server.go. */
function dskitServer(given: Given, port: number): Server {
  const certificateFile = ['--server.http-tls-cert-path', 'server.http_tls_config.cert_file'];
  const key = ['--server.http-tls-key-path', 'server.http_tls_config.key_file', 'server.http_tls_config.key'];
  const clientAuth = ['--server.http-tls-client-auth', 'server.http_tls_config.client_auth_type'];
  return {
    host: ['--server.http-listen-address', 'server.http_listen_address'],
    port: ['--server.http-listen-port', 'server.http_listen_port'],
    defaultAddress: `:${port}`,
    prefix: ['--server.path-prefix', 'server.http_path_prefix'],
    switches: [
      onSwitch(['--server.register-instrumentation', 'server.register_instrumentation'], 'on'),
      offSwitch(['--server.disable', 'server.disable']),
    ],
    tls: both(given, key, [...certificateFile, 'server.http_tls_config.cert']),
    certificateFile,
    clientCertificate: given.value(...clientAuth)?.startsWith('Require') ? clientAuth : undefined,
  };
}

function onDskit(name: string, port: number): Program {
  return program(name, [name.toLowerCase(), `grafana-${name.toLowerCase()}`], {
    configFile: { path: ['--config.file'], isNeeded: true },
    servers: (given) => [dskitServer(given, port)],
  });
}

/** traefik/traefik, pkg/config/static. The metrics are on an entry point, whose name the settings choose. */
function traefikServer(given: Given): Server {
  const variable = (key: string) => `$TRAEFIK_${key.toUpperCase().replaceAll('.', '_')}`;
  const setting = (key: string) => [`--${key}`, `--${key.toLowerCase()}`, variable(key), key];
  // cmd/traefik/traefik.go reads the variables only if there is no flag.
  const hasFlag = given.words.some((word) => word.startsWith('--'));
  const entryPoint = given.value(...setting('metrics.prometheus.entryPoint'));
  // Any setting under `metrics.prometheus` turns the metrics on.
  const byDefault = (entryPoint ?? given.value(...setting('metrics.prometheus.*'))) === undefined ? 'unknown' : 'on';
  const ofEntryPoint = (key: string) => setting(`entryPoints.${entryPoint ?? 'traefik'}.${key}`);
  return {
    address: ofEntryPoint('address'),
    completeAddress: (address) => address.replace(/\/tcp$/, ''),
    switches: [{ names: setting('metrics.prometheus'), on: /^(true)?$/, example: 'true', byDefault }],
    mayHaveOtherGuards: true,
    doubts: [
      { names: setting('metrics.prometheus.manualRouting'), effect: 'serves metrics only if a router leads to them' },
      {
        names: hasFlag ? [variable('metrics.prometheus.entryPoint'), variable('metrics.prometheus')] : [],
        effect: 'ignores its environment variables, because it has flags',
      },
      {
        names: ['http.tls.*', 'http.tls', 'http.middlewares', 'http.redirections.entryPoint.to'].flatMap(ofEntryPoint),
        values: /^(?!false$)/,
        effect: 'may have TLS, a middleware or a redirect on the entry point for its metrics',
      },
    ],
  };
}

/** minio/minio, cmd/metrics-router.go. MinIO serves HTTPS if it finds a key pair in its directory. */
function minioServer(given: Given): Server {
  const version2 = ['cluster', 'node', 'bucket', 'resource'].map((one) => `/minio/v2/metrics/${one}`);
  return {
    address: ['--address', '$MINIO_ADDRESS'],
    defaultAddress: ':9000',
    paths: [...version2, '/minio/metrics/v3', '/minio/metrics/v3/', '/minio/prometheus/metrics'],
    ownSecret: given.value('$MINIO_PROMETHEUS_AUTH_TYPE')?.toLowerCase() === 'public' ? undefined : true,
    isSecureByDefault: given.hasFile('/root/.minio/certs/public.crt'),
    mayHaveOtherGuards: true,
  };
}

const LACKS_PLUGIN = /^(?!.*rabbitmq_prometheus)/s;

/** rabbitmq/rabbitmq-server, deps/rabbitmq_prometheus. If only a TLS port is set, the plugin opens no plain port. */
function rabbitMqServers(given: Given): Server[] {
  const hasFile = (name: RegExp, content: RegExp) =>
    given.files.some(({ path, text }) => name.test(path) && content.test(text));
  const doubts = [
    { names: ['prometheus.tcp.listener'], effect: 'may have no plain HTTP port for its metrics' },
    { names: ['$RABBITMQ_PLUGINS'], values: LACKS_PLUGIN, effect: 'may not enable the plugin rabbitmq_prometheus' },
    hasFile(/\/enabled_plugins$/, LACKS_PLUGIN) ? { effect: 'has no rabbitmq_prometheus in enabled_plugins' } : [],
    hasFile(/\/conf\.d\//, /^[ \t]*prometheus\.(tcp|ssl|path|auth)/m)
      ? { effect: 'sets up its metrics in conf.d, which the checker does not read' }
      : [],
  ].flat();
  const listener = (kind: string) => ({
    host: [`prometheus.${kind}.ip`],
    port: [`prometheus.${kind}.port`],
    paths: ['/metrics', '/metrics/'],
    path: ['prometheus.path'],
    password: ['prometheus.authentication.enabled'],
    doubts,
  });
  const isTlsOnly = given.value('prometheus.ssl.*') && !given.value('prometheus.tcp.*');
  return [
    { ...listener('tcp'), defaultAddress: isTlsOnly ? undefined : ':15692' },
    {
      ...listener('ssl'),
      tls: ['prometheus.ssl.port'],
      certificateFile: ['prometheus.ssl.certfile'],
      clientCertificate:
        given.value('prometheus.ssl.verify') === 'verify_peer' ? ['prometheus.ssl.fail_if_no_peer_cert'] : undefined,
    },
  ];
}

/** quarkusio/quarkus. The metrics are beside the health checks, on a port that is chosen at build time. */
function quarkusServers(given: Given): Server[] {
  const enabled = ['$QUARKUS_MICROMETER_EXPORT_PROMETHEUS_ENABLED', '$QUARKUS_MICROMETER_ENABLED'];
  const mayLackMetrics = given.value(...enabled) !== 'true';
  const probe = given.probes.find(({ path }) => path?.includes('/q/health'));
  const path = probe?.path?.replace(/\/q\/health.*/, '/q/metrics');
  return path ? [{ defaultAddress: `:${probe?.port}`, paths: [path], mayLackMetrics, mayHaveOtherGuards: true }] : [];
}

/** keycloak/keycloak, ManagementOptions and MetricsOptions. Releases before 25 serve the metrics on the main port. */
function keycloakServer(given: Given): Server {
  const setting = flagOrVariable('KC');
  const isOnMainPort = given.isBefore('25') || given.value(...setting('legacy-observability-interface')) === 'true';
  const inherited = (flag: string) => [
    ...(isOnMainPort ? [] : setting(`http-management-${flag}`)),
    ...setting(`http-${flag}`),
  ];
  return {
    host: inherited('host'),
    port: setting(isOnMainPort ? 'http-port' : 'http-management-port'),
    defaultAddress: isOnMainPort ? ':8080' : ':9000',
    prefix: inherited('relative-path'),
    switches: [onSwitch(setting('metrics-enabled'), 'unknown')],
    mayHaveOtherGuards: true,
  };
}

export const APPLICATIONS: readonly Program[] = [
  program('Grafana', ['grafana', 'grafana-enterprise', 'grafana-oss'], {
    configFile: { path: ['--config', '$GF_PATHS_CONFIG'], fileNames: ['grafana.ini', '/etc/grafana/grafana.ini'] },
    servers: (given) => [grafanaServer(given)],
  }),
  onDskit('Loki', 3100),
  onDskit('Mimir', 8080),
  onDskit('Tempo', 3200),
  onDskit('Promtail', 80),
  program('Traefik', ['traefik'], {
    // pkg/cli/loader_file.go. A file of the same name in another directory holds routes, and no settings.
    configFile: {
      path: ['--configFile', '--configfile'],
      fileNames: ['toml', 'yaml', 'yml'].flatMap((type) => [`/etc/traefik/traefik.${type}`, `/traefik.${type}`]),
      replacesFlags: true,
    },
    servers: (given) => [traefikServer(given)],
    mayHaveOtherServers: true,
  }),
  program('Keycloak', ['keycloak'], { servers: (given) => [keycloakServer(given)], mayHaveOtherServers: true }),
  program('MinIO', ['minio'], { servers: (given) => [minioServer(given)] }),
  program('RabbitMQ', ['rabbitmq'], {
    configFile: { fileNames: ['rabbitmq.conf', '/etc/rabbitmq/rabbitmq.conf'] },
    servers: rabbitMqServers,
  }),
  program('a Quarkus application', [], {
    isSpelt: (given) => quarkusServers(given).length > 0,
    servers: quarkusServers,
    mayHaveOtherServers: true,
  }),
];
