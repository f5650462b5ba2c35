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
  /** Set where another program, as this account, finds its targets and reads its Secrets. */
  readonly helperAccount?: Account;
  /** The kinds of job that it reads, by id, and which objects of each. The constructs prefer the earlier ones. */
  readonly reads: Readonly<Record<string, ObjectSelection>>;
  /** Which PrometheusRules it reads, if any. */
  readonly readsRules?: ObjectSelection;
  /** Which further ones another program of its stack evaluates on its series. */
  readonly rulerReads?: ObjectSelection;
  /**
   * The kinds that those two select, by id. The constructs prefer the earlier ones.
   *
   * @default - PrometheusRule
   */
  readonly ruleKinds?: readonly string[];
  /** For a stack that takes no rules from objects: where they go instead, as advice. */
  readonly rulesElsewhere?: string;
  /** The labels that the constructs put on monitors and rules, so that it selects them. */
  readonly monitorLabels?: Labels;
  readonly ruleLabels?: Labels;
  readonly settings: ScrapeSettings;
  readonly rights: CollectorRights;
  /** Absent where an operator reads a job's Secrets for it, and has the right to. */
  readonly secrets?: SecretAccess;
  /** The same for its ConfigMaps, which hold CAs. */
  readonly configMaps?: SecretAccess;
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

/** How a collector gets at the Secrets or ConfigMaps that a job names. */
export interface SecretAccess {
  /** What it must be allowed on them. */
  readonly verbs: readonly string[];
  /** Whether it asks for every Secret of the namespace, so that a grant by name is not enough. */
  readonly readsAll?: boolean;
  /** Whether its installation may be taken to grant that. */
  readonly isGranted?: boolean;
  /** What an admin must also have done for a namespace. */
  assumption?(namespace: string): string;
  /** Set where it reads a Secret once, unless that is in one of `watched`. `fix` says how to add a namespace to them. */
  readonly caching?: { readonly watched: readonly string[]; readonly isSure: boolean; fix(namespace: string): string };
  /** Set where the constructs may write no monitor that names a Secret, until the user takes the way out. */
  readonly obstacle?: { readonly text: string; readonly wayOut: string; readonly sparesCertificates?: boolean };
  /** Set where secret values may be blanked on their way to the scraper. */
  readonly masking?: { readonly isSure: boolean; readonly text: string; readonly fix: string };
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

export const EVERY_OBJECT: ObjectSelection = {
  objects: {},
  namespaces: {},
  fields: { objects: 'selector', namespaces: 'namespace selector' },
};

/** What most installations grant. */
export const CLUSTER_RIGHTS: CollectorRights = { discovers: true, listsNodes: true, paths: ['/metrics'] };

/** How a target allocator reads a ConfigMap. prometheus-operator/prometheus-operator, pkg/assets/store.go. */
export const GETS_BY_NAME: SecretAccess = { verbs: ['get'] };

export const NO_RIGHTS: CollectorRights = { discovers: [], paths: [] };

/** Whether the collector's own installation lets it list targets in a namespace, or with none, in all. */
export function discoversIn({ discovers }: CollectorRights, namespace: string | undefined): boolean {
  return discovers === true || (namespace !== undefined && discovers.includes(namespace));
}

/** The account that lists its targets and reads its Secrets. */
export function apiAccountOf({ account, helperAccount }: CollectorProfile): Account {
  return helperAccount ?? account;
}

export function ruleKindsOf({ ruleKinds = ['PrometheusRule'] }: CollectorProfile): readonly string[] {
  return ruleKinds;
}
