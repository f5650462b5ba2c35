/** Prometheus, and the servers that run beside it. */

import type { CommonProgram, Server } from './common-program';
import { toolkitServer } from './exporter-toolkit';

const routed = (port: number): Server => ({
  ...toolkitServer,
  defaultAddress: `:${port}`,
  prefix: ['--web.route-prefix', '--web.external-url'],
});

export const PROMETHEUS_FAMILY: readonly CommonProgram[] = [
  // prometheus/prometheus, cmd/prometheus/main.go.
  { name: 'Prometheus', images: ['prometheus'], servers: [routed(9090)] },
  // prometheus/alertmanager, cmd/alertmanager/main.go.
  { name: 'Alertmanager', images: ['alertmanager'], servers: [routed(9093)] },
  // prometheus-operator/prometheus-operator, pkg/server. It demands a client certificate if a CA file is there.
  {
    name: 'the Prometheus operator',
    images: ['prometheus-operator'],
    servers: [
      {
        address: toolkitServer.address,
        defaultAddress: ':8080',
        tls: ['--web.enable-tls'],
        certificateFile: ['--web.cert-file'],
        clientCertificate: ['--web.client-ca-file'],
      },
    ],
  },
  // The same repository, cmd/prometheus-config-reloader.
  {
    name: "the Prometheus operator's config reloader",
    images: ['prometheus-config-reloader'],
    servers: [{ address: ['--listen-address'], webConfig: ['--web-config-file'] }],
  },
  // thanos-io/thanos, pkg/extkingpin and pkg/server/http. No route prefix moves its metrics.
  {
    name: 'Thanos',
    images: ['thanos'],
    servers: [{ address: ['--http-address'], defaultAddress: ':10902', webConfig: ['--http.config'] }],
  },
];
