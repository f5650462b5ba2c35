import type { IConstruct } from 'constructs';
import type { MetricsAuth } from './metrics-options';

/** A metrics endpoint with every default filled in. All other objects are derived from it. */
export interface MetricsEndpoint {
  /** The namespace of the pods, if it is known. */
  readonly namespace?: string;
  /** Labels that select the pods. */
  readonly podLabels: Record<string, string>;
  /** The container port. */
  readonly port: number;
  /** The container port's name. */
  readonly portName: string;
  /** The URL path. */
  readonly path: string;
  /** Whether it serves HTTPS. */
  readonly secure: boolean;
  /** What it asks of a scrape. */
  readonly auth: MetricsAuth;
  /** The directory in which the pods have `tls.crt` and `tls.key`, if this library mounts them. */
  readonly certMountPath?: string;
}

/** Pods that serve metrics: a `ControllerDeployment` or a `MetricsTarget`. */
export interface IMetricsTarget extends IConstruct {
  /** Where and how they serve them. */
  readonly metrics: MetricsEndpoint;
}
