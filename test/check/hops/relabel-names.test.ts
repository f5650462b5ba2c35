/** Relabeling that leaves a series or a label with no name, or with one that Prometheus refuses. */
import { expect, test } from 'vitest';
import { Collector } from '../../../src/collectors/stacks/collector';
import { meta, relabelings, series, spec } from '../support/changes';
import { type Change, check, errors, type Loose, warnings } from '../support/setup';
import { testRule } from '../support/test-rule';

const rename = (replacement: string, more: Loose = {}) => ({ targetLabel: '__name__', replacement, ...more });
const ofName = (regex: string) => ({ sourceLabels: ['__name__'], regex });
const mapsPodLabels = (replacement: string) =>
  relabelings({ action: 'labelmap', regex: '__meta_kubernetes_pod_label_(.+)', replacement });
const legacy = spec('prometheus', { nameValidationScheme: 'Legacy', nameEscapingScheme: 'Underscores' });
const numbered = meta('template', { labels: { app: 'cart', '3scale': 'on' } });
const DROP_ALL = { action: 'labeldrop', regex: '.*' };

testRule('series-name-dropped', {
  down: {
    'an empty replacement': series(rename('')),
    'the default replacement, with no source': series({ targetLabel: '__name__' }),
    'a group that the regex lacks': series(rename('$1_total', ofName('(.+)'))),
    'a label of discovery as the name': series(rename('$1', { sourceLabels: ['__meta_kubernetes_pod_name'] })),
    'labeldrop of the name and of instance': series({ action: 'labeldrop', regex: '__name__|instance' }),
    'labelkeep of job alone': series({ action: 'labelkeep', regex: 'job' }),
    'a label that is set after all were dropped': series(DROP_ALL, { targetLabel: 'a', replacement: 'b' }),
    'an enforced label after all were dropped': [
      series(DROP_ALL),
      spec('prometheus', { enforcedNamespaceLabel: 'ns' }),
    ],
  },
  warns: {
    'an empty replacement for some names': series(rename('', ofName('go_.*'))),
    'a missing group for some names': series(rename('$1_total', ofName('go_(.*)'))),
    'a name from a label that a series may lack': series(rename('$1', { sourceLabels: ['kind'] })),
    "labelkeep of a series' own label": series({ action: 'labelkeep', regex: 'le' }),
    'a filter that may leave nothing': series({ action: 'keep', ...ofName('a_.*') }, rename('')),
  },
  silent: { 'every label dropped': series(DROP_ALL) },
  up: {
    'a variable': series(rename(`\${NAME}`)),
    'one name for all': series(rename('one')),
    'a prefix': series(rename('cart_$1', ofName('(.*)'))),
    'a suffix for some names': series(rename(`\${1}_total`, ofName('go_(.*)'))),
    'a name that is restored': series(rename(''), rename('one')),
    'a name from a label, where there is one': series(rename('$1', { sourceLabels: ['kind'], regex: '(.+)' })),
    "a target's __name__, which no series gets": relabelings(rename('')),
  },
});

testRule('series-name-invalid', {
  down: {
    'labelmap with a group that the regex lacks': mapsPodLabels('$2'),
    'labelmap with a word after the group': mapsPodLabels('$1_pod'),
    'the same on series': series({ action: 'labelmap', regex: '(job)', replacement: '$2' }),
    'a leading digit, with legacy names': [legacy, numbered, mapsPodLabels('$1')],
    'a dash in a series name, with legacy names': [legacy, series(rename('a-b'))],
    'a dash in a series name, on Prometheus 2': [spec('prometheus', { version: 'v2.55.0' }), series(rename('a-b'))],
  },
  warns: { "labelmap on a series' own labels": series({ action: 'labelmap', regex: 'x_(.+)', replacement: '$2' }) },
  unknown: {
    "a label's value as a legacy name": [legacy, series(rename('$1', { sourceLabels: ['kind'], regex: '(.+)' }))],
    'a dash in some legacy names': [legacy, series(rename('a-$1', ofName('go_(.*)')))],
  },
  up: {
    'a prefix for some legacy names': [legacy, series(rename('a_$1', ofName('go_(.*)')))],
    'labelmap with a prefix': mapsPodLabels('pod_$1'),
    'labelmap that matches nothing': relabelings({ action: 'labelmap', regex: 'x_(.+)', replacement: '$2' }),
    'an empty name that is dropped again': [mapsPodLabels('$2'), series({ action: 'labelkeep', regex: '.+' })],
    'a leading digit': [numbered, mapsPodLabels('$1')],
    'a dash in a series name': series(rename('a-b')),
    'a Prometheus that does not check names': [spec('prometheus', { version: 'v2.40.0' }), series(rename('a-b'))],
    'replace, which skips an empty name': relabelings({ sourceLabels: ['job'], targetLabel: '$2' }),
    'replace, which skips a name that is not legacy': [
      legacy,
      relabelings({ sourceLabels: ['job'], targetLabel: '$1' }),
    ],
  },
});

test('says which name is wrong, and how it came about', () => {
  const textOf = (change: Change) => check(change).findings.map(({ message, fix }) => [message, fix]);
  const groups = `a capture group that does not exist expands to an empty string, so write \${1}_x and not $1_x`;
  expect(textOf(series(rename('')))).toEqual([
    [
      'the rule replace with regex "(.*)" and no sourceLabels gives __name__ an empty value, and Prometheus fails a scrape that has a series with no name',
      `remove the rule, or use action drop to drop series; ${groups}`,
    ],
  ]);
  expect(textOf(mapsPodLabels('$2'))).toEqual([
    [
      'relabeling gives a label the name "", and Prometheus fails a scrape that has an invalid name',
      `make the replacement produce a name of letters, digits and '_' that does not start with a digit; ${groups}`,
    ],
  ]);
});

test('a name that may be lost gives one warning', () => {
  expect(warnings(check(series({ action: 'labelkeep', regex: 'le' })))).toEqual(['series-name-dropped']);
});

test('with legacy names, only replace and labelmap may name a group', () => {
  const writing = (action: string) => relabelings({ action, sourceLabels: ['job'], targetLabel: '$1' });
  expect(check(legacy, writing('lowercase')).scrapes[0].hops.accept).toBe('fail');
  expect(errors(check(writing('lowercase')))).toEqual([]);
});

test('vmagent takes a series with no name', () => {
  const vmagent: Change = (s) => {
    s.remove(s.prometheus);
    s.options = { collectors: [Collector.victoriaMetrics({ release: 'vm', namespace: 'monitoring' })] };
  };
  expect(check(vmagent, series(rename(''))).scrapes[0].hops.relabel).toBe('pass');
});
