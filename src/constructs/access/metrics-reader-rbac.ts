import type { ApiObject, ApiObjectMetadata } from 'cdk8s';
import type { IClusterRole, ISubject, SubjectConfiguration } from 'cdk8s-plus-28';
import type { Construct } from 'constructs';
import type { Collector } from '../../collectors/stacks/collector';
import { DNS_LABEL, deriveName, RBAC_NAME } from '../../kube/names';
import { cached, extended } from '../../util/collections';
import { endpointOf, type IMetricsTarget, type ServedEndpoint } from '../endpoints/served-endpoint';
import { MetricsResource } from '../objects/emit';
import { account, accountsOf, addSubjects, addTokenAccount, emitBinding, emitRole, subjectOf } from '../objects/grants';
import { checkList, checkMetadata, checkName, needNamespace } from '../props/checks';
import { collectorsOf } from '../props/collectors';
import { checkKeys } from '../props/option-keys';
import { ScrapeCredentials } from './scrape-credentials';

/** Properties for `MetricsReaderRBAC`. */
export interface MetricsReaderRBACProps {
  /** The pods whose metrics path may be read. */
  readonly target: IMetricsTarget;

  /**
   * Collectors whose own tokens may read it.
   *
   * @default - none, whatever `ScrapeDefaults` has, since a monitor often sends a dedicated token instead
   */
  readonly collectors?: Collector[];

  /**
   * Others who may read it.
   *
   * @default - none
   */
  readonly subjects?: ISubject[];

  /**
   * The metadata of the ClusterRole and its binding.
   *
   * @default - named `<namespace>.<workload>-metrics-reader`
   */
  readonly metadata?: ApiObjectMetadata;
}

/** Options for `MetricsReaderRBAC.dedicatedToken`. */
export interface DedicatedTokenOptions {
  /**
   * The namespace of the monitor that will send it.
   *
   * @default - the target's
   */
  readonly namespace?: string;
}

/**
 * A ClusterRole for `get` on the metrics path, bound to whoever is given.
 *
 * Kubernetes grants a path for the whole cluster, so it opens that path on every endpoint that reviews tokens.
 */
export class MetricsReaderRBAC extends MetricsResource implements IClusterRole {
  readonly resourceType = 'clusterroles';
  protected readonly apiObject: ApiObject;

  private readonly endpoint: ServedEndpoint;
  private readonly given?: ApiObjectMetadata;
  private readonly subjects: SubjectConfiguration[] = [];
  private readonly tokens = new Map<string, ScrapeCredentials>();

  constructor(scope: Construct, id: string, props: MetricsReaderRBACProps) {
    super(scope, id);
    checkKeys(this, props, ['target', 'collectors', 'subjects', 'metadata']);
    this.endpoint = endpointOf(this, props?.target);
    this.given = props.metadata;
    checkMetadata(this, this.given, RBAC_NAME);
    const name = this.given?.name ?? this.defaultName();
    const rules = [{ nonResourceURLs: [this.endpoint.path], verbs: ['get'] }];
    this.apiObject = emitRole(this, 'Resource', 'ClusterRole', extended(this.given, { name }), rules);
    this.addCollectors(...collectorsOf(this, props.collectors));
    checkList(this, 'subjects', props.subjects, 'objects');
    this.bind(...(props.subjects ?? []));
  }

  /** Lets further collectors read the metrics with their own tokens. */
  addCollectors(...collectors: Collector[]): void {
    this.add(accountsOf(collectorsOf(this, collectors)));
  }

  /** Lets further subjects read the metrics. */
  bind(...subjects: ISubject[]): void {
    this.add(subjects.map((subject) => subjectOf(this, subject)));
  }

  /** A ServiceAccount that may read the metrics and nothing else, and a Secret with a token for it that never expires. */
  dedicatedToken(options: DedicatedTokenOptions = {}): ScrapeCredentials {
    checkKeys(this, options, ['namespace'], 'dedicatedToken');
    const { namespace: home, pods } = this.endpoint;
    const namespace = needNamespace(
      this,
      options.namespace ?? home,
      "a dedicated token's ServiceAccount needs a namespace",
    );
    checkName(this, 'namespace', namespace, DNS_LABEL);
    return cached(this.tokens, namespace, () => {
      const isBeside = namespace === home;
      const stem = this.given?.name ?? (isBeside ? `${pods.name}-metrics-reader` : this.name);
      const owner = { name: deriveName(stem, ''), namespace, labels: this.given?.labels };
      const secret = addTokenAccount(this, isBeside ? '' : `-${namespace}`, stem, owner);
      this.add([account(namespace, owner.name)]);
      return ScrapeCredentials._dedicated(namespace, secret.name);
    });
  }

  /** A dot joins the namespace and the workload's name. No namespace has one, so two workloads never share the result. */
  private defaultName(): string {
    const namespace = needNamespace(this, this.endpoint.namespace, "the ClusterRole's name includes a namespace");
    return deriveName(`${namespace}.${this.endpoint.pods.name}`, '-metrics-reader', RBAC_NAME);
  }

  private add(subjects: SubjectConfiguration[]): void {
    if (subjects.length && !this.subjects.length) {
      emitBinding(this, 'Binding', 'ClusterRole', extended(this.given, { name: this.name }), this.subjects);
    }
    addSubjects(this.subjects, subjects);
  }
}
