import { posix } from 'node:path';
import { endpointPlace } from '../../../cluster/jobs';
import type { Place } from '../../../cluster/place';
import type { Store, Stores } from '../../../cluster/stores';
import type { Account } from '../../../kube/rbac';
import { TOKEN_DIR } from '../../../kube/well-known';
import { type Credentials, fileOf, type StoredValue, type ValueSource } from '../../../prometheus/job';
import { memoized } from '../../../util/collections';
import { namesCredential } from '../../../util/masking';
import { fail, type Outcome, SETTLE, unknown } from '../../results/outcome';
import type { KnownCollector } from '../../scrape/collectors';
import { classReferenceDoubt, clientTlsOf, type ScrapeContext, schemeOf } from '../../scrape/scrape-context';
import { collectorFileMissing, secretMasked } from './rules';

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

/** Which credential a scrape hands to its targets, and who else could take it. */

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
