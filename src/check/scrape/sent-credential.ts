/** Which credential a scrape hands to its targets, and who else could take it. */

import { fileOf, type ValueSource } from '../../prometheus/job';
import { namesCredential } from '../../util/masking';
import { isOwnTokenFile } from './collector-files';
import { clientTlsOf } from './inherited';
import type { ScrapeContext } from './scrape-context';
import { schemeOf } from './target-labels';

export interface SentCredential {
  /** `other` is a password, a header or a parameter. A client certificate is not handed over, so it does not count. */
  readonly kind: 'collector-token' | 'token' | 'other';
  /** Whether it travels over plain HTTP. */
  readonly isPlain: boolean;
  /** A namespace other than the monitor's, as a message names it, whose pods get it without proving who they are. */
  readonly unverifiedNamespace?: string;
}

export function credentialSentBy(
  scrape: ScrapeContext,
  targets: readonly { scheme: string }[],
): SentCredential | undefined {
  const kind = kindSentBy(scrape);
  if (!kind) return undefined;
  const schemes = targets.length ? targets.map(({ scheme }) => scheme) : [schemeOf(scrape)];
  const unverifiedNamespace = clientTlsOf(scrape).insecureSkipVerify ? otherNamespaceOf(scrape) : undefined;
  return { kind, isPlain: schemes.includes('http'), unverifiedNamespace };
}

/** Anybody who can create a pod in a namespace that the job searches can make it a target. */
function otherNamespaceOf({ job: { source }, reach: { namespaces } }: ScrapeContext): string | undefined {
  if (!namespaces) return 'any namespace';
  return source.namespace ? namespaces.find((namespace) => namespace !== source.namespace) : undefined;
}

function kindSentBy({ endpoint, scrapeClass }: ScrapeContext): SentCredential['kind'] | undefined {
  const credentials = [endpoint.credentials, scrapeClass?.credentials].find(
    (one) => one && (one.type !== 'token' || namesValue(one.source)),
  );
  if (!credentials) return Object.keys(endpoint.params ?? {}).some(namesCredential) ? 'other' : undefined;
  if (credentials.type !== 'token') return 'other';
  return isOwnTokenFile(fileOf(credentials.source)) ? 'collector-token' : 'token';
}

/** The operator passes over a reference with no name. */
function namesValue(source: ValueSource | undefined): boolean {
  return !!source && !!('file' in source ? source.file : source.name);
}
