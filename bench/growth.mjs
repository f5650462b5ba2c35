// Times inputs whose cost could grow with the square of their size, at one size and at ten times that.
// usage, after a build: growth.mjs
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { SHAPES } from './many-collectors.cjs';

const RUNS = 3;
const TARGET = 12;
const WIDE = 200;
const child = { cwd: fileURLToPath(new URL('..', import.meta.url)), encoding: 'utf8', maxBuffer: 2 ** 28 };
const folder = mkdtempSync(join(tmpdir(), 'cdk8s-scrape-bench-'));
const print = (...cells) => console.log(`| ${cells.join(' | ')} |`);

function timed(...args) {
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, args, child);
  if (status !== 0 || stderr) throw new Error(`${args.join(' ')} failed: ${stderr}`);
  return { seconds: (performance.now() - start) / 1000, stdout };
}

/** Returns the function that times one check. A fast wrong answer is no result, so all scrapes must be up or wired. */
function checking(shape, size) {
  const file = join(folder, `${shape}-${size}.json`);
  writeFileSync(file, execFileSync(process.execPath, ['bench/shapes.mjs', shape, `${size}`], child));
  return () => {
    const result = timed('lib/cli.js', 'check', '--complete', file);
    const summary = result.stdout.trimEnd().split('\n').at(-1);
    if (!summary.startsWith(`${size} scrapes:`) || !summary.includes(' 0 down, 0 unknown'))
      throw new Error(`${shape} ${size} gave "${summary}"`);
    return { ...result, summary };
  };
}

const synthesizing = (mode, size) => () => timed('bench/charts.cjs', mode, `${size}`);

/** The app prints the CPU time of its synthesis, since loading cdk8s takes longer than that and would hide its growth. */
const collecting = (shape, size) => () => ({ seconds: Number(timed('bench/collectors.cjs', shape, `${size}`).stdout) });

const charting = (size) => () => ({ seconds: Number(timed('bench/dashboards.cjs', `${size}`).stdout) });

function row(name, size, prepare, target = TARGET) {
  const sides = [prepare(size), prepare(10 * size)];
  // Interleaved, so that a change in the machine's load falls on both alike.
  const rounds = Array.from({ length: RUNS }, () => sides.map((run) => run().seconds));
  const [small, large] = [0, 1].map((i) => Math.min(...rounds.map((round) => round[i])));
  const ratio = large / small;
  print(name, size, small.toFixed(2), large.toFixed(2), `${ratio.toFixed(1)}${ratio > target ? ' MISSED' : ''}`);
}

try {
  console.log(`growth: whole processes, best of ${RUNS}, Node ${process.version}\n`);
  print('Input', 'Size', 'Seconds', 'At ten times the size', `Ratio (target ${TARGET})`);
  print(...Array(5).fill('---'));
  for (const shape of ['egress', 'ingress', 'tenants', 'apps', 'meshed'])
    row(shape, 1000, (size) => checking(shape, size));
  for (const charts of [20, 100]) {
    row('Testing.synth on each chart', charts, (size) => synthesizing('on', size));
    row('the same with the check off', charts, (size) => synthesizing('off', size), Infinity);
  }
  for (const shape of Object.keys(SHAPES))
    row(`collectors, ${shape} (CPU time of synthesis)`, 20, (size) => collecting(shape, size));
  row('controllers with alerts and a dashboard (CPU time of synthesis)', 100, charting);
  console.log(`\nwide, ${WIDE} monitors: ${checking('wide', WIDE)().summary}`);
} finally {
  rmSync(folder, { recursive: true });
}
