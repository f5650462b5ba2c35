import type { Construct, IConstruct } from 'constructs';
import { deriveName, RBAC_NAME } from '../../kube/names';
import { ANNOTATIONS } from '../../kube/own-keys';
import { REVIEW_RULES } from '../../kube/rbac';
import { hasKubeconfig, type Invocation, tokenNeed } from '../../programs/dialect';
import { gather } from '../../util/collections';
import type { EndpointSettings } from '../endpoints/endpoint-settings';
import { ServedEndpoint } from '../endpoints/served-endpoint';
import { endpointsOf } from '../endpoints/workload-endpoints';
import type { ExistingObject } from '../objects/existing-object';
import { account, emitBinding, grant } from '../objects/grants';
import { needNamespace } from '../props/checks';
import { fromOtherCopy } from '../props/misuse';
import { secretNameOf } from '../tls/certificate';
import { applyPlan } from './apply';
import { flagValue } from './command-line';
import { addConfigMap, type ConfigRequest } from './config-map';
import { refuseConflictsWithEndpoints, refuseConflictsWithPods } from './conflicts';
import { type Plan, planOf, type UnwiredPods } from './plan';
import { serverOf, type TemplateJson } from './pod-json';

/** What all the endpoints of a workload share. */
export interface WorkloadPods {
  readonly namespace?: string;
  readonly podLabels: Record<string, string>;
  readonly serviceAccountName: string;
  labelOf(key: string): string | undefined;
}

export interface EndpointRequest extends UnwiredPods, ConfigRequest {
  /** The port that an adopted workload served metrics on before. */
  readonly formerPort?: number;
}

const REVIEW = 'review tokens';
const READ_CLIENT_CA = "read the API server's client CA";

// A registered symbol, so that a second installed copy of this package sees that a workload is taken.
const WIRED = Symbol.for('cdk8s-scrape.wired');

/** A workload's endpoints, and the rights that serving them takes. */
export class WiredWorkload {
  static of(where: IConstruct, { holder, kind, name }: ExistingObject): WiredWorkload | undefined {
    const found: unknown = Reflect.get(holder, WIRED)?.get(`${kind}/${name}`);
    if (found === undefined || found instanceof WiredWorkload) return found;
    throw fromOtherCopy(where, `the first endpoint of ${kind} ${name}`);
  }

  /** Whether the pods cannot serve without their ServiceAccount's token. */
  needsToken = false;
  private readonly plans: Plan[] = [];
  /** What their ServiceAccount has been granted, as it ends the words "the right to". */
  readonly rights = new Set<string>();

  constructor(
    readonly object: ExistingObject,
    readonly pods: WorkloadPods,
  ) {
    const wired: Map<string, unknown> = Reflect.get(object.holder, WIRED) ?? new Map();
    Reflect.set(object.holder, WIRED, wired.set(`${object.kind}/${object.name}`, this));
  }

  addEndpoint(scope: Construct, request: EndpointRequest): { endpoint: ServedEndpoint; plan: Plan } {
    const { name, settings, formerPort } = request;
    const { namespace, podLabels, labelOf } = this.pods;
    const plan = planOf(settings, request, settings.tls && secretNameOf(settings.tls, name));
    refuseConflictsWithEndpoints(scope, plan, this.plans);
    addConfigMap(scope, plan, request, namespace);
    refuseConflictsWithPods(scope, plan, request);
    this.plans.push(plan);
    const statements = gather(this.plans, ({ containers }) => containers.map(({ statement }) => statement));
    this.object.addAnnotation(ANNOTATIONS.dialect, JSON.stringify(statements));

    const { program } = settings.flags;
    const invocation = plannedInvocation(request);
    this.needsToken ||= tokenNeed(program, invocation) !== 'none';
    const reviewsElsewhere = !!program.delegation && hasKubeconfig(program, invocation);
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
    const role = flags.program.delegation?.clientCaRole;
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
