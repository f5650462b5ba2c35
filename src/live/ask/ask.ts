/** Asks a collector's pods for their targets and jobs, through the API server's proxy. */

import type { Labels } from '../../kube/core-shapes';
import { attempt } from '../../util/attempt';
import { cached, gather } from '../../util/collections';
import { parseYaml } from '../../yaml/parse';
import type { Kubectl } from '../read/kubectl';
import type { CollectorPod, RunningCollector } from './collector-pods';

/** A target as a collector reports it. */
export interface SeenTarget {
  readonly url: string;
  readonly health: 'up' | 'down' | 'unscraped';
  readonly lastError: string;
  readonly namespace?: string;
  readonly pod?: string;
  readonly service?: string;
  /** How many targets this one represents, where the collector gives only samples. */
  readonly count: number;
  readonly scrapedAt?: number;
  /** Whether the scrape succeeds and gives no series, which only vmagent reports. */
  readonly isEmpty?: boolean;
}

export interface Answer {
  readonly pools: ReadonlyMap<string, readonly SeenTarget[]>;
  /** The names of the collector's jobs. Absent if it did not show its configuration. */
  readonly jobs?: ReadonlySet<string>;
  readonly hasFailedReload?: boolean;
  /** When the collector last loaded a configuration, in milliseconds. */
  readonly loadedAt?: number;
  /** Whether some shard did not answer, so that a healthy or missing target proves nothing. */
  readonly isPartial?: boolean;
  /** Whether some targets are not listed under their own job, so that a job may have more than it seems to. */
  readonly hasStrays?: boolean;
}

export interface Asked extends RunningCollector {
  readonly answer?: Answer;
  /** Why all or some of its pods gave no answer. With `isLasting`, asking again is of no use. */
  readonly silence?: Silence;
}

interface Silence {
  readonly text: string;
  readonly isLasting?: boolean;
}

interface ApiTarget {
  readonly scrapePool?: string;
  readonly scrapeUrl?: string;
  readonly health?: string;
  readonly lastError?: string;
  readonly lastScrape?: string;
  readonly lastSamplesScraped?: number;
  readonly labels?: Labels;
  readonly discoveredLabels?: Labels;
}

interface PodAnswer extends Pick<Answer, 'hasFailedReload' | 'loadedAt' | 'hasStrays'> {
  readonly jobs?: readonly string[];
  readonly targets: readonly ReturnType<typeof readTarget>[];
}

/** Once a call has hung, the pods that wait behind it are not asked, so that many such pods take no longer than one. */
export async function ask(kubectl: Kubectl, collector: RunningCollector): Promise<Asked> {
  const deadline = Date.now() + kubectl.connection.timeout;
  const replies = await Promise.all(
    collector.pods.map(async (pod) => ({ shard: pod.shard, reply: await askPod(kubectl, pod, deadline) })),
  );
  const answers = replies.map(({ reply }) => reply).filter((reply) => 'targets' in reply);
  const answered = new Set(replies.filter(({ reply }) => 'targets' in reply).map(({ shard }) => shard));
  const silent = replies.find(({ shard }) => !answered.has(shard))?.reply as Silence | undefined;
  const lacking = answers.length ? "one of the collector's shards has no pod" : 'no pod of the collector was found';
  const silence = silent ?? (answered.size < collector.shards ? { text: lacking } : undefined);
  return { ...collector, silence, answer: answers.length ? { ...merged(answers), isPartial: !!silence } : undefined };
}

async function askPod(
  kubectl: Kubectl,
  { pod, path, halt, scraper }: CollectorPod,
  deadline: number,
): Promise<PodAnswer | Silence> {
  if (halt) return { text: `${pod.id} is not running: its state is ${halt}` };
  if (!path)
    return {
      text: "the collector's API listens on loopback only, which the API server cannot reach; use kubectl port-forward to see its targets",
      isLasting: true,
    };
  const targets: ReturnType<typeof readTarget>[] = [];
  let isList = false;
  const take = (value: ApiTarget | string) => {
    if (typeof value === 'string') isList = value === 'success';
    else targets.push(readTarget(value));
  };
  // With the dropped targets, the answer can be large enough to bring a Prometheus down.
  const places = ['$.status', '$.data.activeTargets.*'];
  const { failure } = await kubectl.getEach(`${path}api/v1/targets?state=active`, places, take, { deadline });
  if (failure || !isList) return silenceOf(failure ?? 'the answer is not a list');

  const [config, reload] = await Promise.all([
    kubectl.get(`${path}api/v1/status/config`),
    kubectl.get(path + scraper.reload.path),
  ]);
  const jobs = jobsIn(attempt(() => JSON.parse(config.output).data.yaml));
  const time = scraper.reload.time.exec(reload.output)?.[1] ?? '';
  const reloads = {
    hasFailedReload: scraper.reload.failed.test(reload.output),
    loadedAt: Number(time) * 1000 || Date.parse(time),
  };
  if (!scraper.misnamesPools) return { jobs, ...reloads, targets };
  const known = new Set(jobs);
  const named = targets.map((one) => ({
    ...one,
    pool: [one.job, one.pool].find((name) => known.has(name ?? '')) ?? one.job ?? one.pool,
  }));
  const hasStrays = named.some(({ pool, job }) => (jobs ? !known.has(pool) : !job));
  return { jobs, ...reloads, hasStrays, targets: named };
}

function silenceOf(failure: string): Silence {
  if (/cannot get resource "pods\/proxy"/.test(failure))
    return {
      text: "you may not use the proxy of the collector's pods; ask for the verb get on pods/proxy in the collector's namespace",
      isLasting: true,
    };
  // The API server does not pass the user's token on, and kubectl reports the pod's refusal as if it were the cluster's.
  if (/must be logged in|\(Forbidden\)|\(Unauthorized\)/.test(failure))
    return {
      text: "the collector's API asks for a login, which the API server's proxy cannot pass on",
      isLasting: true,
    };
  return { text: `the API server could not get the collector's targets: ${failure}` };
}

/** The configuration holds parameters in the clear, and may be very long, so only the names of its jobs are parsed. */
function jobsIn(config: unknown): string[] | undefined {
  if (typeof config !== 'string') return undefined;
  const lines = config.match(/^ *- job_name: .*/gm) ?? [];
  const jobs = attempt(() => parseYaml(lines.map((line) => line.trim()).join('\n'))[0] ?? []) as {
    job_name: unknown;
  }[];
  return jobs?.map(({ job_name }) => String(job_name));
}

/** vmagent calls a target down until its first scrape, so only an error shows a failure. */
export function healthOf(reported: string | undefined, lastError: string): SeenTarget['health'] {
  if (reported === 'up') return 'up';
  return lastError ? 'down' : 'unscraped';
}

function readTarget(target: ApiTarget) {
  const { scrapePool = '', scrapeUrl: url = '', lastError = '', labels = {}, discoveredLabels: found = {} } = target;
  const isDiscovered = Object.keys(found).length > 0;
  const labelOf = (meta: string, own: string) => (isDiscovered ? found[`__meta_kubernetes_${meta}`] : labels[own]);
  const seen: SeenTarget = {
    url,
    health: healthOf(target.health, lastError),
    lastError,
    namespace: labelOf('namespace', 'namespace'),
    pod: labelOf('pod_name', 'pod'),
    service: labelOf('service_name', 'service'),
    count: 1,
    scrapedAt: Date.parse(target.lastScrape ?? ''),
    isEmpty: target.health === 'up' && target.lastSamplesScraped === 0,
  };
  return { pool: scrapePool, job: found.job, seen, identity: url + JSON.stringify(labels) };
}

const WORSE = { unscraped: 0, up: 1, down: 2 };

/** Replicas report the same targets. A target is down if any replica says so. */
function merged(answers: readonly PodAnswer[]): Answer {
  const byPool = new Map<string, Map<string, SeenTarget>>();
  for (const { pool, seen: target, identity } of gather(answers, ({ targets }) => targets)) {
    const targets = cached(byPool, pool, () => new Map<string, SeenTarget>());
    const other = targets.get(identity);
    if (!other || WORSE[target.health] > WORSE[other.health]) targets.set(identity, target);
  }
  const jobs = answers.some((one) => one.jobs) ? new Set(gather(answers, (one) => one.jobs)) : undefined;
  return {
    pools: new Map([...byPool].map(([pool, targets]) => [pool, [...targets.values()]])),
    jobs,
    hasFailedReload: answers.some((one) => one.hasFailedReload),
    loadedAt: Math.min(...answers.map(({ loadedAt }) => loadedAt || Infinity)),
    hasStrays: answers.some((one) => one.hasStrays),
  };
}
