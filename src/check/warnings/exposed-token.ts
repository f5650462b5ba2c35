/** Warns where a scrape sends the collector's own token to somebody who has not proved to be the target. */

import { credentialSentBy } from '../collection/sent-credential';
import type { Followed } from '../follow';
import { endpointPlace } from '../model/jobs';
import type { Warning } from '../outcome';
import { rules } from '../rules';

export function exposedToken({ scrape, targets }: Followed): Warning[] | undefined {
  const { kind, isPlain, unverifiedNamespace } =
    credentialSentBy(
      scrape,
      targets.map(({ target }) => target),
    ) ?? {};
  if (kind !== 'collector-token' || !(isPlain || unverifiedNamespace)) return undefined;
  const problem = rules.tokenExposed({ namespace: isPlain ? undefined : unverifiedNamespace });
  return [{ problem, at: endpointPlace(scrape, 'credentials') }];
}
