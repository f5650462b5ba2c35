import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { encode } from '../cluster/api';
import { OLD_VERSION } from './images';
import { CERTS_DIR } from './settings';

const CONFIG = `${CERTS_DIR}/prometheus.yaml`;
const volumeMounts = [{ name: 'config', mountPath: CERTS_DIR }];

/** A first scrape comes up to one interval late, so the jobs' own intervals would take minutes. */
const QUICK = { scrape_interval: '2s', scrape_timeout: '2s' };

/** The port and the probe are those that the operator writes. */
export function prometheusContainers({ version = 'v2.53.3', routePrefix = '/', isAgent = false } = {}) {
  const args = [
    `--config.file=${CONFIG}`,
    `--web.route-prefix=${routePrefix}`,
    ...(isAgent ? ['--enable-feature=agent', '--storage.agent.path=/tmp/data'] : ['--storage.tsdb.path=/tmp/data']),
    // By default, a target waits up to five more seconds after it was discovered.
    ...(version === OLD_VERSION ? [] : ['--scrape.discovery-reload-interval=100ms']),
  ];
  const ports = [{ name: 'web', containerPort: 9090 }];
  const readinessProbe = { httpGet: { path: posix.join(routePrefix, '-/ready'), port: 'web' } };
  return [{ name: 'prometheus', image: `prometheus/prometheus:${version}`, args, ports, readinessProbe, volumeMounts }];
}

export const VMAGENT = [
  {
    name: 'vmagent',
    image: 'victoriametrics/vmagent:v1.112.0',
    ports: [{ name: 'http', containerPort: 8429 }],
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
export function scraperObjects({ metadata, labels, serviceAccountName, containers, shard = 0 }, { jobs, files }) {
  const quick = jobs.map((job) => ({ ...job, ...QUICK }));
  const config = JSON.stringify({ scrape_configs: quick }).replaceAll('$(SHARD)', String(shard));
  const data = encode({ ...files, 'prometheus.yaml': config });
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
