/**
 * The names of the public API, as paths that start at a type: `Scrape.monitor.job` is a member of a member, and
 * `Scrape.new.port` is an option of a constructor. A path leaves out the types along it, so those may be renamed.
 */
import { TypeSystem } from 'jsii-reflect';

/** The types in the jsii assembly of a built clone. */
export async function typesIn(root: string) {
  const assembly = await new TypeSystem().loadModule(root, { validate: false, supportedFeatures: [] });
  return assembly.types;
}

function typesOf(reference) {
  const parts = reference.unionOfTypes ?? [reference.arrayOfType ?? reference.mapOfType].filter(Boolean);
  return reference.fqn ? [reference.type] : parts.flatMap(typesOf);
}

/** Each public member of a type, beyond those of every construct, with the types that it gives and the options that it takes. */
function membersOf(type) {
  if (type.isEnumType()) return type.members.map(({ name }) => ({ name, types: [] }));
  const optionsOf = ({ parameters }) =>
    parameters.flatMap((one) => typesOf(one.type)).filter((one) => one.isDataType());
  const isPublic = (member) => member && !member.protected && member.definingType?.assembly.name !== 'constructs';
  return [
    ...[type.initializer].filter(isPublic).map((one) => ({ name: 'new', types: optionsOf(one) })),
    ...type.allProperties.filter(isPublic).map(({ name, type }) => ({ name, types: typesOf(type) })),
    ...type.allMethods
      .filter(isPublic)
      .map((one) => ({ name: one.name, types: [...optionsOf(one), ...typesOf(one.returns.type)] })),
  ];
}

/** Each path that is made only of the given words. */
export function pathsOf(types, words: Set<string>): string[] {
  const roots = types.filter(({ name }) => words.has(name));
  const others = types.filter((type) => !roots.includes(type));
  const from = (path: string, type, isRoot: boolean) =>
    membersOf(type)
      .filter(({ name }) => (name === 'new' ? isRoot : words.has(name)))
      .flatMap((member) => {
        // Beyond a root's own members only options and other plain data are followed, or the paths would multiply.
        const next = member.types.filter((one) => others.includes(one) && (isRoot || one.isDataType()));
        return [`${path}.${member.name}`, ...next.flatMap((one) => from(`${path}.${member.name}`, one, false))];
      });
  return [...new Set<string>(roots.flatMap((root) => [root.name, ...from(root.name, root, true)]))].sort();
}

export function hasPath(types, path: string): boolean {
  const [root, ...names] = path.split('.');
  let found = types.filter(({ name }) => name === root).map((type) => ({ types: [type] }));
  for (const name of names) {
    const members = found.flatMap((one) => one.types).flatMap(membersOf);
    found = members.filter((member) => member.name === name);
  }
  return found.length > 0;
}
