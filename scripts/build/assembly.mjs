// Makes the jsii assembly, the description of the API from which Python, Go and Java packages are generated.
//
// jsii refuses some of our released types. So it compiles a patched copy of the declarations, and only the assembly is
// kept: every language runs the same JavaScript, and TypeScript keeps its exact types.
import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));

/** What jsii cannot take, how to find it in the declarations, and what it gets in its place. */
const PATCHES = [
  ['a field that may be null', /(readonly \w+): (\w+) \| null;/g, '$1?: $2;'],
  ['the type never', /^ *\/\*\*.*\n *protected readonly nominal: never;\n/gm, ''],
  ['a map whose keys are not any string', /Record<Hop, /g, 'Record<string, '],
  ['a read-only list', /readonly unknown\[\]/g, 'unknown[]'],
  // A struct may not declare a field again, as ScrapeProps does to require this one.
  [
    'a field that is declared twice',
    /(interface MonitorProps .*\n)([\s\S]*interface ScrapeOptions .*\n)( +\/\*\*[^/]*\*\/\n +readonly collectors\?.*\n)/,
    '$1$3$2',
  ],
  // As a struct, NamedObject would refuse the very objects that it stands for.
  ['a Secret as a struct', /\bsecret: NamedObject/g, "secret: import('cdk8s-plus-28').ISecret"],
  ['a ConfigMap as a struct', /\bconfigMap: NamedObject/g, "configMap: import('cdk8s-plus-28').IConfigMap"],
  ['what only JavaScript uses', /export (declare (interface NamedObject|class ScrapeValidation)\b)/g, '$1'],
];

/** jsii needs these. The package has no home yet, so the address is one that is reserved for examples. */
const REQUIRED_FIELDS = {
  author: { name: `The ${manifest.name} project`, organization: true },
  repository: { type: 'git', url: `https://example.com/${manifest.name}.git` },
};

/** Left to itself, the compiler asks GitHub for its support dates. */
const OFFLINE = {
  JSII_SILENCE_SUPPORT_WARNING: '1',
  JSII_SILENCE_WARNING_END_OF_LIFE_NODE_VERSION: process.versions.node.split('.')[0],
};

/** The text of .jsii. `scratch` is inside the project, so that the peers can be found from it. */
export function assembly(declarations, scratch) {
  const folder = `${scratch}/jsii`;
  mkdirSync(`${folder}/lib`, { recursive: true });
  writeFileSync(`${folder}/lib/index.ts`, PATCHES.reduce(patched, declarations));
  writeFileSync(`${folder}/package.json`, JSON.stringify({ ...REQUIRED_FIELDS, ...manifest }));
  writeFileSync(`${folder}/README.md`, `${manifest.description}.\n`);
  const compiler = createRequire(import.meta.url).resolve('jsii/bin/jsii');
  const flags = ['--no-fix-peer-dependencies', '--silence-warnings=reserved-word', '--fail-on-warnings'];
  const { status, stdout, stderr } = spawnSync(process.execPath, [compiler, ...flags], {
    cwd: folder,
    env: { ...process.env, ...OFFLINE },
    encoding: 'utf8',
  });
  if (status !== 0) throw new Error(`jsii refused the public API; change that, or add a patch\n${stdout}${stderr}`);
  return readFileSync(`${folder}/.jsii`, 'utf8');
}

function patched(text, [what, pattern, replacement]) {
  const result = text.replace(pattern, replacement);
  if (result === text) throw new Error(`the patch for ${what} no longer applies; correct or remove it`);
  return result;
}
