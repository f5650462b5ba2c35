/** prometheus/exporter-toolkit, web/kingpinflag and web/tls_config.go. */

import type { CommonProgram, Server } from './common-program';

export const toolkitServer = {
  address: ['--web.listen-address'],
  takesList: true,
  path: ['--web.telemetry-path'],
  // The second is what releases before 2023 call it.
  webConfig: ['--web.config.file', '--web.config'],
} satisfies Server;

/** The keys of a web config file. */
export const WEB_CONFIG = {
  tls: /^tls_server_config\.(cert|key|client_ca)(_file)?$/,
  certificateFile: 'tls_server_config.cert_file',
  clientAuth: 'tls_server_config.client_auth_type',
  demandsCertificate: /^Require/,
  user: /^basic_auth_users\./,
} as const;

/** Any program that spells its flags as the toolkit does. Many copy the names, and have other ways to TLS. */
export const toolkitFamily: CommonProgram = {
  name: 'a program with the flags of the exporter toolkit',
  isSpelt: (given) => given.value(...toolkitServer.address) !== undefined,
  servers: [{ ...toolkitServer, paths: [], prefix: ['--web.route-prefix'], mayHaveOtherGuards: true }],
  mayHaveOtherServers: true,
};
