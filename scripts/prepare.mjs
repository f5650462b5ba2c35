// Runs when npm installs in a clone, packs it, or installs it from a git URL.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';

// For a global install, which is what pre-commit makes, npm leaves out the packages that the build needs.
if (process.env.npm_config_global === 'true' && !existsSync('node_modules/esbuild')) {
  const flags = ['--no-global', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'];
  execFileSync(process.execPath, [process.env.npm_execpath, 'ci', ...flags], { stdio: 'inherit' });
}
await import('./build.mjs');
