import { type Cluster, showAccount } from '../../../cluster/cluster';
import { endpointPlace } from '../../../cluster/jobs';
import { podPlace } from '../../../cluster/pod-places';
import type { Workload } from '../../../cluster/workloads';
import { type Account, REVIEW_RULES } from '../../../kube/rbac';
import { SAYS_METRICS } from '../../../kube/well-known';
import { type Listener, showSign } from '../../../pods/listener';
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
import { tokenSentBy } from '../../scrape/credentials';
import { granting, isPodOf } from '../../scrape/grants';
import { clientTlsOf } from '../../scrape/inherited';
import { maskedSecret } from '../../scrape/masked-secrets';
import { notGranted } from '../../scrape/not-granted';
import type { PodTarget, ScrapeContext } from '../../scrape/scrape-context';
import { cutsOffApiServer } from '../network/policies';
import { projectedTokenWorks } from './api-access';
import { fixForKind, meetsDemand } from './demands';
import { noCredentials, readerForbidden, reviewForbidden } from './rules';
import { missesOwnToken, sendingToken } from './tokens';

/** Does the scrape send what the server asks for? For a token: can it be reviewed, and may its owner read the path? */
export function auth(scrape: ScrapeContext, target: PodTarget, listener: Listener): Outcome {
  const outcome = sendsWhatIsAsked(scrape, target, listener);
  const isAsked = listener.demands?.length ? true : needsTokenAt(listener, target.path);
  const masked = isAsked === false ? undefined : maskedSecret(scrape, 'credentials');
  return masked ? worst([outcome, isAsked && !listener.restsOnDefaults ? masked : asWarning(masked)]) : outcome;
}

/** Undefined where nothing says. */
function needsTokenAt({ needsToken, isOpen }: Listener, path: string): boolean | undefined {
  return isOpen?.(path) ? false : needsToken;
}

function sendsWhatIsAsked(scrape: ScrapeContext, target: PodTarget, listener: Listener): Outcome {
  const reviewed = tokenAuth(scrape, target, listener);
  const demanded = (listener.demands ?? []).map((demand) => meetsDemand(scrape, listener, demand));
  const token = listener.restsOnDefaults && listener.needsToken && !listener.program ? asWarning(reviewed) : reviewed;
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

  const sign = listener.isSecure === false ? showSign(listener) : '';
  const unsure = unknown(`nothing says whether container ${process.name} needs credentials${sign}`, SETTLE.dialect);
  if (sent.kind === 'none') return needsToken ? noTokenSent(scrape, target, listener, sent.sends) : unsure;
  if (foreignAuth) return unknown(foreignAuth);
  const outcome = worst([
    projectedTokenWorks(process),
    mayReview(scrape, workload),
    sent.kind === 'token' ? mayRead(scrape, sent.account, path) : sent.outcome,
  ]);
  // A token that would be accepted passes either way.
  return needsToken || outcome.status === 'pass' ? outcome : unsure;
}

function noTokenSent(
  scrape: ScrapeContext,
  { route, scheme, path }: PodTarget,
  listener: Listener,
  sends: string,
): Outcome {
  if (scrape.hasUnseenClass) {
    return unknown('the credentials may come from a scrape class that is not in the input', SETTLE.collector);
  }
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

/** For each kind of review, the token's first, whether the account may create one. */
function reviewRightsOf({ rbac }: Cluster, account: Account) {
  return REVIEW_RULES.map((rule) => {
    const { apiGroups: [group] = [], resources: [resource = ''] = [] } = rule;
    return { rule, resource, isAllowed: rbac.allows(account, { verb: 'create', group, resource }) };
  });
}

/** A chart that grants its controller rights, and not that to review tokens, may serve HTTPS with no auth. */
function seemsNotToReview(cluster: Cluster, account: Account): boolean {
  const hasRights = cluster.rbac.namespacesOf(account.name).includes(account.namespace);
  return !cluster.isComplete && hasRights && reviewRightsOf(cluster, account)[0]?.isAllowed === false;
}

function mayReview({ index: { cluster, policies } }: ScrapeContext, workload: Workload): Outcome {
  const { account } = workload;
  const lacks = reviewRightsOf(cluster, account).filter(({ isAllowed }) => !isAllowed);
  if (!lacks.length) {
    const policy = cutsOffApiServer(policies.on(workload, 'Egress'));
    return policy
      ? unknown(`${policy.id} limits the controller's egress, and no rule seems to reach the API server`)
      : PASS;
  }
  const values = {
    account: showAccount(account),
    resources: lacks.map(({ resource }) => resource),
    elsewhere: cluster.rbac.namespacesOf(account.name).find((namespace) => namespace !== account.namespace),
  };
  const problem = reviewForbidden(
    values,
    granting(cluster, {
      account,
      isHolder: ({ id }) => id === workload.id,
      purpose: 'reviews',
      rules: lacks.map(({ rule }) => rule),
    }),
  );
  const isDenied = lacks.some(({ isAllowed }) => isAllowed === false);
  return notGranted(cluster, isDenied, problem, podPlace(workload, 'serviceAccountName'));
}

function mayRead(scrape: ScrapeContext, account: Account, path: string): Outcome {
  const {
    index: { cluster },
    collector,
  } = scrape;
  const isAllowed = cluster.rbac.allows(account, { verb: 'get', path });
  if (isAllowed || (account === collector?.account && collector.rights.paths.includes(path))) return PASS;
  // To RBAC, a star at the end stands for every path that starts alike. A query in the path is a fault of its own.
  const remedy =
    !/\*$|\?/.test(path) &&
    granting(cluster, {
      account,
      purpose: 'reader',
      rules: [{ nonResourceURLs: [path], verbs: ['get'] }],
      isHolder: (workload) => account === collector?.account && isPodOf(collector, workload),
      risk:
        !SAYS_METRICS.test(path) && `lets ${showAccount(account)} get ${path} from every server that reviews tokens`,
    });
  const problem = readerForbidden({ account: showAccount(account), path }, remedy);
  return notGranted(cluster, isAllowed === false, problem, endpointPlace(scrape));
}
