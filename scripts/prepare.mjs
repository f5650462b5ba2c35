// Runs when npm installs in a clone, packs it, or installs it from a git URL, and in the Action. Arguments go to the build.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';

// The Action starts with no packages. For a global install, as pre-commit makes, npm leaves out those that the build needs.
if (!existsSync('node_modules/esbuild')) {
  const flags = ['--no-global', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
  execFileSync(process.execPath, [process.env.npm_execpath, 'ci', ...flags], { stdio: 'inherit' });
}
await import('./build.mjs');
