// Builds the library, then runs every benchmark, or the one named. Further arguments go to that one.
// usage: npm run bench [-- check|synth|growth|live|files]
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const BENCHMARKS = ['synth', 'check', 'growth', 'live', 'files'];
const [chosen, ...rest] = process.argv.slice(2);
if (chosen !== undefined && !BENCHMARKS.includes(chosen)) {
  console.error(`"${chosen}" is not a benchmark; use one of ${BENCHMARKS.join(', ')}`);
  process.exit(2);
}

// Node reads these certificates at each start, which adds to both sides of a ratio and brings it nearer to 1.
delete process.env.NODE_EXTRA_CA_CERTS;

const cwd = fileURLToPath(new URL('..', import.meta.url));
const succeeds = (...args) => spawnSync(process.execPath, args, { cwd, stdio: 'inherit' }).status === 0;

if (!succeeds('scripts/build.mjs')) process.exit(1);
for (const name of chosen ? [chosen] : BENCHMARKS) {
  if (!succeeds(`bench/${name}.mjs`, ...rest)) process.exitCode = 1;
}
