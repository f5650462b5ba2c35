import type { Construct, IConstruct } from 'constructs';
import { REVIEW_RULES } from '../../kube/builtin-roles';
import { RBAC_NAME } from '../../kube/names';
import { ANNOTATIONS } from '../../kube/own-keys';
import { DIALECTS } from '../../programs/dialects';
import { ServedEndpoint } from '../endpoints/served-endpoint';
import type { Settings } from '../endpoints/settings';
import { deriveName } from '../objects/derived-names';
import type { ExistingObject } from '../objects/existing-object';
import { account, emitBinding, grant } from '../objects/grants';
import { needNamespace } from '../props/checks';
import { fromOtherCopy } from '../props/misuse';
import { certificateOf, secretNameOf } from '../tls/certificate';
import { applyPlan } from './apply';
import { flagValue } from './command-line';
import { refuseGiven, refuseRivals } from './conflicts';
import { addKueueConfig } from './kueue';
import { type Given, type Plan, planOf } from './plan';
import { serverOf, type TemplateJson } from './pod-json';

export interface WorkloadFacts {
  readonly namespace?: string;
  readonly podLabels: Record<string, string>;
  readonly serviceAccountName: string;
  labelOf(key: string): string | undefined;
}

export interface EndpointRequest extends Given {
  /** The stem of derived names. */
  readonly name: string;
  readonly settings: Settings;
  readonly formerPort?: number;
  /** The config file of an adopted Kueue. */
  readonly inherited?: Record<string, unknown>;
  readonly healthPort?: number;
}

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
  private readonly policedPorts = new Set<number>();
  private readonly granted = new Set<string>();

  constructor(
    private readonly object: ExistingObject,
    private readonly facts: WorkloadFacts,
  ) {
    const wired: Map<string, unknown> = Reflect.get(object.holder, WIRED) ?? new Map();
    Reflect.set(object.holder, WIRED, wired.set(`${object.kind}/${object.name}`, this));
  }

  addEndpoint(scope: Construct, request: EndpointRequest): { endpoint: ServedEndpoint; plan: Plan } {
    const { name, settings, template, container, isAdopted, formerPort, healthPort, inherited } = request;
    const { namespace, podLabels, labelOf } = this.facts;
    const plan = planOf(settings, request, settings.tls && secretNameOf(settings.tls, name));
    refuseRivals(scope, plan, this.plans);
    if (settings.flags.dialect === DIALECTS.kueue) {
      addKueueConfig(scope, plan, settings, { name, namespace, container, inherited, healthPort });
    }
    refuseGiven(scope, plan, template, isAdopted);
    this.plans.push(plan);
    const statements = this.plans.flatMap(({ containers }) => containers.map(({ statement }) => statement));
    this.object.addAnnotation(ANNOTATIONS.dialect, JSON.stringify(statements));

    const reviewsElsewhere = this.addRights(scope, request);
    const endpoint = new ServedEndpoint(settings, {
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
    if (hasKubeconfig && isComponent) {
      // A component makes its access reviews with the pod's token, unless a second flag sends those elsewhere too.
      this.needsToken ||= !flagValue(container, 'authorization-kubeconfig');
      return true;
    }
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
