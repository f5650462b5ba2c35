/**
 * Follows each page with the packed package, and compares the output that it quotes. `-- -u` rewrites that output.
 * `PACKAGE=git+file:///path/to/clone` installs from a git URL instead.
 */
import { cpSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { blocksOf, CODE_BLOCK, pagesOf, ROOT, read, readmeFinding } from './pages';
import { needsCluster, Reader } from './reader';

const { root, tarball } = inject('packed');
const reader = new Reader(root, process.env.PACKAGE ?? tarball);

/** The commands of these pages are for a clone, and .ci/run or the benchmarks run them. */
const FOR_A_CLONE = /\/(architecture|end-to-end|figures|languages|publishing)\.md$/;
const GENERATED = /\/(api|rules)\.md$/;
const PAGES = pagesOf().filter((page) => !FOR_A_CLONE.test(page) && !GENERATED.test(page));
const WITH_SAMPLES = PAGES.filter((page) => ['ts', 'sh', 'console'].some((one) => blocksOf(page, one).length));

/** A guide gets an empty folder. Any other page may take an installed package and a chart for granted. */
async function folderFor(page, name = page) {
  const folder = reader.folderFor(name);
  if (page.includes('/guides/') || page.endsWith('/install.md')) return folder;
  await reader.install(folder, blocksOf('docs/guides/controller.md', 'sh')[0]);
  cpSync(join(ROOT, 'test/tools/chart'), join(folder, 'chart'), { recursive: true });
  cpSync(join(ROOT, 'test/tools/bare-chart'), join(folder, 'widget-chart'), { recursive: true });
  return folder;
}

/** The samples that depend on something outside their app, and say so. Every other scrape is up. */
const ACCEPTED = {
  'docs/guides/others.md': [
    'ServiceMonitor/platform/ingress-nginx-metrics',
    'PodMonitor/platform/pg-metrics',
    expect.stringMatching(/^ScrapeConfig\/platform\//),
  ],
  'docs/guides/security.md': [
    'ServiceMonitor/widget-system/signed-metrics',
    expect.stringMatching(/^ServiceMonitor\/widget-system\/widget-web-\w+-metrics$/),
    'PodMonitor/widget-system/gadget-metrics',
  ],
};

const COMPILE = [
  `${ROOT}/node_modules/.bin/tsc --noEmit --strict --skipLibCheck --module nodenext --target es2022`,
  `--typeRoots ${ROOT}/node_modules/@types --types node main.ts`,
].join(' ');

test.for(WITH_SAMPLES)('%s does what it says', async (page) => {
  const folder = await folderFor(page);
  await expect(await reader.follow(page, folder)).toMatchFileSnapshot(join(ROOT, page));
  if (!existsSync(join(folder, 'main.ts'))) return;
  const [compiler, synthesis] = await Promise.all([COMPILE, 'npx tsx main.ts'].map((one) => reader.shell(folder, one)));
  expect({ compiler, synthesis }).toEqual({ compiler: '', synthesis: '' });
  const report = JSON.parse(await reader.shell(folder, 'npx cdk8s-scrape check dist --fail-on unknown --format json'));
  expect(report.findings.filter(({ suppressed }) => !suppressed)).toEqual([]);
  const open = report.scrapes.filter(({ verdict }) => verdict !== 'up');
  expect(open.map(({ monitor }) => monitor)).toEqual(ACCEPTED[page] ?? []);
});

test("the README's sample fails with the finding that the README quotes, once it is broken", async () => {
  const folder = await folderFor('README.md', 'broken');
  const patch = `JsonPatch.replace('/spec/template/spec/containers/0/args/0', '--metrics-bind-address=127.0.0.1:8443')`;
  const fault = `import { ApiObject, JsonPatch } from 'cdk8s';\nApiObject.of(controller).addJsonPatch(${patch});\n`;
  writeFileSync(join(folder, 'main.ts'), blocksOf('README.md', 'ts')[0].replace('app.synth()', `${fault}$&`));
  expect(await reader.shell(folder, '! npx tsx main.ts')).toContain(readmeFinding());
});

test('the blocks that need a cluster are on pages that an end-to-end test reads', () => {
  const tests = ['live', 'pruning'].map((name) => read(`test/e2e/${name}.test.ts`)).join();
  const pages = PAGES.filter((page) =>
    [...read(page).matchAll(CODE_BLOCK)].some(([, language, body]) => needsCluster(language, body)),
  );
  expect(pages).toContain('README.md');
  expect(pages.filter((page) => !tests.includes(`blocksOf('${page}'`))).toEqual([]);
});
