// Rolls the declarations that jsii wrote into one file for each entry point, so that users see no internal type.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Extractor, ExtractorConfig } from '@microsoft/api-extractor';

const { name: packageName, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const { compilerOptions } = JSON.parse(readFileSync('tsconfig.json', 'utf8'));

const ENTRIES = { index: 'index.d.ts', testing: 'testing/index.d.ts' };

/** The declaration file and the API report of each entry point, by file name. */
export function declarations(modules, scratch) {
  const types = new Map();
  const reports = new Map();
  for (const [name, path] of Object.entries(ENTRIES)) {
    const entry = resolve(modules, path);
    const { rollup, report } = extract(name, entry, resolve(scratch));
    // API Extractor drops a `declare global` block, which is how the matcher joins those of jest and vitest.
    const [globals] = /^declare global \{$.*?^\}\n/ms.exec(readFileSync(entry, 'utf8')) ?? [];
    types.set(`${name}.d.ts`, globals ? `${rollup}\n${globals}` : rollup);
    reports.set(`${name}.api.md`, globals ? `${report}\n\`\`\`ts\n${globals}\`\`\`\n` : report);

    const imported = rollup.match(/(?<=^import .* from ['"])[^'"]+/gm) ?? [];
    const foreign = imported.find((id) => !(id in peerDependencies));
    if (foreign) throw new Error(`${name}.d.ts imports ${foreign}, but only peers' types may be public`);
  }
  return { types, reports };
}

function extract(name, entry, folder) {
  const config = ExtractorConfig.prepare({
    packageJsonFullPath: resolve('package.json'),
    configObject: {
      projectFolder: resolve(),
      mainEntryPointFilePath: entry,
      newlineKind: 'lf',
      compiler: { overrideTsconfig: { compilerOptions: { ...compilerOptions, paths: {} }, files: [entry] } },
      dtsRollup: { enabled: true, untrimmedFilePath: `${folder}/${name}.rollup.d.ts` },
      apiReport: {
        enabled: true,
        reportFileName: name,
        reportFolder: folder,
        reportTempFolder: `${folder}/reports`,
        includeForgottenExports: name === 'index',
      },
      messages: {
        extractorMessageReporting: {
          default: { logLevel: 'none' },
          // Other entry points share the main one's types, and need not export them again.
          'ae-forgotten-export': { logLevel: 'none', addToApiReportFile: name === 'index' },
        },
      },
    },
  });
  const { succeeded } = Extractor.invoke(config, {
    localBuild: true,
    messageCallback(message) {
      message.handled = message.logLevel !== 'error';
    },
  });
  if (!succeeded) throw new Error(`the declarations of ${name} could not be rolled up`);
  const report = readFileSync(`${folder}/reports/${name}.api.md`, 'utf8');
  return {
    rollup: readFileSync(`${folder}/${name}.rollup.d.ts`, 'utf8'),
    report: name === 'index' ? report : report.replace(`"${packageName}"`, `"${packageName}/${name}"`),
  };
}
