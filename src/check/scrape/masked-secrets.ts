import { endpointPlace } from '../../cluster/jobs';
import { type Credentials, fileOf } from '../../prometheus/job';
import { secretMasked } from '../hops/auth/rules';
import { fail, unknown } from '../results/outcome';
import type { ScrapeContext } from './scrape-context';

/** Set where the credentials, or a client's key, may reach the scraper blanked. */
export function maskedSecret(scrape: ScrapeContext, field: 'credentials' | 'tls.key') {
  const { credentials, tls } = scrape.endpoint;
  const masking = scrape.collector?.secrets?.masking;
  const isStored = field === 'credentials' ? isInSecret(credentials) : tls?.key && !fileOf(tls.key);
  if (!masking || !isStored) return undefined;
  return masking.isSure
    ? fail(secretMasked(masking), endpointPlace(scrape, field))
    : unknown(masking.text, masking.fix);
}

function isInSecret(credentials: Credentials | undefined): boolean {
  return credentials?.type === 'token' ? !!credentials.source && !fileOf(credentials.source) : !!credentials;
}
