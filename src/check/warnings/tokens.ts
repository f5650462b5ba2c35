/** Warns where a scrape puts a token within reach of somebody who should not have it. */

import { showAccount } from '../../cluster/cluster';
import { endpointPlace } from '../../cluster/jobs';
import { gather } from '../../util/collections';
import { credentialSentBy, tokenSentBy } from '../hops/auth/credentials';
import { allTargetsOf, type Followed } from '../hops/follow';
import { tenantsOf } from '../hops/relabel/series';
import type { Warning } from '../results/outcome';
import type { ScrapeContext } from '../scrape/scrape-context';
import { RULES } from './rules';

export function exposedToken(followed: Followed): Warning[] | undefined {
  const { scrape } = followed;
  const reached = allTargetsOf(followed).map(({ target }) => target);
  const { kind, isPlain, unverifiedNamespace } = credentialSentBy(scrape, reached) ?? {};
  if (kind !== 'collector-token' || !(isPlain || unverifiedNamespace)) return undefined;
  const problem = isPlain
    ? RULES['token-exposed'](
        "this endpoint sends the collector's own token over plain HTTP, where anyone on the network path can read it",
        'remove the token if the server needs none, or scrape over HTTPS',
      )
    : RULES['token-exposed'](
        `this endpoint sends the collector's own token to pods in ${unverifiedNamespace} without verifying them, so those pods can act with all the collector's permissions`,
        'verify the server with a CA, or send the token of an account that can only read the metrics',
      );
  return [{ problem, at: endpointPlace(scrape, 'credentials') }];
}

export function tenantTokens({ scrape, targets }: Followed): Warning[] {
  const { endpoint } = scrape;
  const guarded = endpoint.seriesRules && targets.find(({ listener }) => listener?.needsToken?.value !== false)?.target;
  if (!guarded) return [];
  const tenants = tenantsOf(endpoint).filter((namespace) => namespace !== guarded.discovered.workload.namespace);
  return gather(tenants, (namespace) => {
    const reader = readerIn(scrape, namespace, guarded.path);
    if (!reader) return undefined;
    const problem = RULES['tenant-token'](
      `this monitor keeps only the series of ${namespace}, but ${reader} is in that namespace and can read every tenant's series`,
      'keep the monitor, its credentials and the collector in namespaces that only admins control',
    );
    return [{ problem, at: endpointPlace(scrape) }];
  });
}

/** A Secret or account in the namespace that can read the path, and so the series of every tenant. */
function readerIn(scrape: ScrapeContext, namespace: string, path: string): string | undefined {
  const sent = tokenSentBy(scrape);
  if (sent.kind !== 'none' && sent.secret?.namespace === namespace) return sent.secret.id;
  if (sent.kind === 'token' && sent.account.namespace === namespace) return showAccount(sent.account);
  // Whoever controls the collector's namespace can take the credentials that the collector sends.
  const { collector } = scrape;
  if (sent.kind !== 'none' && collector?.account.namespace === namespace) return showAccount(collector.account);
  const { rbac } = scrape.index.cluster;
  const accounts = [...rbac.subjectsIn(namespace), { namespace, name: 'default' }];
  const reader = accounts.find((account) => rbac.allows(account, { verb: 'get', path }));
  return reader && showAccount(reader);
}
