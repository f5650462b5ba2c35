/** Widely run applications that serve their own metrics. */

import { booleanSwitch, type Given, type Program, type Server } from '../program';

const grafanaSetting = (key: string) => [`$GF_${key.toUpperCase().replace('.', '_')}`, key];

/** grafana/grafana, pkg/setting. Its login does not guard the metrics. */
const grafana: Program = {
  name: 'Grafana',
  images: ['grafana', 'grafana-enterprise', 'grafana-oss'],
  configFile: { path: ['--config', '$GF_PATHS_CONFIG'], fileNames: ['grafana.ini'] },
  servers: (given) => [
    {
      host: grafanaSetting('server.http_addr'),
      port: grafanaSetting('server.http_port'),
      defaultAddress: ':3000',
      paths: given.value(...grafanaSetting('server.serve_from_sub_path')) === 'true' ? [] : undefined,
      switches: [booleanSwitch(grafanaSetting('metrics.enabled'), 'on')],
      tls: /^(https|h2)$/.test(given.value(...grafanaSetting('server.protocol')) ?? '')
        ? grafanaSetting('server.protocol')
        : undefined,
      certificateFile: grafanaSetting('server.cert_file'),
      password: grafanaSetting('metrics.basic_auth_password'),
    },
  ],
};

/** grafana/dskit, server/server.go. */
function onDskit(name: string, port: number): Program {
  const server: Server = {
    host: ['--server.http-listen-address', 'server.http_listen_address'],
    port: ['--server.http-listen-port', 'server.http_listen_port'],
    defaultAddress: `:${port}`,
    prefix: ['--server.path-prefix', 'server.http_path_prefix'],
    tls: ['--server.http-tls-cert-path', 'server.http_tls_config.cert_file'],
    certificateFile: ['--server.http-tls-cert-path', 'server.http_tls_config.cert_file'],
  };
  const image = name.toLowerCase();
  const configFile = { path: ['--config.file'], isNeeded: true };
  return { name, images: [image, `grafana-${image}`], configFile, servers: [server] };
}

/** traefik/traefik, pkg/config/static. Its metrics are on an entry point, whose name the settings choose. */
function traefikServers(given: Given): Server[] {
  const setting = (key: string) => [`--${key}`, `--${key.toLowerCase()}`, key];
  const entryPoint = given.value(...setting('metrics.prometheus.entryPoint'));
  return [
    {
      address: setting(`entryPoints.${entryPoint ?? 'traefik'}.address`),
      completeAddress: (address) => address.replace(/\/tcp$/, ''),
      // Any setting under that key turns them on.
      switches: [
        {
          names: setting('metrics.prometheus'),
          on: /^(true)?$/,
          example: 'true',
          byDefault: entryPoint ? 'on' : 'unknown',
        },
      ],
      mayHaveOtherGuards: true,
    },
  ];
}

const keycloakSetting = (option: string) => [`--${option}`, `$KC_${option.toUpperCase().replaceAll('-', '_')}`];

/** keycloak/keycloak, ManagementOptions and MetricsOptions. Releases before 25 serve them on the main port. */
const keycloak: Program = {
  name: 'Keycloak',
  images: ['keycloak'],
  servers: [
    {
      port: keycloakSetting('http-management-port'),
      defaultAddress: ':9000',
      prefix: [...keycloakSetting('http-management-relative-path'), ...keycloakSetting('http-relative-path')],
      switches: [booleanSwitch(keycloakSetting('metrics-enabled'), 'unknown')],
      mayHaveOtherGuards: true,
    },
  ],
  mayHaveOtherServers: true,
};

/** minio/minio, cmd/metrics-router.go. It serves HTTPS if it finds a key pair in its directory. */
const minio: Program = {
  name: 'MinIO',
  images: ['minio'],
  servers: (given) => [
    {
      address: ['--address', '$MINIO_ADDRESS'],
      defaultAddress: ':9000',
      paths: [
        ...['cluster', 'node', 'bucket', 'resource'].map((one) => `/minio/v2/metrics/${one}`),
        '/minio/metrics/v3',
        '/minio/metrics/v3/',
        '/minio/prometheus/metrics',
      ],
      ownSecret: given.value('$MINIO_PROMETHEUS_AUTH_TYPE')?.toLowerCase() === 'public' ? undefined : true,
      mayHaveOtherGuards: true,
    },
  ],
};

/** rabbitmq/rabbitmq-server, deps/rabbitmq_prometheus. With only a TLS port set, it has no plain one. */
const rabbitMq: Program = {
  name: 'RabbitMQ',
  images: ['rabbitmq'],
  configFile: { fileNames: ['rabbitmq.conf'] },
  servers: (given) => [
    {
      port: ['prometheus.tcp.port'],
      defaultAddress: given.value('prometheus.ssl.port') ? undefined : ':15692',
      paths: ['/metrics', '/metrics/'],
      path: ['prometheus.path'],
      password: ['prometheus.authentication.enabled'],
    },
  ],
};

const quarkusProbe = ({ probes }: Given) => probes.find(({ path }) => path?.includes('/q/health'));

/** quarkusio/quarkus. Its metrics are beside its health checks, on a port that is chosen when it is built. */
const quarkus: Program = {
  name: 'a Quarkus application',
  isSpelt: (given) => !!quarkusProbe(given),
  servers(given) {
    const { port, path = '' } = quarkusProbe(given) ?? {};
    return [
      { defaultAddress: `:${port}`, paths: [path.replace(/\/q\/health.*/, '/q/metrics')], mayHaveOtherGuards: true },
    ];
  },
  mayHaveOtherServers: true,
};

export const APPLICATIONS: readonly Program[] = [
  grafana,
  onDskit('Loki', 3100),
  onDskit('Mimir', 8080),
  onDskit('Tempo', 3200),
  onDskit('Promtail', 80),
  {
    name: 'Traefik',
    images: ['traefik'],
    configFile: { path: ['--configFile', '--configfile'] },
    servers: traefikServers,
    mayHaveOtherServers: true,
  },
  keycloak,
  minio,
  rabbitMq,
  quarkus,
];
