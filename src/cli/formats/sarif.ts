/** SARIF 2.1.0, for code scanning. */
import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import { name, version } from '../../../package.json';
import type { Finding, Report } from '../../check/report';
import { CATALOGUE } from '../../check/rules';
import { printable, showMessage } from '../../check/text';
import { portablePath } from '../paths';
import { STDIN } from '../read/source';
import { formatJson } from './json';

export function formatSarif({ findings }: Report): string {
  const rules = CATALOGUE.map(({ id, summary }) => ({ id, shortDescription: { text: summary } }));
  return formatJson({
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [{ tool: { driver: { name, version, rules } }, results: findings.map(result) }],
  });
}

function result(finding: Finding): object {
  const { rule, severity, suppressed, object, file, line, fix } = finding;
  const text = `${showMessage(finding)}. Fix: ${fix}.`;
  const location = {
    physicalLocation:
      file === null
        ? undefined
        : { artifactLocation: { uri: uriOf(file) }, region: line === null ? undefined : { startLine: line } },
    logicalLocations: [{ fullyQualifiedName: object, kind: 'resource' }],
  };
  return {
    ruleId: rule,
    ruleIndex: CATALOGUE.findIndex(({ id }) => id === rule),
    level: severity,
    // SARIF reads `[text](target)` as a link.
    message: { text: printable(text).replaceAll('](', '\\](') },
    locations: object === null ? undefined : [location],
    suppressions: suppressed ? [{ kind: 'inSource' }] : undefined,
  };
}

function uriOf(file: string): string {
  if (file === STDIN) return 'stdin';
  const path = portablePath(file);
  return isAbsolute(path) ? pathToFileURL(path).href : path.split('/').map(encodeURIComponent).join('/');
}
