import { expect } from 'vitest';
import { until } from './until';

function workloadOf({ metadata: { namespace, ownerReferences, labels } }) {
  const [{ kind, name }] = ownerReferences;
  if (kind !== 'ReplicaSet') return `${kind}/${namespace}/${name}`;
  return `Deployment/${namespace}/${name.slice(0, -labels['pod-template-hash'].length - 1)}`;
}

/** A job is named after its monitor's endpoint, unless it is one for all annotations. */
function askerOf(job, { namespace, service }, workload, { kinds = {} }) {
  const [, prefix, name, endpoint] = /^(\w+)\/(.*)\/(\d+)$/.exec(job) ?? [];
  if (name) {
    const kind = kinds[job] ?? prefix[0].toUpperCase() + prefix.slice(1);
    return { monitor: `${kind}/${name}`, endpoint: Number(endpoint) };
  }
  return { monitor: service ? `Service/${namespace}/${service}` : workload, endpoint: 0 };
}

/** Every target of every Prometheus, in the terms of the checker's report. */
export async function observe(cluster) {
  const pods = await cluster.api.list('pods');
  const targets = [];
  for (const [collector, config] of Object.entries(cluster.configs)) {
    const { activeTargets } = await cluster.prometheus(collector).targets();
    for (const { discoveredLabels, scrapeUrl, labels, health, lastScrape, lastError } of activeTargets) {
      const [, scheme, address, port, path] = /^(\w+):\/\/(.*?):(\d+)([^?]*)/.exec(scrapeUrl);
      const pod = pods.find(({ status }) => status.podIP === address);
      const workload = pod ? workloadOf(pod) : 'a pod that is gone';
      targets.push({
        collector,
        ...askerOf(discoveredLabels.job, labels, workload, config),
        workload,
        scheme,
        port: Number(port),
        path,
        // A scrape from before the last change says nothing about it.
        verdict: new Date(lastScrape) > cluster.settledAt ? health : 'not scraped yet',
        lastError,
      });
    }
  }
  return targets;
}

const line = ({ collector, monitor, endpoint, workload, scheme, port, path, verdict }) =>
  `${collector} ${monitor}[${endpoint}] ${workload} ${scheme} ${port} ${path}: ${verdict}`;

/** Replicas are one line, unless they differ. */
const lines = (targets) => [...new Set(targets.map(line))].sort();

/** A report's scrapes by the monitors whose names contain the text. */
export const scrapesOf = ({ scrapes }, text = '') => scrapes.filter(({ monitor }) => monitor.includes(text));

export const failedHops = (checked, namespace) =>
  scrapesOf(checked, `/${namespace}/`).flatMap(({ hops }) => Object.keys(hops).filter((hop) => hops[hop] === 'fail'));

/** Waits until those monitors' targets are the ones that the checker predicts, and no others. Returns them. */
export function expectAgreement(cluster, report, text = '') {
  const predicted = scrapesOf(report, text).flatMap((scrape) => scrape.targets.map((one) => ({ ...scrape, ...one })));
  expect(predicted).not.toEqual([]);
  return until(async () => {
    const seen = (await observe(cluster)).filter(({ monitor }) => monitor.includes(text));
    const errors = seen.filter((target) => target.lastError).map((target) => `${target.monitor}: ${target.lastError}`);
    const rejected = Object.values(cluster.configs).flatMap((config) => Object.entries(config.rejected));
    expect(lines(seen), [...errors, ...rejected].join('\n')).toEqual(lines(predicted));
    return seen;
  });
}

/** The checker calls those monitors' scrapes up, and Prometheus agrees. */
export function expectUp(cluster, report, text = '') {
  const notUp = scrapesOf(report, text).filter(({ verdict }) => verdict !== 'up');
  expect(notUp, report.findings.map(({ message }) => message).join('\n')).toEqual([]);
  return expectAgreement(cluster, report, text);
}
