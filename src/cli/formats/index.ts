import { formatReport, type Paint } from '../../check/report/text';
import type { Report } from '../../check/results/report';
import { formatExplanation } from './explain';
import { formatGithub } from './github';
import { formatJsonReport } from './json';
import { formatJunit } from './junit';
import { formatMermaid } from './mermaid';
import type { RunDetails } from './run-details';
import { formatSarif } from './sarif';

export type Format = (report: Report, paint: Paint, details?: RunDetails) => string;

/** The formats of each command. */
export const FORMATS: Readonly<Record<string, Readonly<Record<string, Format>>>> = {
  check: { text: formatReport, json: formatJsonReport, sarif: formatSarif, github: formatGithub, junit: formatJunit },
  explain: { text: formatExplanation, mermaid: formatMermaid },
};
