import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { HOPS, type Report } from '../../src/check/report';
import { FORMATS } from '../../src/cli/formats';
import { BROKEN, FAULT, folderOf, lineWith, reportOf, run, WORKING, without } from './support';

const ESCAPE = '\x1b';
const UNKNOWN = without(WORKING, 'ClusterRoleBinding');
const LINE = lineWith(BROKEN, FAULT);
const print = async (command: string, format: string, input: string, ...paths: string[]) =>
  (await run([command, '--format', format, ...paths], input)).stdout;

/** The report of `BROKEN`, in a format, with its one finding changed. */
async function withFinding(format: string, change: Partial<Report['findings'][0]>) {
  const report = await reportOf(BROKEN);
  const findings = report.findings.map((finding) => ({ ...finding, ...change }));
  return FORMATS.check?.[format]?.({ ...report, findings }, (_, text) => text) ?? '';
}

test('text gives the scrape, then the fault with its place and fix', async () => {
  expect((await print('check', 'text', BROKEN)).split('\n\n')).toEqual([
    expect.stringMatching(/^down +ServiceMonitor\/fern-system\/fern-route\[0\]/),
    expect.stringMatching(new RegExp(`^error loopback-bind: .* at <stdin>:${LINE}\n.*\n  fix: `)),
    expect.stringContaining('1 down'),
  ]);
});

test('JSON has the fields of the contract', async () => {
  const report = await reportOf(BROKEN);
  const workload = 'Deployment/fern-system/fern-route';
  expect(Object.keys(report.scrapes[0]?.hops ?? {})).toEqual(HOPS);
  expect(report).toMatchObject({
    version: 1,
    complete: false,
    scrapes: [
      {
        monitor: 'ServiceMonitor/fern-system/fern-route',
        endpoint: 0,
        collector: 'Prometheus/monitoring/k8s',
        verdict: 'down',
        assumptions: expect.any(Array),
        targets: [{ workload, port: 8080, scheme: 'http', path: '/metrics', verdict: 'down' }],
      },
    ],
    findings: [{ rule: 'loopback-bind', hop: 'listen', severity: 'error', scrapes: [0], object: workload, line: LINE }],
  });
});

describe('SARIF', () => {
  const require = createRequire(createRequire(import.meta.url).resolve('@microsoft/jest-sarif'));
  const Ajv = require('ajv');
  const validate = new Ajv({ schemaId: 'auto', format: 'full', validateSchema: false })
    .addMetaSchema(require('ajv/lib/refs/json-schema-draft-04.json'))
    .compile(require('./schemas/sarif-2.1.0-rtm.5.json'));
  function runOf(text: string) {
    const log = JSON.parse(text);
    validate(log);
    expect(validate.errors).toBeNull();
    return log.runs[0];
  }

  test('the schema refuses what is not SARIF', () => {
    expect(validate({ version: '2.1.0', runs: [{ results: [] }] })).toBe(false);
  });

  test.each([
    [WORKING, []],
    [BROKEN, ['loopback-bind']],
    ['', ['no-monitors']],
  ])('is valid, and describes the rule of each result (%#)', async (input, ids) => {
    const { tool, results } = runOf(await print('check', 'sarif', input));
    expect(results.map(({ ruleId }: { ruleId: string }) => ruleId)).toEqual(ids);
    for (const { ruleId, ruleIndex } of results) expect(tool.driver.rules[ruleIndex].id).toBe(ruleId);
  });

  test('a file outside the working directory is a file URL', async () => {
    const file = join(folderOf({ 'a b.yaml': BROKEN }), 'a b.yaml');
    expect(runOf(await print('check', 'sarif', '', file)).results[0].locations[0].physicalLocation).toEqual({
      artifactLocation: { uri: pathToFileURL(file).href },
      region: { startLine: LINE },
    });
  });

  test('a file inside it is a relative reference, and a suppression is marked', async () => {
    const file = join(process.cwd(), 'dist', 'a #1:é.yaml');
    expect(runOf(await withFinding('sarif', { file, suppressed: true })).results).toMatchObject([
      {
        locations: [{ physicalLocation: { artifactLocation: { uri: 'dist/a%20%231%3A%C3%A9.yaml' } } }],
        suppressions: [{ kind: 'inSource' }],
      },
    ]);
  });
});

describe('GitHub', () => {
  test('a finding is one annotation, with its properties and text escaped', async () => {
    const output = await withFinding('github', { file: './a,b::c.yaml', object: 'X', message: '100%0A', fix: 'go' });
    expect(output.split('\n')[0]).toBe(
      `::error file=a%2Cb%3A%3Ac.yaml,line=${LINE},title=loopback-bind::X: 100%250A%0Afix: go`,
    );
  });

  test('standard input is no file to annotate', async () => {
    expect(await print('check', 'github', BROKEN)).toMatch(/^::error title=loopback-bind::Deployment/);
  });

  test('a suppressed finding is counted, and not annotated', async () => {
    expect(await withFinding('github', { suppressed: true })).toMatch(/^1 scrape.*1 suppressed\n$/);
  });

  test('an unknown scrape is a notice', async () => {
    expect(await print('check', 'github', UNKNOWN)).toMatch(/^::notice .*::ServiceMonitor.*%0Adiscover: /);
  });
});

describe('explain', () => {
  test('lists all ten hops, with the fault under its own', async () => {
    const text = await print('explain', 'text', BROKEN);
    const hops = [...text.matchAll(/^ {2}(pass|fail|unknown|skipped) +(\w+)/gm)].map(([, status, hop]) => [
      hop,
      status,
    ]);
    expect(hops).toEqual(Object.entries((await reportOf(BROKEN)).scrapes[0]?.hops ?? {}));
    expect(text).toMatch(/fail +listen\n +error loopback-bind/);
  });

  test('says why a hop is unknown and what settles it', async () => {
    expect(await print('explain', 'text', UNKNOWN)).toMatch(/unknown discover\n.*to settle: .*--complete/);
  });

  test('Mermaid draws the hops in order, each in the class of its status', async () => {
    const chart = await print('explain', 'mermaid', BROKEN);
    expect(chart).toMatch(/^flowchart LR\n/);
    expect(chart).toContain(HOPS.map((hop) => `s0_${hop}`).join(' --> '));
    expect(chart).toMatch(/s0_listen\["listen \(fail\)<br\/>container manager binds .*"\]:::fail/);
  });

  test.each(['text', 'mermaid'])('%s says when there is no monitor', async (format) => {
    expect(await print('explain', format, '')).toContain('no scrape was checked');
  });
});

describe('a name stays text', () => {
  const NAME = 'x"]\n::error::`<img src=x>`\x1b[2J\x9b\u202e\u{e0041}%%{init}\r';
  const input = BROKEN.replace('- name: manager', `- name: ${JSON.stringify(NAME).replace('\x9b', '\\x9b')}`);

  test.each(Object.entries(FORMATS).flatMap(([command, all]) => Object.keys(all).map((format) => [command, format])))(
    'in %s --format %s',
    async (command, format) => {
      const output = await print(command, format, input);
      expect(output).toContain('img src=x');
      expect(output.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Cf}]/u);
      expect(output.split('\n')).toHaveLength((await print(command, format, BROKEN)).split('\n').length);
    },
  );

  test('in a Mermaid label', async () => {
    const line = (await print('explain', 'mermaid', input)).split('\n').find((text) => text.includes('img'));
    expect(line).toMatch(/^ +s0_listen\["(?:[\w ,./()=-]|#\d+;|<br\/>)+"\]:::fail$/);
  });

  test('and JSON still gives it back whole', async () => {
    expect((await reportOf(input)).findings[0]?.message).toContain(NAME);
  });
});

describe('on a terminal', () => {
  test.each([
    [true, {}, true],
    [true, { NO_COLOR: '' }, true],
    [true, { NO_COLOR: '1' }, false],
    [true, { TERM: 'dumb' }, false],
    [false, {}, false],
  ])('isTTY %s with %j has colour: %s', async (isTTY, env, hasColour) => {
    for (const command of ['check', 'explain']) {
      const { stdout } = await run([command, '-'], BROKEN, { isTTY, env });
      expect(stdout.includes(ESCAPE)).toBe(hasColour);
    }
  });

  function clock(step: number) {
    let now = 0;
    const spy = vi.spyOn(Date, 'now').mockImplementation(() => (now += step));
    onTestFinished(() => spy.mockRestore());
  }

  test('a long run shows progress and then clears it, but not in a pipe', async () => {
    clock(1000);
    const { stderr } = await run(['check', '-'], BROKEN, { isTTY: true });
    expect(stderr).toMatch(/reading objects: 10.*following monitors: 0 of 1/s);
    expect(stderr.endsWith(`\r${ESCAPE}[K`)).toBe(true);
    expect((await run(['check', '-'], BROKEN)).stderr).toBe('');
  });

  test('a short run shows none', async () => {
    clock(0);
    expect((await run(['check', '-'], BROKEN, { isTTY: true })).stderr).toBe('');
  });
});
