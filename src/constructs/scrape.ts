import { Construct } from 'constructs';
import type { ScrapeKind } from '../kinds/interfaces/scrape-kind';
import { podMonitorKind, serviceMonitorKind } from '../kinds/operator/kinds';
import { extended, gather } from '../util/collections';
import { MetricsReaderRBAC } from './access/metrics-reader-rbac';
import { MetricsAuth, SERVING_OPTIONS, settingsOnPods } from './endpoints/endpoint-options';
import { endpointAt } from './endpoints/listed-endpoint';
import { selectedPods } from './endpoints/selection';
import { endpointOf, externalEndpoint, type IMetricsTarget, type ServedEndpoint } from './endpoints/served-endpoint';
import { isReviewedHere, needsDedicatedToken } from './monitors/connection';
import {
  furtherMonitorId,
  furtherTarget,
  type Monitor,
  PodMonitor,
  type ScrapeEndpointOptions,
  ServiceMonitor,
  StackMonitor,
} from './monitors/monitor';
import { type MonitorProps, SCRAPE_OPTIONS } from './monitors/scrape-options';
import { misuse, show } from './props/checks';
import { type KindChoice, kindsFor, needCollectors } from './props/collectors';
import { DEFAULT_KEYS } from './props/defaults';
import { checkKeys, picked } from './props/option-keys';
import { checkScrapeProps, type ScrapeProps, ScrapeVia } from './scrape-props';
import { MetricsService } from './services/metrics-service';
import {
  type IMetricsService,
  type IMetricsServiceRef,
  LabelledServices,
  serviceOf,
} from './services/service-description';
import { type ScrapeAllOptions, unscrapedIn } from './workloads/metrics-survey';
import { MetricsTarget } from './workloads/metrics-target';
import { WORKLOAD_OPTIONS } from './workloads/workload-reading';

/**
 * Scrapes a target, by making the Service, monitors and RBAC that the target and its collectors need.
 *
 * It does not write a NetworkPolicy; use `MetricsNetworkPolicy` for that.
 */
export class Scrape extends Construct {
  /**
   * Scrapes each workload in `scope` that is known to serve metrics and has no scrape yet, and returns the new scrapes.
   *
   * A workload counts if a port of its pods or of a Service is named for metrics, if it runs a known program such as
   * node_exporter, or if it has `prometheus.io/*` annotations. These are left out:
   *
   * - a workload that merely has one port, or that is annotated `prometheus.io/scrape: "false"`;
   * - a port that needs credentials which this library did not set up, or that the pod's settings show not to work;
   * - a workload whose selector also matches pods that would need a different scrape.
   *
   * Call it last, after the workloads and their other scrapes are made. A hand-written monitor counts as a scrape. Each
   * call reads the whole app, so call it once on the app and not on each of many charts. It does not read network
   * policies.
   */
  static all(scope: Construct, options: ScrapeAllOptions = {}): Scrape[] {
    if (!Construct.isConstruct(scope))
      throw misuse('Scrape.all', `the scope is ${show(scope)}; pass a chart or an app`);
    checkKeys('Scrape.all', options, DEFAULT_KEYS);
    const timing = picked(options, ['interval', 'timeout']);
    return unscrapedIn(scope, options).map(({ scope: parent, id, endpoints: [first, ...others] }) => {
      const scrape = new Scrape(parent, id, { ...options, ...first });
      for (const endpoint of others) scrape.addEndpoint({ ...timing, ...endpoint });
      return scrape;
    });
  }

  /** The pods or addresses of the first endpoint. */
  readonly target: IMetricsTarget;
  /** The Service that is scraped. It is absent if the scrape uses no Service, or selects Services by their labels. */
  readonly service?: IMetricsService;
  /** The first of `monitors`. When the Prometheus operator scrapes pods, it is a `ServiceMonitor` or a `PodMonitor`. */
  readonly monitor: Monitor;
  /** The monitors: one for each kind that the collectors read, in the order of the collectors. */
  readonly monitors: Monitor[];
  /**
   * The ClusterRole that allows reading the first endpoint.
   *
   * It is absent if the endpoint does not have this cluster review tokens, or if `credentials` is a dedicated token
   * from your own `MetricsReaderRBAC`.
   */
  readonly reader?: MetricsReaderRBAC;

  constructor(scope: Construct, id: string, props: ScrapeProps) {
    super(scope, id);
    checkScrapeProps(this, props ?? {});
    const given = props?.service ?? this.selectedServices(props ?? {});
    const target = given?.target ?? props?.target ?? this.newTarget(props ?? {});
    this.target = target;
    const via = viaOf(endpointOf(this, target), props);
    const choices = kindsFor(this, needCollectors(this, props.collectors), via);
    // The reader is made before the monitors, since the operator rejects a monitor whose token is not filled in yet.
    const { reader, credentials } = this.addReader('Reader', target, props, choices, props.monitorMetadata?.namespace);
    if (reader) this.reader = reader;
    const ofPods = () => new MetricsService(this, 'Service', { target, metadata: props.serviceMetadata });
    const service = via === 'services' ? (given ?? ofPods()) : undefined;
    if (service && 'baseUrl' in service) this.service = service as IMetricsService;
    this.monitors = choices.map(({ kind, collectors }, i) => {
      // Annotations make no object, so where there is a monitor too, the metadata is for that monitor alone.
      const metadata = kind.storedIn === 'target' && choices.length > 1 ? undefined : props.monitorMetadata;
      const options = extended(picked(props, SCRAPE_OPTIONS), { collectors, credentials: credentials[i], metadata });
      return this.addMonitor(i ? furtherMonitorId(kind) : 'Monitor', kind, service, options);
    });
    this.monitor = this.monitors[0] as Monitor;
  }

  /**
   * Adds another port or path of the same pods to each monitor.
   *
   * A Service that this library made or adopted gets the port. With token auth, the endpoint gets its own
   * `MetricsReaderRBAC`. It throws for `addresses`.
   */
  addEndpoint(options: ScrapeEndpointOptions): void {
    const writers = this.monitors.map(({ _writer }) => _writer);
    const target = furtherTarget(this, writers.find(({ first }) => first.service) ?? this.monitor._writer, options);
    const endpoint = endpointOf(this, target);
    const firsts = writers.map(({ first }) => first);
    // An endpoint that is scraped a second time, such as with other params, has a reader already.
    const earlier = writers.map(({ connections }) => connections.find((one) => one.endpoint === endpoint));
    const keepsReader =
      earlier[0] && endpoint.auth === MetricsAuth.TOKEN && !options.readerMetadata && !options.readerSubjects;
    const { reader, credentials } = keepsReader
      ? { reader: undefined, credentials: earlier.map((one) => options.credentials ?? one?.credentials) }
      : this.addReader(`Reader${this.node.children.length}`, target, options, firsts, firsts[0]?.namespace);
    for (const [i, monitor] of this.monitors.entries()) {
      if (reader && credentials[i]?._spec.source === 'dedicatedToken') monitor.node.addDependency(reader);
      monitor._writer.add(endpoint, { ...options, credentials: credentials[i] });
    }
  }

  /**
   * Adds the role that lets an endpoint be read, if this cluster reviews its tokens, and chooses each monitor's token.
   *
   * `choices` has one entry for each monitor, and `namespace` is the monitors' namespace. Where a monitor gets no
   * credentials, its collectors send their own tokens if the endpoint asks for one.
   */
  private addReader(
    id: string,
    target: IMetricsTarget,
    { credentials, readerSubjects: subjects, readerMetadata: metadata }: ScrapeEndpointOptions,
    choices: readonly KindChoice[],
    namespace: string | undefined,
  ) {
    const endpoint = endpointOf(this, target);
    const source = credentials?._spec?.source ?? 'collectorToken';
    // A dedicated token comes from a reader that the caller made, which has the default name.
    const hasReader = source === 'dedicatedToken' && !subjects && !metadata;
    if (!isReviewedHere(endpoint) || hasReader) return { credentials: choices.map(() => credentials) };

    const isDedicated = (choice: KindChoice) => credentials === undefined && needsDedicatedToken(choice, endpoint);
    const withOwnTokens = source === 'collectorToken' ? choices.filter((one) => !isDedicated(one)) : [];
    const collectors = gather(withOwnTokens, (one) => one.collectors);
    const reader = new MetricsReaderRBAC(this, id, { target, subjects, metadata, collectors });
    const tokens = choices.map((one) => (isDedicated(one) ? reader.dedicatedToken({ namespace }) : credentials));
    return { reader, credentials: tokens };
  }

  private addMonitor(id: string, kind: ScrapeKind, service: IMetricsServiceRef | undefined, props: MonitorProps) {
    const { target } = this;
    if (kind === podMonitorKind) return new PodMonitor(this, id, extended(props, { target }));
    if (kind === serviceMonitorKind && service) return new ServiceMonitor(this, id, extended(props, { service }));
    const endpoint = endpointOf(this, target);
    return new StackMonitor(this, id, { kind, endpoint, service: service && serviceOf(this, service), props });
  }

  private selectedServices(props: ScrapeProps): IMetricsServiceRef | undefined {
    if (props.services == null) return undefined;
    const pods = selectedPods(this, 'services', props.services, props.monitorMetadata?.namespace);
    return new LabelledServices(this, 'Services', picked(props, SERVING_OPTIONS), () => pods);
  }

  private newTarget(props: ScrapeProps): IMetricsTarget {
    const { workload, pods, addresses, monitorMetadata } = props;
    if (workload) {
      return MetricsTarget.fromWorkload(this, 'Target', extended(picked(props, WORKLOAD_OPTIONS), { workload }));
    }
    const home = monitorMetadata?.namespace;
    // Default names come from the path of this construct, so the addresses and pods are given `this` as their scope.
    return MetricsTarget._create(this, 'Target', (target) => {
      if (addresses != null) return endpointAt(this, addresses, props, home);
      if (pods == null) {
        throw misuse(
          this,
          'there is nothing to scrape; pass a workload, pods, services, addresses, a target or a service',
        );
      }
      const selected = selectedPods(this, 'pods', pods, home);
      return externalEndpoint(target, settingsOnPods(this, props, 'metrics'), selected, props);
    });
  }
}

function viaOf(endpoint: ServedEndpoint, { pods, via = pods && ScrapeVia.POD }: ScrapeProps): ScrapeKind['via'] {
  if (endpoint.pods.listed) return 'addresses';
  return via === ScrapeVia.POD ? 'pods' : 'services';
}
