import { createHash } from 'node:crypto';
import { encode } from '../cluster/api';
import { CERTS_DIR } from './settings';

const CONFIG = `${CERTS_DIR}/prometheus.yaml`;
const volumeMounts = [{ name: 'config', mountPath: CERTS_DIR }];

/** A first scrape comes up to one interval late, so the jobs' own intervals would take minutes. */
const QUICK = { scrape_interval: '2s', scrape_timeout: '2s' };

export const PROMETHEUS = [
  {
    name: 'prometheus',
    image: 'prometheus',
    args: [`--config.file=${CONFIG}`, '--storage.tsdb.path=/tmp/data'],
    volumeMounts,
  },
];

export const VMAGENT = [
  {
    name: 'vmagent',
    image: 'vmagent',
    args: [
      `-promscrape.config=${CONFIG}`,
      '-promscrape.kubernetesSDCheckInterval=1s',
      '-remoteWrite.url=http://127.0.0.1:8428/api/v1/write',
      '-remoteWrite.tmpDataPath=/tmp/data',
    ],
    volumeMounts,
  },
  {
    name: 'storage',
    image: 'victoria-metrics',
    args: ['-storageDataPath=/tmp/data', '-search.latencyOffset=1s', '-search.disableCache'],
  },
];

/** A Secret with the configuration, and a StatefulSet that restarts when that changes. */
export function scraperObjects({ metadata, labels, serviceAccountName, containers }, { jobs, files }) {
  const quick = jobs.map((job) => ({ ...job, ...QUICK }));
  const data = encode({ ...files, 'prometheus.yaml': JSON.stringify({ scrape_configs: quick }) });
  const revision = createHash('sha256').update(JSON.stringify(data)).digest('hex');
  const spec = { serviceAccountName, containers, volumes: [{ name: 'config', secret: { secretName: metadata.name } }] };
  const template = { metadata: { labels, annotations: { revision } }, spec };
  return [
    { apiVersion: 'v1', kind: 'Secret', metadata, data },
    { apiVersion: 'apps/v1', kind: 'StatefulSet', metadata, spec: { selector: { matchLabels: labels }, template } },
  ];
}

/** Runs the scraper that an operator makes of an object. */
export async function runScraper(api, scraper, config) {
  const [secret, statefulSet] = scraperObjects(scraper, config);
  await api.put('secrets', secret);
  await api.put('statefulsets', statefulSet);
}
