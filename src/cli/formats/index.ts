import type { Checked } from '../../check/engine';
import type { Report } from '../../check/report/report';
import { formatReport, type Paint } from '../../check/report/text';
import { formatExplanation } from './explain';
import { formatGithub } from './github';
import { formatJson } from './json';
import { formatMermaid } from './mermaid';
import { formatSarif } from './sarif';

/** `firstFile` is the first file that was read. SARIF places there the findings that have no file of their own. */
export type Format = (report: Report, paint: Paint, firstFile?: string, changes?: Checked['changes']) => string;

/** The formats of each command. */
export const FORMATS: Readonly<Record<string, Readonly<Record<string, Format>>>> = {
  check: { text: formatReport, json: formatJson, sarif: formatSarif, github: formatGithub },
  explain: { text: formatExplanation, mermaid: formatMermaid },
};
