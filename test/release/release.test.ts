/**
 * The build in lib/ keeps two promises to the users of a release: a program that follows its manual still works, and
 * what they stored with it still opens, whole.
 *
 * `inputs/`, `recorded/` and `stored/` are frozen. A name that the manual shows may go only if CHANGELOG.md announces
 * it, and any other failure here is a break to undo. `RECORD_RELEASE=DIR` records a new release from a built clone of
 * it: it rewrites `recorded/`, and adds to `stored/`.
 */
import { execFile, execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, dirname, join, resolve } from 'node:path';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { hasPath, pathsOf, typesIn } from './api';
import { unannounced } from './changelog';
import { commandsOf, presetsOf, programsOf, ruleIdsOf, shownWordsOf } from './manual';
import { fieldTypes, identities, objectsOf, scrapesOf, stillOwed, waiversOf } from './observe';

const isRecording = Boolean(process.env.RECORD_RELEASE);
const ROOT = resolve(process.env.RECORD_RELEASE || join(import.meta.dirname, '../..'));
const OUT = join(ROOT, `.build/release-${process.pid}`);
const [INPUTS, RECORDED, STORED] = ['inputs', 'recorded', 'stored'].map((name) => join(import.meta.dirname, name));
const FACTS = join(RECORDED, 'facts.json');
const FAULTS = join(INPUTS, 'faults.yaml');

const read = (path: string) => readFileSync(path, 'utf8');
const facts = isRecording ? record() : JSON.parse(read(FACTS));
const PROGRAMS: string[] = [...facts.programs, 'names'];
const storedBy = (program: string) => `${facts.release}-${program}.yaml`;
const FILES = [...new Set([...readdirSync(STORED), ...PROGRAMS.map(storedBy)])];

// Node's own loader follows the package's exports to lib/, where vitest's would follow an alias to src/.
const require = createRequire(join(ROOT, 'package.json'));

/** Writes the manual's programs, and gives the facts that are known before anything runs. */
function record() {
  const programs = programsOf(ROOT);
  rmSync(RECORDED, { recursive: true, force: true });
  mkdirSync(RECORDED);
  for (const [name, text] of programs) writeFileSync(join(RECORDED, `${name}.ts`), text);
  return {
    release: execFileSync('git', ['rev-parse', '--short=7', 'HEAD'], { cwd: ROOT, encoding: 'utf8' }).trim(),
    programs: programs.map(([name]) => name),
    commands: commandsOf(ROOT),
    presets: presetsOf(ROOT),
    rules: ruleIdsOf(ROOT),
  };
}

function recorded<T>(key: string, current: T): T {
  if (isRecording) facts[key] = current;
  expect(Object.keys(facts)).toContain(key);
  return facts[key];
}

function expectNoneLost(released: string[], current: string[]): void {
  const lost = released.filter((line) => !current.includes(line));
  expect(lost, 'what the release had and this build lacks').toEqual([]);
}

/** Runs Node, whatever its exit status. */
function node(args: string[], cwd = ROOT, input = '') {
  return new Promise<{ status: number | null; stdout: string; stderr: string }>((done) => {
    const child = execFile(process.execPath, args, { cwd }, (_, stdout, stderr) =>
      done({ status: child.exitCode, stdout, stderr }),
    );
    // A call that reads no input may end before it is written.
    child.stdin.on('error', () => {}).end(input);
  });
}

let calls = 0;

/** Runs the command in a folder of its own, where standard input and each path of the manual hold the same faults. */
function command(args: string[], paths = ['dist/a.yaml', 'deploy/a.yaml', 'chart.yaml', 'kserve.yaml']) {
  const cwd = join(OUT, `call-${calls++}`);
  for (const path of paths) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    cpSync(FAULTS, join(cwd, path));
  }
  return node([join(ROOT, require('./package.json').bin['cdk8s-scrape']), ...args], cwd, read(FAULTS));
}

const reportOf = async (args: string[]) => JSON.parse((await command(['check', '--format', 'json', ...args])).stdout);
const check = (objects: object[]) => require('cdk8s-scrape').checkManifests(objects);
const invalidAnnotations = ({ findings }) => findings.filter(({ rule }) => rule === 'invalid-annotation');

let compiler: Awaited<ReturnType<typeof node>>;

beforeAll(async () => {
  if (!isRecording) expect(await node(['scripts/build.mjs'])).toMatchObject({ status: 0 });
  for (const folder of [RECORDED, INPUTS]) cpSync(folder, OUT, { recursive: true });
  const compilerOptions = { target: 'ES2022', module: 'nodenext', types: ['node'], strict: true, skipLibCheck: true };
  writeFileSync(join(OUT, 'tsconfig.json'), JSON.stringify({ compilerOptions }));
  compiler = await node([require.resolve('typescript/bin/tsc'), '--project', OUT]);
  mkdirSync(join(OUT, 'chart'));
  process.chdir(OUT);
  vi.stubEnv('PATH', INPUTS + delimiter + process.env.PATH);
  // The check at synthesis prints its warnings, and what is unknown.
  vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  // One sample imports vitest, which CommonJS cannot load.
  require.cache[require.resolve('vitest')] = { exports: { expect }, loaded: true };
});
afterAll(() => {
  process.chdir(ROOT);
  rmSync(OUT, { recursive: true, force: true });
  const sorted = Object.fromEntries(Object.entries(facts).sort(([a], [b]) => a.localeCompare(b)));
  if (isRecording) writeFileSync(FACTS, `${JSON.stringify(sorted, null, 2)}\n`);
});

describe("the manual's programs", () => {
  test('compile', () => {
    expect(compiler).toEqual({ status: 0, stdout: '', stderr: '' });
  });

  // Synthesis throws on a scrape that is down.
  test.each(PROGRAMS)('%s synthesizes, with the same scrapes, names and selectors', (name) => {
    const yaml = require(join(OUT, `${name}.js`)).app.synthYaml();
    if (isRecording) writeFileSync(join(STORED, storedBy(name)), yaml);
    const [released, current] = [read(join(STORED, storedBy(name))), yaml].map(objectsOf);
    expectNoneLost(identities(stillOwed(released, current)), identities(current));
    // Monitors refer to a port by its name, so its number is no promise.
    const scrapes = (objects) =>
      Object.keys(scrapesOf(check(objects)))
        .map((one) => one.replace(/ :\d+/, ' '))
        .sort();
    expect(scrapes(current)).toEqual(scrapes(released));
  });
});

describe('the names that the manual shows', () => {
  const shown = shownWordsOf(ROOT);
  const expectAnnounced = (lost: string[]) => {
    const changelog = read(join(import.meta.dirname, '../../CHANGELOG.md'));
    expect(unannounced(lost, changelog), 'what is gone, and CHANGELOG.md does not name').toEqual([]);
  };

  test.each(['cdk8s-scrape', 'cdk8s-scrape/testing'])('%s still exports them', (id) => {
    const names = Object.keys(require(id));
    const released = recorded(
      `exports of ${id}`,
      names.filter((name) => shown.has(name)),
    );
    expectAnnounced(released.filter((name) => !names.includes(name)));
  });

  test('each member and option is still where it was', async () => {
    const types = await typesIn(ROOT);
    const released = recorded('members and options', pathsOf(types, shown));
    expectAnnounced(released.filter((path) => !hasPath(types, path)));
  });

  test('a loss passes only if a row about the next release starts by naming it', () => {
    const changelog = [
      '## Unreleased',
      '| `Scrape` has no option `metrics` | Use `MetricsTls.unverified` |',
      '## 0.1.0',
      '| `Monitor.job` is gone | |',
    ].join('\n');
    const announced = ['Scrape.new.metrics', 'Scrape.new.metrics.port'];
    const others = ['Scrape.new.port', 'MetricsTarget.metrics', 'MetricsTls.unverified', 'Monitor.job'];
    expect(unannounced([...announced, ...others], changelog)).toEqual(others);
  });
});

describe('what users stored', () => {
  test.each(FILES)('%s has the same scrapes and waivers', async (file) => {
    const report = await reportOf([join(STORED, file)]);
    expect(invalidAnnotations(report)).toEqual([]);
    expectNoneLost(recorded(`waivers of ${file}`, waiversOf(report)), waiversOf(report));

    // A later release may settle a doubt. It may raise one only where no dialect says what the workload serves.
    const stated = objectsOf(read(join(STORED, file)))
      .filter(({ metadata }) => metadata.annotations?.['cdk8s-scrape/dialect'])
      .map(({ metadata }) => `/${metadata.name} http`);
    const allowed = Object.entries(recorded(`scrapes of ${file}`, scrapesOf(report))).map(([scrape, verdict]) => {
      const mustBeUp = verdict === 'up' && stated.some((workload) => scrape.includes(workload));
      return [scrape, mustBeUp ? 'up' : expect.stringMatching(/^(up|unknown)$/)];
    });
    expect(scrapesOf(report)).toEqual(Object.fromEntries(allowed));
  });

  test('each annotation still changes a report', () => {
    const texts = FILES.map((file) => read(join(STORED, file)));
    const keys = new Set(texts.join('').match(/(?<= )[\w.]*cdk8s-scrape\/[\w-]+(?=:)/g));
    const without = (key: string, text: string) =>
      objectsOf(text).map((object) => {
        delete object.metadata.annotations?.[key];
        return object;
      });
    const matters = (key: string, text: string) =>
      text.includes(key) && JSON.stringify(check(without(key, text))) !== JSON.stringify(check(objectsOf(text)));
    const heeded = [...keys].filter((key) => texts.some((text) => matters(key, text))).sort();
    expectNoneLost(recorded('annotations that are read', heeded), heeded);
  });

  test('a suppression may name any rule of the manual', () => {
    const suppressing = (ids: string[]) => {
      const [pod, monitor] = objectsOf(read(FAULTS));
      pod.metadata.annotations = Object.fromEntries(ids.map((id) => [`suppress.cdk8s-scrape/${id}`, 'accepted']));
      return invalidAnnotations(check([pod, monitor]));
    };
    expect(suppressing(facts.rules)).toEqual([]);
    expect(suppressing(['no-such-rule'])).toHaveLength(1);
  });

  test('each key of a config file of version 1 still changes the result', async () => {
    const [config] = objectsOf(read(join(INPUTS, 'config-version-1.yaml')));
    const resultWithout = async (key: string) => {
      const path = join(OUT, `config-${key}.yaml`);
      writeFileSync(path, JSON.stringify({ ...config, [key]: undefined }));
      return command(['check', '.', '--format', 'json', '--config', path], ['a.yaml', 'templates/a.yaml']);
    };
    const whole = await resultWithout('nothing');
    expect(whole).toMatchObject({ status: 1, stderr: '' });
    for (const key of Object.keys(config).filter((key) => key !== 'version'))
      expect(await resultWithout(key), key).not.toEqual(whole);
  });

  test('a report of version 1 keeps its fields and their types', async () => {
    const inputs = [FAULTS, join(STORED, storedBy('apps')), '/dev/null'];
    const reports = await Promise.all(inputs.map((path) => reportOf([path])));
    const types = fieldTypes(reports);
    expect(types).toMatchObject(recorded('fields of the report', types));
    expect(reports[0].version).toBe(1);
  });
});

describe.concurrent("the manual's commands", () => {
  test.each<string>(facts.commands)('%s keeps its exit status', async (call) => {
    const { status, stderr } = await command(call.split(' '));
    expect(status, stderr).toBe(recorded(`status of ${call}`, status));
  });

  // These are in the manual's tables, and in none of its samples.
  test.each([
    ['--help', 0, /Usage/],
    ['-h', 0, /Usage/],
    ['--version', 0, /^\d+\.\d+\.\d+/],
    ['-v', 0, /^\d+\.\d+\.\d+/],
    ['check /dev/null --fail-on error', 0, /no-monitors/],
    ['check /dev/null --fail-on warning', 1, /no-monitors/],
    ['check --default-path /dev/null --fail-on unknown', 1, /no-monitors/],
    ['check --format text -n web', 1, /PodMonitor\/web\/widget/],
    ['check --format json --no-complete', 1, /"complete": false/],
    ['check --format sarif', 1, /"ruleId": "loopback-bind"/],
    ['check --format github', 1, /^::error /m],
    ['explain --format mermaid', 1, /^flowchart /],
    ['fix --format yaml', 0, /--metrics-bind-address=:8080/],
    ['check --collector {"preset":"kube-prometheus"}', 1, /Prometheus\/monitoring\/k8s/],
    ['check missing.yaml', 2, /^$/],
    ['check --no-such-flag', 2, /^$/],
  ])('%s exits with %i', async (call, status, output) => {
    const result = await command(call.split(' '));
    expect(result, result.stderr).toMatchObject({ status, stdout: expect.stringMatching(output) });
  });

  test('--collector takes every preset, with every option', async () => {
    const result = await command(['check', '/dev/null', ...facts.presets.flatMap((spec) => ['--collector', spec])]);
    expect(result).toMatchObject({ status: 0, stderr: '' });
  });
});
