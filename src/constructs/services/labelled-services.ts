import { Construct } from 'constructs';
import { own } from '../../util/collections';
import { defaultServiceName } from '../endpoints/certificate';
import type { ServingOptions } from '../endpoints/endpoint-options';
import { settingsBehindService } from '../endpoints/endpoint-settings';
import { endpointOf, externalEndpoint, externalIdentity, type IMetricsTarget } from '../endpoints/served-endpoint';
import { checkLabels } from '../props/checks';
import { misuse } from '../props/misuse';
import { checkKeys } from '../props/option-keys';
import { MetricsTarget } from '../workloads/metrics-target';
import { describeService, type IMetricsService, type ServiceDescription } from './service-description';

/** Properties for `MetricsService.fromLabels`. */
export interface LabelledServicesProps extends ServingOptions {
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
}

/** Services that are known by their labels alone. */
export class LabelledServices extends Construct implements IMetricsService {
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
    const { portName } = props;
    const { name, namespace } = externalIdentity(this, labels, props);
    const settings = settingsBehindService(this, props, true);
    const pods = { name, namespace, podLabels: {}, policedPorts: new Set<number>() };
    this.target = MetricsTarget._create(this, 'Target', (one) => externalEndpoint(one, settings, pods, { portName }));
    this.name = defaultServiceName(name);
    this.portName = portName;
    this._description = describeService(this, endpointOf(this, this.target), {
      name: this.name,
      labels,
      labelOf: (key) => own(labels, key),
      isExisting: true,
      isExternal: true,
      isNameUnknown: true,
    });
  }

  get port(): number {
    throw this.unknown('port number');
  }

  get baseUrl(): string {
    throw this.unknown('URL');
  }

  get metricsUrl(): string {
    return this.baseUrl;
  }

  private unknown(what: string): Error {
    return misuse(this, `labels do not give a Service's ${what}; describe it with MetricsService.fromAttributes`);
  }
}
