/** Finds the scrape jobs that are written in a collector's own configuration. No text of theirs reaches a message. */

import type { Entry } from '../../cluster/entry';
import { prometheusChart } from '../../collectors/stacks/prometheus-chart';
import { gather } from '../../util/collections';
import { sameNamespace } from '../../util/maybe';
import { valueAt } from '../../util/path';
import { quoted } from '../../util/shell-word';
import type { ClusterIndex } from '../scrape/cluster-index';

export const SEE_TARGETS = "check them on the collector's own targets page";

const JOB_NAME = /\bjob_name["']? ?: *["']?([\w./-]*)/g;
const JOB_LIST = /(scrape|static|_sd)_configs["']? ?:/;
/** Promtail has scrape_configs too, which read logs. */
const READS_LOGS = /\b(__path__|pipeline_stages|positions ?:|loki\/api)/;
const WRITES_METRICS = /\b(remote_write|metrics_path|scrape_interval)\b/;
/** The scrapers of Alloy, Telegraf, Vector and Fluent Bit, and Datadog's checks. */
const OTHER_SCRAPER =
  /\bprometheus\.scrape +"|\[\[inputs\.prometheus]]|\bprometheus_scrape["']?$|\bopenmetrics_endpoint:/m;

/** The jobs that the prometheus chart has by default, which its preset models. */
const OF_CHART =
  /^(prometheus(-pushgateway)?|kubernetes-(api-?servers|nodes(-cadvisor)?|services|(pods|service-endpoints)(-slow)?))$/;

/** The collectors, ConfigMaps and Secrets that hold jobs, each with why it is not followed. */
export function scrapeConfigsIn(index: ClusterIndex): [Entry, string][] {
  const { cluster, collectors } = index;
  const named = new Set<string>();
  const ofCollectors = gather(collectors.installed, ({ entry }): [Entry, string][] | undefined => {
    const fieldAt = (...path: string[]) => valueAt(entry?.body, ['spec', ...path]);
    const config = fieldAt('config') ?? '';
    const fields = ['additionalScrapeConfigs', 'inlineScrapeConfig'].filter((field) => fieldAt(field));
    if (holdsJobs(typeof config === 'string' ? config : JSON.stringify(config))) fields.push('config');
    named.add(`Secret ${entry?.namespace} ${fieldAt('additionalScrapeConfigs', 'name')}`);
    const holders = fields.map((field) => `spec.${field}`).join(' and ');
    return entry && holders ? [[entry, `the scrape jobs of ${holders} are not read; ${SEE_TARGETS}`]] : undefined;
  });
  // An operator writes what a collector's object and its monitors ask for into a store that the object owns.
  const isGenerated = ({ metadata }: Entry) =>
    metadata.ownerReferences?.some(({ kind }) => /^(OpenTelemetryCollector|TargetAllocator)$/.test(kind ?? ''));
  const stores = cluster
    .all('ConfigMap', 'Secret')
    .filter((one) => !isGenerated(one) && !named.has(`${one.kind} ${one.namespace} ${one.name}`));
  return [...ofCollectors, ...gather(stores, (entry) => inStore(index, entry))];
}

function inStore({ stores, collectors }: ClusterIndex, entry: Entry): [Entry, string][] | undefined {
  const { kind, namespace, name, labels } = entry;
  const store = stores.get(kind === 'Secret' ? kind : 'ConfigMap', namespace, name);
  const key = store?.keys.find((one) => holdsJobs(store.text(one) ?? ''));
  if (!key) return undefined;
  const jobs = [...withoutComments(store?.text(key) ?? '').matchAll(JOB_NAME)].map(([, job = '']) => job);
  const release = labels['app.kubernetes.io/instance'] ?? labels.release;
  const chart = prometheusChart.build({ release, namespace });
  const isFollowed = collectors.everyone.some(
    (one) => one.kind === chart.kind && one.name === name && sameNamespace(one.account.namespace, namespace) !== false,
  );
  if (isFollowed && jobs.every((job) => OF_CHART.test(job))) return undefined;
  const fitsPreset =
    chart.name === name && jobs.includes('kubernetes-pods') && jobs.includes('kubernetes-service-endpoints');
  const preset = quoted(`${prometheusChart.name}:release=${release},namespace=${namespace || 'NAMESPACE'}`);
  const wayIn =
    fitsPreset && !isFollowed
      ? `to follow the jobs for prometheus.io annotations, pass --collector ${preset}`
      : SEE_TARGETS;
  return [[entry, `the scrape jobs in its key ${key} are not read; ${wayIn}`]];
}

export function holdsJobs(given: string): boolean {
  if (!/job_name|prometheus|openmetrics/.test(given)) return false;
  const text = withoutComments(given);
  if (OTHER_SCRAPER.test(text)) return true;
  return text.search(JOB_NAME) >= 0 && JOB_LIST.test(text) && (!READS_LOGS.test(text) || WRITES_METRICS.test(text));
}

function withoutComments(text: string): string {
  return text.replace(/^[ \t]*(#|\/\/).*/gm, '');
}
