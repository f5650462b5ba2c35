/** The rules that belong to no hop, and the interface of the checks that raise them. */

import type { Followed } from '../hops/follow';
import { rulesOf, type Warning } from '../results/outcome';

export const RULES = rulesOf(undefined, {
  'namespace-overwritten':
    "The program's series have a `namespace` label of their own, and the collector replaces it with the namespace of the target or the monitor.",
  'tenant-token':
    "A monitor keeps only one tenant's series, but a token in that tenant's namespace can read the series of every tenant.",
  'token-exposed':
    "A scrape sends the collector's own ServiceAccount token over plain HTTP, or to servers in other namespaces whose certificates it does not verify.",
  'no-series-kept': 'Metric relabeling drops every series, so the target is up but nothing is stored.',
  'pods-left-out':
    'Relabeling keeps only some of the pods that serve the metrics, and no other monitor scrapes the rest.',
  'label-not-found':
    '`jobLabel` names a label that the Services or pods do not have, or `targetLabels` and `podTargetLabels` are mixed up. For a Service that the constructs wrote, any missing label in `targetLabels` is reported.',
  'duplicate-scrape':
    'A collector stores the same series twice, because it reaches the same pods through two monitors, endpoints or Services, or once for each container. Each monitor gets at most one finding.',
  'traffic-cut-off':
    'The only NetworkPolicies that select some pods allow nothing but scrapes, so they block the traffic of a webhook, a Service or an Ingress.',
  'webhook-certificate-missing': "No certificate is mounted for Kueue's webhook, and Kueue does not start without one.",
  'unscraped-workload': 'A workload is configured to serve metrics, and no monitor scrapes it.',
  'annotations-not-read':
    'A workload or Service relies on `prometheus.io` annotations to be scraped, but no known collector reads them, or they are misplaced or misspelt.',
  'rule-not-selected':
    'The alerts of a PrometheusRule, VMRule or Rules object never fire, because no known collector selects it, or because it was written for a collector that evaluates no rules.',
  'job-mismatch':
    'A rule or dashboard queries a `job` that no scrape in the input has, and the name looks like a mistake for the job of one of those scrapes.',
  'series-dropped': "A rule or dashboard queries a series that the monitor's metric relabeling drops.",
  'dashboard-not-loaded':
    'Grafana does not load a dashboard, because no known Grafana selects it, its file is not one that Grafana reads, or another dashboard has the same file name or `uid`.',
  'invalid-annotation': 'A `cdk8s-scrape` annotation is invalid, so the checker ignores it.',
  'conflicting-objects':
    'The input has the same object twice, with different contents. The checker uses the last one, as `kubectl apply` does.',
  'ambiguous-field':
    'A field comes before a YAML merge key (`<<`) that sets it too, so kubectl and Kustomize read different values. Scrapes that may depend on the field are `unknown`.',
  'collector-disagrees':
    'In a live cluster, the collector scrapes a different URL from the one that the objects ask for, or leaves out pods that they select. This is an error if the scrape of that URL fails.',
  'no-monitors':
    'Nothing was checked, because the input has no monitor with an endpoint, or because no scrape involves the objects that you asked about.',
  'unused-suppression': 'An entry under `suppress` in the config file matches no finding.',
  'unused-dialect':
    'An entry under `dialects` in the config file names a workload or container that is not in the input.',
});

/** Looks through one input for a problem that belongs to no hop. */
export interface WarningCheck {
  /** Sees each scrape, at its position in the report. The warnings that it returns belong to that scrape. */
  ofScrape?(followed: Followed, position: number): Warning[] | undefined;
  /** Called once all the scrapes have been seen. */
  atEnd?(): Warning[];
}
