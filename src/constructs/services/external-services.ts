/** Describes Services that someone else deploys, by their name or by their labels alone. */

import { Construct } from 'constructs';
import { defaultServiceName } from '../endpoints/certificate';
import { type MetricsAuth, settingsBehindService } from '../endpoints/endpoint-options';
import { podsNamedBy } from '../endpoints/endpoint-pods';
import type { MetricsTls } from '../endpoints/metrics-tls';
import { externalEndpoint, type IMetricsTarget } from '../endpoints/served-endpoint';
import { checkLabels, misuse } from '../props/checks';
import { checkKeys } from '../props/option-keys';
import { MetricsTarget } from '../workloads/metrics-target';
import {
  externalService,
  type IMetricsServiceRef,
  type MetricsServiceOptions,
  type ServiceDescription,
} from './service-description';

/** A Service that someone else deploys, beside its pods. */
export interface MetricsServiceAttributes extends MetricsServiceOptions {
  /** The Service's name. */
  readonly name: string;
  /** Labels that it has. A monitor selects by them, and then drops any other Service that shares them. */
  readonly labels: Record<string, string>;
  /** The pods that it selects. */
  readonly target: IMetricsTarget;
}

export function describeNamedService(where: Construct, attributes: MetricsServiceAttributes): ServiceDescription {
  checkKeys(where, attributes, ['name', 'labels', 'target', 'port', 'portName']);
  const service = externalService(where, attributes?.target, attributes, { ...attributes?.labels });
  checkLabels(where, 'label', attributes.labels);
  if (Object.keys(service.labels).length) return service;
  throw misuse(where, 'labels is empty; pass the labels that the Service has');
}

/** Properties for `MetricsService.fromLabels`. */
export interface LabelledServicesProps {
  /** Labels that the Services have. Every Service with them and with the port is scraped. */
  readonly labels: Record<string, string>;
  /** The name of the Services' port. */
  readonly portName: string;

  /**
   * The Services' namespace.
   *
   * @default - the chart's
   */
  readonly namespace?: string;

  /**
   * The stem of derived names.
   *
   * @default - the label `app.kubernetes.io/name`, or else all the labels' values
   */
  readonly name?: string;

  /**
   * The URL path.
   *
   * @default '/metrics'
   */
  readonly path?: string;

  /**
   * Whether the pods serve HTTPS.
   *
   * @default - true with `tls`, with token auth, or for a port named `https`
   */
  readonly secure?: boolean;

  /**
   * Whether the pods have Kubernetes review a token.
   *
   * @default MetricsAuth.NONE
   */
  readonly auth?: MetricsAuth;

  /**
   * Where their certificate comes from. Verified TLS needs a `serverName`.
   *
   * @default MetricsTls.unverified()
   */
  readonly tls?: MetricsTls;
}

/** Services that are known by their labels alone. */
export class LabelledServices extends Construct implements IMetricsServiceRef {
  readonly name: string;
  readonly target: IMetricsTarget;
  readonly portName: string;
  readonly _description: ServiceDescription;

  constructor(scope: Construct, id: string, props: LabelledServicesProps) {
    super(scope, id);
    checkKeys(this, props, ['labels', 'portName', 'namespace', 'name', 'path', 'secure', 'auth', 'tls']);
    checkLabels(this, 'label', props?.labels);
    const labels = { ...props?.labels };
    if (!Object.keys(labels).length) {
      throw misuse(this, 'labels is empty, which selects every Service; pass the labels that these have');
    }
    const pods = podsNamedBy(this, labels, props);
    const settings = settingsBehindService(this, props, true);
    this.target = MetricsTarget._create(this, 'Target', (target) => externalEndpoint(target, settings, pods, props));
    this.name = defaultServiceName(pods.name);
    this.portName = props.portName;
    this._description = { ...externalService(this, this.target, this, labels), isNameUnknown: true };
  }
}
