/** What a collector is, reads and may do. The constructs write from these facts, and the checker reads with them. */

import type { LabelSelector, Labels } from '../kube/core-shapes';
import type { Account } from '../kube/rbac';
import type { ScrapeSettings } from './settings';

export interface CollectorProfile {
  /** How reports name it. */
  readonly id: string;
  readonly kind: string;
  readonly name: string;
  /** Its pods run as this account, in the account's namespace. */
  readonly account: Account;
  /** The kinds of job that it reads, by id, and which objects of each. */
  readonly reads: Readonly<Record<string, ObjectSelection>>;
  /** Which PrometheusRules it reads, if any. */
  readonly readsRules?: ObjectSelection;
  /** Which further ones another program of its stack evaluates on its series. */
  readonly rulerReads?: ObjectSelection;
  /** The labels that the constructs put on monitors and rules, so that it selects them. */
  readonly monitorLabels?: Labels;
  readonly ruleLabels?: Labels;
  readonly settings: ScrapeSettings;
  readonly rights: CollectorRights;
  readonly pods: CollectorPods;
  /** Whether the Prometheus operator writes its one configuration, so that a bad job can stop all the others. */
  readonly isOperated?: boolean;
  /** Whether the user described it, so that it stands for no known stack. */
  readonly isCustom?: boolean;
}

export interface ObjectSelection {
  /** With none, it selects nothing. */
  readonly objects?: LabelSelector;
  /** With none, it looks in its own namespace. */
  readonly namespaces?: LabelSelector;
  /** What its own settings call the two. */
  readonly fields: { readonly objects: string; readonly namespaces: string };
}

/** What its own installation grants it. */
export interface CollectorRights {
  /** Where it may list targets: everywhere, or in these namespaces. */
  readonly discovers: true | readonly string[];
  /** Whether that right covers EndpointSlices and not Endpoints. */
  readonly lacksEndpoints?: boolean;
  readonly listsNodes?: boolean;
  /** The URL paths that it may get. */
  readonly paths: readonly string[];
}

export interface CollectorPods {
  /** The labels by which a NetworkPolicy of ours admits them. */
  readonly labels: Labels;
  /** Further labels of the pods and of their namespace, by which others' policies may select them. */
  readonly otherLabels?: Labels;
  readonly namespaceLabels?: Labels;
  readonly annotations?: Labels;
  readonly hostNetwork?: boolean;
  /** Files that they hold, with the OpenShift service CA in them. */
  readonly serviceCaFiles?: readonly string[];
}

export const NO_RIGHTS: CollectorRights = { discovers: [], paths: [] };

/** Whether the collector's own installation lets it list targets in a namespace, or with none, in all. */
export function discoversIn({ discovers }: CollectorRights, namespace: string | undefined): boolean {
  return discovers === true || (namespace !== undefined && discovers.includes(namespace));
}
