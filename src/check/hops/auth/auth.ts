/** The `auth` hop: a token that Kubernetes reviews, or credentials that the server checks itself. */

import { endpointPlace } from '../../../cluster/jobs';
import { type Demand, type Listener, showSign } from '../../../pods/listener';
import { fieldName } from '../../../prometheus/job';
import {
  asWarning,
  fail,
  type Outcome,
  PASS,
  SETTLE,
  suspect,
  unknown,
  withRemedies,
  worst,
} from '../../results/outcome';
import { clientTlsOf, type ScrapeContext } from '../../scrape/scrape-context';
import type { PodTarget } from '../../scrape/target';
import { credentialsOf, maskedSecret, tokenSentBy } from './credentials';
import { missesOwnToken, sendingToken } from './remedies';
import { mayRead, mayReview, projectedTokenWorks, seemsNotToReview } from './reviews';
import { noCredentials } from './rules';

const FROM_UNSEEN_CLASS = unknown(
  'the credentials may come from a scrape class that is not in the input',
  SETTLE.collector,
);

/** Does the scrape send what the server asks for? For a token: can it be reviewed, and may its owner read the path? */
export function auth(scrape: ScrapeContext, target: PodTarget, listener: Listener): Outcome {
  const outcome = sendsWhatIsAsked(scrape, target, listener);
  const isAsked = listener.demands?.length ? true : needsTokenAt(listener, target.path);
  const masked = isAsked === false ? undefined : maskedSecret(scrape, 'credentials');
  return masked
    ? worst([
        outcome,
        isAsked && (listener.demands?.length || listener.needsToken?.isKnown) ? masked : asWarning(masked),
      ])
    : outcome;
}

/** Whether the server wants a token for this path. Undefined where nothing says. */
function needsTokenAt({ needsToken, isOpen }: Listener, path: string): boolean | undefined {
  return isOpen?.(path) ? false : needsToken?.value;
}

function sendsWhatIsAsked(scrape: ScrapeContext, target: PodTarget, listener: Listener): Outcome {
  const reviewed = tokenAuth(scrape, target, listener);
  const demanded = (listener.demands ?? []).map((demand) => meetsDemand(scrape, listener, demand));
  const token = listener.needsToken?.value && !listener.needsToken.isKnown ? asWarning(reviewed) : reviewed;
  return demanded.length ? worst([...demanded, token]) : token;
}

function tokenAuth(scrape: ScrapeContext, target: PodTarget, listener: Listener): Outcome {
  const { path } = target;
  const { workload } = target.route;
  const { process, foreignAuth } = listener;
  const needsToken = needsTokenAt(listener, path);
  const sent = tokenSentBy(scrape);
  // Prometheus gives up on a token file that it cannot read, whatever the server wants.
  if (sent.kind === 'unread' && sent.outcome.status === 'fail') {
    return withRemedies(sent.outcome, missesOwnToken(scrape) ? sendingToken(scrape, target.scheme, path) : []);
  }
  if (needsToken === false) return PASS;

  const sign = listener.https?.value === false ? showSign(listener) : '';
  const unsure = unknown(`nothing says whether container ${process.name} needs credentials${sign}`, SETTLE.dialect);
  if (sent.kind === 'none') return needsToken ? noTokenSent(scrape, target, listener, sent.sends) : unsure;
  if (foreignAuth) return unknown(foreignAuth);
  const outcome = worst([
    projectedTokenWorks(process),
    mayReview(scrape, workload),
    sent.kind === 'token' ? mayRead(scrape, sent.account, path) : sent.outcome,
  ]);
  // A token that would be accepted passes, whether or not the server asks for one.
  return needsToken || outcome.status === 'pass' ? outcome : unsure;
}

function noTokenSent(
  scrape: ScrapeContext,
  { route, scheme, path }: PodTarget,
  listener: Listener,
  sends: string,
): Outcome {
  if (scrape.hasUnseenClass) return FROM_UNSEEN_CLASS;
  if (listener.acceptsClientCertificates && clientTlsOf(scrape).certificate) {
    return unknown('the scrape identifies itself with a client certificate');
  }
  const fix = fixForKind(scrape, tokenFix(scrape));
  const values = { container: listener.process.name, sends, fix };
  const [problem, at] = [noCredentials(values, ...sendingToken(scrape, scheme, path)), endpointPlace(scrape)];
  const isDoubtful = listener.isTokenInferred && seemsNotToReview(scrape.index.cluster, route.workload.account);
  return isDoubtful ? suspect(problem, at, SETTLE.dialect) : fail(problem, at);
}

function tokenFix({ job, collector }: ScrapeContext): string {
  const ownToken = job.kind.namesFiles && !collector?.settings.deniesFiles ? ', or set bearerTokenFile' : '';
  return `set authorization.credentials to the key \`token\` of a ServiceAccount's token Secret${ownToken}`;
}

const NEEDS = {
  password: 'a user name and password',
  certificate: 'a client certificate',
  secret: 'a token or key of its own',
} as const;

/**
 * For credentials that a server checks itself. The right value is in a Secret, so only a statement by the user can pass
 * them.
 */
function meetsDemand(scrape: ScrapeContext, listener: Listener, { kind, by }: Demand): Outcome {
  const container = listener.process.name;
  const needs = NEEDS[kind];
  if (isSent(scrape, kind)) {
    const reason = `container ${container} needs ${needs}, and nothing shows that it accepts what is sent`;
    return listener.acceptsCredentials ? PASS : unknown(reason);
  }
  if (scrape.hasUnseenClass) return FROM_UNSEEN_CLASS;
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

function fixForKind({ job: { kind } }: ScrapeContext, usual: string): string {
  return (kind.isAnonymous && kind.waysOut?.credentials) || usual;
}

function isSent(scrape: ScrapeContext, kind: Demand['kind']): boolean {
  if (kind === 'certificate') return !!clientTlsOf(scrape).certificate;
  const credentials = credentialsOf(scrape);
  if (kind === 'secret') return !!(credentials ?? scrape.endpoint.params);
  if (credentials?.type === 'header') return true;
  return credentials?.type === 'basic' || (credentials?.type === 'token' && /^basic$/i.test(credentials.scheme ?? ''));
}
