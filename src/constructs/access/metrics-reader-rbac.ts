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
   * The collectors whose own tokens may read the metrics.
   *
   * @default - none; `ScrapeDefaults` is not used, because a monitor often sends a dedicated token instead
   */
  readonly collectors?: Collector[];

  /**
   * Other ServiceAccounts, users and groups that may read the metrics.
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
   * The namespace of the monitor that will send the token. The ServiceAccount and the Secret go there.
   *
   * @default - the target's namespace
   */
  readonly namespace?: string;
}

/**
 * A ClusterRole that allows `get` on the metrics path, and its binding if there are collectors or subjects.
 *
 * Kubernetes grants a path for the whole cluster. So the role opens that path on every endpoint that reviews tokens,
 * including the API server.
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

  /**
   * Adds a ServiceAccount that may only read the metrics, and a Secret with its token. Returns that token as
   * credentials.
   *
   * The token never expires, and whoever can read Secrets in that namespace can use it. Delete the Secret to revoke it.
   */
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

  /** A dot joins the namespace and the workload's name. A namespace has no dots, so the result is unique. */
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
