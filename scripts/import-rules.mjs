// The rules for imports between the folders of the source, which docs/architecture.md describes.
import { readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { posix, sep } from 'node:path';
import ts from 'typescript';

/** The entries of the source folder. Each imports only from those before it. */
const LAYERS = [
  ...['util', 'yaml', 'kube', 'prometheus', 'grafana', 'programs', 'collectors', 'kinds', 'cluster', 'pods', 'check'],
  ...['constructs', 'index.ts', 'live', 'cli', 'plugin', 'testing'],
];

/** The layers before this one are the checker, which uses no cdk8s and does no I/O. */
const FIRST_WITH_IO = 'constructs';
const CDK8S = /^(cdk8s|cdk8s-plus-\d+|constructs)(\/|$)/;
const PURE_BUILTINS = ['node:crypto', 'node:path', 'node:util'];

/** Beside the catalogue, each file in a subfolder of programs/ holds particular programs. */
const PARTICULAR_PROGRAM = /^programs\/.+\/(?!catalogue\.ts$)[^/]+$/;
const PROGRAM_FACTORIES = 'metrics-flags.ts';

/** One message for each fault in the source folder `root`. */
export function importFaults(root) {
  const files = readdirSync(root, { recursive: true })
    .map((path) => path.replaceAll(sep, '/'))
    .filter((path) => path.endsWith('.ts'))
    .sort();
  const imports = files.flatMap((file) => importsOf(file, readFileSync(`${root}/${file}`, 'utf8'), files));
  return [
    ...files.filter((file) => rankOf(file) < 0).map((file) => `${file} is in no layer; add its folder to LAYERS`),
    ...imports.flatMap((one) => {
      const reason = one.to ? refusalOfFile(one) : refusalOfPackage(one);
      return reason ? [`${show(one)}: ${reason}`] : [];
    }),
    ...folderCycles(imports.filter(({ to }) => to)),
  ];
}

/** Imports of types, re-exports and calls of `require` all count. `to` is the source file, unless it is a package. */
function importsOf(from, text, files) {
  const { importedFiles } = ts.preProcessFile(text, true, true);
  return importedFiles.map(({ fileName: id }) => {
    const path = posix.join(posix.dirname(from), id);
    const candidates = id.startsWith('.') ? [`${path}.ts`, posix.join(path, 'index.ts')] : [];
    return { from, id, to: candidates.find((file) => files.includes(file)) };
  });
}

function show({ from, id, to }) {
  return `${from} imports ${to ?? id}`;
}

function rankOf(file) {
  return LAYERS.indexOf(file.split('/')[0]);
}

function refusalOfFile({ from, to }) {
  if (rankOf(to) > rankOf(from)) return 'a folder imports only from those above it in the layout';
  if (PARTICULAR_PROGRAM.test(to) && !from.startsWith('programs/') && posix.basename(from) !== PROGRAM_FACTORIES) {
    return 'a program is data, so only programs/ and the factories of MetricsFlags name a particular one';
  }
}

function refusalOfPackage({ from, id }) {
  if (rankOf(from) >= LAYERS.indexOf(FIRST_WITH_IO)) return;
  if (CDK8S.test(id)) return 'the checker uses no cdk8s';
  if (isBuiltin(id) && !PURE_BUILTINS.includes(id)) return 'the checker does no I/O';
}

/** Describes each group of neighbouring folders that lead back to themselves, with one import for each step. */
function folderCycles(fileImports) {
  const steps = new Map();
  for (const one of fileImports) {
    const [from, to] = neighbours(one.from, one.to);
    if (from !== to) steps.set(`${from} -> ${to}`, { from, to, example: one });
  }
  const reachable = (start) => {
    const seen = new Set([start]);
    for (const node of seen) for (const { from, to } of steps.values()) if (from === node) seen.add(to);
    return seen;
  };
  const cycles = new Map();
  for (const { from, to, example } of steps.values()) {
    if (!reachable(to).has(from)) continue;
    const members = [...reachable(from)].filter((node) => reachable(node).has(from));
    const title = `these folders import each other: ${members.sort().join(', ')}`;
    cycles.set(title, `${cycles.get(title) ?? title}\n  ${show(example)}`);
  }
  return [...cycles.values()];
}

/** The two folders that lie side by side where two paths part. A folder's own files are one more, `folder/*.ts`. */
function neighbours(...paths) {
  const [a, b] = paths.map((path) => path.split('/'));
  const depth = a.findIndex((name, i) => name !== b[i] || i === a.length - 1);
  return [a, b].map((names) => posix.join(...names.slice(0, depth), names[depth + 1] ? `${names[depth]}/` : '*.ts'));
}
