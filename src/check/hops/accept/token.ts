/** Whether the token of a scrape fits into an HTTP header. No part of its value may reach a message. */

import { endpointPlace } from '../../../cluster/jobs';
import { fileOf } from '../../../prometheus/job';
import { variableIn } from '../../../util/placeholder';
import { fail, type Outcome, PASS, suspect } from '../../results/outcome';
import type { ScrapeContext } from '../../scrape/scrape-context';
import { contentsOf, credentialsOf } from '../auth/credentials';
import { RULES } from './rules';

/** An encrypted value or a placeholder in a Secret's `data` is not base64, and decodes to such characters. */
const GARBLED = /\uFFFD|(?![\t\r\n])\p{Cc}/u;

/**
 * Go's HTTP client refuses a header with a line break, whatever the server would say. Prometheus trims what it reads
 * from a file, and sends a Secret's value as it is: prometheus/common, config/http_config.go.
 */
export function sendsToken(scrape: ScrapeContext): Outcome {
  const credentials = credentialsOf(scrape);
  const source = credentials?.type === 'token' ? credentials.source : undefined;
  const contents = source && contentsOf(scrape, source, 'credentials');
  if (contents?.kind !== 'stored' || contents.store.account) return PASS;
  const { store, key } = contents;
  const text = store.text(key) ?? '';
  const { job, collector } = scrape;
  const isTrimmed = job.kind.trimsSecrets || collector?.settings.trimsSecrets;
  const sent = fileOf(source) ? text.trim() : isTrimmed ? text.trimEnd() : text;
  // An allocator that masks the value passes on a text with no line break.
  const masking = fileOf(source) ? undefined : collector?.secrets?.masking;
  if (!/[\r\n]/.test(sent) || GARBLED.test(text) || masking?.isSure) return PASS;

  const flaw = /[\r\n]/.test(sent.trimEnd()) ? 'has a line break in it' : 'ends in a line break';
  const problem = RULES['token-malformed'](
    `the token in key "${key}" of ${store.id} ${flaw}, which is not allowed in an HTTP header, so the collector sends no request`,
    'store the token without the line break: write `|-` in place of `|` in YAML, or encode it with `printf %s "$TOKEN" | base64`',
  );
  return (masking || variableIn(text) ? suspect : fail)(problem, endpointPlace(scrape, 'credentials'));
}
