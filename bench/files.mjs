// Counts the source files and folders in which a function runs for one Scrape, by V8's coverage.
// usage: files.mjs [--list]
import { Session } from 'node:inspector/promises';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { compileFunction } from 'node:vm';
import { App, Chart } from 'cdk8s';
import { Deployment } from 'cdk8s-plus-28';
import { buildSync } from 'esbuild';

// In a bundle, reading another file's constant calls no function, and a comment marks where each file starts.
const [{ text }] = buildSync({
  absWorkingDir: fileURLToPath(new URL('..', import.meta.url)),
  entryPoints: ['src/index.ts'],
  bundle: true,
  platform: 'node',
  packages: 'external',
  write: false,
}).outputFiles;
const starts = [...text.matchAll(/^\/\/ (src\/\S+)$/gm)];

const session = new Session();
session.connect();
await session.post('Profiler.enable');
await session.post('Profiler.startPreciseCoverage', { callCount: true });

/** The files that have run since the last call. */
async function filesRun() {
  const { result } = await session.post('Profiler.takePreciseCoverage');
  const { functions } = result.find(({ url }) => url === 'library');
  const offsets = functions.map(({ ranges }) => ranges[0]).flatMap((range) => (range.count ? range.startOffset : []));
  return offsets.flatMap((offset) => starts.findLast(({ index }) => index <= offset)?.[1] ?? []);
}

const library = {};
compileFunction(text, ['module', 'require'], { filename: 'library' })(library, createRequire(import.meta.url));
const { Collector, Scrape } = library.exports;
await filesRun();

const app = new App();
const chart = new Chart(app, 'web', { namespace: 'web' });
const workload = new Deployment(chart, 'web', { containers: [{ image: 'example/web:v1', portNumber: 8080 }] });
const collectors = [Collector.kubePrometheusStack({ release: 'kps', namespace: 'monitoring' })];
new Scrape(chart, 'scrape', { workload, port: 8080, collectors });
const constructing = await filesRun();
app.synthYaml();
const synthesizing = await filesRun();

const print = (...cells) => console.log(`| ${cells.join(' | ')} |`);
const count = (items) => new Set(items).size;
const both = [...constructing, ...synthesizing];
print('What runs', 'Files', 'Folders');
print('---', '---', '---');
for (const [name, files] of [
  ['`new Scrape({ workload })`', constructing],
  ['Its `synthYaml()`', synthesizing],
  ['Both', both],
]) {
  print(name, count(files), count(files.map(dirname)));
}
if (process.argv.includes('--list')) console.log(`\n${[...new Set(both)].sort().join('\n')}`);
