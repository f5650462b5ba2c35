/** JUnit XML: a test for each scrape, and for each finding that belongs to none. A test fails if the command does. */
import { name } from '../../../package.json';
import { formatFinding, type Paint, printable, scrapeTitle, showMessage, showUnknown } from '../../check/report/text';
import { FailOn, type Finding, fails, type Report, type ScrapeResult } from '../../check/results/report';
import { findingsByScrape, type RunDetails } from './format';

interface TestCase {
  readonly classname: string;
  readonly name: string;
  /** Absent if the test passes. */
  readonly result?: { readonly element: 'failure' | 'skipped'; readonly message: string; readonly type?: string };
  readonly details: readonly string[];
}

export function formatJunit(report: Report, _?: Paint, { failOn = FailOn.ERROR }: RunDetails = {}): string {
  const byScrape = findingsByScrape(report);
  const cases = withDistinctNames([
    ...report.scrapes.map((scrape, i) => scrapeCase(scrape, byScrape.get(i) ?? [], failOn)),
    ...report.findings.filter(({ scrapes }) => !scrapes.length).map((finding) => findingCase(finding, failOn)),
  ]);
  const count = (element: string) => cases.filter(({ result }) => result?.element === element).length;
  const totals = { name, tests: cases.length, failures: count('failure'), errors: 0 };
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${attributes(totals)}>`,
    `  <testsuite${attributes({ ...totals, skipped: count('skipped'), time: 0 })}>`,
    ...cases.map(caseElement),
    '  </testsuite>',
    '</testsuites>\n',
  ].join('\n');
}

/** Only a scrape that is up passes. One that is neither up nor a failure is skipped. */
function scrapeCase(scrape: ScrapeResult, findings: readonly Finding[], failOn: FailOn): TestCase {
  const { monitor, verdict, unknowns, accepted } = scrape;
  const details = [...findings.map((finding) => formatFinding(finding)), ...unknowns.map(showUnknown).map(printable)];
  const test = { classname: monitor, name: scrapeTitle(scrape), details };
  const failure = findings.map((finding) => failureOf(finding, failOn)).find(Boolean);
  if (failure || verdict === 'up') return { ...test, result: failure };
  if (verdict === 'down') return { ...test, result: { element: 'skipped', message: 'down, and suppressed' } };
  const message = accepted ? `unknown, and accepted: ${accepted}` : 'could not be checked';
  const isFailure = fails({ scrapes: [scrape], findings: [] }, failOn);
  return {
    ...test,
    result: isFailure ? { element: 'failure', message, type: verdict } : { element: 'skipped', message },
  };
}

function findingCase(finding: Finding, failOn: FailOn): TestCase {
  const { rule, object, file } = finding;
  const subject = object ?? file ?? 'the input';
  const result = failureOf(finding, failOn) ?? { element: 'skipped', message: showMessage(finding) };
  return { classname: subject, name: `${rule} on ${subject}`, result, details: [formatFinding(finding)] };
}

function failureOf(finding: Finding, failOn: FailOn): TestCase['result'] {
  if (!fails({ scrapes: [], findings: [finding] }, failOn)) return undefined;
  return { element: 'failure', message: showMessage(finding), type: finding.rule };
}

/** Some readers keep only one of the tests that share a name. */
function withDistinctNames(cases: readonly TestCase[]): TestCase[] {
  const counts = new Map<string, number>();
  return cases.map((test) => {
    const count = (counts.get(test.name) ?? 0) + 1;
    counts.set(test.name, count);
    return count > 1 ? { ...test, name: `${test.name} (${count})` } : test;
  });
}

function caseElement({ classname, name, result, details }: TestCase): string {
  const start = `    <testcase${attributes({ classname, name, time: 0 })}`;
  const text = escapeXml(details.join('\n'));
  const { element, ...values } = result ?? {};
  const children =
    element === 'failure'
      ? [`<failure${attributes(values)}>${text}</failure>`]
      : [element && `<skipped${attributes(values)}/>`, text && `<system-out>${text}</system-out>`].filter(Boolean);
  if (!children.length) return `${start}/>`;
  return [`${start}>`, ...children.map((child) => `      ${child}`), '    </testcase>'].join('\n');
}

function attributes(values: Readonly<Record<string, string | number>>): string {
  return Object.entries(values)
    .map(([key, value]) => ` ${key}="${escapeXml(printable(String(value)))}"`)
    .join('');
}

const ENTITIES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

/** The text must be `printable`. XML has no way to write half of a surrogate pair, U+FFFE or U+FFFF. */
function escapeXml(text: string): string {
  return text.replace(/[&<>"\p{Cs}\uFFFE\uFFFF]/gu, (c) => ENTITIES[c] ?? `\\u${c.charCodeAt(0).toString(16)}`);
}
