/** Credentials that a server checks itself: a password, a client certificate, or a token of its own. */

import { endpointPlace } from '../../../cluster/jobs';
import type { Demand, Listener } from '../../../pods/listener';
import { fieldName } from '../../../prometheus/job';
import { fail, type Outcome, PASS, SETTLE, suspect, unknown } from '../../results/outcome';
import { clientTlsOf } from '../../scrape/inherited';
import type { ScrapeContext } from '../../scrape/scrape-context';
import { noCredentials } from './rules';

const NEEDS = {
  password: 'a user name and password',
  certificate: 'a client certificate',
  secret: 'a token or key of its own',
} as const;

/** Whether the credentials are the right ones is in a Secret, so only a statement can pass them. */
export function meetsDemand(scrape: ScrapeContext, listener: Listener, { kind, by }: Demand): Outcome {
  const container = listener.process.name;
  const needs = NEEDS[kind];
  if (isSent(scrape, kind)) {
    const reason = `container ${container} needs ${needs}, and nothing shows that it accepts what is sent`;
    return listener.acceptsCredentials ? PASS : unknown(reason);
  }
  if (scrape.hasUnseenClass) {
    return unknown('the credentials may come from a scrape class that is not in the input', SETTLE.collector);
  }
  const fix = fixForKind(scrape, howToSend(scrape, kind));
  const problem = noCredentials({ container, needs: `${needs} (${by})`, sends: 'none', fix });
  return (kind === 'secret' ? suspect : fail)(problem, endpointPlace(scrape));
}

function howToSend({ endpoint }: ScrapeContext, kind: Demand['kind']): string {
  if (kind === 'certificate')
    return `set ${fieldName(endpoint, 'tls.certificate')} and ${fieldName(endpoint, 'tls.key')}`;
  return kind === 'password'
    ? 'set basicAuth, with the password in a Secret'
    : 'send it, in the way that the program asks for';
}

export function fixForKind({ job: { kind } }: ScrapeContext, usual: string): string {
  return (kind.isAnonymous && kind.waysOut?.credentials) || usual;
}

function isSent(scrape: ScrapeContext, kind: Demand['kind']): boolean {
  if (kind === 'certificate') return !!clientTlsOf(scrape).certificate;
  const credentials = scrape.endpoint.credentials ?? scrape.scrapeClass?.credentials;
  if (kind === 'secret') return !!(credentials ?? scrape.endpoint.params);
  if (credentials?.type === 'header') return true;
  return credentials?.type === 'basic' || (credentials?.type === 'token' && /^basic$/i.test(credentials.scheme ?? ''));
}
