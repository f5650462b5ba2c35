/** The TypeScript samples of each page, in order, are one program. */
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { ApiObject, JsonPatch } from 'cdk8s';
import { ScrapeCheck } from 'cdk8s-scrape';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { captureStderr, stderr } from '../constructs/support';
import { blocksOf, ROOT, read } from './manual';

const DIR = join(ROOT, '.build/samples');
const PAGES = ['README.md', ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`)];
const WITH_SAMPLES = PAGES.filter((page) => blocksOf(page, 'ts').length);
/** The samples that depend on something outside their app, and say so. */
const ACCEPTED = {
  'docs/alerts.md': [expect.stringMatching(/^Probe\/shop\//)],
  'docs/apps.md': [
    'ServiceMonitor/shop/ingress-nginx-metrics',
    'ServiceMonitor/data/postgres',
    'PodMonitor/shop/pg-metrics',
  ],
  'docs/probes.md': [expect.stringMatching(/^ScrapeConfig\/home\//)],
  'docs/tls-and-credentials.md': [expect.stringMatching(/^ServiceMonitor\/widget-system\/widget-web-\w+-metrics$/)],
};
const programOf = (page) => join(DIR, `${page.replace(/\W/g, '-')}.ts`);

beforeAll(() => {
  mkdirSync(DIR, { recursive: true });
  cpSync(join(import.meta.dirname, 'bare-chart'), join(DIR, 'chart'), { recursive: true });
  for (const page of WITH_SAMPLES)
    writeFileSync(programOf(page), `${blocksOf(page, 'ts').join('\n')}\nexport { app };\n`);
  const config = { extends: '../../tsconfig.json', compilerOptions: { noUnusedLocals: false }, include: ['*.ts'] };
  writeFileSync(join(DIR, 'tsconfig.json'), JSON.stringify(config));
  process.chdir(DIR);
});
afterAll(() => {
  process.chdir(ROOT);
  rmSync(DIR, { recursive: true });
});

test('the samples compile', () => {
  const { stdout, status } = spawnSync(join(ROOT, 'node_modules/.bin/tsc'), ['--noEmit', '-p', DIR], {
    encoding: 'utf8',
  });
  expect([stdout, status]).toEqual(['', 0]);
});

test.each(WITH_SAMPLES)('the samples of %s synthesize, and scrape', async (page) => {
  captureStderr();
  const { app } = await import(programOf(page));
  expect(readdirSync(app.outdir)).toContain(`${app.charts[0].node.id}.k8s.yaml`);
  const open = ScrapeCheck.of(app)
    .report()
    .scrapes.filter(({ verdict }) => verdict !== 'up');
  expect(open.map(({ monitor }) => monitor)).toEqual(ACCEPTED[page] ?? []);
  expect(stderr.text).toBe('');
  rmSync(app.outdir, { recursive: true });
});

test("the README's failure message is the real one", async () => {
  const { app } = await import(programOf('README.md'));
  const patch = JsonPatch.replace('/spec/template/spec/containers/0/args/0', '--metrics-bind-address=127.0.0.1:8443');
  ApiObject.of(app.charts[0].node.findChild('controller')).addJsonPatch(patch);
  expect(() => app.synthYaml()).toThrow(blocksOf('README.md', 'text')[0]);
});

test("the page on alerts shows the monitor's real job and selector", async () => {
  const { app } = await import(programOf('docs/alerts.md'));
  const { job, seriesSelector } = app.charts[0].node.findChild('scrape').monitor;
  expect(read('docs/alerts.md')).toContain(`| \`monitor.job\` | \`${job}\` |`);
  expect(read('docs/alerts.md')).toContain(`| \`monitor.seriesSelector\` | \`${seriesSelector}\` |`);
});

test('every link leads to a file, and to a heading or an anchor in it', () => {
  // GitHub numbers the headings that repeat.
  const anchorsOf = (file) =>
    (read(file).match(/^#+ .*/gm) ?? [])
      .map((line) =>
        line
          .toLowerCase()
          .replace(/^#+ |[^-\w ]/g, '')
          .replaceAll(' ', '-'),
      )
      .flatMap((anchor, i, all) => [anchor, `${anchor}-${all.slice(0, i).filter((one) => one === anchor).length}`])
      .concat(read(file).match(/(?<=<a id=")[^"]+/g) ?? []);
  const broken = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]*))?\)/g)].flatMap(([link, path, anchor]) => {
      const file = path ? resolve(ROOT, dirname(page), path) : resolve(ROOT, page);
      return existsSync(file) && (!anchor || anchorsOf(file).includes(anchor)) ? [] : [`${page} ${link}`];
    }),
  );
  expect(broken).toEqual([]);
});
