/** What is known of the pods that serve an endpoint. */

import { Chart, Names } from 'cdk8s';
import type { Construct } from 'constructs';
import type { LabelSelector, Labels } from '../../kube/core-shapes';
import { DNS_LABEL, DNS_SUBDOMAIN } from '../../kube/names';
import type { ServedStatement } from '../../programs/statements';
import type { JobEndpoint, Selected } from '../../prometheus/job';
import type { AppObject } from '../objects/app-object';
import { checkLabels, checkName, misuse } from '../props/checks';

/** The pods that serve an endpoint, and how other objects find it on them. */
export interface EndpointPods {
  /** The stem of every derived name. */
  readonly name: string;
  readonly namespace?: string;
  /** The labels that select the pods. There are none where only the labels of their Services are known. */
  readonly podLabels: Record<string, string>;
  /** The value of one of the pods' labels, if it is known. */
  labelOf(key: string): string | undefined;
  /** Whether someone else deploys the pods. */
  readonly isExternal?: boolean;
  /** Set where the user gave a selector of the pods or of their Services. `podLabels` may then say less than that. */
  readonly selection?: Selection;
  /** Set where only addresses are known, and no pods. */
  readonly listed?: ListedTargets;
  /** Why the check cannot follow a scrape of these targets to its end. If it is set, a monitor accepts `unknown`. */
  readonly whyUnknown?: string;
  /** The workload that makes the pods, if it is in the app. */
  readonly workload?: AppObject;
  /** Set if the workload has no annotation that describes the endpoint, so that each monitor must describe it. */
  readonly unstated?: Pick<ServedStatement, 'container' | 'guessed'>;
  /** Set if the workload has no namespace of its own, and the user said that it will be applied to `namespace`. */
  readonly isUnplaced?: boolean;
  /** How other objects refer to the container port. */
  readonly targetPort: string | number;
  /** Set where a Service must give the port's number, whatever `targetPort` is. */
  readonly isInNativeSidecar?: boolean;
  /** Set where no container declares the port, so that only a Service can lead to it. */
  readonly isUndeclared?: boolean;
  /** Set where someone else's port is known by its name alone, and `port` is only the default. */
  readonly isPortUnknown?: boolean;
  /** The port that an adopted workload served metrics on before. */
  readonly formerPort?: number;
  /** Whether the pods have tokens reviewed by another API server than the cluster's. */
  readonly reviewsElsewhere?: boolean;
  readonly certMountPath?: string;
}

interface Selection {
  readonly via: Selected;
  readonly selector: LabelSelector;
  /** Set for more than one namespace. The pods' `namespace` is then only the monitor's. */
  readonly namespaces?: 'all' | string[];
}

export interface ListedTargets extends Pick<JobEndpoint, 'targetGroups' | 'prober' | 'module'> {
  /** Whether the user asked for HTTPS that is not verified. */
  readonly isUnverified: boolean;
}

export type WorkloadPods = EndpointPods & { readonly workload: AppObject };
export type ExternalPods = Pick<
  EndpointPods,
  'name' | 'namespace' | 'podLabels' | 'selection' | 'listed' | 'whyUnknown'
>;
type GivenNames = { readonly name?: string; readonly namespace?: string };

/** Pods that are known by their own labels. */
export function labelledPods(where: Construct, podLabels: Labels, given: GivenNames): ExternalPods {
  if (!Object.keys(podLabels ?? {}).length) {
    throw misuse(where, 'podLabels is empty, which selects every pod; pass the labels of the pods to scrape');
  }
  checkLabels(where, 'podLabels', podLabels);
  return { ...podsNamedBy(where, podLabels, given), podLabels };
}

/**
 * Someone else's pods. Unless a name is given, they are named after `labels`, which are theirs or their Services'. With
 * no labels, they are named after the construct's path.
 */
export function podsNamedBy(where: Construct, labels: Labels, given: GivenNames): ExternalPods {
  const { namespace = Chart.of(where).namespace } = given;
  if (namespace !== undefined) checkName(where, 'namespace', namespace, DNS_LABEL);
  if (given.name !== undefined) checkName(where, 'name', given.name, DNS_SUBDOMAIN);
  const keys = Object.keys(labels).sort();
  const ofLabels = labels['app.kubernetes.io/name'] || keys.map((key) => labels[key]).join('-');
  const name = given.name ?? (keys.length ? ofLabels : Names.toDnsLabel(where));
  return { name, namespace, podLabels: {} };
}
