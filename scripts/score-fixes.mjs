// Runs `fix` on each file of a labelled folder, and counts the scrapes that were down and are then up.
// It fails if a scrape gets worse, if a second run changes anything, or if fewer than --min percent come up.
// usage: npx tsx scripts/score-fixes.mjs DIR [--min PERCENT] [--unsafe-fixes]
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { parseArgs } from 'node:util';
import { main } from '../src/cli/main';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { min: { type: 'string' }, 'unsafe-fixes': { type: 'boolean' } },
});
const [folder] = positionals;
const { complete, files, args = [], flags = {} } = JSON.parse(readFileSync(join(folder, 'expected.json'), 'utf8'));
const VERDICTS = ['down', 'unknown', 'up'];

/** Calls the command in this process, since starting Node would take most of the time. */
async function run(file, input, ...words) {
  const options = [...(complete ? ['--complete'] : []), ...args, ...(flags[file] ?? [])];
  const output = { stdout: '', stderr: '' };
  const [stdout, stderr] = Object.keys(output).map((name) => ({ write: (text) => (output[name] += text) }));
  const status = await main([...words, ...options], {
    stdin: Readable.from([Buffer.from(input)]),
    stdout,
    stderr,
    env: {},
  });
  if (status !== 0 && status !== 1) throw new Error(`${file}: ${output.stderr}`);
  return output.stdout;
}

const fix = (file, text) => run(file, text, 'fix', ...(values['unsafe-fixes'] ? ['--unsafe-fixes'] : []));

const faults = [];
const fromDown = { down: 0, unknown: 0, up: 0 };
for (const file of Object.keys(files)) {
  const text = readFileSync(join(folder, file), 'utf8');
  const before = JSON.parse(await run(file, text, 'check', '--format', 'json'));
  const mended = before.findings.some(({ hop }) => hop) ? await fix(file, text) : text;
  const after = mended === text ? before : JSON.parse(await run(file, mended, 'check', '--format', 'json'));
  if (mended !== text && (await fix(file, mended)) !== mended)
    faults.push(`${file}: a second run would change it again`);
  for (const { monitor, endpoint, collector, verdict } of before.scrapes) {
    const isSame = (one) =>
      one.monitor === monitor && one.endpoint === endpoint && one.collector === (collector ?? one.collector);
    const now = after.scrapes.find(isSame)?.verdict;
    if (VERDICTS.indexOf(now) < VERDICTS.indexOf(verdict))
      faults.push(`${file}: ${monitor}[${endpoint}] was ${verdict}, and is ${now}`);
    else if (verdict === 'down') fromDown[now]++;
  }
}

const broken = fromDown.down + fromDown.unknown + fromDown.up;
for (const fault of faults) console.log(fault);
console.log(
  `of ${broken} down: ${fromDown.up} up, ${fromDown.unknown} unknown, ${fromDown.down} still down; ${faults.length} faults`,
);
process.exitCode = !faults.length && fromDown.up * 100 >= broken * Number(values.min ?? 0) ? 0 : 1;
