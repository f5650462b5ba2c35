import { readdirSync, readFileSync } from 'node:fs';

/** The licence of each package that has code in the bundles, and of each dependency, since the tarball holds those. */
export function notices(metafiles, dependencies) {
  const folders = metafiles
    .flatMap(({ outputs }) => Object.values(outputs))
    .flatMap(({ inputs }) => Object.entries(inputs))
    .filter(([, { bytesInOutput }]) => bytesInOutput > 0)
    .flatMap(([path]) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? [])
    .concat(dependencies.map((name) => `node_modules/${name}`));
  const sections = [...new Set(folders)].sort().map((folder) => {
    const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
    const licence = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
    if (!licence) throw new Error(`${name} is bundled, but has no licence file to go with it`);
    return `${name} ${version}\n\n${readFileSync(`${folder}/${licence}`, 'utf8').trim()}\n`;
  });
  return ['This package includes code from these packages.\n', ...sections].join(`\n${'-'.repeat(80)}\n`);
}
