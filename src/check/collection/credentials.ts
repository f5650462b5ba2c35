import type { Account } from '../../kube/rbac';
import { endpointPlace } from '../model/monitors';
import type { Store } from '../model/stores';
import { type Outcome, SETTLE, unknown } from '../outcome';
import type { Scrape } from '../scrape-context';
import { classReferenceDoubt, collectorFile } from './collector-files';

export type Credentials =
  | { readonly kind: 'none'; readonly sends: string }
  | { readonly kind: 'token'; readonly account: Account; readonly secret?: Store }
  /** Something is sent, or meant to be, and we cannot tell whose it is. */
  | { readonly kind: 'unread'; readonly outcome: Outcome; readonly secret?: Store };

/** What the scrape puts in its Authorization header. */
export function credentialsOf(scrape: Scrape): Credentials {
  const { world, monitor, endpoint, index, collector, scrapeClass } = scrape;
  const { bearerTokenSecret, bearerTokenFile, basicAuth, oauth2 } = endpoint;
  if (basicAuth) return { kind: 'none', sends: 'a user name and password' };
  if (oauth2) return { kind: 'unread', outcome: unknown('the token comes from an OAuth2 provider') };

  const inherited = endpoint.authorization?.credentials ? undefined : scrapeClass?.authorization;
  const { type = '', credentials = inherited?.credentials } = endpoint.authorization ?? inherited ?? {};
  if (!/^(bearer)?$/i.test(type.trim())) return { kind: 'none', sends: `credentials of type ${type}` };
  const reference = [credentials, bearerTokenSecret].find((candidate) => candidate?.name);
  if (reference) {
    const doubt = inherited && classReferenceDoubt(scrape);
    if (doubt) return { kind: 'unread', outcome: doubt };
    const store = world.stores.get('Secret', monitor.entry.namespace, reference.name ?? '');
    if (store) return fromStore(store, reference.key ?? '');
    return {
      kind: 'unread',
      outcome: unknown(`the token is in Secret ${reference.name}, which is not in the input`, SETTLE.complete),
    };
  }

  const path = bearerTokenFile || inherited?.credentialsFile;
  if (!path) return { kind: 'none', sends: 'none' };
  const file = collectorFile(scrape, path, endpointPlace(monitor, index, 'bearerTokenFile'));
  if (file.kind === 'unread') return file;
  if (file.kind === 'stored') return fromStore(file.store, file.key);
  if (file.kind !== 'account' || file.name !== 'token') return { kind: 'none', sends: `the contents of ${path}` };
  if (collector) return { kind: 'token', account: collector.account };
  return {
    kind: 'unread',
    outcome: unknown("the scrape sends the collector's own token, and no collector is known", SETTLE.collector),
  };
}

function fromStore(secret: Store, key: string): Credentials {
  if (secret.account && key === 'token')
    return { kind: 'token', account: { namespace: secret.namespace, name: secret.account }, secret };
  if (secret.account || secret.certificate || secret.text(key) === '')
    return { kind: 'none', sends: `key ${key} of ${secret.id}, which is not a token` };
  return { kind: 'unread', outcome: unknown(`nothing shows whose token is in ${secret.id}`), secret };
}
