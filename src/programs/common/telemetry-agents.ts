/** Agents that collect telemetry, and have metrics of their own. */

import { booleanSwitch, type CommonProgram, type Given, type Server } from './common-program';

const TELEMETRY = 'service.telemetry.metrics';

function collectorServers(given: Given): Server[] {
  const { keys } = given;
  const metricsSwitch = {
    names: [`${TELEMETRY}.level`],
    on: /^(?!none$)/i,
    example: 'normal',
    byDefault: 'on',
  } as const;
  const readers = keys
    .filter((key) => key.startsWith(`${TELEMETRY}.readers.`) && key.endsWith('.pull.exporter.prometheus.port'))
    .map((key) => ({ host: [key.replace(/port$/, 'host')], port: [key], metricsSwitch }));
  // Releases before 0.111 bind every interface by default, and those from 0.123 on ignore `address`.
  const hasReaders = keys.some((key) => key.startsWith(`${TELEMETRY}.readers.`));
  const defaultAddress = hasReaders ? undefined : 'localhost:8888';
  const loopbackFix = `give ${TELEMETRY}.readers a pull reader whose prometheus exporter has the host 0.0.0.0`;
  const exporters = keys
    .filter((key) => /^exporters\.prometheus(\/[^.]+)?\.endpoint$/.test(key))
    .map((key) => ({
      address: [key],
      tls: [key.replace(/endpoint$/, 'tls.cert_file')],
      ownSecret: [key.replace(/endpoint$/, 'auth.authenticator')],
    }));
  return [...readers, { address: [`${TELEMETRY}.address`], defaultAddress, metricsSwitch, loopbackFix }, ...exporters];
}

/** open-telemetry/opentelemetry-collector, service/telemetry, and the contrib repository's prometheusexporter. */
const openTelemetryCollector: CommonProgram = {
  name: 'the OpenTelemetry Collector',
  images: ['opentelemetry-collector', 'opentelemetry-collector-contrib', 'opentelemetry-collector-k8s'],
  isSpelt: ({ keys }) => keys.some((key) => key.startsWith('service.pipelines.')),
  configFile: {
    path: ['--config'],
    fileNames: ['config.yaml'],
    isNeeded: true,
  },
  servers: collectorServers,
};

/** fluent/fluent-bit, src/flb_config.c and src/http_server. An output plugin may serve more on another port. */
const fluentBit: CommonProgram = {
  name: 'Fluent Bit',
  images: ['fluent-bit'],
  configFile: { path: ['--config', '--c'], fileNames: ['fluent-bit.conf'], isNeeded: true },
  servers: [
    {
      host: ['--L', 'service.http_listen'],
      port: ['--P', 'service.http_port'],
      defaultAddress: ':2020',
      paths: ['/api/v1/metrics/prometheus', '/api/v2/metrics/prometheus'],
      metricsSwitch: booleanSwitch(['--H', 'service.http_server'], 'off'),
    },
  ],
  mayHaveOtherServers: true,
};

/** grafana/alloy, internal/alloycli/cmd_run.go. Its own language may add TLS and passwords. */
const alloy: CommonProgram = {
  name: 'Grafana Alloy',
  images: ['grafana/alloy', 'grafana-alloy'],
  servers: [{ address: ['--server.http.listen-addr'], defaultAddress: '127.0.0.1:12345', mayHaveOtherGuards: true }],
};

export const TELEMETRY_AGENTS: readonly CommonProgram[] = [openTelemetryCollector, fluentBit, alloy];
