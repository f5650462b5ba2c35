import { readFileSync } from 'node:fs';
import { dirname, resolve, sep } from 'node:path';
import { Extractor, ExtractorConfig } from '@microsoft/api-extractor';
import ts from 'typescript';

const { name: packageName, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const { compilerOptions } = ts.readConfigFile('tsconfig.json', ts.sys.readFile).config;

/** One declaration file and one API report for each entry point, by file name. */
export function declarations(entries, scratch) {
  const { emitted, errors } = emit(Object.values(entries), scratch);
  try {
    return rollUp(entries, emitted, scratch);
  } catch (error) {
    // A module whose declarations cannot be written matters only if the public API reaches it.
    console.error(errors);
    throw error;
  }
}

function rollUp(entries, emitted, scratch) {
  const files = new Map();
  const reports = new Map();
  for (const [name, source] of Object.entries(entries)) {
    const entry = resolve(scratch, source.replace(/\.ts$/, '.d.ts'));
    const { rollup, report } = extract(name, entry, resolve(scratch));
    const own = name === 'index' ? [] : [...emitted].filter(([path]) => resolve(path).startsWith(dirname(entry) + sep));
    const blocks = own.flatMap(([path, text]) => augmentations(path, text)).join('');
    files.set(`${name}.d.ts`, rollup + blocks);
    reports.set(`${name}.api.md`, blocks ? `${report}\n\`\`\`ts${blocks}\`\`\`\n` : report);

    const foreign = ts.preProcessFile(rollup).importedFiles.find(({ fileName }) => !(fileName in peerDependencies));
    if (foreign) throw new Error(`${name}.d.ts imports ${foreign.fileName}, but only peers' types may be public`);
  }
  return { files, reports };
}

function emit(sources, outDir) {
  const settings = { ...compilerOptions, outDir, declaration: true, emitDeclarationOnly: true, newLine: 'lf' };
  const { options } = ts.parseJsonConfigFileContent({ compilerOptions: settings, files: sources }, ts.sys, resolve());
  const emitted = new Map();
  const { diagnostics } = ts.createProgram(sources, options).emit(undefined, (path, text) => {
    emitted.set(path, text);
    ts.sys.writeFile(path, text);
  });
  return { emitted, errors: ts.formatDiagnostics(diagnostics, ts.createCompilerHost(options)) };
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

/** `declare global` and `declare module` blocks, which API Extractor drops. */
function augmentations(path, text) {
  const file = ts.createSourceFile(path, text, ts.ScriptTarget.Latest);
  return file.statements
    .filter((node) => ts.isModuleDeclaration(node) && (ts.isStringLiteral(node.name) || node.name.text === 'global'))
    .map((node) => `\n${node.getText(file)}\n`);
}
