/** Sets up endpoints on a workload, our own or an adopted one, and grants the rights that it needs to serve them. */

import type { Construct, IConstruct } from 'constructs';
import type { Metadata } from '../../kube/core-shapes';
import { deriveName, RBAC_NAME } from '../../kube/names';
import { ANNOTATIONS } from '../../kube/own-keys';
import { REVIEW_RULES } from '../../kube/rbac';
import { hasKubeconfig, tokenNeed } from '../../programs/dialect';
import { append, extended, isRecord } from '../../util/collections';
import { valueAt } from '../../util/path';
import type { EndpointSettings } from '../endpoints/endpoint-options';
import type { WorkloadPods } from '../endpoints/endpoint-pods';
import { workloadEndpoint } from '../endpoints/served-endpoint';
import { type AppObject, objectsIn } from '../objects/app-object';
import { account, emitBinding, grant } from '../objects/grants';
import type { TemplateJson } from '../objects/rendered-shapes';
import { whenFinished } from '../objects/whole-app';
import { checkBoolean, misuse, needNamespace } from '../props/checks';
import { flagValue } from './command-line';
import { refuseConflictBetween, refuseConflictsWithPods } from './conflicts';
import { addConfigMap, applyPlan, certDirOf, type EndpointRequest, type Plan, plansFor, serverOf } from './plan';

const instances = new WeakMap<AppObject, WiredWorkload>();

/** A workload whose pod template gets our changes each time that it renders. */
export class WiredWorkload {
  static of(object: AppObject): WiredWorkload | undefined {
    return instances.get(object);
  }

  /** Whether the pods cannot serve without their ServiceAccount's token. */
  needsToken = false;
  /** The rights that the pods' ServiceAccount has been granted, each worded to follow "the right to". */
  readonly rights = new Set<string>();
  private readonly plans: Plan[] = [];

  constructor(
    readonly pods: Pick<WorkloadPods, 'workload' | 'namespace' | 'podLabels' | 'labelOf'>,
    readonly accountName: string,
  ) {
    instances.set(pods.workload, this);
  }

  addEndpoint(scope: Construct, request: EndpointRequest) {
    const { name, settings, pod, container, adopted } = request;
    const plans = plansFor(request);
    for (const plan of plans) for (const earlier of this.plans) refuseConflictBetween(scope, plan, earlier);
    addConfigMap(scope, plans[0], request, this.pods.namespace);
    refuseConflictsWithPods(scope, plans, request);
    this.plans.push(...plans);
    const statements = JSON.stringify(this.plans.map(({ statement }) => statement));
    this.pods.workload.addMetadata('annotations', { [ANNOTATIONS.dialect]: statements });

    const { flags, mode, portName } = settings;
    // A proxy that is yet to be added has no flags.
    const server = serverOf(pod, container, flags) ?? {};
    const invocation = { reviewsTokens: mode === 'token', flagValue: (flag?: string) => flagValue(server, flag) };
    this.needsToken ||= tokenNeed(flags.dialect, invocation) !== 'none';
    const reviewsElsewhere = !!flags.dialect.delegation && hasKubeconfig(flags.dialect, invocation);
    if (!reviewsElsewhere) this.grantRights(scope, settings);
    const certMountPath = certDirOf(settings);
    const own = { name, targetPort: portName, formerPort: adopted?.formerPort, reviewsElsewhere, certMountPath };
    return { plans, endpoint: workloadEndpoint(scope, settings, extended(this.pods, own)) };
  }

  applyTo(template: TemplateJson): void {
    for (const plan of this.plans) applyPlan(template, plan);
  }

  /** Has synthesis throw if anything else in the app would get a right that only this workload needs. */
  refuseSharedAccount(where: IConstruct, isAllowed?: boolean): void {
    checkBoolean(where, 'allowSharedAccount', isAllowed);
    if (!isAllowed) checkAccounts(where, { where, wired: this });
  }

  /** Binds the pods' ServiceAccount to each role that the endpoint needs, unless an earlier endpoint has done so. */
  private grantRights(scope: Construct, { flags, mode }: EndpointSettings): void {
    const role = flags.dialect.delegation?.clientCaRole;
    const reviews = mode === 'token' && this.addRight('review tokens');
    const readsCa = role && this.addRight("read the API server's client CA");
    if (!reviews && !readsCa) return;
    const home = needNamespace(scope, this.pods.namespace, "the pods' ServiceAccount needs a binding to review tokens");
    const name = deriveName(`${home}.${this.pods.workload.name}`, '-metrics-auth', RBAC_NAME);
    const subjects = [account(home, this.accountName)];
    if (reviews) grant(scope, 'Reviews', 'ClusterRole', { name }, REVIEW_RULES, subjects);
    if (readsCa)
      emitBinding(scope, 'ClientCaBinding', 'Role', { name, namespace: role.namespace }, subjects, role.name);
  }

  /** Returns whether the right is new. */
  private addRight(right: string): boolean {
    const isNew = !this.rights.has(right);
    this.rights.add(right);
    return isNew;
  }
}

/** Where workloads keep their pods' settings. Many custom resources name an account in their own `spec`. */
const POD_SPECS = [['spec'], ['spec', 'template', 'spec'], ['spec', 'jobTemplate', 'spec', 'template', 'spec']];

/** The account that an object's pods run as, if it has pods. */
function accountOf(json: unknown): string | undefined {
  for (const spec of POD_SPECS.map((path) => valueAt(json, path)).filter(isRecord)) {
    const name = spec.serviceAccountName || spec.serviceAccount || (spec.containers && 'default');
    if (typeof name === 'string') return name;
  }
  return undefined;
}

/** An object with no namespace is taken to be applied with the rest of its chart, or else to `default`. */
function unplacedKey({ apiObject }: AppObject, account: string): string {
  return `${apiObject.chart.node.addr}/${account}`;
}

function usersByAccount(root: IConstruct): Map<string, AppObject[]> {
  const users = new Map<string, AppObject[]>();
  for (const object of objectsIn(root, root)) {
    const json = object.tryRead<{ metadata?: Metadata }>();
    const account = accountOf(json);
    if (!account) continue;
    const namespace = json?.metadata?.namespace || WiredWorkload.of(object)?.pods.namespace;
    append(users, `${namespace ?? 'default'}/${account}`, object);
    if (!namespace) append(users, unplacedKey(object, account), object);
  }
  return users;
}

const checkAccounts = whenFinished<{ where: IConstruct; wired: WiredWorkload }>((root, all) => {
  const granted = all.filter(({ wired }) => wired.rights.size);
  if (!granted.length) return;
  const users = usersByAccount(root);
  // Many workloads may share an account, so each account is checked only once for each right.
  const cleared = new Set<string>();
  for (const { where, wired } of granted) {
    const { pods, accountName, rights } = wired;
    const keys = [`${pods.namespace}/${accountName}`, unplacedKey(pods.workload, accountName)];
    for (const [key, right] of keys.flatMap((key) => [...rights].map((right) => [key, right] as const))) {
      if (cleared.has(`${key} ${right}`)) continue;
      cleared.add(`${key} ${right}`);
      // A workload of the same name is this one, perhaps in a chart for another cluster.
      const { title } = pods.workload;
      const other = users.get(key)?.find((one) => one.title !== title && !WiredWorkload.of(one)?.rights.has(right));
      if (!other) continue;
      throw misuse(
        where,
        `${other.title} runs as ServiceAccount ${accountName} too, so it would also get the right to ${right}; give ${title} a ServiceAccount of its own, or set allowSharedAccount`,
      );
    }
  }
});
