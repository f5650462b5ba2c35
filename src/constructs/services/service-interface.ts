import type { IConstruct } from 'constructs';
import type { IMetricsTarget } from '../endpoints/metrics-endpoint';

/** A Service that leads to a metrics endpoint. */
export interface IMetricsService extends IConstruct {
  /** The Service's name. With `fromLabels` that is unknown, and this is the name that its monitor gets. */
  readonly name: string;
  /** The pods behind it. */
  readonly target: IMetricsTarget;
  /** The Service port that leads to the endpoint. */
  readonly port: number;
  /** That port's name. */
  readonly portName: string;
  /** Such as `https://name.namespace.svc:8443`. The port is left out where it is the scheme's own. */
  readonly baseUrl: string;
  /** `baseUrl` with the metrics path. */
  readonly metricsUrl: string;
}

/** Options for a metrics Service. */
export interface MetricsServiceOptions {
  /**
   * The Service port.
   *
   * @default - the container port; an adopted Service keeps its own
   */
  readonly port?: number;

  /**
   * The Service port's name.
   *
   * @default - the container port's; an adopted Service keeps its own
   */
  readonly portName?: string;
}
