/** Removes what Helm prints around its manifests. The forms are those of its pkg/cmd/status.go and its loggers. */
import { STDIN } from '../../util/file-path';
import { Source } from '../../yaml/source';

/** Helm starts every manifest with these two lines. */
const MANIFEST_START = '^---\\n# Source: ';
const RELEASE_START = '^NAME: .*\\n(?:LAST DEPLOYED|NAMESPACE): ';
const END_OF_TEXT = '(?![^])';

/** The log lines that may come between the output of two Helm commands, or after one that failed. */
const LOG_LINE = `^(?:${[
  '(?:WARNING|Warning|Pulled|Digest): ',
  'Release ".*" (?:has been upgraded|does not exist)',
  '(?:time=\\S+ )?level=[A-Z]+ msg=',
  // Go's standard logger starts a line with the source file or with the date.
  '\\w+\\.go:\\d+: ',
  '\\d{4}/\\d\\d/\\d\\d \\d\\d:',
  // client-go logs through klog.
  '[IWE]\\d{4} \\d\\d:\\d\\d:',
].join('|')}).*`;

const HELM_TEXT = new RegExp(
  [
    // The release's status, and with --debug its values.
    `${RELEASE_START}[^]*?(?=^---|^NOTES:$|${END_OF_TEXT})`,
    `(?<notes>^NOTES:$[^]*?(?=${RELEASE_START}|${MANIFEST_START}|${END_OF_TEXT}))`,
    '^(?:HOOKS|MANIFEST):$',
    '(?<error>^Error: )',
    LOG_LINE,
  ].join('|'),
  'gm',
);
const HELM_OPENING = new RegExp(`${LOG_LINE}|${RELEASE_START}`);
const KIND_KEY = /\bkind["']?\s*:/;

const NOTES_WITH_MANIFEST =
  'a manifest follows Helm\'s NOTES, and may be only an example in them; check the output of "helm template" instead';

/** The same source with Helm's own lines left empty, so that the others keep their numbers. */
export function withoutHelmText(source: Source): Source {
  if (!isFromHelm(source)) return source;
  const { text } = source;
  const pieces: string[] = [];
  let end = 0;
  for (const { 0: helmText, index, groups } of text.matchAll(HELM_TEXT)) {
    if (groups?.error) throw source.refusal(index, 'this is an error from Helm; fix the error, and run Helm again');
    if (groups?.notes && holdsManifest(helmText)) throw source.refusal(index, NOTES_WITH_MANIFEST);
    pieces.push(text.slice(end, index), lineBreaksOf(helmText));
    end = index + helmText.length;
  }
  return new Source(source.file, withoutPreamble(pieces.join('') + text.slice(end)), source.lineBreak);
}

/** Whether Helm printed text around the manifests. Comments do not count, since every YAML parser accepts them. */
export function hasHelmText(source: Source): boolean {
  const contentOf = ({ text }: Source) => text.replace(/^ *#.*|\n/gm, '');
  return isFromHelm(source) && contentOf(withoutHelmText(source)) !== contentOf(source);
}

function isFromHelm({ file, text }: Source): boolean {
  return text.includes('\n# Source: ') || HELM_OPENING.test(text) || (file === STDIN && text.startsWith('Error: '));
}

function holdsManifest(notes: string): boolean {
  const marker = notes.search(/^---(?:\s|$)/m);
  return marker >= 0 && KIND_KEY.test(notes.slice(marker));
}

/** Plugins and dependency updates print what they like, but all of it before the first manifest. */
function withoutPreamble(text: string): string {
  const start = text.search(new RegExp(MANIFEST_START, 'm'));
  const preamble = text.slice(0, Math.max(start, 0));
  return preamble && !KIND_KEY.test(preamble) ? lineBreaksOf(preamble) + text.slice(start) : text;
}

function lineBreaksOf(text: string): string {
  return text.replace(/[^\n]+/g, '');
}
