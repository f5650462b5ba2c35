import { describe, expect, test } from 'vitest';
import { docsOf } from '../../src/check/report/findings';
import { formatReport } from '../../src/check/report/text';
import { FailOn, fails, narrowReport } from '../../src/check/results/report';
import { ANNOTATIONS } from '../../src/kube/own-keys';
import { args, chartOnly, endpoint, meta, noToken, partial, spec, without } from './support/changes';
import { type Change, check, errors, verdicts } from './support/setup';

const loopback = args('--metrics-bind-address=127.0.0.1:8443', '--metrics-secure');
const twice: Change = (s) => s.copy(s.monitor, 'other');
const hopsOf = (...changes: Change[]) => Object.values(check(...changes).scrapes[0].hops).join(' ');

test('a working scrape passes all ten hops', () => {
  expect(check()).toEqual({
    version: 1,
    complete: true,
    findings: [],
    notFollowed: [],
    scrapes: [
      {
        monitor: 'ServiceMonitor/shop/watcher',
        endpoint: 0,
        collector: 'Prometheus/monitoring/main',
        verdict: 'up',
        wired: false,
        hops: Object.fromEntries(
          'accept select discover match port relabel network listen tls auth'.split(' ').map((hop) => [hop, 'pass']),
        ),
        assumptions: [expect.stringContaining('follows the metrics conventions of kubebuilder')],
        unknowns: [],
        targets: [{ workload: 'Deployment/shop/cart', port: 8443, scheme: 'https', path: '/metrics', verdict: 'up' }],
      },
    ],
  });
});

test('checking goes on past an unknown, and stops at a failure', () => {
  expect(hopsOf(chartOnly, loopback)).toBe('unknown unknown unknown pass pass pass pass fail skipped skipped');
});

test('one broken target brings the scrape down', () => {
  const [scrape] = check((s) => s.copy(s.workload, 'good'), loopback).scrapes;
  expect(scrape).toMatchObject({
    verdict: 'down',
    hops: { listen: 'fail', auth: 'pass' },
    targets: [{ verdict: 'down' }, { verdict: 'up' }],
  });
});

test.each(['prometheus', 'discoveryBinding', 'service', 'workload', 'reviewBinding', 'readerBinding'] as const)(
  'with no %s, a whole cluster is down and a part of one is unknown',
  (part) => {
    expect(verdicts(check(without(part)))).toEqual(['down']);
    const report = check(partial, without(part));
    expect([verdicts(report), errors(report)]).toEqual([['unknown'], []]);
    expect(report.scrapes[0].unknowns.every(({ settle }) => settle)).toBe(true);
  },
);

describe('a cause is reported once', () => {
  test('for all the scrapes that it breaks', () => {
    expect(check(loopback, twice).findings).toMatchObject([{ rule: 'loopback-bind', scrapes: [0, 1] }]);
  });

  test('with nothing from later hops', () => {
    expect(check(loopback, noToken, endpoint({ scheme: 'http' })).findings).toHaveLength(1);
  });

  test.each<[string, Change]>([
    ['refused', endpoint({ interval: 'often' })],
    ['selects nothing', spec('monitor', { selector: { matchLabels: { app: 'cart' } } })],
    ['names no port', endpoint({ port: 'web' })],
  ])('with no warning of an unscraped workload where the monitor %s', (_, change) => {
    expect(check(change).findings).toHaveLength(1);
  });
});

describe('a suppression', () => {
  const suppress = (part: 'workload' | 'monitor', rule: string, reason = 'a mesh forwards it') =>
    meta(part, { annotations: { [ANNOTATIONS.suppressPrefix + rule]: reason } });

  test('changes whether the check fails, and not the verdict', () => {
    const report = check(loopback, suppress('workload', 'loopback-bind'));
    expect(report).toMatchObject({
      scrapes: [{ verdict: 'down' }],
      findings: [{ severity: 'error', suppressed: true }],
    });
    expect(fails(report, FailOn.UNKNOWN)).toBe(false);
  });

  test.each([
    ['on another object', suppress('monitor', 'loopback-bind')],
    ['of another rule', suppress('workload', 'wrong-port')],
    ['with no reason', suppress('workload', 'loopback-bind', '')],
  ])('%s does nothing', (_, change) => {
    expect(fails(check(loopback, change), FailOn.ERROR)).toBe(true);
  });
});

test.each<[string, Change[], boolean[]]>([
  ['a clean report', [], [false, false, false]],
  ['an unknown', [chartOnly], [false, false, true]],
  ['a warning', [twice], [false, true, true]],
  ['an error', [loopback], [true, true, true]],
])('the levels at which %s fails', (_, changes, expected) => {
  expect([FailOn.ERROR, FailOn.WARNING, FailOn.UNKNOWN].map((level) => fails(check(...changes), level))).toEqual(
    expected,
  );
});

test('a narrowed report renumbers the scrapes of its findings', () => {
  const report = narrowReport(
    check(loopback, twice),
    (i) => i === 1,
    () => false,
  );
  expect(report).toMatchObject({ scrapes: [{ monitor: 'ServiceMonitor/shop/other' }], findings: [{ scrapes: [0] }] });
});

describe('the text', () => {
  test('has a line for each scrape, then the faults, then the totals', () => {
    expect(formatReport(check(loopback)).split('\n')).toEqual([
      'down    ServiceMonitor/shop/watcher[0] by Prometheus/monitoring/main -> Deployment/shop/cart https :8443/metrics (listen)',
      '',
      'error loopback-bind: Deployment/shop/cart',
      '  container manager binds 127.0.0.1:8443, which nothing outside the pod can reach',
      '  fix: pass --metrics-bind-address=:8443',
      `  see: ${docsOf('loopback-bind')}`,
      '',
      '1 scrape: 0 up, 1 down, 0 unknown; 1 error, 0 warnings',
      '',
    ]);
  });

  test('says once that only the collector is open, and lists those scrapes there', () => {
    const text = formatReport(check(chartOnly, twice));
    expect(text).toMatch(
      /^the chart is wired correctly; pass --collector to check that your Prometheus selects it:\n(unknown .*\n){2}\n/,
    );
    expect(text).not.toContain('could not be checked');
  });

  test('keeps a scrape with a doubt of its own apart from those', () => {
    const astray: Change = (s) => {
      s.copy(s.monitor, 'other').spec.selector = { matchLabels: { team: 'absent' } };
    };
    const sections = formatReport(check(chartOnly, astray)).split('\n\n');
    expect(sections[0]).toMatch(/^unknown ServiceMonitor\/shop\/other\[0\].*match\)$/);
    expect(sections[1]).toMatch(/wired correctly.*\nunknown ServiceMonitor\/shop\/watcher\[0\].*$/);
    expect(sections.at(-2)).toMatch(
      /^could not be checked\n {2}match: .*\n.*to find out: add the missing object to the input.*$/,
    );
  });

  test('spells out control characters, and cuts an absurd value', () => {
    expect(formatReport(check(endpoint({ path: '/\u001b[2J\n' })))).toContain('asks for /\\u001b[2J\\u000a,');
    expect(check(endpoint({ port: 'a'.repeat(100_000) })).findings[0].message.length).toBeLessThan(1100);
  });
});
