/** Whether a server can have the API server review a token, and whether the token's owner may read the path. */

import { type Cluster, showAccount } from '../../../cluster/cluster';
import { endpointPlace } from '../../../cluster/jobs';
import { podPlace, volumePlace } from '../../../cluster/place';
import { appended, below, type Remedy } from '../../../cluster/remedy';
import { CLUSTER_CA_MAP } from '../../../cluster/stores';
import type { Workload } from '../../../cluster/workloads';
import { type Account, REVIEW_RULES } from '../../../kube/rbac';
import { SAYS_METRICS, TOKEN_DIR, TOKEN_FILE } from '../../../kube/well-known';
import { mountAt, type Process } from '../../../pods/process';
import { inPods, mountingToken } from '../../../pods/setting-changes';
import { fail, type Outcome, PASS, unknown } from '../../results/outcome';
import { granting, isPodOf, notGranted } from '../../scrape/grants';
import type { ScrapeContext } from '../../scrape/scrape-context';
import { cutsOffApiServer, policiesOf } from '../network/policies';
import { RULES } from './rules';

/** Whether the account may create each kind of review. The token review comes first. */
function reviewRightsOf({ rbac }: Cluster, account: Account) {
  return REVIEW_RULES.map((rule) => {
    const { apiGroups: [group] = [], resources: [resource = ''] = [] } = rule;
    return { rule, resource, isAllowed: rbac.allows(account, { verb: 'create', group, resource }) };
  });
}

/** If a chart grants its controller other rights but not token reviews, the controller may serve HTTPS with no auth. */
export function seemsNotToReview(cluster: Cluster, account: Account): boolean {
  const hasRights = cluster.rbac.namespacesOf(account.name).includes(account.namespace);
  return !cluster.isComplete && hasRights && reviewRightsOf(cluster, account)[0]?.isAllowed === false;
}

export function mayReview({ index }: ScrapeContext, workload: Workload): Outcome {
  const { cluster } = index;
  const { account } = workload;
  const lacks = reviewRightsOf(cluster, account).filter(({ isAllowed }) => !isAllowed);
  if (!lacks.length) {
    const policy = cutsOffApiServer(policiesOf(index).on(workload, 'Egress'));
    if (!policy) return PASS;
    return unknown(`${policy.id} limits the controller's egress, and no rule seems to reach the API server`);
  }
  const rules = lacks.map(({ rule }) => rule);
  const remedy = granting(cluster, { account, purpose: 'reviews', rules, needsRight: ({ id }) => id === workload.id });
  const elsewhere = cluster.rbac.namespacesOf(account.name).find((namespace) => namespace !== account.namespace);
  const hint = elsewhere ? `; a binding names a ServiceAccount of that name in namespace ${elsewhere}` : '';
  const message = `nothing in the input lets ${showAccount(account)} create ${lacks.map(({ resource }) => resource).join(' or ')}${hint}`;
  const fix = 'bind the ServiceAccount to the ClusterRole system:auth-delegator with a ClusterRoleBinding';
  const problem = RULES['review-forbidden'](message, fix, remedy);
  const isDenied = lacks.some(({ isAllowed }) => isAllowed === false);
  return notGranted(cluster, isDenied, problem, podPlace(workload, 'serviceAccountName'));
}

export function mayRead(scrape: ScrapeContext, account: Account, path: string): Outcome {
  const { collector } = scrape;
  const { cluster } = scrape.index;
  const isAllowed = cluster.rbac.allows(account, { verb: 'get', path });
  if (isAllowed || (account === collector?.account && collector.rights.paths.includes(path))) return PASS;
  // RBAC reads a final star as a wildcard, which would grant too much. A query in the path has its own finding.
  const remedy =
    !/\*$|\?/.test(path) &&
    granting(cluster, {
      account,
      purpose: 'reader',
      rules: [{ nonResourceURLs: [path], verbs: ['get'] }],
      needsRight: (workload) => account === collector?.account && isPodOf(collector, workload),
      risk:
        !SAYS_METRICS.test(path) && `lets ${showAccount(account)} get ${path} from every server that reviews tokens`,
    });
  const fix = `give the ServiceAccount a ClusterRoleBinding to a ClusterRole that allows get on the nonResourceURL ${path}`;
  const message = `nothing in the input lets ${showAccount(account)} get ${path}`;
  const problem = RULES['reader-forbidden'](message, fix, remedy);
  return notGranted(cluster, isAllowed === false, problem, endpointPlace(scrape));
}

/** An API server's own audience is its issuer's URL, unless a distribution has set one of these. */
const MAY_BE_OWN_AUDIENCE = /^https?:|kubernetes|^(api|k3s|rke2|k0s|unknown)$/;

const OTHER_FOLDER = 'add the file, or mount this volume in another folder';

/** Whether a container's projected volume has a token that the API server accepts, and the cluster's CA. */
export function projectedTokenWorks(process: Process): Outcome {
  const { root, volume } = mountAt(process, TOKEN_FILE) ?? {};
  const sources = volume?.projected?.sources;
  if (root !== TOKEN_DIR || !volume || !sources) return PASS;
  const at = volumePlace(process.workload, volume, 'projected');
  const unusable = (text: string, fix: string, remedy?: Remedy) => {
    const message = `the token volume of container ${process.name} ${text}, so the container cannot ask the API server to review a scrape's token`;
    return fail(RULES['token-unusable'](message, fix, remedy), at);
  };
  const projecting = (what: string, source: object) =>
    inPods(process.workload, { text: `project ${what}`, edits: [appended(below(at, 'sources'), source)] });

  const token = sources.find(({ serviceAccountToken }) => serviceAccountToken?.path === 'token')?.serviceAccountToken;
  const stored = sources.flatMap(({ secret, configMap }) => secret ?? configMap ?? []);
  if (!token && !sources.some(({ secret }) => secret)) {
    const remedy = projecting('a serviceAccountToken with the path token', { serviceAccountToken: { path: 'token' } });
    return unusable('has no file named token', OTHER_FOLDER, mountingToken(process.workload, remedy));
  }
  if (token?.audience && !MAY_BE_OWN_AUDIENCE.test(token.audience)) {
    const fix = 'remove the audience from this volume, and mount the token for that audience in another folder';
    return unusable(`has a token for the audience "${token.audience}", which is not the API server's`, fix);
  }
  if (!stored.some(({ items }) => !items?.length || items.some(({ path }) => path === 'ca.crt'))) {
    const configMap = { name: CLUSTER_CA_MAP, items: [{ key: 'ca.crt', path: 'ca.crt' }] };
    const remedy = projecting(`the ConfigMap ${CLUSTER_CA_MAP} beside the token`, { configMap });
    return unusable('has no ca.crt', OTHER_FOLDER, remedy);
  }
  if (!token?.audience) return PASS;
  return unknown(`the API server may not accept tokens for the audience "${token.audience}"`, 'remove the audience');
}
