/** Which credentials a scrape sends, whose they are, and what the files in its collector's pod contain. */

import { posix } from 'node:path';
import { endpointPlace } from '../../../cluster/jobs';
import type { Place } from '../../../cluster/place';
import type { Store, Stores } from '../../../cluster/stores';
import type { Account } from '../../../kube/rbac';
import { TOKEN_DIR, TOKEN_FILE } from '../../../kube/well-known';
import { type Credentials, fileOf, isListed, type ValueSource } from '../../../prometheus/job';
import { memoized } from '../../../util/collections';
import { namesCredential } from '../../../util/masking';
import { fail, type Outcome, PASS, SETTLE, unknown } from '../../results/outcome';
import type { KnownCollector } from '../../scrape/collectors';
import { clientTlsOf, type ScrapeContext, schemeOf } from '../../scrape/scrape-context';
import { RULES } from './rules';

/** What a scrape puts in its Authorization header. */
export type SentToken =
  | { readonly kind: 'none'; readonly sends: string }
  | { readonly kind: 'token'; readonly account: Account; readonly secret?: Store }
  /** Something is sent, or meant to be, and we cannot tell whose it is. */
  | { readonly kind: 'unread'; readonly outcome: Outcome; readonly secret?: Store };

/** The credentials that a scrape is configured with. A token with no source falls back to the scrape class's. */
export function credentialsOf({ endpoint, scrapeClass }: ScrapeContext): Credentials | undefined {
  const [own, inherited] = [endpoint.credentials, scrapeClass?.credentials];
  if (own && (own.type !== 'token' || namesValue(own.source))) return own;
  if (inherited?.type !== 'token' || !namesValue(inherited.source)) return own;
  return own ? { ...own, source: inherited.source } : inherited;
}

/** The operator ignores a reference with no name. */
function namesValue(source: ValueSource | undefined): source is ValueSource {
  return !!source && !!('file' in source ? source.file : source.name);
}

export function tokenSentBy(scrape: ScrapeContext): SentToken {
  const credentials = credentialsOf(scrape);
  if (credentials?.type === 'basic') return { kind: 'none', sends: 'a user name and password' };
  if (credentials?.type === 'oauth2')
    return unread('the token comes from an OAuth2 provider, so its rights cannot be checked');
  if (credentials?.type === 'header')
    return unread('the token is written directly in a header, so its rights cannot be checked');

  const { scheme = '', source } = credentials ?? {};
  if (!/^(bearer)?$/i.test(scheme.trim())) return { kind: 'none', sends: `credentials of type ${scheme}` };
  if (!namesValue(source)) return { kind: 'none', sends: 'none' };

  const value = contentsOf(scrape, source, 'credentials');
  if (value.kind === 'unread') return value;
  if (value.kind === 'stored') return tokenIn(value.store, value.key);
  if (value.kind !== 'token') return { kind: 'none', sends: `the contents of ${fileOf(source)}` };
  if (scrape.collector) return { kind: 'token', account: scrape.collector.account };
  return unread("the scrape sends the collector's own token, and no collector is known", SETTLE.collector);
}

function tokenIn(secret: Store, key: string): SentToken {
  if (secret.account && key === 'token')
    return { kind: 'token', account: { namespace: secret.namespace, name: secret.account }, secret };
  if (secret.account || secret.certificate || secret.text(key) === '')
    return { kind: 'none', sends: `key ${key} of ${secret.id}, which is not a token` };
  return { ...unread(`the input does not show whose token is in ${secret.id}`), secret };
}

/** Which credential a scrape hands to its targets, and who else could take it. */
export interface SentCredential {
  /** `other` is a password, a header or a parameter. A client certificate is not handed over, so it does not count. */
  readonly kind: 'collector-token' | 'token' | 'other';
  /** Whether the credential travels over plain HTTP. */
  readonly isPlain: boolean;
  /** Another namespace whose pods get the credential over unverified TLS, or the words "any namespace". */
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
  const token = isToken && canonicalPath(fileOf(credentials.source) ?? '') === TOKEN_FILE ? 'collector-token' : 'token';
  const schemes = targets.length ? targets.map(({ scheme }) => scheme) : [schemeOf(scrape)];
  const unverifiedNamespace = clientTlsOf(scrape).insecureSkipVerify ? otherNamespaceOf(scrape) : undefined;
  return { kind: isToken ? token : 'other', isPlain: schemes.includes('http'), unverifiedNamespace };
}

/** Anybody who can create a pod in a namespace that the job searches can make it a target. */
function otherNamespaceOf({ job: { source, discovery }, reach }: ScrapeContext): string | undefined {
  const namespaces = isListed(discovery.via) ? reach.services.map(({ namespace }) => namespace) : reach.namespaces;
  if (!namespaces) return 'any namespace';
  return source.namespace ? namespaces.find((namespace) => namespace !== source.namespace) : undefined;
}

/** Fails if a target allocator masks the credentials, or the client's key, before they reach the collector. */
export function maskedSecret(scrape: ScrapeContext, field: 'credentials' | 'tls.key'): Outcome {
  const masking = scrape.collector?.secrets?.masking;
  if (!masking) return PASS;
  const { credentials, tls } = scrape.endpoint;
  const isStored = (source?: ValueSource) => !!source && !fileOf(source);
  const hasStoredCredentials = credentials?.type === 'token' ? isStored(credentials.source) : !!credentials;
  if (!(field === 'credentials' ? hasStoredCredentials : isStored(tls?.key))) return PASS;
  const { text, fix, isSure } = masking;
  return isSure ? fail(RULES['secret-masked'](text, fix), endpointPlace(scrape, field)) : unknown(text, fix);
}

/** What a collector finds in a file or a store. `account` is a file of its ServiceAccount other than the `token`. */
export type Contents =
  | { readonly kind: 'token' | 'account' | 'serviceCa' }
  | { readonly kind: 'stored'; readonly store: Store; readonly key: string }
  | { readonly kind: 'unread'; readonly outcome: Outcome };

export function unread(reason: string, settle?: string) {
  return { kind: 'unread', outcome: unknown(reason, settle) } as const;
}

/** The contents of the file or key from which a scrape reads its token or CA. */
export function contentsOf(scrape: ScrapeContext, source: ValueSource, field: 'credentials' | 'tls.ca'): Contents {
  const { index, job, collector, scrapeClass } = scrape;
  if ('file' in source) return collectorFile(scrape, source.file, endpointPlace(scrape, field));
  const token = scrapeClass?.credentials?.type === 'token' && scrapeClass.credentials.source;
  // The operator loads a scrape class's Secrets from the collector's namespace, and looks them up in the job's.
  if ((source === token || source === scrapeClass?.tls?.ca) && job.source.namespace !== collector?.account.namespace) {
    const reason = `scrape class "${scrapeClass?.name}" refers to a Secret or ConfigMap, which the operator may not find for a monitor in another namespace`;
    const settle = "mount the Secret or ConfigMap in the collector's pods, and name the file in the scrape class";
    return unread(reason, settle);
  }
  const store = index.stores.holding(source, job.source.namespace);
  if (store) return { kind: 'stored', store, key: source.key };
  const sought = field === 'credentials' ? 'the token' : 'the CA';
  return unread(`${sought} is in ${source.store} ${source.name}, which is not in the input`, SETTLE.complete);
}

const ACCOUNT_FILES = new Map<string, 'token' | 'account' | 'serviceCa'>([
  [TOKEN_FILE, 'token'],
  [`${TOKEN_DIR}/ca.crt`, 'account'],
  [`${TOKEN_DIR}/namespace`, 'account'],
  [`${TOKEN_DIR}/service-ca.crt`, 'serviceCa'],
]);

const canonicalPath = memoized((path: string) => posix.normalize(path).replace(/^\/run\//, '/var/run/'));

/** The contents of a path inside the collector's pod. `at` is the setting that names it. */
export function collectorFile({ index, collector }: ScrapeContext, path: string, at: Place): Contents {
  const file = canonicalPath(path);
  if (path.startsWith('/run/') && ACCOUNT_FILES.has(file)) {
    return unread(`${path} exists only if the collector's image links /var/run to /run`, `use the path ${file}`);
  }
  const kind = ACCOUNT_FILES.get(file) ?? (collector?.pods.serviceCaFiles?.includes(file) && 'serviceCa');
  if (kind) return { kind };

  const found = collector && mountedValue(index.stores, collector, file);
  if (found) return { kind: 'stored', ...found };
  if (collector && found === false) {
    const problem = RULES['collector-file-missing'](
      `nothing mounts ${path} in the pods of ${collector.id}`,
      "correct the path, list the file's Secret in the collector's spec.secrets, or refer to a Secret in the monitor's namespace",
    );
    return { kind: 'unread', outcome: fail(problem, at) };
  }
  const settle = collector?.entry ? undefined : SETTLE.collector;
  return unread(`the input does not show what ${path} contains in the collector's pod`, settle);
}

/** The stored value at a path. The result is false if the file is surely absent, and undefined if that is unknown. */
function mountedValue(stores: Stores, { installation, account }: KnownCollector, file: string) {
  const held = installation?.fileAt(file) ?? 'unseen';
  if (held === 'surely-absent' || (held === 'absent' && stores.cluster.isComplete)) return false;
  if (typeof held === 'string') return undefined;
  const store = stores.holding(held, account.namespace);
  return store?.has(held.key) && { store, key: held.key };
}
