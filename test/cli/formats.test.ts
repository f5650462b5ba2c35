import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { docsOf } from '../../src/check/report/findings';
import { FailOn, HOPS, type Report } from '../../src/check/results/report';
import { FORMATS } from '../../src/cli/arguments';
import { validate as validateAsPlugin } from '../../src/plugin/validate';
import { BROKEN, FAULT, folderOf, lineWith, only, reportOf, run, WORKING, without, workIn } from './support';

const DETAILS = { changes: new Map(), failOn: FailOn.ERROR };
const ESCAPE = '\x1b';
const UNKNOWN = without(WORKING, 'ClusterRoleBinding');
const LINE = lineWith(BROKEN, FAULT);
const print = async (command: string, format: string, input: string, ...paths: string[]) =>
  (await run([command, '--format', format, ...paths], input)).stdout;

/** The report of `BROKEN`, in a format, with its one finding changed. */
async function withFinding(format: string, change: Partial<Report['findings'][0]>) {
  const report = await reportOf(BROKEN);
  const findings = report.findings.map((finding) => ({ ...finding, ...change }));
  return FORMATS.check?.[format]?.({ ...report, findings }, (_, text) => text, DETAILS) ?? '';
}

/** The same, with its finding repeated on one line after another. */
async function withCopies(format: string, count: number, change: Partial<Report['findings'][0]> = {}) {
  const report = await reportOf(BROKEN);
  const findings = Array.from({ length: count }, (_, i) => ({
    ...report.findings[0],
    file: 'a.yaml',
    line: i + 1,
    ...change,
  }));
  return FORMATS.check?.[format]?.({ ...report, findings }, (_, text) => text, DETAILS) ?? '';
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

describe("a finding links to its rule's entry", () => {
  const link = docsOf('loopback-bind');

  test('with no path of this machine', () => {
    expect(link).toMatch(/^(https:\/\/|node_modules\/).*rules.md#loopback-bind$/);
  });

  test.each([
    ['check', 'text', `\n  see: ${link}\n\n`],
    ['check', 'json', `"docs": "${link}"`],
    ['check', 'github', `%0Asee: ${link}\n`],
    ['check', 'junit', `\n  see: ${link}</failure>`],
    ['check', 'sarif', `See ${link}"`],
    ['explain', 'text', `  see: ${link}\n`],
  ])('in %s --format %s', async (command, format, text) => {
    expect(await print(command, format, BROKEN)).toContain(text);
  });

  test('in the notes of fix', async () => {
    expect((await run(['fix'], BROKEN)).stderr).toContain(`\n  see: ${link}\n\n`);
  });

  test('in the plugin', async () => {
    workIn({ 'app.yaml': BROKEN });
    const addViolation = vi.fn();
    await validateAsPlugin({}, { manifests: ['app.yaml'], report: { addViolation, submit() {} } });
    expect(addViolation).toHaveBeenCalledWith(expect.objectContaining({ fix: expect.stringContaining(link) }));
  });

  test("in SARIF's helpUri only if the link is a URL", async () => {
    const { rules } = JSON.parse(await print('check', 'sarif', BROKEN)).runs[0].tool.driver;
    expect(rules.find(({ id }) => id === 'loopback-bind').helpUri).toBe(link.startsWith('https:') ? link : undefined);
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

  test('a file inside it is a relative reference', async () => {
    const file = join(process.cwd(), 'dist', 'a #1:é.yaml');
    expect(runOf(await withFinding('sarif', { file })).results).toMatchObject([
      {
        locations: [{ physicalLocation: { artifactLocation: { uri: 'dist/a%20%231%3A%C3%A9.yaml' } } }],
      },
    ]);
  });

  test('a suppressed finding is no result', async () => {
    expect(runOf(await withFinding('sarif', { suppressed: true })).results).toEqual([]);
  });

  test.each([
    ['the first file', { 'a/b.yaml': '', 'c.yaml': '' }, '.', 'a/b.yaml'],
    ['standard input', {}, '-', 'stdin'],
    ['the folder, if it is empty', { 'a/README.md': '' }, 'a', 'a'],
  ])('a finding about the whole input is placed at %s', async (_, files, path, uri) => {
    workIn(files);
    expect(runOf(await print('check', 'sarif', '', path)).results[0].locations).toEqual([
      { physicalLocation: { artifactLocation: { uri }, region: { startLine: 1 } } },
    ]);
  });

  test('every rule has the texts that GitHub requires, within its limit', async () => {
    const text = { text: expect.stringMatching(/^.{1,1000}$/) };
    for (const rule of runOf(await print('check', 'sarif', '')).tool.driver.rules) {
      expect(rule).toMatchObject({ shortDescription: text, fullDescription: text, help: text });
    }
  });

  const fingerprintsOf = (text: string) =>
    JSON.parse(text).runs[0].results.map(({ partialFingerprints }) => partialFingerprints.primaryLocationLineHash);

  test('a fingerprint outlasts a move, and no two are the same', async () => {
    const before = fingerprintsOf(await print('check', 'sarif', BROKEN));
    expect(fingerprintsOf(await print('check', 'sarif', `\n\n${BROKEN}`))).toEqual(before);
    expect(new Set(fingerprintsOf(await withCopies('sarif', 3))).size).toBe(3);
  });

  test('results past the limit of an upload are counted in the first', async () => {
    const { results } = JSON.parse(await withCopies('sarif', 25_002)).runs[0];
    expect(results).toHaveLength(25_000);
    expect(results[0].message.text).toContain('2 more findings');
  });
});

describe('GitHub', () => {
  test('a finding is one annotation, with its properties and text escaped', async () => {
    const output = await withFinding('github', { file: './a,b::c.yaml', object: 'X', message: '100%0A', fix: 'go' });
    expect(output.split('\n')[0]).toBe(
      `::error file=a%2Cb%3A%3Ac.yaml,line=${LINE},title=loopback-bind::X: 100%250A%0Afix: go%0Asee: ${docsOf('loopback-bind')}`,
    );
  });

  test('standard input is no file to annotate', async () => {
    expect(await print('check', 'github', BROKEN)).toMatch(/^::error title=loopback-bind::Deployment/);
  });

  test('a suppressed finding is counted, and not annotated', async () => {
    expect(await withFinding('github', { suppressed: true })).toMatch(/^1 scrape.*1 suppressed\n$/);
  });

  test('ten of a level are all annotated', async () => {
    expect((await withCopies('github', 10)).match(/^::error file=/gm)).toHaveLength(10);
  });

  test.each(['error', 'warning'] as const)('the tenth %s counts the rest, which are in the log', async (severity) => {
    const output = await withCopies('github', 12, { severity, message: '##[group]' });
    const annotations = output.match(/^::.*/gm);
    expect(annotations).toHaveLength(10);
    expect(annotations?.at(-1)).toContain(`::${severity} title=3 more ${severity}s::`);
    expect(output.match(/^\w+ loopback-bind at a.yaml:\d+/gm)).toEqual(
      [10, 11, 12].map((line) => `${severity} loopback-bind at a.yaml:${line}`),
    );
    expect(output).not.toMatch(/^[^:].*##\[/m);
  });

  test('so does the tenth notice', async () => {
    const monitors = Array.from({ length: 11 }, (_, i) =>
      only(WORKING, 'ServiceMonitor').replace('name: fern-route', `name: m${i}`),
    );
    const output = await print('check', 'github', [without(UNKNOWN, 'ServiceMonitor'), ...monitors].join('---\n'));
    expect(output).toContain('::notice title=2 more notices::');
    expect(output).toMatch(/^notice could not be checked: ServiceMonitor\/fern-system\/m10/m);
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

  test('gives the evidence for each hop that was reached, which the JSON report leaves out', async () => {
    const text = await print('explain', 'text', BROKEN);
    const reached = text.split(/^ {2}(?=pass|fail|skipped)/m).filter((part) => /^(pass|fail)/.test(part));
    expect(reached.filter((part) => part.includes('evidence: '))).toHaveLength(8);
    expect(text).toContain('evidence: --metrics-bind-address of container manager is 127.0.0.1:8080');
    expect((await reportOf(BROKEN)).scrapes[0]).not.toHaveProperty('grounds');
  });

  test('says why a hop is unknown and what settles it', async () => {
    expect(await print('explain', 'text', UNKNOWN)).toMatch(/unknown discover\n.*to find out: .*--complete/);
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
