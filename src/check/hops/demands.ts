/** Credentials that a server checks itself: a password, a client certificate, or a token of its own. */

import { clientTlsOf } from '../collection/inherited';
import type { Demand, Listener } from '../listeners/listener';
import { endpointPlace } from '../model/jobs';
import { fail, type Outcome, PASS, SETTLE, suspect, unknown } from '../outcome';
import { rules } from '../rules';
import type { ScrapeContext } from '../scrape-context';

const KINDS = {
  password: { needs: 'a user name and password', fix: 'set basicAuth to keys of a Secret that hold them' },
  certificate: { needs: 'a client certificate', fix: 'set tlsConfig.cert and tlsConfig.keySecret' },
  secret: { needs: 'a token or key of its own', fix: 'send it, in the way that the program asks for' },
} as const;

/** Whether the credentials are the right ones is in a Secret, so only a statement can pass them. */
export function meetsDemand(scrape: ScrapeContext, listener: Listener, { kind, by }: Demand): Outcome {
  const container = listener.process.name;
  const { needs, fix } = KINDS[kind];
  if (isSent(scrape, kind)) {
    const reason = `container ${container} needs ${needs}, and nothing shows that it accepts what is sent`;
    return listener.acceptsCredentials ? PASS : unknown(reason);
  }
  if (scrape.hasUnseenClass) {
    return unknown('the credentials may come from a scrape class that is not in the input', SETTLE.collector);
  }
  const problem = rules.noCredentials({ container, needs: `${needs} (${by})`, sends: 'none', fix });
  return (kind === 'secret' ? suspect : fail)(problem, endpointPlace(scrape));
}

function isSent(scrape: ScrapeContext, kind: Demand['kind']): boolean {
  if (kind === 'certificate') return !!clientTlsOf(scrape).certificate;
  const credentials = scrape.endpoint.credentials ?? scrape.scrapeClass?.credentials;
  if (kind === 'secret') return !!(credentials ?? scrape.endpoint.params);
  return credentials?.type === 'basic' || (credentials?.type === 'token' && /^basic$/i.test(credentials.scheme ?? ''));
}
