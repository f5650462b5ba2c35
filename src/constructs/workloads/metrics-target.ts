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

/** Describes pods that someone else deploys. */
export interface MetricsTargetAttributes {
  /** Labels that select the pods. */
  readonly podLabels: Record<string, string>;

  /**
   * The pods' namespace.
   *
   * @default - the chart's namespace
   */
  readonly namespace?: string;

  /**
   * The start of the names of the objects that are made for these pods, such as `<name>-metrics`.
   *
   * @default - the value of the label `app.kubernetes.io/name`, or else the values of all the labels, joined by `-`
   */
  readonly name?: string;

  /**
   * The endpoint that the pods already serve. With `port` and no `portName`, objects refer to the port by its number.
   *
   * The defaults are a controller's, so pass `flags: MetricsFlags.none()` for plain HTTP. With token auth, a monitor of
   * these pods needs `credentials`.
   *
   * @default - HTTPS with a token on the port named `metrics`
   */
  readonly metrics?: MetricsOptions;
}

/** A metrics endpoint on pods that are not those of a `ControllerDeployment`. */
export class MetricsTarget extends Construct implements IMetricsTarget {
  /**
   * Changes a workload of the app, so that it serves the endpoint in `metrics`.
   *
   * It replaces the metrics flags in `args` or `command`, names the port, and mounts any token and certificate that the
   * program needs. The selector, the pods' labels and their ServiceAccount never change. It throws for a container that
   * runs a shell script.
   *
   * The workload is read immediately, so add its containers, ConfigMaps and Services first. The changes are written
   * after your own patches. Errors in the workload's existing monitors then fail synthesis too.
   */
  static adopt(scope: Construct, id: string, props: AdoptTargetProps): MetricsTarget {
    return new MetricsTarget(scope, id, (target) => adoptWorkload(target, props));
  }

  /**
   * Describes an endpoint that a workload of the app already serves, by default over plain HTTP.
   *
   * It finds the port, path and scheme from the pod's image, flags, variables, probes and config files, and does not
   * change the workload. If a `ControllerDeployment` or `adopt` has set up a port, that port is the default.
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
