/** Sets up endpoints on a workload, our own or an adopted one, and grants the rights that serving them takes. */

import type { Construct, IConstruct } from 'constructs';
import type { Metadata } from '../../kube/core-shapes';
import { deriveName, RBAC_NAME } from '../../kube/names';
import { ANNOTATIONS } from '../../kube/own-keys';
import { REVIEW_RULES } from '../../kube/rbac';
import { hasKubeconfig, type Invocation, tokenNeed } from '../../programs/dialect';
import { append, cached, gather, isRecord } from '../../util/collections';
import { valueAt } from '../../util/path';
import type { EndpointSettings } from '../endpoints/endpoint-settings';
import { type EndpointPods, ServedEndpoint } from '../endpoints/served-endpoint';
import { type AppObject, objectsIn } from '../objects/app-object';
import { account, emitBinding, grant } from '../objects/grants';
import { serverOf, type TemplateJson } from '../objects/rendered-shapes';
import { whenFinished } from '../objects/whole-app';
import { checkBoolean, misuse, needNamespace } from '../props/checks';
import { flagValue } from './command-line';
import { addConfigMap } from './config-map';
import { refuseConflictsWithEndpoints, refuseConflictsWithPods } from './conflicts';
import { applyPlan, type EndpointRequest, type Plan, planOf } from './plan';

/** What all the endpoints of a workload share. */
interface WorkloadPods extends Pick<EndpointPods, 'namespace' | 'podLabels' | 'labelOf'> {
  readonly serviceAccountName: string;
}

const REVIEW = 'review tokens';
const READ_CLIENT_CA = "read the API server's client CA";

/** The endpoints that any construct has set up on a workload or found there, one for each port. */
export function endpointsOf(workload: AppObject) {
  return cached(endpoints, workload, () => ({ all: [], policedPorts: new Set<number>() }));
}

const endpoints = new WeakMap<AppObject, { all: ServedEndpoint[]; policedPorts: Set<number> }>();
const wired = new WeakMap<AppObject, WiredWorkload>();

/** A workload whose pod template gets our changes each time that it renders. */
export class WiredWorkload {
  static of(object: AppObject): WiredWorkload | undefined {
    return wired.get(object);
  }

  /** Whether the pods cannot serve without their ServiceAccount's token. */
  needsToken = false;
  private readonly plans: Plan[] = [];
  /** The rights that the pods' ServiceAccount has been granted, each worded to follow "the right to". */
  readonly rights = new Set<string>();

  constructor(
    readonly object: AppObject,
    readonly pods: WorkloadPods,
  ) {
    wired.set(object, this);
  }

  addEndpoint(scope: Construct, request: EndpointRequest): { endpoint: ServedEndpoint; plan: Plan } {
    const { name, settings, formerPort } = request;
    const { namespace, podLabels, labelOf } = this.pods;
    const plan = planOf(request);
    refuseConflictsWithEndpoints(scope, plan, this.plans);
    addConfigMap(scope, plan, request, namespace);
    refuseConflictsWithPods(scope, plan, request);
    this.plans.push(plan);
    const statements = gather(this.plans, ({ containers }) => containers.map(({ statement }) => statement));
    this.object.addMetadata('annotations', { [ANNOTATIONS.dialect]: JSON.stringify(statements) });

    const { dialect } = settings.flags;
    const invocation = plannedInvocation(request);
    this.needsToken ||= tokenNeed(dialect, invocation) !== 'none';
    const reviewsElsewhere = !!dialect.delegation && hasKubeconfig(dialect, invocation);
    if (!reviewsElsewhere) this.grantRights(scope, settings);
    const { all, policedPorts } = endpointsOf(this.object);
    const endpoint = new ServedEndpoint(scope, settings, {
      name,
      namespace,
      podLabels,
      labelOf,
      formerPort,
      reviewsElsewhere,
      isExternal: false,
      workload: this.object,
      targetPort: settings.portName,
      policedPorts,
      certMountPath: plan.certDir,
    });
    all.push(endpoint);
    return { endpoint, plan };
  }

  applyTo(template: TemplateJson): void {
    for (const plan of this.plans) applyPlan(template, plan);
  }

  /** Binds the pods' ServiceAccount to each role that the endpoint needs, unless an earlier one has done so. */
  private grantRights(scope: Construct, { flags, mode }: EndpointSettings): void {
    if (mode === 'token' && !this.rights.has(REVIEW)) {
      this.rights.add(REVIEW);
      const { name, subjects } = this.bindingIn(scope);
      grant(scope, 'Reviews', 'ClusterRole', { name }, REVIEW_RULES, subjects);
    }
    const role = flags.dialect.delegation?.clientCaRole;
    if (role && !this.rights.has(READ_CLIENT_CA)) {
      this.rights.add(READ_CLIENT_CA);
      const { name, subjects } = this.bindingIn(scope);
      emitBinding(scope, 'ClientCaBinding', 'Role', { name, namespace: role.namespace }, subjects, role.name);
    }
  }

  private bindingIn(scope: Construct) {
    const namespace = needNamespace(
      scope,
      this.pods.namespace,
      'reviewing tokens takes a binding to its ServiceAccount',
    );
    const name = deriveName(`${namespace}.${this.object.name}`, '-metrics-auth', RBAC_NAME);
    return { name, subjects: [account(namespace, this.pods.serviceAccountName)] };
  }
}

/** How the container that answers scrapes is run. A proxy that is yet to be added has no flags. */
function plannedInvocation({ settings, template, container }: EndpointRequest): Invocation {
  const server = serverOf(template, container, settings.flags.proxy);
  return { reviewsTokens: settings.mode === 'token', flagValue: (name) => server && flagValue(server, name) };
}

/** Has synthesis throw if anything else in the app would get a right that only this workload needs. */
export function refuseSharedAccount(where: IConstruct, workload: WiredWorkload, isAllowed?: boolean): void {
  checkBoolean(where, 'allowSharedAccount', isAllowed);
  if (!isAllowed) checkAccounts(where, { where, workload });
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

const checkAccounts = whenFinished<{ where: IConstruct; workload: WiredWorkload }>((root, all) => {
  const granted = all.filter(({ workload }) => workload.rights.size);
  if (!granted.length) return;
  const users = usersByAccount(root);
  // Workloads with the same account and right have the same answer.
  const cleared = new Set<string>();
  for (const { where, workload } of granted) {
    const { namespace, serviceAccountName: account } = workload.pods;
    const keys = [`${namespace}/${account}`, unplacedKey(workload.object, account)];
    for (const [key, right] of keys.flatMap((key) => [...workload.rights].map((right) => [key, right] as const))) {
      if (cleared.has(`${key} ${right}`)) continue;
      cleared.add(`${key} ${right}`);
      const other = users.get(key)?.find((one) => !needs(one, workload, right));
      if (other) throw sharedWith(where, workload, other, right);
    }
  }
});

/** Whether another workload needs the right too. It may be the same workload, in a chart for another cluster. */
function needs(other: AppObject, { object }: WiredWorkload, right: string): boolean {
  return (other.kind === object.kind && other.name === object.name) || !!WiredWorkload.of(other)?.rights.has(right);
}

function sharedWith(where: IConstruct, { object, pods }: WiredWorkload, other: AppObject, right: string): Error {
  return misuse(
    where,
    `${other.kind} ${other.name} runs as ServiceAccount ${pods.serviceAccountName} too, so it would also get the right to ${right}; give ${object.kind} ${object.name} a ServiceAccount of its own, or set allowSharedAccount`,
  );
}
