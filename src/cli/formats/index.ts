import type { Report } from '../../check/report';
import { formatReport, type Paint } from '../../check/text';
import { formatExplanation } from './explain';
import { formatGithub } from './github';
import { formatJson } from './json';
import { formatMermaid } from './mermaid';
import { formatSarif } from './sarif';

export type Format = (report: Report, paint: Paint) => string;

/** The formats of each command. */
export const FORMATS: Readonly<Record<string, Readonly<Record<string, Format>>>> = {
  check: { text: formatReport, json: formatJson, sarif: formatSarif, github: formatGithub },
  explain: { text: formatExplanation, mermaid: formatMermaid },
};
