/** JUnit XML: a test for each scrape, other finding and object not followed. A test fails if it makes the command fail. */
import { name } from '../../../package.json';
import {
  formatFinding,
  type Paint,
  printable,
  scrapeTitle,
  showDoubts,
  showMessage,
  showNotFollowed,
  showVerdict,
  unicodeEscapeOf,
} from '../../check/report/text';
import {
  type FailOn,
  type Finding,
  fails,
  type NotFollowed,
  type Report,
  type ScrapeResult,
} from '../../check/results/report';
import { increment } from '../../util/collections';
import { type RunDetails, scrapesWithFindings } from './format';

interface TestCase {
  readonly classname: string;
  readonly name: string;
  /** A test that passes has neither `failure` nor `skipped`. One that has both counts as a failure. */
  readonly failure?: { readonly message: string; readonly type: string };
  readonly skipped?: string;
  readonly details: readonly string[];
}

export function formatJunit(report: Report, _: Paint, { failOn }: RunDetails): string {
  const cases = withDistinctNames([
    ...scrapesWithFindings(report).map(([scrape, findings]) => scrapeCase(scrape, findings, failOn)),
    ...report.findings.filter(({ scrapes }) => !scrapes.length).map((finding) => findingCase(finding, failOn)),
    ...(report.notFollowed ?? []).map((one) => notFollowedCase(one, failOn)),
  ]);
  const failures = cases.filter(({ failure }) => failure).length;
  const skipped = cases.filter((test) => test.skipped !== undefined && !test.failure).length;
  const totals = { name, tests: cases.length, failures, errors: 0 };
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${attributes(totals)}>`,
    `  <testsuite${attributes({ ...totals, skipped, time: 0 })}>`,
    ...cases.map(caseElement),
    '  </testsuite>',
    '</testsuites>\n',
  ].join('\n');
}

/** Only a scrape that is up passes. One that is neither up nor a failure is skipped. */
function scrapeCase(scrape: ScrapeResult, findings: readonly Finding[], failOn: FailOn): TestCase {
  const { monitor, verdict, wired, accepted } = scrape;
  const details = [...findings.map((finding) => formatFinding(finding)), ...showDoubts(scrape).map(printable)];
  const failure = findings.map((finding) => failureOf(finding, failOn)).find(Boolean);
  const test = { classname: monitor, name: scrapeTitle(scrape), details, failure };
  if (failure || verdict === 'up') return test;
  if (verdict === 'down') return { ...test, skipped: 'down, and suppressed' };
  const doubt = wired ? 'wired' : 'could not be checked';
  const message = accepted ? `${showVerdict(scrape)}, and accepted: ${accepted}` : doubt;
  const isFailure = fails({ scrapes: [scrape], findings: [] }, failOn);
  return isFailure ? { ...test, failure: { message, type: verdict } } : { ...test, skipped: message };
}

function findingCase(finding: Finding, failOn: FailOn): TestCase {
  const subject = finding.object ?? finding.file ?? 'the input';
  const test = { classname: subject, name: `${finding.rule} on ${subject}`, details: [formatFinding(finding)] };
  return { ...test, failure: failureOf(finding, failOn), skipped: showMessage(finding) };
}

function notFollowedCase(one: NotFollowed, failOn: FailOn): TestCase {
  const isFailure = fails({ scrapes: [], findings: [], notFollowed: [one] }, failOn);
  const failure = isFailure ? { message: 'not followed', type: 'unknown' } : undefined;
  return { classname: one.object, name: one.object, details: [showNotFollowed(one)], failure, skipped: 'not followed' };
}

function failureOf(finding: Finding, failOn: FailOn): TestCase['failure'] {
  const isFailure = fails({ scrapes: [], findings: [finding] }, failOn);
  return isFailure ? { message: showMessage(finding), type: finding.rule } : undefined;
}

/** Some readers of JUnit XML keep only one of the tests that share a name. */
function withDistinctNames(cases: readonly TestCase[]): TestCase[] {
  const counts = new Map<string, number>();
  return cases.map((test) => {
    const count = increment(counts, test.name);
    return count > 1 ? { ...test, name: `${test.name} (${count})` } : test;
  });
}

function caseElement({ classname, name, failure, skipped, details }: TestCase): string {
  const start = `    <testcase${attributes({ classname, name, time: 0 })}`;
  const text = escapeXml(details.join('\n'));
  const others = [
    skipped && `<skipped${attributes({ message: skipped })}/>`,
    text && `<system-out>${text}</system-out>`,
  ];
  const children = failure ? [`<failure${attributes(failure)}>${text}</failure>`] : others.filter(Boolean);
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
  return text.replace(/[&<>"\p{Cs}\uFFFE\uFFFF]/gu, (c) => ENTITIES[c] ?? unicodeEscapeOf(c));
}
