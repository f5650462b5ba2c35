/** The `auth` hop: a token that Kubernetes reviews, or credentials that the server checks itself. */

import { endpointPlace } from '../../../cluster/jobs';
import type { Demand, Listener } from '../../../pods/listener';
import { fieldName } from '../../../prometheus/job';
import type { Maybe } from '../../../util/maybe';
import {
  asWarning,
  fail,
  type Outcome,
  PASS,
  SETTLE,
  suspect,
  unconfirmed,
  unconfirmedUnless,
  unknown,
  withRemedies,
  worst,
} from '../../results/outcome';
import { clientTlsOf, type ScrapeContext } from '../../scrape/scrape-context';
import type { PodTarget } from '../../scrape/target';
import { credentialsOf, maskedSecret, tokenSentBy } from './credentials';
import { mayNameFile, missesOwnToken, sendingToken } from './remedies';
import { mayRead, mayReview, projectedTokenWorks, seemsNotToReview } from './reviews';
import { RULES } from './rules';

const FROM_UNSEEN_CLASS = 'the credentials may come from a scrape class that is not in the input';

/** Does the scrape send what the server asks for? For a token: can it be reviewed, and may its owner read the path? */
export function auth(scrape: ScrapeContext, target: PodTarget, listener: Listener): Outcome {
  const { demands = [], needsToken: onAnyPath, isOpen } = listener;
  const needsToken = isOpen?.(target.path) ? false : onAnyPath?.value;
  const reviewed = tokenAuth(scrape, target, listener, needsToken);
  const masked = demands.length || needsToken !== false ? maskedSecret(scrape, 'credentials') : PASS;
  return worst([
    ...demands.map((demand) => meetsDemand(scrape, listener, demand)),
    onAnyPath?.value && !onAnyPath.isKnown ? asWarning(reviewed) : reviewed,
    demands.length || (needsToken && onAnyPath?.isKnown) ? masked : asWarning(masked),
  ]);
}

/** `needsToken` says whether the server wants a token for the target's path. */
function tokenAuth(scrape: ScrapeContext, target: PodTarget, listener: Listener, needsToken: Maybe): Outcome {
  const { process, foreignAuth } = listener;
  const sent = tokenSentBy(scrape);
  // Prometheus gives up on a token file that it cannot read, whatever the server wants.
  if (sent.kind === 'unread' && sent.outcome.status === 'fail') {
    return withRemedies(sent.outcome, missesOwnToken(scrape) ? sendingToken(scrape, target) : []);
  }
  if (needsToken === false) return PASS;

  const unsaid = `the input does not show whether container ${process.name} needs credentials`;
  if (sent.kind === 'none') {
    return needsToken
      ? noTokenSent(scrape, target, listener, sent.sends)
      : unconfirmedUnless(listener.authSign, unsaid);
  }
  if (foreignAuth) return unknown(foreignAuth);
  const outcome = worst([
    projectedTokenWorks(process),
    mayReview(scrape, target.route.workload),
    sent.kind === 'token' ? mayRead(scrape, sent.account, target.path) : sent.outcome,
  ]);
  // A token that would be accepted passes, whether or not the server asks for one.
  if (needsToken || outcome.status === 'pass') return outcome;
  // A token of the program's own may well be right. A ServiceAccount's would be refused, if the server reviews it.
  return sent.kind === 'unread' ? unconfirmed(unsaid) : unknown(unsaid, SETTLE.dialect);
}

function noTokenSent(scrape: ScrapeContext, target: PodTarget, listener: Listener, sends: string): Outcome {
  if (scrape.hasUnseenClass) return unknown(FROM_UNSEEN_CLASS, SETTLE.collector);
  if (listener.acceptsClientCertificates && clientTlsOf(scrape).certificate) {
    return unknown('the scrape authenticates with a client certificate, whose rights are not checked');
  }
  const message = `container ${listener.process.name} needs a bearer token, but the scrape sends ${sends}`;
  const ownToken = mayNameFile(scrape) ? ', or set bearerTokenFile' : '';
  const fix = `set authorization.credentials to the key \`token\` of a ServiceAccount's token Secret${ownToken}`;
  const problem = RULES['no-credentials'](message, wayOutOf(scrape) || fix, ...sendingToken(scrape, target));
  const isDoubtful = listener.isTokenInferred && seemsNotToReview(scrape.index.cluster, target.route.workload.account);
  return isDoubtful ? suspect(problem, endpointPlace(scrape), SETTLE.dialect) : fail(problem, endpointPlace(scrape));
}

/** The server compares these credentials with a value that we do not read, so only the user can confirm them. */
function meetsDemand(scrape: ScrapeContext, { process, acceptsCredentials }: Listener, { kind, by }: Demand): Outcome {
  const { needs, isSent, fix } = demandsOn(scrape)[kind];
  const demand = `container ${process.name} needs ${needs}`;
  if (isSent)
    return acceptsCredentials
      ? PASS
      : unconfirmed(`${demand}, and the input does not show whether the scrape sends the right credentials`);
  if (scrape.hasUnseenClass) return unknown(FROM_UNSEEN_CLASS, SETTLE.collector);
  const problem = RULES['no-credentials'](`${demand} (${by}), but the scrape sends none`, wayOutOf(scrape) || fix);
  return (kind === 'secret' ? suspect : fail)(problem, endpointPlace(scrape));
}

/** For each thing that a server may demand: its name, whether the scrape sends it, and how to send it. */
function demandsOn(scrape: ScrapeContext) {
  const { endpoint } = scrape;
  const credentials = credentialsOf(scrape);
  const scheme = credentials?.type === 'token' ? credentials.scheme : undefined;
  return {
    password: {
      needs: 'a user name and password',
      isSent: credentials?.type === 'header' || credentials?.type === 'basic' || scheme?.toLowerCase() === 'basic',
      fix: 'set basicAuth, with the password in a Secret',
    },
    certificate: {
      needs: 'a client certificate',
      isSent: !!clientTlsOf(scrape).certificate,
      fix: `set ${fieldName(endpoint, 'tls.certificate')} and ${fieldName(endpoint, 'tls.key')}`,
    },
    secret: {
      needs: 'its own token or API key',
      isSent: !!(credentials ?? endpoint.params),
      fix: 'send the token or key in the header or parameter that the program expects',
    },
  };
}

/** A kind of job that cannot send credentials has its own advice. */
function wayOutOf({ job: { kind } }: ScrapeContext) {
  return kind.isAnonymous && kind.waysOut?.credentials;
}
