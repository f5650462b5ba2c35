// Splits the library's bundle so that it loads sooner.
//
// Most of what a small synthesis spends on the library goes to parsing it, and most of its functions are for faults and
// features that the app does not have. So each top-level function that a typical app never calls moves to a part, one
// for each source folder, which is loaded when one of its functions is first called. The typical app decides only where
// a function lies, and never what it does.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parse } from 'acorn';
import { analyze } from 'eslint-scope';

/** Gives a stub for each of the functions that a part offers. */
const LOADER = `function lazyPart(length, load) {
  let functions;
  return Array.from({ length }, (_, index) => function (...args) {
    return (functions ??= Object.values(load()))[index].apply(this, args);
  });
}`;

/** The names of the functions of the bundle `shared.js` in `folder` that the typical app calls, by V8's coverage. */
export function functionsCalled(folder) {
  const coverage = `${folder}/coverage`;
  const args = ['scripts/build/typical-app.cjs', resolve(folder, 'index.js')];
  execFileSync(process.execPath, args, { env: { ...process.env, NODE_V8_COVERAGE: coverage } });
  const { result } = JSON.parse(readFileSync(`${coverage}/${readdirSync(coverage)[0]}`, 'utf8'));
  const { functions } = result.find(({ url }) => url === pathToFileURL(`${folder}/shared.js`).href);
  return new Set(functions.filter(({ ranges }) => ranges[0].count).map(({ functionName }) => functionName));
}

/** Takes the bundle as an ES module. Returns what is left of it, and the parts as CommonJS by file name. */
export function splitLazyParts(text, called) {
  const statements = statementsOf(text);
  assignParts(statements, called);
  const parts = new Map();
  const stubs = [];
  for (const folder of new Set(statements.flatMap(({ part }) => part ?? []))) {
    const file = `parts/${folder.replaceAll('/', '-')}.js`;
    const { code, given, offered } = partOf(statements.filter(({ part }) => part === folder));
    parts.set(file, code);
    stubs.push(`var [${offered}] = lazyPart(${offered.length}, () => require("./${file}")(${given}));`);
  }
  const staying = statements.filter(({ part }) => !part);
  const isEager = ({ isFunction, name }) => isFunction && called.has(name);
  // V8 compiles a function in parentheses at once. Any other it reads twice: now to skip it, and again when it is called.
  const eager = staying.filter(isEager).map((one) => `var ${one.name} = (${asExpression(one)});`);
  const others = staying.filter((one) => !isEager(one)).map(({ code }) => code);
  return { main: [LOADER, ...stubs, ...eager, ...others].join('\n'), parts };
}

/** Each top-level statement, with the variables that it uses and the statements that use those that it declares. */
function statementsOf(text) {
  const options = { ecmaVersion: 2022, sourceType: 'module' };
  const program = parse(text, { ...options, ranges: true });
  const scopes = analyze(program, options);
  // esbuild starts each module with its path in a comment.
  const modules = [...text.matchAll(/^\/\/ .*\/lib\/(.*)\/[^/]+\.js$/gm)];
  const statements = program.body.map((node) => ({
    code: text.slice(node.start, node.end),
    start: node.start,
    folder: modules.findLast(({ index }) => index < node.start)?.[1],
    name: node.id?.name,
    isFunction: node.type === 'FunctionDeclaration',
    isVariable: node.type === 'VariableDeclaration',
    isExport: node.type === 'ExportNamedDeclaration',
    uses: new Map(),
    users: new Set(),
  }));
  const statementAt = (node) => statements.findLast(({ start }) => start <= node.start);
  for (const { name, identifiers, references } of scopes.acquire(program, true).variables) {
    const declaration = statementAt(identifiers[0]);
    // A part is handed the values of the variables that it uses, so it would miss a later assignment.
    const isReassigned = references.some((reference) => reference.isWrite() && !reference.init);
    for (const user of references.map(({ identifier }) => statementAt(identifier))) {
      user.uses.set(name, declaration);
      user.mustStay ||= isReassigned;
      declaration.mustStay ||= user.isExport;
      if (user !== declaration) declaration.users.add(user);
    }
  }
  return statements;
}

/** Sets `part` on each function that was not called, and then on each constant or class that only one part uses. */
function assignParts(statements, called) {
  const movable = statements.filter(({ mustStay, folder }) => folder && !mustStay);
  for (const one of movable) if (one.isFunction && one.users.size && !called.has(one.name)) one.part = one.folder;
  // From the end, because a constant is used by those that come after it.
  for (const one of movable.filter(({ isVariable }) => isVariable).reverse()) {
    const parts = new Set([...one.users].map(({ part }) => part));
    if (parts.size === 1) [one.part] = parts;
  }
}

/**
 * A part is a function that takes the variables that it is `given`, and returns the functions that it has `offered`.
 * It too calls those through their stubs, so that a function is one and the same value wherever it is named.
 */
function partOf(members) {
  const offered = members.filter(({ users }) => [...users].some((user) => !members.includes(user)));
  const hidden = members.filter((one) => !offered.includes(one));
  const used = members.flatMap(({ uses }) => [...uses]);
  const given = [...new Set(used.filter(([, declaration]) => !hidden.includes(declaration)).map(([name]) => name))];
  const code = [
    `"use strict";\nmodule.exports = (${given.join(', ')}) => {`,
    ...hidden.map(({ code }) => code),
    `return {\n${offered.map((one) => `${one.name}: ${asExpression(one)}`).join(',\n')}\n};\n};\n`,
  ].join('\n');
  return { code, given, offered: offered.map(({ name }) => name) };
}

/** A function declaration without its name. It gets the name back from what it is assigned to. */
function asExpression({ code, name }) {
  return code.replace(` ${name}(`, ' (');
}
