/** The rules that decide no hop, and the form of the checks that raise them. */

import type { Followed } from '../hops/follow';
import { rulesOf, type Warning } from '../results/outcome';

export const RULES = rulesOf(undefined, {
  'namespace-overwritten': "The series' own `namespace` label is replaced by the target's or the monitor's.",
  'tenant-token': "A token that reads the whole endpoint sits in a tenant's namespace.",
  'token-exposed':
    "A scrape sends the collector's own token over plain HTTP, or to unverified servers in other namespaces.",
  'no-series-kept': 'Metric relabeling drops every series, so the target is up and nothing is stored.',
  'pods-left-out':
    'Relabeling keeps only some of the pods that serve the metrics, and no other monitor reaches the rest.',
  'label-not-found':
    'A `jobLabel` names no label of the Services or pods, `targetLabels` and `podTargetLabels` are mixed up, or `targetLabels` names a label that a Service of the constructs lacks.',
  'duplicate-scrape':
    'One collector stores the same series twice: through two monitors, endpoints or Services, or once for each container. Each monitor gets one finding at most.',
  'traffic-cut-off':
    'The only NetworkPolicies on some pods are for their metrics, and so close a webhook, a Service or an Ingress.',
  'webhook-certificate-missing':
    'Nothing mounts a certificate for the webhook of Kueue, which does not start without one.',
  'unscraped-workload': 'A workload is told to serve metrics, and no monitor reaches it.',
  'annotations-not-read':
    'Only `prometheus.io` annotations ask for a scrape, and the known collectors ignore them, or they are misplaced or misspelt.',
  'rule-not-selected':
    'No known collector reads or selects an object of rules, or it was written for one that evaluates none, so its alerts never fire.',
  'job-mismatch':
    'A rule or dashboard asks for a `job` that no scrape in the input gives, and that is a near miss of one that some scrape does.',
  'series-dropped': 'A rule or dashboard asks for a series that the metric relabeling of its monitor drops.',
  'dashboard-not-loaded':
    'No known Grafana finds a dashboard, its file is not one that Grafana reads, or another dashboard has its file name or its uid.',
  'invalid-annotation': 'An annotation of this tool cannot be read, and is ignored.',
  'conflicting-objects': 'An object is given twice with different contents. The last one counts, as it does on apply.',
  'ambiguous-field':
    'A YAML merge key gives kubectl and Kustomize different objects. The scrapes that may depend on it are `unknown`.',
  'collector-disagrees':
    'In a live cluster, the collector scrapes another URL than the objects ask for, or leaves out pods that they select. It is an error where that URL fails.',
  'no-monitors': 'The input has no monitor endpoint, or none reaches what was asked about, so nothing was checked.',
  'unused-suppression': 'A suppression in the config file matches no finding.',
  'unused-dialect': 'A dialect in the config file is for a workload or container that the input lacks.',
});

/** Looks through one input for a problem that decides no hop. */
export interface WarningCheck {
  /** Sees each scrape, at its position in the report. The warnings that it returns belong to that scrape. */
  ofScrape?(followed: Followed, position: number): Warning[] | undefined;
  /** Called once all the scrapes have been seen. */
  atEnd?(): Warning[];
}
