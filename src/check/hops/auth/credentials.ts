/** Which credentials a scrape sends, whose they are, and what the files in its collector's pod hold. */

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

/** The credentials that a scrape is configured with. A token that names no value gives way to the scrape class's. */
export function credentialsOf({ endpoint, scrapeClass }: ScrapeContext): Credentials | undefined {
  const [own, inherited] = [endpoint.credentials, scrapeClass?.credentials];
  if (own && (own.type !== 'token' || namesValue(own.source))) return own;
  if (inherited?.type !== 'token' || !namesValue(inherited.source)) return own;
  return own ? { ...own, source: inherited.source } : inherited;
}

/** The operator passes over a reference with no name. */
function namesValue(source: ValueSource | undefined): source is ValueSource {
  return !!source && !!('file' in source ? source.file : source.name);
}

export function tokenSentBy(scrape: ScrapeContext): SentToken {
  const credentials = credentialsOf(scrape);
  if (credentials?.type === 'basic') return { kind: 'none', sends: 'a user name and password' };
  if (credentials?.type === 'oauth2')
    return { kind: 'unread', outcome: unknown('the token comes from an OAuth2 provider') };
  if (credentials?.type === 'header') return { kind: 'unread', outcome: unknown('the token is spelt out in a header') };

  const { scheme = '', source } = credentials ?? {};
  if (!/^(bearer)?$/i.test(scheme.trim())) return { kind: 'none', sends: `credentials of type ${scheme}` };
  if (!namesValue(source)) return { kind: 'none', sends: 'none' };
  return 'file' in source ? fromFile(scrape, source.file) : fromSecret(scrape, source);
}

function fromSecret(scrape: ScrapeContext, source: StoredValue): SentToken {
  const ofClass = scrape.scrapeClass?.credentials;
  const doubt = ofClass?.type === 'token' && ofClass.source === source && classReferenceDoubt(scrape);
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
  /**
   * A namespace other than the monitor's, whose pods get the credential without proving who they are. It is worded for
   * a message.
   */
  readonly unverifiedNamespace?: string;
}

export function credentialSentBy(
  scrape: ScrapeContext,
  targets: readonly { scheme: string }[],
): SentCredential | undefined {
  const credentials = credentialsOf(scrape);
  const isToken = credentials?.type === 'token' && namesValue(credentials.source);
  const isOther = credentials && credentials.type !== 'token';
  if (!isToken && !isOther && !Object.keys(scrape.endpoint.params ?? {}).some(namesCredential)) return undefined;
  const kind = !isToken ? 'other' : isOwnTokenFile(fileOf(credentials.source)) ? 'collector-token' : 'token';
  const schemes = targets.length ? targets.map(({ scheme }) => scheme) : [schemeOf(scrape)];
  const unverifiedNamespace = clientTlsOf(scrape).insecureSkipVerify ? otherNamespaceOf(scrape) : undefined;
  return { kind, isPlain: schemes.includes('http'), unverifiedNamespace };
}

/** Anybody who can create a pod in a namespace that the job searches can make it a target. */
function otherNamespaceOf({ job: { source }, reach: { namespaces } }: ScrapeContext): string | undefined {
  if (!namespaces) return 'any namespace';
  return source.namespace ? namespaces.find((namespace) => namespace !== source.namespace) : undefined;
}

/** The outcome where the credentials, or a client's key, may reach the collector blanked. */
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

/** What a file in the collector's pod holds. */
export type CollectorFile =
  | { readonly kind: 'account'; readonly name: string }
  | { readonly kind: 'serviceCa' }
  | { readonly kind: 'stored'; readonly store: Store; readonly key: string }
  | { readonly kind: 'unread'; readonly outcome: Outcome };

const ACCOUNT_FILES = new Map(['token', 'ca.crt', 'namespace'].map((name) => [`${TOKEN_DIR}/${name}`, name]));

const canonical = memoized((path: string) => posix.normalize(path).replace(/^\/run\//, '/var/run/'));

/** Whether a path inside the collector's pod is that of its own token. */
function isOwnTokenFile(path: string | undefined): boolean {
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

/**
 * The stored value that is mounted at a path. False if the file is sure not to be there, and undefined if nothing
 * shows.
 */
function mountedValue(stores: Stores, { installation, account }: KnownCollector, file: string) {
  const held = installation?.fileAt(file) ?? 'unseen';
  if (typeof held === 'string') {
    return held === 'surely-absent' || (held === 'absent' && stores.cluster.isComplete) ? false : undefined;
  }
  const store = stores.holding(held, account.namespace);
  return store?.has(held.key) && { store, key: held.key };
}
