/** Projects outside the checkout that install the package as users do. */
import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';

export const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));
const TEMPLATE = join(CHECKOUT, 'node_modules/cdk8s-cli/templates/typescript-app');

/** `npm run` and vitest leave variables that would point a child's npm and tests back at the checkout. */
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(npm_(package|lifecycle|config_local)|VITEST|NODE_)/.test(name)),
  ),
  ...(process.env.NODE_EXTRA_CA_CERTS && { NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS }),
  NO_COLOR: '1',
};

/** Resolves to all that the program printed, and rejects with that unless it exits with `status`. */
export function run(cwd: string, [program = '', ...args]: string[], status = 0): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile(program, args, { cwd, env, maxBuffer: 2 ** 26 }, (error, stdout, stderr) => {
      const code = error ? error.code : 0;
      if (code === status) resolve(stdout + stderr);
      else reject(new Error(`${program} ${args.join(' ')} exited with ${code}\n${stdout}${stderr}`));
    });
  });
}

const readJson = (file: string) => JSON.parse(readFileSync(file, 'utf8'));
const versionOf = (name: string): string => readJson(join(CHECKOUT, 'node_modules', name, 'package.json')).version;
const pinned = (...names: string[]) => Object.fromEntries(names.map((name) => [name, versionOf(name)]));

async function install(folder: string, manifest: object, ...args: string[]): Promise<string> {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'package.json'), JSON.stringify(manifest));
  await run(folder, ['npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', ...args]);
  return folder;
}

export async function pack(root: string): Promise<string> {
  await run(CHECKOUT, ['npm', 'pack', '--pack-destination', root]);
  const { name, version } = readJson(join(CHECKOUT, 'package.json'));
  return join(root, `${name}-${version}.tgz`);
}

/** `cdk8s init typescript-app`, from its own template. The real command also downloads the Kubernetes schema. */
export function initApp({ root, tarball }): Promise<string> {
  const folder = join(root, 'init-app');
  cpSync(join(CHECKOUT, 'test/package/init-app'), folder, { recursive: true });
  for (const file of ['tsconfig.json', 'jest.config.js', 'cdk8s.yaml'])
    cpSync(join(TEMPLATE, file), join(folder, file));
  const template = readJson(join(TEMPLATE, 'package.json'));
  const { 'cdk8s-cli': _, ...devDependencies } = template.devDependencies;
  const dependencies = pinned(...Object.keys(template.dependencies));
  return install(folder, { ...template, name: 'init-app', dependencies, devDependencies }, tarball);
}

/** ES modules and vitest. It leaves the peers for npm to add. */
export function esmApp({ root, tarball }): Promise<string> {
  const folder = join(root, 'esm-app');
  cpSync(join(CHECKOUT, 'test/package/esm-app'), folder, { recursive: true });
  const devDependencies = pinned('vitest', 'vite', 'typescript', '@types/node');
  return install(folder, { name: 'esm-app', type: 'module', devDependencies }, tarball);
}

/** Has cdk8s, and not cdk8s-plus. */
export function pluginApp({ root, tarball }): Promise<string> {
  const folder = join(root, 'plugin-app');
  cpSync(join(CHECKOUT, 'test/package/plugin-app'), folder, { recursive: true });
  const dependencies = pinned('cdk8s', 'constructs');
  return install(folder, { name: 'plugin-app', dependencies }, '--legacy-peer-deps', tarball);
}

/** `alias` is the part of package.json that puts that version of cdk8s-plus in the place of 28. */
export function newerPlusApp({ root, tarball }, version: string, alias): Promise<string> {
  const folder = join(root, `plus-${version}-app`);
  const source = readFileSync(join(CHECKOUT, 'test/package/newer-plus-app/main.ts'), 'utf8');
  mkdirSync(folder);
  writeFileSync(join(folder, 'main.ts'), source.replace('plus-33', `plus-${version}`));
  const dependencies = { ...pinned('cdk8s', 'constructs'), ...alias.dependencies };
  return install(folder, { name: 'newer-plus-app', ...alias, dependencies }, tarball);
}

/** A repository that holds the checkout as it is now, committed or not. */
export async function repositoryIn(root: string): Promise<string> {
  const repository = join(root, 'repository');
  const ignored = ['.git', ...readFileSync(join(CHECKOUT, '.gitignore'), 'utf8').split(/\/?\r?\n/)].filter(Boolean);
  cpSync(CHECKOUT, repository, { recursive: true, filter: (path) => !ignored.includes(relative(CHECKOUT, path)) });
  const git = ['git', '-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];
  for (const step of [['init'], ['add', '.'], ['commit', '-m', 'test']]) await run(repository, [...git, ...step]);
  return repository;
}
