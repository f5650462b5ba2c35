import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { blocksOf } from '../manual/pages';
import { BROKEN, refusalOf, reportOf, run, WORKING, without, workIn } from './support';

const FILE = '.cdk8s-scrape.yaml';
const WORKLOAD = 'Deployment/fern-system/fern-route';
const SUPPRESSION = `suppress:\n  - { rule: loopback-bind, object: ${WORKLOAD}, reason: a proxy is injected }\n`;
/** Nothing in it says what the pod serves. */
const SILENT = WORKING.replace(/ +args:\n( +- --.*\n)+/, '');

const configure = (text) => workIn({ [FILE]: text });
const statusOf = async (input, ...args) => (await run(['check', ...args], input)).status;
const verdictOf = async (input, ...args) => (await reportOf(input, ...args)).scrapes[0].verdict;

describe('settings', () => {
  const unbound = without(WORKING, 'ClusterRoleBinding');

  test('complete holds until a flag says otherwise', async () => {
    configure('version: 1\ncomplete: true');
    expect(await verdictOf(unbound)).toBe('down');
    expect(await verdictOf(unbound, '--no-complete')).toBe('unknown');
    expect(await refusalOf('', ['check', '--complete', '--no-complete'])).toContain('contradict each other');
  });

  test('failOn holds until a flag says otherwise', async () => {
    configure('failOn: unknown');
    expect(await statusOf(unbound)).toBe(1);
    expect(await statusOf(unbound, '--fail-on', 'error')).toBe(0);
  });

  test('namespace holds until a flag says otherwise', async () => {
    configure('namespace: web');
    const bare = WORKING.replaceAll('  namespace: fern-system\n', '');
    expect((await reportOf(bare)).scrapes[0].monitor).toBe('ServiceMonitor/web/fern-route');
    expect((await reportOf(bare, '-n', 'shop')).scrapes[0].monitor).toBe('ServiceMonitor/shop/fern-route');
  });

  test.each([
    'kube-prometheus-stack:release=kps,namespace=monitoring',
    '{ preset: kube-prometheus-stack, release: kps, namespace: monitoring }',
  ])('the collector %s is that of the flag, and a flag replaces it', async (collector) => {
    const alone = without(WORKING, 'Prometheus');
    const byFlag = (spec) => reportOf(alone, '--collector', spec);
    const expected = [
      await byFlag('kube-prometheus-stack:release=kps,namespace=monitoring'),
      await byFlag('kube-prometheus'),
    ];
    configure(`collectors:\n  - ${collector}`);
    expect([await reportOf(alone), await byFlag('kube-prometheus')]).toEqual(expected);
    expect(expected[0]).not.toEqual(expected[1]);
  });

  test("the file's excludes and the flags' add up", async () => {
    const template = 'name: {{ .Release.Name }}';
    workIn({ [FILE]: 'exclude: [a.yaml]', 'a.yaml': template, 'b.yaml': template, 'c.yaml': WORKING });
    expect(await verdictOf('', '.', '--exclude', 'b.yaml')).toBe('up');
  });

  test("--config replaces the working directory's file, and its globs may start from its folder", async () => {
    workIn({
      [FILE]: 'wrong: key',
      'deploy/.checks.yaml': `exclude: [chart/svc.yaml]\n${SUPPRESSION}`,
      'deploy/chart/svc.yaml': 'name: {{ .Release.Name }}',
      'deploy/app.yaml': BROKEN,
    });
    expect(await statusOf('', '.', '--config', 'deploy/.checks.yaml')).toBe(0);
    expect(await refusalOf('', ['check', '--config', 'absent.yaml'])).toMatch(/^absent\.yaml: /);
  });

  test.each(['', '# nothing yet\n', '---\n', 'suppress:\ndialects: []\n'])('%j changes nothing', async (text) => {
    const expected = await reportOf(BROKEN);
    configure(text);
    expect(await reportOf(BROKEN)).toEqual(expected);
  });

  test.each([
    ['a byte order mark and CRLF', `\uFEFF${SUPPRESSION.replaceAll('\n', '\r\n')}`],
    ['UTF-16', Buffer.from(`\uFEFF${SUPPRESSION}`, 'utf16le')],
    ['JSON', JSON.stringify({ suppress: [{ rule: 'loopback-bind', object: WORKLOAD, reason: 'a proxy' }] })],
  ])('a file saved with %s is read', async (_, content) => {
    configure(content);
    expect(await statusOf(BROKEN)).toBe(0);
  });

  test('a file of format version 1 still opens, with every key', async () => {
    configure(readFileSync(new URL('config-version-1.yaml', import.meta.url)));
    const { complete, scrapes, findings } = await reportOf(BROKEN.replaceAll('  namespace: fern-system\n', ''));
    expect({ complete, monitor: scrapes[0].monitor }).toEqual({
      complete: true,
      monitor: 'ServiceMonitor/web/fern-route',
    });
    expect(findings.filter(({ suppressed }) => suppressed).map(({ rule }) => rule)).toEqual(['loopback-bind']);
    expect(findings.filter(({ rule }) => rule === 'unused-dialect')).toHaveLength(2);
  });
});

test("the manual's sample is read, and its refusal is the real one", async () => {
  const [sample] = blocksOf('docs/config.md', 'yaml');
  configure(sample);
  expect((await reportOf(WORKING)).findings.map(({ rule }) => rule)).toEqual(['unused-suppression', 'unused-dialect']);
  configure(sample.replace('failOn', 'failon'));
  expect((await run(['check'], WORKING)).stderr).toBe(blocksOf('docs/config.md', 'text')[0]);
});

describe('suppressions', () => {
  test('one keeps the verdict, and the command passes', async () => {
    configure(SUPPRESSION);
    expect(await reportOf(BROKEN)).toMatchObject({ scrapes: [{ verdict: 'down' }], findings: [{ suppressed: true }] });
    expect(await statusOf(BROKEN, '--fail-on', 'warning')).toBe(0);
  });

  test('fix leaves a suppressed finding alone', async () => {
    configure(SUPPRESSION);
    expect(await run(['fix'], BROKEN)).toMatchObject({ status: 0, stdout: BROKEN });
  });

  test('one that matches nothing is a warning at its line', async () => {
    configure(`version: 1\n${SUPPRESSION}`);
    expect((await reportOf(WORKING)).findings).toMatchObject([
      { rule: 'unused-suppression', severity: 'warning', file: FILE, line: 3 },
    ]);
    expect([await statusOf(WORKING), await statusOf(WORKING, '--fail-on', 'warning')]).toEqual([0, 1]);
  });

  test('one on the wrong object suppresses nothing, and is told the right one', async () => {
    configure(SUPPRESSION.replace('Deployment/', 'ServiceMonitor/'));
    expect((await reportOf(BROKEN)).findings).toMatchObject([
      { rule: 'loopback-bind', suppressed: false },
      { rule: 'unused-suppression', message: expect.stringContaining(`though ${WORKLOAD} has such a finding`) },
    ]);
  });

  test('one that matches in only one environment is in use', async () => {
    workIn({ [FILE]: SUPPRESSION, 'staging/app.yaml': BROKEN, 'prod/app.yaml': WORKING });
    expect((await reportOf('', '.')).findings).toMatchObject([{ rule: 'loopback-bind', suppressed: true }]);
  });

  test('a finding about the whole input needs no object', async () => {
    configure('suppress: [{ rule: no-monitors, reason: none yet }]');
    expect((await reportOf(without(WORKING, 'ServiceMonitor', 'Deployment'))).findings).toMatchObject([
      { suppressed: true },
    ]);
  });
});

describe('dialects', () => {
  const dialect = (fields) => `dialects:\n  - { object: ${WORKLOAD}, ${fields} }`;

  test('one settles what the pod does not say, either way', async () => {
    expect(await verdictOf(SILENT)).toBe('unknown');
    configure(dialect('dialect: none, port: 8080, mode: plain'));
    const [scrape] = (await reportOf(SILENT)).scrapes;
    expect(scrape).toMatchObject({ verdict: 'up' });
    expect(scrape.assumptions).toContainEqual(expect.stringContaining("as the checker's config file states"));
    configure(dialect('dialect: none, port: 8080, mode: tls'));
    expect(await verdictOf(SILENT)).toBe('down');
  });

  test("one replaces the workload's annotation", async () => {
    const annotation = `cdk8s-scrape/dialect: '[{"dialect":"none","port":8080,"mode":"tls"}]'`;
    const annotated = SILENT.replace('kind: Deployment\nmetadata:\n', `$&  annotations:\n    ${annotation}\n`);
    expect(await verdictOf(annotated)).toBe('down');
    configure(dialect('dialect: none, port: 8080, mode: plain'));
    expect(await verdictOf(annotated)).toBe('up');
  });

  test.each([
    [dialect('dialect: kubebuilder').replace('fern-route', 'other'), 'no workload Deployment/fern-system/other'],
    [dialect('dialect: kubebuilder, container: proxy'), 'runs a container proxy'],
  ])('%j is a warning', async (text, message) => {
    configure(text);
    expect((await reportOf(WORKING)).findings).toMatchObject([
      { rule: 'unused-dialect', file: FILE, line: 2, message: expect.stringContaining(message) },
    ]);
  });
});

test.each([
  ['failon: warning', '2: failon is not a known key; use version, complete,'],
  ['__proto__: 1', '2: __proto__ is not a known key'],
  ['version: 2\nnewKey: 1', '2: version is 2, but this release reads only versions up to 1; upgrade cdk8s-scrape'],
  ['version: one', '2: version '],
  ['complete: maybe', '2: complete '],
  ['failOn: warn', '2: failOn '],
  ['namespace: Web', '2: namespace must be'],
  ['exclude: templates', '2: exclude '],
  ['collectors:\n  - kube-prometheus\n  - mine', '4: collectors[1] is invalid: '],
  ['suppress:\n  - rule: loopback\n    reason: a', '3: suppress[0].rule is not the id of a rule'],
  [`suppress:\n  - { rule: loopback-bind, object: ${WORKLOAD} }`, '3: suppress[0].reason '],
  ['suppress:\n  - { rule: loopback-bind, reason: a }', '3: suppress[0].object is required'],
  ['suppress:\n  - rule: loopback-bind\n    object: cache\n    reason: a', '4: suppress[0].object must name an object'],
  ['suppress:\n  - rule: loopback-bind\n    why: a', '4: suppress[0].why is not a known key'],
  ['dialects:\n  - { object: Service/a/b, dialect: none }', '3: dialects[0].object must be a workload'],
  ['dialects:\n  - { object: Deployment/a/b, dialect: mine }', '3: dialects[0].dialect '],
  ['dialects:\n  - { object: Deployment/a/b, dialect: none, port: 70000 }', '3: dialects[0].port '],
  [
    'dialects:\n  - { object: Deployment/a/b, dialect: kubebuilder, port: 1 }',
    '3: dialects[0].port cannot be set for the dialect kubebuilder',
  ],
  ['failOn: error\nfailOn: warning', '3: '],
  ['failOn: error\n---\ncomplete: true', '4: this is a second YAML document'],
  ['exclude: [**/templates/**]', '2: '],
])('%j is refused at line %s', async (text, message) => {
  configure(`# Settings\n${text}\n`);
  expect(await refusalOf(WORKING)).toContain(`${FILE}:${message}`);
});
