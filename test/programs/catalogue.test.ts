import { describe, expect, test } from 'vitest';
import type { Mode } from '../../src/programs/dialect';
import { DIALECTS, isBooleanFlag, recogniseDialect, SIGNATURES } from '../../src/programs/known/catalogue';
import { all, args, dialect, endpoint, kueue, noToken, proxy, set } from '../check/support/changes';
import { type Change, check, errors } from '../check/support/setup';

const scheduler = set('container', { image: 'example.com/kube-scheduler:v1' });

/** For each program, a container that serves on 8443 in each of its modes. */
const SAMPLES: Record<string, Partial<Record<Mode, Change>>> = {
  kubebuilder: {
    token: args('--metrics-bind-address=:8443', '--metrics-secure'),
    plain: args('--metrics-bind-address=:8443', '--metrics-secure=false'),
  },
  'kserve-llmisvc': {
    token: args('--metrics-addr=:8443', '--metrics-secure'),
    plain: args('--metrics-addr=:8443', '--metrics-secure=false'),
  },
  kueue: { token: kueue('metrics: {bindAddress: ":8443"}') },
  karmada: { plain: all(dialect('karmada'), args('--metrics-bind-address=:8443')) },
  'kube-component': {
    token: all(scheduler, args('--secure-port=8443', '--authorization-always-allow-paths=/healthz')),
    tls: all(scheduler, args('--secure-port=8443', '--authorization-always-allow-paths=/metrics')),
  },
  'kube-rbac-proxy': { token: proxy(), tls: proxy('--ignore-paths=/metrics') },
  'external-secrets': {
    plain: args('--metrics-addr=:8443', '--metrics-secure=false', '--metrics-auth=false'),
    tls: args('--metrics-addr=:8443', '--metrics-secure', '--metrics-auth=false'),
    token: args('--metrics-addr=:8443', '--metrics-secure', '--metrics-auth'),
  },
  'opentelemetry-operator': {
    token: args('--metrics-addr=:8443', '--metrics-tls-cert-file=', '--metrics-tls-key-file='),
    plain: args(
      '--metrics-addr=:8443',
      '--metrics-tls-cert-file=',
      '--metrics-tls-key-file=',
      '--metrics-secure=false',
    ),
  },
  'cluster-api': {
    token: args('--diagnostics-address=:8443'),
    plain: args('--diagnostics-address=:8443', '--insecure-diagnostics'),
  },
  none: {
    plain: all(args(), dialect({ dialect: 'none', port: 8443, mode: 'plain' })),
    tls: all(args(), dialect({ dialect: 'none', port: 8443, mode: 'tls' })),
    token: all(args(), dialect({ dialect: 'none', port: 8443, mode: 'token' })),
  },
};

const overHttp = all(noToken, endpoint({ scheme: 'http', tlsConfig: undefined }));
const SCRAPE: Record<Mode, Change> = { plain: overHttp, tls: noToken, token: all() };
/** A scrape that tells the mode from the others, and the error that it gets. */
const WRONG_SCRAPE: Record<Mode, [Change, string]> = {
  plain: [noToken, 'scheme-mismatch'],
  tls: [overHttp, 'scheme-mismatch'],
  token: [noToken, 'no-credentials'],
};

test('every program has its own name, and a sample for each of its modes', () => {
  const sampled = Object.entries(SAMPLES).map(([name, samples]) => [name, Object.keys(samples)]);
  expect(sampled).toEqual(DIALECTS.map(({ name, modes }) => [name, modes]));
});

describe.each(DIALECTS.flatMap(({ name, modes, recognisedBy }) => modes.map((mode) => ({ name, mode, recognisedBy }))))(
  '$name in mode $mode',
  ({ name, mode, recognisedBy }) => {
    const sample = SAMPLES[name][mode];

    test('is recognised or stated, and can be scraped', () => {
      const [scrape] = check(sample, SCRAPE[mode]).scrapes;
      expect(scrape.verdict).toBe('up');
      const evidence = recognisedBy
        ? `follows the metrics conventions of ${name}, according to`
        : `has the dialect ${name}, as its annotation states`;
      expect(scrape.assumptions).toContainEqual(expect.stringContaining(evidence));
    });

    test('refuses a scrape in another mode', () => {
      const [scrape, rule] = WRONG_SCRAPE[mode];
      expect(errors(check(sample, scrape))).toEqual([rule]);
    });

    test('is not taken to listen on another port', () => {
      const [scrape] = check(sample, SCRAPE[mode], set('servicePort', { targetPort: 9000 })).scrapes;
      expect(scrape.hops.listen).toMatch(/^(fail|unknown)$/);
    });
  },
);

test('no two signatures have the same rank', () => {
  const ranks = SIGNATURES.map(({ rank }) => rank);
  expect(ranks).toEqual([...new Set(ranks)]);
});

test.each([
  ['kueue', 'upstream secure-listen-address', 'config.jobset.x-k8s.io/v1alpha1'],
  ['kube-rbac-proxy', 'upstream secure-listen-address metrics-bind-address metrics-secure'],
  ['kubebuilder', 'metrics-bind-address metrics-secure metrics-addr metrics-auth'],
  ['external-secrets', 'metrics-addr metrics-secure metrics-auth metrics-tls-cert-file metrics-tls-key-file'],
  ['opentelemetry-operator', 'metrics-addr metrics-secure metrics-tls-cert-file metrics-tls-key-file'],
  ['kserve-llmisvc', 'metrics-addr metrics-secure diagnostics-address'],
  ['cluster-api', 'diagnostics-address secure-port cert-dir'],
  [undefined, 'metrics-bind-address secure-port', 'example.com/v1'],
])('%s wins among the flags %s', (name, flags, apiVersion?: string) => {
  expect(recogniseDialect((flag) => flags.split(' ').includes(flag), apiVersion)?.name).toBe(name);
});

test('a boolean flag is one that switches a mode, or that an entry lists', () => {
  const names = ['metrics-secure', 'insecure-diagnostics', 'metrics-auth', 'leader-elect', 'metrics-addr', 'other'];
  expect(names.filter(isBooleanFlag)).toEqual(names.slice(0, 4));
});
