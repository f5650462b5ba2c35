// Times synthesis with the check on, as a whole process, against the same wiring in plain cdk8s-plus.
// usage, after a build: synth.mjs
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const SIZES = [
  { controllers: 1, target: 1.25 },
  { controllers: 1000, target: 1.2 },
];
const PAIRS = 41;
const OBJECTS_EACH = 8;
const app = fileURLToPath(new URL('synth-app.cjs', import.meta.url));
const outdir = mkdtempSync(join(tmpdir(), 'cdk8s-scrape-bench-'));

function seconds(side, controllers) {
  const start = performance.now();
  const { status, stderr } = spawnSync(process.execPath, [app, side, `${controllers}`, outdir], { encoding: 'utf8' });
  const elapsed = (performance.now() - start) / 1000;
  // The check is silent only when every scrape is up.
  if (status !== 0 || stderr) throw new Error(`${side} failed: ${stderr}`);
  const objects = readFileSync(join(outdir, 'fleet.k8s.yaml'), 'utf8').match(/^kind:/gm).length;
  if (objects !== controllers * OBJECTS_EACH) throw new Error(`${side} wrote ${objects} objects`);
  return elapsed;
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const print = (...cells) => console.log(`| ${cells.join(' | ')} |`);

try {
  console.log(`synth: medians, Node ${process.version}, ${availableParallelism()} x ${cpus()[0]?.model}\n`);
  print('Controllers', 'Pairs', 'cdk8s-scrape, s', 'baseline, s', 'Ratio', 'Quartiles', 'Target');
  print(...Array(7).fill('---'));
  for (const { controllers, target } of SIZES) {
    // In pairs, each side first in turn, so that a change in the machine's speed falls on both alike.
    const pairs = Array.from({ length: PAIRS }, (_, run) => {
      const sides = run % 2 ? ['ours', 'baseline'] : ['baseline', 'ours'];
      return Object.fromEntries(sides.map((side) => [side, seconds(side, controllers)]));
    });
    const [ours, baseline] = ['ours', 'baseline'].map((side) => median(pairs.map((pair) => pair[side])));
    const ratios = pairs.map((pair) => pair.ours / pair.baseline).sort((a, b) => a - b);
    const quartiles = [1, 3].map((n) => ratios[(PAIRS * n) >> 2].toFixed(2)).join(' to ');
    const ratio = `${median(ratios).toFixed(2)}${median(ratios) > target ? ' MISSED' : ''}`;
    print(controllers, PAIRS, ours.toFixed(3), baseline.toFixed(3), ratio, quartiles, target);
  }
} finally {
  rmSync(outdir, { recursive: true });
}
