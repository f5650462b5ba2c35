/** Warns where a scrape sends the collector's own token to somebody who has not proved to be the target. */

import { endpointPlace } from '../../cluster/jobs';
import { credentialSentBy } from '../hops/auth/credentials';
import type { Followed } from '../hops/follow';
import type { Warning } from '../results/outcome';
import { tokenExposed } from './rules';

export function exposedToken({ scrape, targets }: Followed): Warning[] | undefined {
  const { kind, isPlain, unverifiedNamespace } =
    credentialSentBy(
      scrape,
      targets.map(({ target }) => target),
    ) ?? {};
  if (kind !== 'collector-token' || !(isPlain || unverifiedNamespace)) return undefined;
  const problem = tokenExposed({ namespace: isPlain ? undefined : unverifiedNamespace });
  return [{ problem, at: endpointPlace(scrape, 'credentials') }];
}
