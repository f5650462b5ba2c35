// Times `cdk8s-scrape check` on a large cluster, as a whole process, against parsing the same file with js-yaml.
// usage, after a build: check.mjs [--runs N]
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

const [SMALL, LARGE] = [1_000, 10_000];
const TARGETS = { parse: 2.2, growth: 11, megabytes: 1000 };
const oneNamespace = (fleet) => fleet.replace(/\bteam-\d+/g, 'team-0');
const anyNamespace = (fleet) => fleet.replaceAll('\n  endpoints:', '\n  namespaceSelector:\n    any: true$&');
const LAYOUTS = {
  'ten to a namespace': (fleet) => fleet,
  'all in one namespace': oneNamespace,
  'monitors select any namespace': anyNamespace,
};

const runs = Number(parseArgs({ options: { runs: { type: 'string', default: '3' } } }).values.runs);
if (!(runs >= 1)) throw new Error('--runs must be at least 1');
const cwd = fileURLToPath(new URL('..', import.meta.url));
const child = { cwd, encoding: 'utf8', maxBuffer: 2 ** 28 };
const folder = mkdtempSync(join(tmpdir(), 'cdk8s-scrape-bench-'));
const probe = join(folder, 'usage.cjs');

function measure(...args) {
  const start = performance.now();
  const { stdout, stderr } = spawnSync(process.execPath, ['--require', probe, ...args], child);
  const seconds = (performance.now() - start) / 1000;
  if (!stderr.startsWith('{')) throw new Error(`${args.join(' ')} failed: ${stderr}`);
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(stderr);
  return { seconds, cpu: userCPUTime + systemCPUTime, megabytes: (maxRSS * 1024) / 1e6, stdout };
}

function parse(file) {
  return measure('--eval', 'require("js-yaml").loadAll(require("fs").readFileSync(process.argv[1], "utf8"))', file);
}

/** A fast wrong answer is no result: every hundredth controller of the fleet is down, and the rest are up. */
function check(file, size) {
  const result = measure('lib/cli.js', 'check', '--complete', file);
  const summary = result.stdout.trimEnd().split('\n').at(-1);
  const expected = `${size} scrapes: ${size - size / 100} up, ${size / 100} down`;
  if (!summary.startsWith(expected)) throw new Error(`expected "${expected}", and got "${summary}"`);
  return result;
}

function row(layout, fleets) {
  const [small, large] = fleets.map((fleet, i) => {
    const file = join(folder, `${i}.yaml`);
    writeFileSync(file, LAYOUTS[layout](fleet));
    return file;
  });
  // Interleaved, so that a change in the machine's load falls on all three alike.
  const rounds = Array.from({ length: runs }, () => [parse(large), check(large, LARGE), check(small, SMALL)]);
  const best = (field) => [0, 1, 2].map((i) => Math.min(...rounds.map((round) => round[i][field])));
  const [parsing, checking, few] = best('seconds');
  const [parsingCpu, checkingCpu] = best('cpu');
  const megabytes = Math.max(...rounds.map(([, run]) => run.megabytes));
  const against = (value, digits, target) => `${value.toFixed(digits)}${value > target ? ' MISSED' : ''}`;
  return [
    layout,
    ...[few, checking, parsing].map((seconds) => seconds.toFixed(2)),
    against(checking / parsing, 2, TARGETS.parse),
    (checkingCpu / parsingCpu).toFixed(2),
    against(checking / few, 1, TARGETS.growth),
    against(megabytes, 0, TARGETS.megabytes),
  ];
}

try {
  writeFileSync(
    probe,
    'process.on("exit", () => require("fs").writeSync(2, JSON.stringify(process.resourceUsage())));',
  );
  const fleets = [SMALL, LARGE].map((size) => execFileSync(process.execPath, ['bench/fleet.mjs', `${size}`], child));
  const print = (cells) => console.log(`| ${cells.join(' | ')} |`);
  const header = [
    'Layout',
    `check ${SMALL}, s`,
    `check ${LARGE}, s`,
    `js-yaml ${LARGE}, s`,
    `check / js-yaml (target ${TARGETS.parse})`,
    'the same in CPU time',
    `${LARGE} / ${SMALL} (target ${TARGETS.growth})`,
    `peak MB (target ${TARGETS.megabytes})`,
  ];
  console.log(`check: best of ${runs}, Node ${process.version}, ${availableParallelism()} x ${cpus()[0]?.model}\n`);
  print(header);
  print(header.map(() => '---'));
  for (const layout of Object.keys(LAYOUTS)) print(row(layout, fleets));
} finally {
  rmSync(folder, { recursive: true });
}
