import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, inject, test } from 'vitest';
import { CHECKOUT, esmApp, initApp, run } from './projects';

const packed = inject('packed');
const bin = (name: string) => `node_modules/.bin/${name}`;
const evaluate = (app: string, code: string) => run(app, ['node', '--input-type=commonjs', '--eval', code]);

describe('in a project of ES modules', () => {
  let app: string;
  const output = (folder: string) => readFileSync(join(app, folder, 'app.k8s.yaml'), 'utf8');
  beforeAll(async () => {
    app = await esmApp(packed);
    await run(app, ['node', 'by-require.cjs']);
  });

  test('it ships the build, the manual and the licences, and no sources', () => {
    const folder = join(app, 'node_modules/cdk8s-scrape');
    const extras = ['README.md', 'CHANGELOG.md', 'docs', 'node_modules'];
    const files = readdirSync(folder).filter((name) => !extras.includes(name));
    expect(files.sort()).toEqual(['.jsii', 'LICENSE', 'lib', 'package.json', 'plugin.yaml']);
    expect(readdirSync(join(folder, 'docs'))).toContain('checking.md');
    const notices = readFileSync(join(folder, 'lib/THIRD-PARTY-NOTICES.txt'), 'utf8');
    expect(notices).toMatch(/@exodus\/bytes [\d.]+\s+.*Permission is hereby granted/s);
    const { dependencies } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    for (const name of Object.keys(dependencies)) {
      expect(notices).toContain(`\n${name} `);
      expect(readdirSync(join(folder, 'node_modules', name))).toContain('package.json');
    }
  });

  test('require and import synthesize the same', async () => {
    await run(app, ['node', 'by-import.mjs']);
    expect(output('by-require')).toContain('kind: ServiceMonitor');
    expect(output('by-import')).toBe(output('by-require'));
  });

  test('import sees every name that require does', async () => {
    const missing = await evaluate(
      app,
      `for (const id of ['cdk8s-scrape', 'cdk8s-scrape/testing'])
        import(id).then((names) => console.log(Object.keys(require(id)).filter((name) => !(name in names))))`,
    );
    expect(missing).toBe('[]\n[]\n');
  });

  test('synthesis loads no parser, and no regex engine', async () => {
    const loaded = await evaluate(app, `require('./by-require.cjs'); console.log(Object.keys(require.cache).join())`);
    expect(loaded).toContain('cdk8s-scrape');
    expect(loaded).not.toMatch(/js-yaml|re2js|lezer|dot-properties|smol-toml|\/ini\//);
    expect(loaded).not.toContain('parts/check-fixes');
  });

  test('the minified library keeps the names of its classes, and of the functions in a stack trace', async () => {
    const misnamed = `const all = Object.entries(require('cdk8s-scrape'));
      console.log(all.filter(([name, value]) => typeof value === 'function' && value.name !== name))`;
    expect(await evaluate(app, misnamed)).toBe('[]\n');
    const misuse = `new (require('cdk8s-scrape').Scrape)(require('cdk8s').Testing.chart(), 'a', { wrong: 1 })`;
    expect(await run(app, ['node', '--eval', misuse], 1)).toMatch(/\n +at \w{4,} .*\n +at new Scrape /s);
  });

  test('an app that catches a failed check, or handles errors itself, goes on as it chooses', async () => {
    const failing = `const { ApiObject, App, Chart, JsonPatch } = require('cdk8s');
      const { Collector, ControllerDeployment, Scrape } = require('cdk8s-scrape');
      const app = new App(), chart = new Chart(app, 'a', { namespace: 'a' });
      const target = new ControllerDeployment(chart, 'c', { container: { image: 'a' } });
      new Scrape(chart, 's', { target, collectors: [Collector.kubePrometheus()] });
      const loopback = '--metrics-bind-address=127.0.0.1:8443';
      ApiObject.of(target).addJsonPatch(JsonPatch.replace('/spec/template/spec/containers/0/args/0', loopback));`;
    const node = (code: string, status: number) => run(app, ['node', '--eval', `${failing} ${code}`], status);
    expect(await node('app.synthYaml()', 1)).toMatch(/cdk8s-scrape: the scrape check failed\n.*\n1 scrape: /s);
    expect(await node(`try { app.synthYaml() } catch {} throw new Error('other')`, 1)).toMatch(/other\n +at /);
    expect(await node(`process.on('uncaughtException', () => console.log('mine')); app.synthYaml()`, 0)).toBe('mine\n');
  });

  test('the command passes the output, and fails it once it is broken', async () => {
    expect(await run(app, [bin('cdk8s-scrape'), 'check', 'by-require', '--fail-on', 'unknown'])).toContain('1 up');
    writeFileSync(join(app, 'broken.yaml'), output('by-require').replace('=:8443', '=127.0.0.1:8443'));
    expect(await run(app, [bin('cdk8s-scrape'), 'check', 'broken.yaml'], 1)).toContain('loopback-bind');
  });

  test('the matcher passes and fails in vitest', async () => {
    expect(await run(app, [bin('vitest'), 'run', 'matcher'])).toMatch(/Tests +2 passed/);
    expect(await run(app, [bin('vitest'), 'run', 'globals', '--globals'])).toMatch(/Tests +1 passed/);
  });

  test("the matcher's types compile with vitest and without jest", async () => {
    expect(await run(app, [bin('tsc')])).toBe('');
  });
});

describe('in a project from cdk8s init', () => {
  let app: string;
  beforeAll(async () => {
    app = await initApp(packed);
  });

  test('it compiles, with jest and without vitest', async () => {
    expect(await run(app, [bin('tsc'), '--noEmit'])).toBe('');
  });

  test('cdk8s synth runs it through ts-node, with a workload from a newer cdk8s-plus', async () => {
    await run(app, [join(CHECKOUT, bin('cdk8s')), 'synth', '--no-check-upgrade']);
    expect(await run(app, [bin('cdk8s-scrape'), 'check', 'dist'])).toContain('2 scrapes: 2 up');
  });

  test('a failed check shows its findings under cdk8s synth, and no stack trace of the app', async () => {
    const synth = [join(CHECKOUT, bin('cdk8s')), 'synth', '--no-check-upgrade', '--app', 'npx ts-node broken.ts'];
    const output = await run(app, synth, 1);
    expect(output).toMatch(/cdk8s-scrape: the scrape check failed\n.*\nerror loopback-bind.*\n {2}fix: /ms);
    expect(output).not.toMatch(/^ +at .*(cdk8s-scrape\/lib|broken\.ts)/m);
  });

  test('the matcher passes and fails in jest', async () => {
    expect(await run(app, [bin('jest')])).toMatch(/Tests: +2 passed/);
  });
});
