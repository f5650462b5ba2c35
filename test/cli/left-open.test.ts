/** How each format shows wired scrapes, and what was not followed. */
import { describe, expect, test } from 'vitest';
import { formatReport, type Paint } from '../../src/check/report/text';
import { SETTLE } from '../../src/check/results/outcome';
import { FailOn, fails, type Report, type ScrapeResult } from '../../src/check/results/report';
import { formatExplanation } from '../../src/cli/formats/explain';
import { formatGithub } from '../../src/cli/formats/github';
import { formatJunit } from '../../src/cli/formats/junit';
import { formatMermaid } from '../../src/cli/formats/mermaid';
import { formatSarif } from '../../src/cli/formats/sarif';
import { validate } from '../../src/plugin/validate';
import { check } from '../check/support/setup';
import { reportOf, run, WORKING, workIn } from './support';

const plain: Paint = (_, text) => text;
const MEANING = 'the objects are correct, but they do not show whether the target answers with metrics';
const TITLE = 'ServiceMonitor/shop/watcher[0] by Prometheus/monitoring/main';
const TARGET = 'Deployment/shop/cart https :8443/metrics';

describe('a wired scrape', () => {
  const unconfirmed = { hop: 'listen', reason: 'nothing confirms the path', settle: SETTLE.program } as const;
  const working = check();
  const [up] = working.scrapes;
  const reportWith = (...changes: Partial<ScrapeResult>[]): Report => ({
    ...working,
    scrapes: changes.map((change) => ({
      ...up,
      verdict: 'unknown',
      wired: true,
      hops: { ...up.hops, listen: 'unknown' },
      unknowns: [unconfirmed],
      targets: [{ ...up.targets[0], verdict: 'unknown' }],
      ...change,
    })),
  });
  const report = reportWith({});
  const details = (failOn: FailOn) => ({ changes: new Map(), failOn });

  test('has one line of text, and the way to find out is said once', () => {
    expect(formatReport(reportWith({}, {})).split('\n')).toEqual([
      `wired   ${TITLE} -> ${TARGET}`,
      `wired   ${TITLE} -> ${TARGET}`,
      '',
      `wired means that ${MEANING}`,
      `  to find out: ${SETTLE.program}`,
      '',
      '2 scrapes: 0 up, 2 wired, 0 down, 0 unknown; 0 errors, 0 warnings',
      '',
    ]);
  });

  test('fails at the level unknown, unless it is accepted', () => {
    const accepted = reportWith({ accepted: 'seen it' });
    expect([report, accepted].map((one) => fails(one, FailOn.UNKNOWN))).toEqual([true, false]);
    expect(formatReport(accepted).split('\n\n')).toEqual([
      `wired   ${TITLE} -> ${TARGET} (accepted: seen it)`,
      '1 scrape: 0 up, 1 wired, 0 down, 0 unknown; 0 errors, 0 warnings\n',
    ]);
  });

  test('with no collector counts as a chart that is wired correctly', () => {
    const unknowns = [{ hop: 'select', reason: 'no collector', settle: SETTLE.collector } as const, unconfirmed];
    expect(formatReport(reportWith({ wired: undefined, collector: undefined, unknowns })).split('\n\n')).toEqual([
      `the chart is wired correctly; pass --collector to check that your Prometheus selects it:\nunknown ServiceMonitor/shop/watcher[0] -> ${TARGET}`,
      `wired means that ${MEANING}\n  to find out: ${SETTLE.program}`,
      '1 scrape: 0 up, 0 down, 1 unknown; 0 errors, 0 warnings\n',
    ]);
  });

  test('is explained in full', () => {
    expect(formatExplanation(report, plain).split('\n')).toEqual(
      expect.arrayContaining([
        `${TITLE}: wired`,
        `      nothing confirms the path; to find out: ${SETTLE.program}`,
        `  target  ${TARGET}: wired`,
      ]),
    );
  });

  test('is named in the other formats', () => {
    const note = `${MEANING}; ${SETTLE.program}`;
    expect(formatGithub(report).split('\n')[0]).toBe(`::notice title=wired::${TITLE}%0A${note}`);
    expect(formatMermaid(report)).toContain(' is wired"]');
    expect(formatMermaid(report)).toContain(
      `\n  wired["wired means that ${MEANING}#59; check that the pod serves metrics, `,
    );
    expect(formatJunit(report, plain, details(FailOn.ERROR))).toContain('<skipped message="wired"/>');
    expect(formatJunit(report, plain, details(FailOn.UNKNOWN))).toContain(
      `type="unknown">${note.replaceAll('"', '&quot;')}</failure>`,
    );
    expect(JSON.parse(formatSarif(report, plain, details(FailOn.ERROR))).runs[0]).toMatchObject({
      results: [],
      invocations: [{ toolExecutionNotifications: [{ level: 'note', message: { text: `wired: ${TITLE}: ${note}` } }] }],
    });
  });
});

describe('what is not followed', () => {
  const nodeScrape = (name: string, more = '') =>
    `apiVersion: operator.victoriametrics.com/v1beta1\nkind: VMNodeScrape\nmetadata: {name: ${name}, namespace: web${more}}\n`;
  const REASON = "the targets of this kind of object are not checked; check them on the collector's own targets page";
  const LINE = `VMNodeScrape/web/site at nodes.yaml:2: ${REASON}`;
  const inFiles = (text: string, ...args: string[]) => {
    workIn({ 'app.yaml': WORKING, 'nodes.yaml': text });
    return run([...args, 'app.yaml', 'nodes.yaml']);
  };

  test.each([
    ['check', 'text', `\n\nnot followed\n  ${LINE}\n\n1 scrape: 1 up, 0 down, 0 unknown; 0 errors, `],
    ['check', 'text', '; 1 not followed\n'],
    ['check', 'github', `::notice file=nodes.yaml,line=2,title=not followed::VMNodeScrape/web/site: ${REASON}\n`],
    ['check', 'sarif', `"text": "not followed: ${LINE}"`],
    ['check', 'junit', `<failure message="not followed" type="unknown">${LINE}</failure>`],
    ['explain', 'text', `\n\nnot followed\n  ${LINE}\n\n`],
    ['explain', 'mermaid', 'unfollowed["not followed#58; VMNodeScrape/web/site"]:::skipped'],
  ])('is in %s --format %s, and fails at the level unknown', async (command, format, text) => {
    const result = await inFiles(nodeScrape('site'), command, '--format', format, '--fail-on', 'unknown');
    expect(result).toMatchObject({ status: 1, stdout: expect.stringContaining(text) });
  });

  test('passes once it is accepted', async () => {
    const accepted = nodeScrape('site', ', annotations: {cdk8s-scrape/accept-unknown: it has an alert}');
    const { status, stdout } = await inFiles(accepted, 'check', '--fail-on', 'unknown');
    expect([status, stdout]).toEqual([0, expect.stringContaining('at nodes.yaml:2: accepted: it has an alert\n')]);
  });

  test('is cut short in the text, and whole in JSON', async () => {
    const input = Array.from({ length: 200 }, (_, i) => nodeScrape(`p${i}`)).join('---\n');
    const [, section] = (await run(['check', '-'], input)).stdout.split('\n\n');
    expect(section.split('\n').slice(6)).toEqual([
      '  195 more (VMNodeScrape); explain and --format json list them all',
    ]);
    expect((await reportOf(input, '-')).notFollowed).toHaveLength(200);
  });

  test('shows files of each cause, however many there are of another', async () => {
    const encrypted = [...'abcdef'].map((name) => [`${name}.yaml`, 'a: ENC[AES256_GCM,data:AAAA]\n']);
    workIn({ ...Object.fromEntries(encrypted), 'z/kustomization.yaml': 'namespace: z', 'app.yaml': WORKING });
    const [, section] = (await run(['check', '.'])).stdout.split('\n\n');
    expect(section.split('\n').slice(6)).toEqual([
      '  1 more (file or folder); explain and --format json list them all',
      '  z: this kustomization is not built, because neither kustomize nor kubectl is on the PATH; run: kustomize build z | cdk8s-scrape check -',
    ]);
  });

  test('says where it keeps the input from being complete', async () => {
    const release = 'apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: a}\n---\n';
    const { stdout } = await run(
      ['check', '-', '--complete'],
      release + WORKING.replace('kind: ClusterRoleBinding\n', 'kind: A\n'),
    );
    expect(stdout).toContain(
      '\n  --complete has no effect while a release or a file is not followed, because it may contain the missing objects\n',
    );
  });

  test('is a violation in the plugin', async () => {
    workIn({ 'app.yaml': WORKING, 'nodes.yaml': nodeScrape('site') });
    const seen: unknown[] = [];
    const report = { addViolation: (one) => seen.push(one), submit: (status) => seen.push(status) };
    await validate({ failOn: 'unknown' }, { manifests: ['app.yaml', 'nodes.yaml'], report });
    expect(seen.slice(-2)).toMatchObject([
      { ruleName: 'not followed', recommendation: `VMNodeScrape/web/site: ${REASON}` },
      'failure',
    ]);
  });
});
