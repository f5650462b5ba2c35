import { REVIEW_RULES } from '../../kube/builtin-roles';
import type { Account } from '../../kube/rbac';
import { credentialsOf } from '../collection/credentials';
import { projectedTokenWorks } from '../listeners/api-access';
import type { Listener } from '../listeners/listener';
import { showAccount } from '../model/cluster';
import { endpointPlace } from '../model/monitors';
import { place } from '../model/place';
import type { Workload } from '../model/workloads';
import { cutsOffApiServer } from '../network/policies';
import { fail, lacking, type Outcome, PASS, SETTLE, suspect, unknown, worst } from '../outcome';
import { rules } from '../rules';
import type { PodTarget, Scrape } from '../scrape-context';
import { tlsConfigOf } from './tls';

/** Is a token sent, can the controller review it, and may its owner read the path? */
export function auth(scrape: Scrape, { route, path }: PodTarget, listener: Listener): Outcome {
  const { process, needsToken, isOpen, foreignAuth, acceptsClientCertificates } = listener;
  const credentials = credentialsOf(scrape);
  // Prometheus gives up on a token file that it cannot read, whatever the server wants.
  if (credentials.kind === 'unread' && credentials.outcome.status === 'fail') return credentials.outcome;
  if (needsToken === false || isOpen?.(path)) return PASS;

  const unsure = unknown(`nothing says whether container ${process.name} needs a token`, SETTLE.dialect);
  if (credentials.kind === 'none') {
    const { cert, certFile } = tlsConfigOf(scrape);
    if (!needsToken) return unsure;
    if (scrape.hasUnseenClass)
      return unknown('the credentials may come from a scrape class that is not in the input', SETTLE.collector);
    if (acceptsClientCertificates && (cert?.secret || cert?.configMap || certFile))
      return unknown('the scrape identifies itself with a client certificate');
    const problem = rules.noCredentials({ container: process.name, sends: credentials.sends });
    const at = endpointPlace(scrape.monitor, scrape.index);
    return listener.isTokenInferred && seemsNotToReview(scrape, route.workload)
      ? suspect(problem, at, SETTLE.dialect)
      : fail(problem, at);
  }
  if (foreignAuth) return unknown(foreignAuth);
  const outcome = worst([
    projectedTokenWorks(process),
    mayReview(scrape, route.workload),
    credentials.kind === 'token' ? mayRead(scrape, credentials.account, path) : credentials.outcome,
  ]);
  // A token that would be accepted passes either way.
  return needsToken || outcome.status === 'pass' ? outcome : unsure;
}

/** A chart that grants its controller rights, and not this one, may serve HTTPS with no auth. */
function seemsNotToReview({ world: { cluster } }: Scrape, { account }: Workload): boolean {
  const { rbac, isComplete } = cluster;
  const request = { verb: 'create', group: 'authentication.k8s.io', resource: 'tokenreviews' };
  return (
    !isComplete &&
    rbac.namespacesOf(account.name).includes(account.namespace) &&
    rbac.allows(account, request) === false
  );
}

function mayReview({ world }: Scrape, workload: Workload): Outcome {
  const { rbac, isComplete, hasUnplaced } = world.cluster;
  const { account, entry, specPath } = workload;
  const answers = REVIEW_RULES.map(({ apiGroups: [group] = [], resources: [resource = ''] = [] }) => ({
    resource,
    isAllowed: rbac.allows(account, { verb: 'create', group, resource }),
  })).filter(({ isAllowed }) => !isAllowed);
  if (!answers.length) {
    const policy = cutsOffApiServer(world.policies.isolating(workload, 'Egress'));
    return policy
      ? unknown(`${policy.id} limits the controller's egress, and no rule seems to reach the API server`)
      : PASS;
  }
  const elsewhere = rbac.namespacesOf(account.name).find((namespace) => namespace !== account.namespace);
  const problem = rules.reviewForbidden({
    account: showAccount(account),
    resources: answers.map(({ resource }) => resource),
    elsewhere,
  });
  if (answers.every(({ isAllowed }) => isAllowed === undefined))
    return unknown(problem.message, hasUnplaced ? SETTLE.namespace : undefined);
  return lacking(isComplete, problem, place(entry, ...specPath, 'serviceAccountName'));
}

function mayRead({ world, monitor, index, collector }: Scrape, account: Account, path: string): Outcome {
  const { rbac, isComplete, hasUnplaced } = world.cluster;
  const isAllowed = rbac.allows(account, { verb: 'get', path });
  if (isAllowed || (account === collector?.account && collector.reads.includes(path))) return PASS;
  const problem = rules.readerForbidden({ account: showAccount(account), path });
  if (isAllowed === undefined) return unknown(problem.message, hasUnplaced ? SETTLE.namespace : undefined);
  return lacking(isComplete, problem, endpointPlace(monitor, index));
}
