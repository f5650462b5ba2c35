/** VictoriaMetrics/VictoriaMetrics, lib/httpserver and lib/envflag, which all of its programs share. */

import type { CommonProgram, Given, Server } from './common-program';

const PORTS = {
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

function serversOf(given: Given, defaultAddress?: string): Server[] {
  const readsVariables = /^(true|1)$/.test(given.value('--envflag.enable') ?? '');
  const prefix = given.value('--envflag.prefix') ?? '';
  const names = (flag: string) => [`--${flag}`, ...(readsVariables ? [`$${prefix}${flag.replace('.', '_')}`] : [])];
  const has = (flag: string) => !!given.value(...names(flag));
  // With a list of values, `-tls` differs from one address to the next.
  const hasMixedTls = !!given.value(...names('tls'))?.includes(',');
  return [
    {
      // Once vmauth has an internal address, its metrics are there alone.
      address: names(has('httpInternalListenAddr') ? 'httpInternalListenAddr' : 'httpListenAddr'),
      takesList: true,
      defaultAddress,
      prefix: names('http.pathPrefix'),
      tls: hasMixedTls ? undefined : names('tls'),
      mayHaveOtherGuards: hasMixedTls,
      certificateFile: names('tlsCertFile'),
      clientCertificate: names('mtls'),
      // The key takes the place of the password.
      ownSecret: names('metricsAuthKey'),
      password: has('metricsAuthKey') ? undefined : names('httpAuth.username'),
    },
  ];
}

export const VICTORIA_METRICS: readonly CommonProgram[] = [
  ...Object.entries(PORTS).map(([name, port]) => ({
    name,
    images: [name, `victoriametrics-${name}`],
    servers: (given: Given) => serversOf(given, `:${port}`),
  })),
  {
    name: 'a program of VictoriaMetrics',
    isSpelt: (given) => given.value('--httpListenAddr') !== undefined,
    servers: (given) => serversOf(given),
  },
];
