/**
 * What was written against release 0.1.0 still works with the build in lib/.
 *
 * `programs/` and `recorded/` are frozen, so a failure here is a break to undo. `RECORD_RELEASE=1` rewrites
 * `recorded/`, and is only for the commit of a release.
 */
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, delimiter, join, relative } from 'node:path';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { exported, fieldTypes, identities, node, ROOT, scrapesOf, suppressedIn } from './observe';

const PROGRAMS = join(import.meta.dirname, 'programs');
const RECORDED = join(import.meta.dirname, 'recorded');
const FACTS = join(RECORDED, 'facts.json');
const FAULTS = join(PROGRAMS, 'faults.yaml');
const OUT = join(ROOT, `.build/release-${process.pid}`);
const COMPILED = join(OUT, relative(ROOT, PROGRAMS));
const NAMES = [
  ...readdirSync(join(PROGRAMS, 'docs')).map((file) => `docs/${basename(file, '.ts')}`),
  ...['karmada', 'kserve-llmisvc', 'kueue', 'trustyai'].map((example) => `examples/${example}/app`),
  'annotations',
];

// Node's own loader follows the package's exports to lib/, where vitest's would follow an alias to src/.
const require = createRequire(import.meta.url);
const command = (args: string[]) => node([require('../../package.json').bin['cdk8s-scrape'], ...args]);
const reportOf = async (args: string[]) => JSON.parse((await command(['check', '--format', 'json', ...args])).stdout);
const yamlOf = (name: string) => join(RECORDED, `${name.replace(/\/app$/, '').replace('/', '-')}.yaml`);

const isRecording = process.env.RECORD_RELEASE === '1';
const facts = isRecording ? {} : JSON.parse(readFileSync(FACTS, 'utf8'));

function recorded<T>(key: string, current: T): T {
  if (isRecording) facts[key] = current;
  expect(Object.keys(facts)).toContain(key);
  return facts[key];
}

function expectNoneLost(released: string[], current: string[]): void {
  const lost = released.filter((line) => !current.includes(line));
  expect(lost, 'what the release had and this build lacks').toEqual([]);
}

/** The declarations are the last thing that a full build writes. */
function isBuildStale(): boolean {
  const changed = (path: string) => statSync(join(ROOT, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const sources = ['src', 'scripts'].flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true }).map((path) => join(folder, path)),
  );
  const built = changed('lib/index.d.ts');
  return [...sources, 'package.json', 'package-lock.json', 'tsconfig.json'].some((path) => changed(path) > built);
}

function appOf(name: string) {
  const program = require(join(COMPILED, name));
  if (program.app) return program.app;
  const app = new (require('cdk8s').App)();
  program.build(app);
  return app;
}

let compiler: Awaited<ReturnType<typeof node>>;

beforeAll(async () => {
  if (isBuildStale()) expect(await node(['scripts/build.mjs'])).toMatchObject({ status: 0 });
  compiler = await node([require.resolve('typescript/bin/tsc'), '--project', PROGRAMS, '--outDir', OUT]);
  cpSync(PROGRAMS, COMPILED, { recursive: true, filter: (path) => !path.endsWith('.ts') });
  mkdirSync(join(OUT, 'chart'));
  process.chdir(OUT);
  vi.stubEnv('PATH', PROGRAMS + delimiter + process.env.PATH);
  // The check at synthesis prints what is unknown.
  vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  // One sample imports vitest, which CommonJS cannot load.
  require.cache[require.resolve('vitest')] = { exports: { expect }, loaded: true };
});
afterAll(() => {
  process.chdir(ROOT);
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
  rmSync(OUT, { recursive: true, force: true });
  const sorted = Object.fromEntries(Object.entries(facts).sort(([a], [b]) => a.localeCompare(b)));
  if (isRecording) writeFileSync(FACTS, `${JSON.stringify(sorted, null, 2)}\n`);
});

describe('the library', () => {
  test('the programs compile against its declarations', () => {
    expect(compiler).toEqual({ status: 0, stdout: '', stderr: '' });
  });

  test.each(['cdk8s-scrape', 'cdk8s-scrape/testing'])('%s keeps its exports', (id) => {
    const names = exported(require(id));
    expectNoneLost(recorded(`exports of ${id}`, names), names);
  });

  test.each(NAMES)('%s keeps its objects and their selectors', (name) => {
    const yaml = appOf(name).synthYaml();
    if (isRecording) writeFileSync(yamlOf(name), yaml);
    expectNoneLost(identities(readFileSync(yamlOf(name), 'utf8')), identities(yaml));
  });
});

describe.concurrent('the command', () => {
  // One of these suppresses every rule, and a suppression of an id that is gone is an invalid annotation.
  test.each(NAMES)('it reads the YAML that the release rendered for %s', async (name) => {
    const report = await reportOf([yamlOf(name)]);
    expect(report.findings.filter(({ rule }) => rule === 'invalid-annotation')).toEqual([]);
    const scrapes = scrapesOf(report);
    expect(scrapes).toEqual(recorded(`scrapes of ${name}`, scrapes));
    const suppressed = suppressedIn(report);
    expectNoneLost(recorded(`suppressed findings of ${name}`, suppressed), suppressed);
  });

  test('the JSON report keeps its fields and their types', async () => {
    const reports = await Promise.all([[FAULTS], [yamlOf('docs/readme')], []].map(reportOf));
    const types = fieldTypes(reports);
    expect(types).toMatchObject(recorded('fields of the report', types));
    expect(reports[0].version).toBe(1);
  });

  const FILES = { FAULTS, UP: yamlOf('docs/readme'), UNKNOWN: yamlOf('docs/adopting') };
  // With no path the input is empty, which gives a warning.
  test.each([
    ['--help', 0, /Usage/],
    ['-h', 0, /Usage/],
    ['help', 0, /Usage/],
    ['--version', 0, /^\d+\.\d+\.\d+/],
    ['-v', 0, /^\d+\.\d+\.\d+/],
    ['check UP', 0, /^up /],
    ['check -', 0, /no-monitors/],
    ['check --fail-on error', 0, /no-monitors/],
    ['check --fail-on warning', 1, /no-monitors/],
    ['check UNKNOWN --fail-on unknown', 1, /^unknown /m],
    ['check FAULTS --format text --namespace web', 1, /PodMonitor\/web\/widget/],
    ['check FAULTS --format json --complete', 1, /"complete": true/],
    ['check FAULTS --format sarif', 1, /"ruleId": "loopback-bind"/],
    ['check FAULTS --format github', 1, /^::error /m],
    ['explain FAULTS --format text -n web', 1, /PodMonitor\/web\/widget/],
    ['explain FAULTS --format mermaid', 1, /^flowchart /],
    ['check FAULTS --collector {"preset":"kube-prometheus"}', 1, /Prometheus\/monitoring\/k8s/],
    ['check missing.yaml', 2, /^$/],
    ['check --no-such-flag', 2, /^$/],
  ])('%s exits with %i', async (call, status, output) => {
    const result = await command(call.split(' ').map((word) => FILES[word] ?? word));
    expect(result, result.stderr).toMatchObject({ status, stdout: expect.stringMatching(output) });
  });

  test('--collector takes every preset, with every option', async () => {
    const specs = [
      'kube-prometheus:namespace=a',
      'kube-prometheus-stack:release=a,namespace=a,name=a,serviceAccountName=a',
      'openshift-platform',
      'openshift-user-workload',
      'alloy:namespace=a,release=a,serviceAccountName=a,monitorLabels.a=a,allowFileAccess=true',
      'custom:namespace=a,serviceAccountName=a,name=b,monitorLabels.a=a,ruleLabels.a=a,podLabels.a=a,' +
        'allowFileAccess=true,clusterWideDiscovery=true,ignoreNamespaceSelectors=true,overrideHonorLabels=true,' +
        'enforcedNamespaceLabel=a,scrapeInterval=1m,scrapeClasses=a',
    ];
    const result = await command(['check', ...specs.flatMap((spec) => ['--collector', spec])]);
    expect(result).toMatchObject({ status: 0, stderr: '' });
  });
});
