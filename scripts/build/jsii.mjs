// Compiles the library with jsii. That gives its JavaScript, its declarations, and the assembly from which the packages
// for Python, Go and Java are generated.
import { execFile } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { promisify } from 'node:util';

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));

/** jsii needs these fields. The package has no home yet, so the address is one that is reserved for examples. */
const PLACEHOLDERS = {
  author: { name: `The ${manifest.name} project`, organization: true },
  repository: { type: 'git', url: `https://example.com/${manifest.name}.git` },
};

/** Left to itself, the compiler asks GitHub for its support dates. */
const OFFLINE = {
  JSII_SILENCE_SUPPORT_WARNING: '1',
  JSII_SILENCE_WARNING_END_OF_LIFE_NODE_VERSION: process.versions.node.split('.')[0],
};

/**
 * Writes `lib/` and `.jsii` in `folder`, which must be inside the project so that the peers can be found from it.
 *
 * jsii insists on writing its modules where package.json says that the types are, which is where our bundles go. So it
 * works in a copy of the project.
 */
export async function compileWithJsii(folder) {
  for (const path of ['src', 'tsconfig.json', manifest.jsii.tsconfig])
    cpSync(path, `${folder}/${path}`, { recursive: true });
  writeFileSync(`${folder}/package.json`, JSON.stringify({ ...PLACEHOLDERS, ...manifest }));
  writeFileSync(`${folder}/README.md`, `${manifest.description}.\n`);
  const compiler = createRequire(import.meta.url).resolve('jsii/bin/jsii');
  const flags = ['--silence-warnings=reserved-word', '--fail-on-warnings'];
  const options = { cwd: folder, env: { ...process.env, ...OFFLINE } };
  await promisify(execFile)(process.execPath, [compiler, ...flags], options).catch(({ stdout, stderr }) => {
    throw new Error(`jsii refused the library\n${stdout}${stderr}`);
  });
}
