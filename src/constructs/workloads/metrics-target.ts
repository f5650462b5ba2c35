import { Construct } from 'constructs';
import { type MetricsOptions, resolveSettings } from '../endpoints/endpoint-options';
import { labelledPods } from '../endpoints/endpoint-pods';
import {
  externalEndpoint,
  type IMetricsTarget,
  type MetricsEndpoint,
  type ServedEndpoint,
} from '../endpoints/served-endpoint';
import { checkKeys } from '../props/option-keys';
import { type AdoptTargetProps, adoptWorkload } from './workload-adoption';
import { describeWorkload, type WorkloadTargetProps } from './workload-reading';

/** Pods that someone else deploys. */
export interface MetricsTargetAttributes {
  /** Labels that select the pods. */
  readonly podLabels: Record<string, string>;

  /**
   * Their namespace.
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
   * The endpoint that they already serve. Given `port` and no `portName`, the port is referred to by number.
   *
   * @default - HTTPS with a token on the port named `metrics`
   */
  readonly metrics?: MetricsOptions;
}

/** A metrics endpoint on pods that no `ControllerDeployment` describes. */
export class MetricsTarget extends Construct implements IMetricsTarget {
  /**
   * Sets up the endpoint on an existing workload.
   *
   * Replaces flags that are already there, names the port, and mounts the token where the dialect needs one. The
   * selector, the pods' labels and their ServiceAccount stay as they are.
   */
  static adopt(scope: Construct, id: string, props: AdoptTargetProps): MetricsTarget {
    return new MetricsTarget(scope, id, (target) => adoptWorkload(target, props));
  }

  /**
   * Describes an endpoint that a workload of the app already serves, by default over plain HTTP.
   *
   * It finds the container and the port, and changes nothing in the workload.
   */
  static fromWorkload(scope: Construct, id: string, props: WorkloadTargetProps): MetricsTarget {
    return new MetricsTarget(scope, id, (target) => describeWorkload(target, props));
  }

  /** Describes pods that someone else deploys, and leaves them untouched. */
  static fromAttributes(scope: Construct, id: string, attributes: MetricsTargetAttributes): MetricsTarget {
    return new MetricsTarget(scope, id, (target) => {
      checkKeys(target, attributes, ['podLabels', 'namespace', 'name', 'metrics']);
      const pods = labelledPods(target, attributes?.podLabels, attributes);
      const metrics = attributes.metrics ?? {};
      return externalEndpoint(target, resolveSettings(target, metrics), pods, metrics);
    });
  }

  /** @internal */
  static _create(scope: Construct, id: string, describe: (target: Construct) => ServedEndpoint): MetricsTarget {
    return new MetricsTarget(scope, id, describe);
  }

  /** Where and how the pods serve their metrics. */
  readonly metrics: MetricsEndpoint;

  private constructor(scope: Construct, id: string, describe: (target: Construct) => ServedEndpoint) {
    super(scope, id);
    this.metrics = describe(this);
  }
}
