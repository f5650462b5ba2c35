/** Widely run applications that serve their own metrics. */

import { flagOrVariable, type Given, onSwitch, type Program, program, type Server } from '../program';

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
    password: setting('metrics.basic_auth_password'),
  };
}

/** grafana/dskit, server/server.go. */
function onDskit(name: string, port: number): Program {
  return program(name, [name.toLowerCase(), `grafana-${name.toLowerCase()}`], {
    configFile: { path: ['--config.file'], isNeeded: true },
    host: ['--server.http-listen-address', 'server.http_listen_address'],
    port: ['--server.http-listen-port', 'server.http_listen_port'],
    defaultAddress: `:${port}`,
    prefix: ['--server.path-prefix', 'server.http_path_prefix'],
    tls: ['--server.http-tls-cert-path', 'server.http_tls_config.cert_file'],
    certificateFile: ['--server.http-tls-cert-path', 'server.http_tls_config.cert_file'],
  });
}

/** traefik/traefik, pkg/config/static. The metrics are on an entry point, whose name the settings choose. */
function traefikServer(given: Given): Server {
  const setting = (key: string) => [`--${key}`, `--${key.toLowerCase()}`, key];
  const entryPoint = given.value(...setting('metrics.prometheus.entryPoint'));
  // Any setting under `metrics.prometheus` turns the metrics on.
  const byDefault = entryPoint ? 'on' : 'unknown';
  return {
    address: setting(`entryPoints.${entryPoint ?? 'traefik'}.address`),
    completeAddress: (address) => address.replace(/\/tcp$/, ''),
    switches: [{ names: setting('metrics.prometheus'), on: /^(true)?$/, example: 'true', byDefault }],
    mayHaveOtherGuards: true,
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
    mayHaveOtherGuards: true,
  };
}

/** rabbitmq/rabbitmq-server, deps/rabbitmq_prometheus. If only a TLS port is set, the plugin opens no plain port. */
function rabbitMqServer(given: Given): Server {
  return {
    port: ['prometheus.tcp.port'],
    defaultAddress: given.value('prometheus.ssl.port') ? undefined : ':15692',
    paths: ['/metrics', '/metrics/'],
    path: ['prometheus.path'],
    password: ['prometheus.authentication.enabled'],
  };
}

/** quarkusio/quarkus. The metrics are beside the health checks, on a port that is chosen at build time. */
function quarkusServers({ probes }: Given): Server[] {
  const probe = probes.find(({ path }) => path?.includes('/q/health'));
  const path = probe?.path?.replace(/\/q\/health.*/, '/q/metrics');
  return path ? [{ defaultAddress: `:${probe?.port}`, paths: [path], mayHaveOtherGuards: true }] : [];
}

const keycloakSetting = flagOrVariable('KC');

export const APPLICATIONS: readonly Program[] = [
  program('Grafana', ['grafana', 'grafana-enterprise', 'grafana-oss'], {
    configFile: { path: ['--config', '$GF_PATHS_CONFIG'], fileNames: ['grafana.ini'] },
    servers: (given) => [grafanaServer(given)],
  }),
  onDskit('Loki', 3100),
  onDskit('Mimir', 8080),
  onDskit('Tempo', 3200),
  onDskit('Promtail', 80),
  program('Traefik', ['traefik'], {
    configFile: { path: ['--configFile', '--configfile'] },
    servers: (given) => [traefikServer(given)],
    mayHaveOtherServers: true,
  }),
  // keycloak/keycloak, ManagementOptions and MetricsOptions. Releases before 25 serve the metrics on the main port.
  program('Keycloak', ['keycloak'], {
    port: keycloakSetting('http-management-port'),
    defaultAddress: ':9000',
    prefix: [...keycloakSetting('http-management-relative-path'), ...keycloakSetting('http-relative-path')],
    switches: [onSwitch(keycloakSetting('metrics-enabled'), 'unknown')],
    mayHaveOtherGuards: true,
    mayHaveOtherServers: true,
  }),
  program('MinIO', ['minio'], { servers: (given) => [minioServer(given)] }),
  program('RabbitMQ', ['rabbitmq'], {
    configFile: { fileNames: ['rabbitmq.conf'] },
    servers: (given) => [rabbitMqServer(given)],
  }),
  program('a Quarkus application', [], {
    isSpelt: (given) => quarkusServers(given).length > 0,
    servers: quarkusServers,
    mayHaveOtherServers: true,
  }),
];
