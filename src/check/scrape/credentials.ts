import { endpointPlace } from '../../cluster/jobs';
import type { Store } from '../../cluster/stores';
import type { Account } from '../../kube/rbac';
import type { StoredValue } from '../../prometheus/job';
import type { Outcome } from '../results/outcome';
import { SETTLE, unknown } from '../results/outcome';
import { collectorFile } from './collector-files';
import { classReferenceDoubt } from './inherited';
import type { ScrapeContext } from './scrape-context';

/** What a scrape puts in its Authorization header. */
export type SentToken =
  | { readonly kind: 'none'; readonly sends: string }
  | { readonly kind: 'token'; readonly account: Account; readonly secret?: Store }
  /** Something is sent, or meant to be, and we cannot tell whose it is. */
  | { readonly kind: 'unread'; readonly outcome: Outcome; readonly secret?: Store };

const NOTHING: SentToken = { kind: 'none', sends: 'none' };

export function tokenSentBy(scrape: ScrapeContext): SentToken {
  const own = scrape.endpoint.credentials;
  if (own?.type === 'basic') return { kind: 'none', sends: 'a user name and password' };
  if (own?.type === 'oauth2') return { kind: 'unread', outcome: unknown('the token comes from an OAuth2 provider') };
  if (own?.type === 'header') return { kind: 'unread', outcome: unknown('the token is spelt out in a header') };

  const ofClass = scrape.scrapeClass?.credentials;
  const inherited = !own?.source && ofClass?.type === 'token' ? ofClass : undefined;
  const { scheme = '' } = own ?? inherited ?? {};
  if (!/^(bearer)?$/i.test(scheme.trim())) return { kind: 'none', sends: `credentials of type ${scheme}` };
  const { source } = inherited ?? own ?? {};
  if (!source) return NOTHING;
  return 'file' in source ? fromFile(scrape, source.file) : fromSecret(scrape, source, !!inherited);
}

function fromSecret(scrape: ScrapeContext, source: StoredValue, isInherited: boolean): SentToken {
  // The operator passes over a reference with no name.
  if (!source.name) return NOTHING;
  const doubt = isInherited && classReferenceDoubt(scrape);
  if (doubt) return { kind: 'unread', outcome: doubt };
  const store = scrape.index.stores.holding(source, scrape.job.source.namespace);
  if (store) return fromStore(store, source.key);
  const outcome = unknown(`the token is in Secret ${source.name}, which is not in the input`, SETTLE.complete);
  return { kind: 'unread', outcome };
}

function fromFile(scrape: ScrapeContext, path: string): SentToken {
  const file = collectorFile(scrape, path, endpointPlace(scrape, 'credentials'));
  if (file.kind === 'unread') return file;
  if (file.kind === 'stored') return fromStore(file.store, file.key);
  if (file.kind !== 'account' || file.name !== 'token') return { kind: 'none', sends: `the contents of ${path}` };
  if (scrape.collector) return { kind: 'token', account: scrape.collector.account };
  const outcome = unknown("the scrape sends the collector's own token, and no collector is known", SETTLE.collector);
  return { kind: 'unread', outcome };
}

function fromStore(secret: Store, key: string): SentToken {
  if (secret.account && key === 'token')
    return { kind: 'token', account: { namespace: secret.namespace, name: secret.account }, secret };
  if (secret.account || secret.certificate || secret.text(key) === '')
    return { kind: 'none', sends: `key ${key} of ${secret.id}, which is not a token` };
  return { kind: 'unread', outcome: unknown(`nothing shows whose token is in ${secret.id}`), secret };
}
