/** Warns where a scrape puts a token within reach of somebody who should not have it. */

import { showAccount } from '../../cluster/cluster';
import { endpointPlace } from '../../cluster/jobs';
import { gather } from '../../util/collections';
import { credentialSentBy, tokenSentBy } from '../hops/auth/credentials';
import type { Followed } from '../hops/follow';
import { tenantsOf } from '../hops/relabel/series';
import { rule, type Warning } from '../results/outcome';
import type { ScrapeContext } from '../scrape/scrape-context';

export const tokenExposed = rule(
  'token-exposed',
  undefined,
  "A scrape sends the collector's own token over plain HTTP, or to unverified servers in other namespaces.",
  (v: { namespace?: string }) => [
    v.namespace
      ? `this endpoint sends the collector's own token to pods in ${v.namespace} without verifying them, and they can use all its rights`
      : "this endpoint sends the collector's own token over plain HTTP, where anyone on the way can take it",
    v.namespace
      ? 'verify the server with a CA, or send the token of an account that can only read the metrics'
      : 'remove the token if the server needs none, or scrape over HTTPS',
  ],
);

export function exposedToken({ scrape, targets }: Followed): Warning[] | undefined {
  const reached = targets.map(({ target }) => target);
  const { kind, isPlain, unverifiedNamespace } = credentialSentBy(scrape, reached) ?? {};
  if (kind !== 'collector-token' || !(isPlain || unverifiedNamespace)) return undefined;
  const problem = tokenExposed({ namespace: isPlain ? undefined : unverifiedNamespace });
  return [{ problem, at: endpointPlace(scrape, 'credentials') }];
}

export const tenantToken = rule(
  'tenant-token',
  undefined,
  "A token that reads the whole endpoint sits in a tenant's namespace.",
  (v: { reader: string; namespace: string }) => [
    `this monitor keeps only the series of ${v.namespace}, but ${v.reader} is in that namespace and can read every tenant's`,
    'keep the monitor, its credentials and the collector in namespaces that only admins control',
  ],
);

export function tenantTokens({ scrape, targets }: Followed): Warning[] {
  const { endpoint } = scrape;
  const guarded = endpoint.seriesRules && targets.find(({ listener }) => listener?.needsToken?.value !== false)?.target;
  if (!guarded) return [];
  const tenants = tenantsOf(endpoint).filter((namespace) => namespace !== guarded.discovered.workload.namespace);
  return gather(tenants, (namespace) => {
    const reader = readerIn(scrape, namespace, guarded.path);
    return reader ? [{ problem: tenantToken({ reader, namespace }), at: endpointPlace(scrape) }] : undefined;
  });
}

/** A Secret or account in the namespace with which the whole path can be read. */
function readerIn(scrape: ScrapeContext, namespace: string, path: string): string | undefined {
  const sent = tokenSentBy(scrape);
  if (sent.kind !== 'none' && sent.secret?.namespace === namespace) return sent.secret.id;
  if (sent.kind === 'token' && sent.account.namespace === namespace) return showAccount(sent.account);
  // Whoever runs the collector has what it sends.
  const { collector } = scrape;
  if (sent.kind !== 'none' && collector?.account.namespace === namespace) return showAccount(collector.account);
  const { rbac } = scrape.index.cluster;
  const accounts = [...rbac.subjectsIn(namespace), { namespace, name: 'default' }];
  const reader = accounts.find((account) => rbac.allows(account, { verb: 'get', path }));
  return reader && showAccount(reader);
}
