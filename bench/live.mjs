// Measures `cdk8s-scrape check --live -A` on a small and a large cluster, with a kubectl that prints prepared answers.
// usage, after a build: live.mjs [--runs N]
import { execFileSync, spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

const [SMALL, LARGE] = [1_000, 10_000];
const TARGETS = { growth: 12, megabytes: 1000 };
/** For each shape of live-cluster.mjs: its title, and how many targets each of its scrapes has. */
const SHAPES = {
  fleet: ['a monitor for each five pods', 5],
  singles: ['a monitor for each pod', 1],
  broad: ['one monitor for all pods', Infinity],
  static: ['one ScrapeConfig for all hosts', Infinity],
  annotated: ['annotations and a plain Prometheus', 5],
};

const runs = Number(parseArgs({ options: { runs: { type: 'string', default: '1' } } }).values.runs);
if (!(runs >= 1)) throw new Error('--runs must be at least 1');
const cwd = fileURLToPath(new URL('..', import.meta.url));
const folder = mkdtempSync(join(tmpdir(), 'cdk8s-scrape-bench-'));
const probe = join(folder, 'usage.cjs');
const print = (cells) => console.log(`| ${cells.join(' | ')} |`);

/** Another process makes the cluster, because Linux starts a child's peak memory at the size of its parent. */
function prepare(shape, size) {
  const answers = join(folder, `${size}`);
  mkdirSync(answers, { recursive: true });
  copyFileSync(join(cwd, 'bench/kubectl.sh'), join(answers, 'kubectl'));
  execFileSync(process.execPath, ['bench/live-cluster.mjs', shape, `${size}`, answers], { cwd });
  return { answers, size, perScrape: Math.min(size, SHAPES[shape][1]) };
}

/** A fast wrong answer is no result: each target must be observed, and each failing scrape must have its error. */
function verify({ scrapes, findings, notFollowed = [], caveats = [] }, { size, perScrape }, health) {
  const isRight = ({ verdict, observed }) =>
    verdict === health && observed?.health === health && observed.targets === perScrape;
  const refusals = findings.filter(({ rule }) => rule === 'connection-refused');
  const found = JSON.stringify({
    scrapes: scrapes.length,
    right: scrapes.filter(isRight).length,
    refused: new Set(refusals.flatMap((one) => one.scrapes)).size,
    remarks: findings.length - refusals.length + notFollowed.length + caveats.length,
  });
  const all = size / perScrape;
  const expected = JSON.stringify({ scrapes: all, right: all, refused: health === 'down' ? all : 0, remarks: 0 });
  if (found !== expected) throw new Error(`expected ${expected}, and got ${found}`);
}

function check(cluster, health) {
  const log = join(cluster.answers, 'calls');
  writeFileSync(log, '');
  const env = { HEALTH: health, PATH: cluster.answers + delimiter + process.env.PATH };
  const args = ['--require', probe, 'lib/cli.js', 'check', '--live', '-A', '--format=json', '--request-timeout=10m'];
  const start = performance.now();
  const { stdout, stderr } = spawnSync(process.execPath, args, { cwd, env, encoding: 'utf8', maxBuffer: 2 ** 28 });
  const seconds = (performance.now() - start) / 1000;
  if (!stderr.startsWith('{')) throw new Error(`the check failed: ${stderr}`);
  verify(JSON.parse(stdout), cluster, health);
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(stderr);
  const calls = readFileSync(log, 'utf8').split('\n').length - 1;
  return { seconds, cpu: (userCPUTime + systemCPUTime) / 1e6, megabytes: (maxRSS * 1024) / 1e6, calls };
}

function row(shape, clusters, health) {
  // Interleaved, so that a change in the machine's load falls on both alike.
  const rounds = Array.from({ length: runs }, () => clusters.map((cluster) => check(cluster, health)));
  const both = (pick, field) => [0, 1].map((i) => pick(...rounds.map((round) => round[i][field])));
  const [seconds, cpu] = [both(Math.min, 'seconds'), both(Math.min, 'cpu')];
  const [megabytes, calls] = [both(Math.max, 'megabytes'), both(Math.max, 'calls')];
  const against = (value, digits, target) => `${value.toFixed(digits)}${value > target ? ' MISSED' : ''}`;
  const growth = ([small, large]) => against(large / small, 1, TARGETS.growth);
  return [
    ...[SHAPES[shape][0], health, seconds[1].toFixed(1), cpu[1].toFixed(1), growth(cpu)],
    ...[against(megabytes[1], 0, TARGETS.megabytes), growth(megabytes)],
    `${calls[0]} and ${against(calls[1], 0, calls[0])}`,
  ];
}

try {
  writeFileSync(
    probe,
    'process.on("exit", () => require("fs").writeSync(2, JSON.stringify(process.resourceUsage())));',
  );
  const growth = `against ${SMALL} (target ${TARGETS.growth})`;
  const header = [
    ...['Cluster', 'Targets', `${LARGE} targets, s`, 'CPU time, s', growth],
    ...[`peak MB (target ${TARGETS.megabytes})`, growth, 'kubectl calls'],
  ];
  console.log(`live: best of ${runs}, Node ${process.version}, ${availableParallelism()} x ${cpus()[0]?.model}\n`);
  print(header);
  print(header.map(() => '---'));
  for (const shape of Object.keys(SHAPES)) {
    const clusters = [SMALL, LARGE].map((size) => prepare(shape, size));
    for (const health of ['up', 'down']) print(row(shape, clusters, health));
  }
} finally {
  rmSync(folder, { recursive: true });
}
