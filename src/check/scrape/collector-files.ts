import { posix } from 'node:path';
import type { Place } from '../../cluster/place';
import type { Store, Stores } from '../../cluster/stores';
import { TOKEN_DIR } from '../../kube/well-known';
import { memoized } from '../../util/collections';
import { collectorFileMissing } from '../hops/auth/rules';
import { fail, type Outcome, SETTLE, unknown } from '../results/outcome';
import type { KnownCollector } from './known-collector';
import type { ScrapeContext } from './scrape-context';

export type CollectorFile =
  | { readonly kind: 'account'; readonly name: string }
  | { readonly kind: 'serviceCa' }
  | { readonly kind: 'stored'; readonly store: Store; readonly key: string }
  | { readonly kind: 'unread'; readonly outcome: Outcome };

const ACCOUNT_FILES = new Map(['token', 'ca.crt', 'namespace'].map((name) => [`${TOKEN_DIR}/${name}`, name]));

const canonical = memoized((path: string) => posix.normalize(path).replace(/^\/run\//, '/var/run/'));

/** Whether a path inside the collector's pod is that of its own token. */
export function isOwnTokenFile(path: string | undefined): boolean {
  return !!path && ACCOUNT_FILES.get(canonical(path)) === 'token';
}

/** What a path inside the collector's pod holds. `at` is the setting that names it. */
export function collectorFile({ index, collector }: ScrapeContext, path: string, at: Place): CollectorFile {
  const file = canonical(path);
  const name = ACCOUNT_FILES.get(file);
  if (name) return { kind: 'account', name };
  if (file === `${TOKEN_DIR}/service-ca.crt` || collector?.pods.serviceCaFiles?.includes(file)) {
    return { kind: 'serviceCa' };
  }
  const found = collector && mountedValue(index.stores, collector, file);
  if (found) return { kind: 'stored', ...found };
  const outcome =
    collector && found === false
      ? fail(collectorFileMissing({ file: path, collector: collector.id }), at)
      : unknown(
          `nothing shows what ${path} holds in the collector's pod`,
          collector?.entry ? undefined : SETTLE.collector,
        );
  return { kind: 'unread', outcome };
}

/** False if the file is sure not to be there, and undefined if nothing shows what it holds. */
function mountedValue(stores: Stores, { installation, account }: KnownCollector, file: string) {
  const held = installation?.fileAt(file) ?? 'unseen';
  if (typeof held === 'string') {
    return held === 'surely-absent' || (held === 'absent' && stores.cluster.isComplete) ? false : undefined;
  }
  const store = stores.holding(held, account.namespace);
  return store?.has(held.key) && { store, key: held.key };
}
