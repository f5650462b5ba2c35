/** SARIF 2.1.0, within what GitHub's code scanning requires and allows. */
import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import { name, version } from '../../../package.json';
import type { Change } from '../../check/fixes/changes';
import { docsOf } from '../../check/report/findings';
import {
  type Paint,
  printable,
  scrapeTitle,
  showDoubts,
  showMessage,
  showNotFollowed,
  showVerdict,
} from '../../check/report/text';
import type { RuleInfo } from '../../check/results/outcome';
import { activeFindings, isUnsettled, type Report, unaccepted } from '../../check/results/report';
import { CATALOGUE } from '../../check/warnings/catalogue';
import { digest } from '../../kube/names';
import { ANNOTATIONS } from '../../kube/own-keys';
import { increment } from '../../util/collections';
import { portablePath, STDIN } from '../../util/file-path';
import { type Splice, spliced } from '../../yaml/edit/splice';
import { Source } from '../../yaml/source';
import { Span } from '../../yaml/span';
import { credentialsIn } from '../edit/credentials';
import { OffLimits } from '../edit/off-limits';
import { originOf, textChangesOf } from '../edit/text-changes';
import type { RunDetails } from './format';
import { formatJson } from './json';

/** GitHub rejects the whole upload of a run with more results than this. */
const MAX_RESULTS = 25_000;

/** GitHub also limits the size of an upload, of which notifications must not take much. */
const MAX_NOTES = 1000;

/** A longer document gets no fixes, since it is parsed again for each fix, and many of those would take too long. */
const LONGEST_DOCUMENT = 256 * 1024;

/** GitHub refuses a result with no location, so a finding about the whole input is placed at the top of `firstFile`. */
export function formatSarif(report: Report, _: Paint, { firstFile = STDIN, changes }: RunDetails): string {
  // GitHub ignores SARIF's `suppressions`, and would open an alert for each.
  const active = activeFindings(report.findings);
  const leftOut = active.length - MAX_RESULTS;
  const note = leftOut > 0 ? ` ${leftOut} more findings did not fit in this upload; --format text lists them.` : '';
  const offLimits = new OffLimits();
  const counts = new Map<string, number>();
  const results = active.slice(0, MAX_RESULTS).map((finding, i) => {
    const { rule, object, line, fix, risk } = finding;
    const uri = uriOf(finding.file ?? firstFile);
    // The line is left out, so that an alert stays the same one when its object moves.
    const identity = JSON.stringify([rule, object, uri]);
    const hash = digest(identity).slice(0, 16);
    const occurrence = increment(counts, hash);
    const physicalLocation = { artifactLocation: { uri }, region: { startLine: line ?? 1 } };
    const logicalLocations = object === undefined ? undefined : [{ fullyQualifiedName: object, kind: 'resource' }];
    const artifactChanges = risk ? undefined : artifactChangesOf(changes.get(finding) ?? [], offLimits);
    return {
      ruleId: rule,
      ruleIndex: CATALOGUE.findIndex(({ id }) => id === rule),
      level: finding.severity,
      // The note goes on the first result, since GitHub does not show the last results of so large an upload.
      message: messageOf(`${showMessage(finding)}. Fix: ${fix}.${risk ? ` Risk: ${risk}.` : ''}${i ? '' : note}`),
      locations: [{ physicalLocation, logicalLocations }],
      partialFingerprints: { primaryLocationLineHash: `${hash}:${occurrence}` },
      fixes: artifactChanges && [{ description: messageOf(fix), artifactChanges }],
    };
  });
  const tool = { driver: { name, version, rules: CATALOGUE.map(ruleDescriptor) } };
  const runs = [{ tool, columnKind: 'utf16CodeUnits', results, invocations: invocationsOf(report) }];
  return formatJson({ $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs });
}

/** Unknown scrapes and objects not followed become notifications, because each result would open an alert. */
function invocationsOf(report: Report): object[] | undefined {
  const texts = [
    ...unaccepted(report).map((one) => `not followed: ${showNotFollowed(one)}`),
    ...report.scrapes
      .filter(isUnsettled)
      .map((one) => `${showVerdict(one)}: ${scrapeTitle(one)}: ${showDoubts(one).join('; ')}`),
  ];
  const notes = texts.slice(0, MAX_NOTES).map((text) => ({ level: 'note', message: messageOf(text) }));
  return notes.length ? [{ executionSuccessful: true, toolExecutionNotifications: notes }] : undefined;
}

function ruleDescriptor({ id, hop, summary }: RuleInfo): object {
  const accept = `To accept a finding, annotate its object with ${ANNOTATIONS.suppressPrefix}${id} and the reason, or list it in .cdk8s-scrape.yaml.`;
  const docs = docsOf(id);
  return {
    id,
    shortDescription: { text: summary },
    fullDescription: { text: hop ? `${summary} This is checked at the ${hop} hop of a scrape.` : summary },
    help: { text: `${summary} Each finding says how to fix it. ${accept} See ${docs}` },
    // SARIF allows only an absolute URI here.
    helpUri: URL.canParse(docs) ? docs : undefined,
  };
}

/** SARIF reads `[text](target)` as a link. */
function messageOf(text: string): object {
  return { text: printable(text).replaceAll('](', '\\](') };
}

function uriOf(file: string): string {
  if (file === STDIN) return 'stdin';
  const path = portablePath(file) || '.';
  return isAbsolute(path) ? pathToFileURL(path).href : path.split('/').map(encodeURIComponent).join('/');
}

/** A finding's changes as SARIF's edits to files. It is undefined unless all of them may be made and shown. */
function artifactChangesOf(changes: readonly Change[], offLimits: OffLimits): object[] | undefined {
  // An object that is only in the cluster has no text to edit.
  if (changes.some((change) => !originOf(change).span)) return undefined;
  if (!changes.length || changes.some((change) => originOf(change).span.length > LONGEST_DOCUMENT)) return undefined;
  if (changes.some((change) => offLimits.reasonAgainst(change))) return undefined;
  const { splices, failed, edits } = textChangesOf(changes);
  if (failed.size || [...edits].some(([span, inSpan]) => insertsCredential(span, inSpan))) return undefined;
  return [...splices].map(([source, inFile]) => ({
    artifactLocation: { uri: uriOf(source.file) },
    replacements: inFile.map((splice) => replacementOf(source, splice)),
  }));
}

/** An edit that expands a YAML alias or rewrites a value may copy a credential into the report. */
function insertsCredential({ source, text }: Span, splices: readonly Splice[]): boolean {
  const credentials = credentialsIn(new Span(new Source(source.file, spliced(text, splices), source.lineBreak)));
  let shift = 0;
  return splices.some((splice) => {
    const start = splice.start + shift;
    shift += splice.text.length - (splice.end - splice.start);
    return credentials.some((one) => one.start < start + splice.text.length && start < one.end);
  });
}

function replacementOf(source: Source, { start, end, text }: Splice): object {
  return {
    deletedRegion: {
      startLine: source.lineAt(start),
      startColumn: source.columnAt(start),
      endLine: source.lineAt(end),
      endColumn: source.columnAt(end),
    },
    insertedContent: { text: text.replaceAll('\n', source.lineBreak) },
  };
}
