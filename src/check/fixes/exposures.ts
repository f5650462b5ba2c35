/** Where a change has a scrape send its credential to somebody new. */

import type { SentCredential } from '../hops/auth/credentials';
import { wrongPath } from '../hops/listen/rules';
import type { Cause } from '../report/findings';
import type { ScrapeRecord } from '../report/scrape-record';

/** What a scrape's credential is newly exposed to. A token over plain HTTP is past what even an unsafe fix may do. */
export interface Exposure {
  readonly risk: string;
  readonly isForbidden: boolean;
}

/** For a scrape that a change has led to further pods. */
export function exposureToNewPods(before: ScrapeRecord, after: ScrapeRecord): Exposure | undefined {
  if (!after.credential) return undefined;
  const known = new Set(before.entries.map(({ id }) => id));
  const reached = after.entries.find(({ id, kind }) => kind !== 'Service' && !known.has(id));
  return reached && exposureOf(after.credential, `the pods of ${reached.id}, which did not get it before`);
}

/** For a scrape that a change brings nearer to its first connection, to pods that its monitor selects already. */
export function exposureOnConnecting({ problem, hop }: Cause, { credential }: ScrapeRecord): Exposure | undefined {
  const hasConnected = hop === 'tls' || hop === 'auth' || problem.rule.id === wrongPath.id;
  if (!credential || hasConnected || hop === 'match') return undefined;
  const { kind, isPlain, unverifiedNamespace } = credential;
  if (isPlain && kind !== 'other') return exposureOf(credential, 'its targets');
  const isExposed = kind === 'collector-token' && unverifiedNamespace;
  return isExposed ? exposureOf(credential, `unverified pods in ${unverifiedNamespace}`) : undefined;
}

const CREDENTIAL_NAMES = { 'collector-token': "the collector's own token", token: 'a token', other: 'a credential' };

function exposureOf({ kind, isPlain }: SentCredential, receivers: string): Exposure {
  return { risk: `sends ${CREDENTIAL_NAMES[kind]} to ${receivers}`, isForbidden: isPlain && kind !== 'other' };
}
