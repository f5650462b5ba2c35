import type { ApiObject } from 'cdk8s';
import type { Construct } from 'constructs';
import { REVIEW_RULES } from '../../kube/builtin-roles';
import { deriveName, RBAC_NAME } from '../../kube/names';
import { DIALECTS } from '../../profiles/dialects';
import { ANNOTATIONS } from '../../profiles/keys';
import { needNamespace } from '../support/errors';
import { account, emitBinding, grant } from '../support/grants';
import { applyPlan } from './apply';
import { certificateOf, secretNameOf } from './certificate';
import { flagValue } from './command-line';
import { refuseGiven, refuseRivals } from './conflicts';
import { Endpoint } from './endpoint';
import { addKueueConfig, inheritedConfig } from './kueue';
import { type Plan, planOf } from './plan';
import { type ContainerJson, serverOf, type TemplateJson } from './pod-json';
import type { Settings } from './settings';

export interface WorkloadFacts {
  readonly namespace?: string;
  readonly podLabels: Record<string, string>;
  readonly serviceAccountName: string;
  labelOf(key: string): string | undefined;
}

export interface EndpointRequest {
  /** The stem of derived names. */
  readonly name: string;
  readonly settings: Settings;
  /** The pods as they were given, and the controller among their containers. */
  readonly template: TemplateJson;
  readonly container: ContainerJson;
  readonly isAdopted: boolean;
  readonly formerPort?: number;
  readonly healthPort?: number;
}

const wired = new WeakMap<ApiObject, WiredWorkload>();

/** A workload's endpoints, and the rights that serving them takes. */
export class WiredWorkload {
  static of(object: ApiObject): WiredWorkload | undefined {
    return wired.get(object);
  }

  /** Whether the pods cannot serve without their ServiceAccount's token. */
  needsToken = false;
  private readonly plans: Plan[] = [];
  private readonly policedPorts = new Set<number>();
  private readonly granted = new Set<string>();

  constructor(
    private readonly object: ApiObject,
    private readonly facts: WorkloadFacts,
  ) {
    wired.set(object, this);
  }

  addEndpoint(scope: Construct, request: EndpointRequest): { endpoint: Endpoint; plan: Plan } {
    const { name, settings, template, container, isAdopted, formerPort, healthPort } = request;
    const { namespace, podLabels, labelOf } = this.facts;
    const plan = planOf(settings, container.name, settings.tls && secretNameOf(settings.tls, name));
    refuseRivals(scope, plan, this.plans);
    if (settings.flags.dialect === DIALECTS.kueue) {
      const inherited = isAdopted ? inheritedConfig(scope, this.object, template, container, settings) : undefined;
      addKueueConfig(scope, plan, settings, { name, namespace, inherited, healthPort });
    }
    refuseGiven(scope, plan, template, isAdopted);
    this.plans.push(plan);
    const statements = this.plans.flatMap(({ containers }) => containers.map(({ statement }) => statement));
    this.object.metadata.addAnnotation(ANNOTATIONS.dialect, JSON.stringify(statements));

    const reviewsElsewhere = this.addRights(scope, request);
    const endpoint = new Endpoint(settings, {
      name,
      namespace,
      podLabels,
      labelOf,
      formerPort,
      reviewsElsewhere,
      isExternal: false,
      targetPort: settings.portName,
      policedPorts: this.policedPorts,
      certMountPath: plan.certDir,
    });
    endpoint.certificate = settings.tls && certificateOf(scope, endpoint, settings.tls);
    return { endpoint, plan };
  }

  applyTo(template: TemplateJson): void {
    for (const plan of this.plans) applyPlan(template, plan);
  }

  /** Returns whether the endpoint has its tokens reviewed by an API server of its own. */
  private addRights(scope: Construct, { settings: { flags, mode }, template, container }: EndpointRequest): boolean {
    const { dialect, proxy } = flags;
    const server = serverOf(template, container, proxy);
    const hasKubeconfig = !!server && !!flagValue(server, dialect.flags.reviewKubeconfig);
    const isComponent = dialect === DIALECTS['kube-component'];
    if (hasKubeconfig && isComponent) return true;
    if (!hasKubeconfig && (mode === 'token' || dialect.needsApiServer || isComponent)) this.needsToken = true;

    const once = (what: string, add: (name: string, subjects: ReturnType<typeof account>[]) => void) => {
      if (this.granted.has(what)) return;
      this.granted.add(what);
      const namespace = needNamespace(
        scope,
        this.facts.namespace,
        'reviewing tokens takes a binding to its ServiceAccount',
      );
      const name = deriveName(`${namespace}.${this.object.name}`, '-metrics-auth', RBAC_NAME);
      add(name, [account(namespace, this.facts.serviceAccountName)]);
    };
    if (mode === 'token') {
      once('reviews', (name, subjects) => grant(scope, 'Reviews', 'ClusterRole', { name }, REVIEW_RULES, subjects));
    }
    if (isComponent) {
      // A component reads the cluster's client CA from a ConfigMap there when it starts.
      once('client CA', (name, subjects) => {
        const metadata = { name, namespace: 'kube-system' };
        emitBinding(scope, 'ClientCaBinding', 'Role', metadata, subjects, 'extension-apiserver-authentication-reader');
      });
    }
    return false;
  }
}
