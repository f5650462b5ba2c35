/** Remedies that make a scrape send an existing token. None creates a token, because it would never expire. */

import { showAccount } from '../../../cluster/cluster';
import type { Place } from '../../../cluster/place';
import { type MaybeRemedy, removeField, risking, theOnly, together } from '../../../cluster/remedy';
import type { Store } from '../../../cluster/stores';
import type { PolicyRule } from '../../../kube/core-shapes';
import { SAYS_METRICS, TOKEN_FILE } from '../../../kube/well-known';
import { type EndpointField, fieldName, fileOf, type StoredValue, type ValueSource } from '../../../prometheus/job';
import { append } from '../../../util/collections';
import { startsWith } from '../../../util/path';
import { isSimilar } from '../../../util/similar-words';
import { perIndex } from '../../scrape/cluster-index';
import { setOnEndpoint } from '../../scrape/endpoint';
import { metricsPathOf, type ScrapeContext, schemeOf } from '../../scrape/scrape-context';
import type { PodTarget } from '../../scrape/target';

/** No remedy is offered over plain HTTP, where anyone on the way could take the token. */
export function sendingToken(scrape: ScrapeContext, { scheme, path }: PodTarget): MaybeRemedy[] {
  const { credentials } = scrape.endpoint;
  if (scheme !== 'https' || (credentials && credentials.type !== 'token')) return [];
  const sending = (source: ValueSource | false | undefined) => source && settingToken(scrape, source, 'credentials');

  const named = credentials?.source && !('file' in credentials.source) ? credentials.source : undefined;
  if (named?.name) {
    const isTokenSecret = !!scrape.index.stores.holding(named, scrape.job.source.namespace)?.account;
    return [sending(isTokenSecret && { ...named, key: 'token' })];
  }
  return [sending(readersToken(scrape, path)), sending(mayNameFile(scrape) && { file: TOKEN_FILE })];
}

export function mayNameFile({ job, collector }: ScrapeContext): boolean {
  return !!job.kind.namesFiles && !collector?.settings.deniesFiles;
}

/** Replaces a token file that the monitor's kind or collector refuses. `at` is the field that names the file. */
export function replacingTokenFile(scrape: ScrapeContext, at: Place): MaybeRemedy {
  const { endpoint } = scrape;
  const isOwnField = at.path.at(-1) === 'bearerTokenFile' && startsWith(at.path, endpoint.at);
  const isOnlyOne = !endpoint.credentials || fieldName(endpoint, 'credentials') === 'bearerTokenFile';
  const source = isOwnField && isOnlyOne && schemeOf(scrape) === 'https' && readersToken(scrape, metricsPathOf(scrape));
  const remedy = source && settingToken(scrape, source);
  return remedy && together(remedy, removeField('bearerTokenFile', at));
}

function settingToken(scrape: ScrapeContext, source: ValueSource, ...replaced: EndpointField[]): MaybeRemedy {
  const remedy = setOnEndpoint(scrape, { credentials: { type: 'token', source } }, ...replaced);
  return risking(remedy, riskOfSending(scrape, source));
}

/** The scraped pods get the rights of the token's account, so only an account that just reads metrics is safe. */
function riskOfSending({ index: { stores, cluster }, job }: ScrapeContext, source: ValueSource): string | undefined {
  if ('file' in source) return "sends the collector's own token to the scraped pods";
  const { namespace } = job.source;
  const account = { namespace, name: stores.holding(source, namespace)?.account ?? '' };
  const readsMetricsAlone = ({ resources, nonResourceURLs = [] }: PolicyRule) =>
    !resources?.length && nonResourceURLs.every((url) => SAYS_METRICS.test(url));
  if (cluster.rbac.rulesOf(account)?.every(readsMetricsAlone)) return undefined;
  return `sends the scraped pods the token of ${showAccount(account)}, which may do more than read metrics`;
}

/** Whether the endpoint names a file that seems to be meant for the collector's own token. */
export function missesOwnToken({ endpoint: { credentials } }: ScrapeContext): boolean {
  const file = credentials?.type === 'token' ? fileOf(credentials.source) : undefined;
  return !!file && (isSimilar(file, TOKEN_FILE) || /^(\/var)?\/run\/secrets\/kubernetes\.io\//.test(file));
}

/** The token Secret in the monitor's namespace that is meant for reading metrics, if there is exactly one. */
function readersToken({ index, job }: ScrapeContext, path: string): StoredValue | undefined {
  const { namespace } = job.source;
  const mayGet = (name: string, url: string) =>
    index.cluster.rbac.allows({ namespace, name }, { verb: 'get', path: url });
  // An account that may get any path is an admin's, whose token no server should be sent.
  const isReader = ({ account = '' }: Store) => mayGet(account, path) && !mayGet(account, '/any/other/path');
  const secrets = tokenSecretsOf(index).get(namespace) ?? [];
  const found = secrets.length <= MOST_COMPARED ? theOnly(secrets.filter(({ store }) => isReader(store))) : undefined;
  return found && { store: 'Secret', name: found.name, key: 'token' };
}

/** In a namespace with more token Secrets than this, none is the obvious one to use. */
const MOST_COMPARED = 64;

const tokenSecretsOf = perIndex(({ cluster, stores }) => {
  const byNamespace = new Map<string, { name: string; store: Store }[]>();
  for (const { namespace, name } of cluster.all('Secret')) {
    const store = stores.get('Secret', namespace, name);
    if (store?.account) append(byNamespace, namespace, { name, store });
  }
  return byNamespace;
});
