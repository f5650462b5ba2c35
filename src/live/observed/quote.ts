/** Makes the words of a collector or an operator fit to be quoted. */

import { withoutQuotedCredentials } from '../../util/masking';

const LONGEST_QUOTE = 450;

/** The parts of an error that may repeat a credential: a URL's query, a header, and what a server has answered. */
const PRIVATE_PARTS: readonly [RegExp, string][] = [
  [/(:\/\/[^\s"?]{0,2000})\?[^\s"]*/g, '$1'],
  [/(header field value) ".*"(?= for key)/gs, '$1'],
  [/([;,] response body|\nResponse:| while parsing:).*/gs, ''],
  [/(oauth2: "\w*") ".*/gs, '$1'],
  [/(parsing|got|value:|metric type) "(?:[^"\\]|\\.){4,}"?/g, '$1 "..."'],
];

/** The end of a long error has the cause, so its middle is cut. */
export function quotable(error: string): string {
  const own = PRIVATE_PARTS.reduce((rest, [part, kept]) => rest.replace(part, kept), error);
  const text = withoutQuotedCredentials(own).replace(/\s+/g, ' ');
  return text.length > LONGEST_QUOTE ? `${text.slice(0, 100)} ... ${text.slice(100 - LONGEST_QUOTE)}` : text;
}

/** A finding or a reason quotes an operator or a collector only at its end, and only in one of these two ways. */
export const saying = (message: string) => `says: ${quotable(message)}`;
export const reporting = (targets: string, error: string) => `reports for ${targets}: ${quotable(error)}`;
export const QUOTE_TO_THE_END = / (?:says:|reports for) .*/s;
