/** Explains a scrape that has no target at its collector, and judges one that no collector could be asked about. */

import { RULES as ACCEPT } from '../../check/hops/accept/rules';
import { RULES as DISCOVER } from '../../check/hops/discover/rules';
import { type Followed, rejudged, stepsOf } from '../../check/hops/follow';
import { RULES as LISTEN } from '../../check/hops/listen/rules';
import { RULES as MATCH } from '../../check/hops/match/rules';
import { RULES as SELECT } from '../../check/hops/select/rules';
import type { Shown } from '../../check/report/view';
import {
  fail,
  hasFailed,
  type Outcome,
  type Problem,
  type Step,
  softened,
  suspect,
  unknown,
} from '../../check/results/outcome';
import { HOPS } from '../../check/results/report';
import { perIndex } from '../../check/scrape/cluster-index';
import { discoveryRoleOf, type ScrapeContext } from '../../check/scrape/scrape-context';
import { givenObject } from '../../cluster/entry';
import { endpointPlace } from '../../cluster/jobs';
import { type Place, place } from '../../cluster/place';
import { runsToCompletion } from '../../cluster/workloads';
import { objectId } from '../../kube/names';
import { SERVICE_NAME } from '../../kube/well-known';
import { isListed } from '../../prometheus/job';
import { valueAt } from '../../util/path';
import type { Asked } from '../ask/ask';
import { type Rejection, stallOf } from '../ask/statuses';
import type { Pool } from './pools';
import { saying } from './quote';

export const ABSENT = { health: 'absent', targets: 0 } as const;

/** The faults at later hops that leave a job without a target. */
const LEAVES_NO_TARGET = /^(pod-|collector-file-missing|certificate-not-issued)/;

/** A problem as an error, with what the collector shows of it. */
export function confirmed({ problem, at, meantFor }: Outcome, observation: string): Outcome {
  return { ...fail({ ...(problem as Problem), observation }, at as Place), meantFor };
}

function adding(followed: Followed, outcome: Outcome): Followed {
  return { ...followed, steps: [...followed.steps, [outcome.problem?.rule.hop ?? 'match', outcome]] };
}

/** Whether a scrape has no pods on purpose, as when they are scaled to zero or run only now and then. */
export function isIdle({ reach: { workloads } }: ScrapeContext): boolean {
  return (
    workloads.length > 0 && workloads.every((one) => !one.livePod && (one.isScaledToZero || runsToCompletion(one)))
  );
}

export function withoutTargets(followed: Followed, pool: Pool, rejection?: Rejection): Shown {
  const { scrape } = followed;
  const lacksJob = pool.hasJob === false;
  const seen = `${pool.collector} has no ${lacksJob ? 'job' : 'target for the job'} ${pool.name}`;
  const reasons = lacksJob && [
    pool.hasFailedReload && 'its last reload failed',
    rejection && `the operator ${saying(rejection.text)}`,
  ];
  const observation = [seen, ...(reasons || [])].filter(Boolean).join(', and ');
  const explains = ([hop, { status, problem }]: Step) =>
    status === 'fail' &&
    (HOPS.indexOf(hop) <= HOPS.indexOf(lacksJob ? 'select' : 'relabel') ||
      (!lacksJob && LEAVES_NO_TARGET.test(problem?.rule.id ?? '')));
  const causes = new Set(
    stepsOf(followed)
      .filter(explains)
      .map(([, outcome]) => outcome),
  );
  if (!causes.size && !lacksJob && isIdle(scrape)) {
    const steps = followed.steps.filter(([, { status, problem }]) => status === 'pass' || problem);
    const idle = unknown('none of the target pods is running at present', 'check again while a pod is running');
    return { ...adding({ ...followed, steps, targets: [] }, idle), observed: ABSENT };
  }

  const own = causes.size ? undefined : lacksJob ? missingJob(scrape, pool, rejection) : emptyJob(scrape);
  const quoting = (outcome: Outcome) =>
    causes.has(outcome) || outcome === own ? confirmed(outcome, observation) : outcome;
  return { ...rejudged(own ? adding(followed, own) : followed, quoting), observed: ABSENT };
}

export function failedReloadOf({ job, collector }: ScrapeContext): Outcome {
  const problem = ACCEPT['reload-failed'](
    'the collector cannot load its latest configuration, so no change to a monitor takes effect',
    "find the refused setting in the collector's log, and correct it; it is often in additionalScrapeConfigs",
  );
  return fail(problem, place(collector?.entry ?? job.source));
}

function stalledOperatorOf({ collector }: ScrapeContext): Outcome | undefined {
  const entry = collector?.entry;
  const stall = entry && stallOf(entry);
  if (!stall) return undefined;
  const cause = stall.message === undefined ? 'because the collector is paused' : `and ${saying(stall.message)}`;
  const message = `the operator writes no new configuration for the collector, ${cause}`;
  return fail(
    ACCEPT['reconciliation-fails'](message, "correct the cause in the collector's object"),
    place(entry, ...stall.path),
  );
}

const rejected = (text: string) =>
  ACCEPT['monitor-rejected'](text, "correct the fault that the operator's message names");

function missingJob(scrape: ScrapeContext, { hasFailedReload }: Pool, rejection?: Rejection): Outcome {
  const at = place(scrape.job.source, 'spec');
  if (rejection) return fail(rejected('the operator rejects the object'), at);
  const stalled = stalledOperatorOf(scrape);
  if (stalled || hasFailedReload) return stalled ?? failedReloadOf(scrape);
  const fix =
    'if the object is new, give the operator a few minutes; otherwise check that the operator is running, and read the logs of the operator and the collector';
  return fail(
    SELECT['job-missing'](
      'the object has not reached the collector, though no fault was found in the objects that could be read',
      fix,
    ),
    at,
  );
}

/** The ids of the Services whose EndpointSlices list an address. */
const addressedServicesOf = perIndex(({ cluster }) => {
  const filled = cluster.all('EndpointSlice').filter((slice) => valueAt(givenObject(slice), ['endpoints', 0]));
  return new Set(filled.map(({ namespace, labels }) => objectId('Service', namespace, labels[SERVICE_NAME] ?? '')));
});

function emptyJob(scrape: ScrapeContext): Outcome {
  const podless = withoutPods(scrape);
  if (podless) return podless;
  const { index, job, reach, collector } = scrape;
  const [service] = isListed(job.discovery.via) ? [] : reach.services;
  if (service && index.cluster.holdsAll(['Endpoints', 'EndpointSlice'], service.namespace)) {
    const raise = (text: string, fix: string) => fail(MATCH['service-without-pods'](text, fix), place(service, 'spec'));
    const hasEndpoints = index.cluster.has('Endpoints', service.namespace, service.name);
    const isAddressed = reach.services.some(({ id }) => addressedServicesOf(index).has(id));
    if (!isAddressed)
      return raise(
        'no EndpointSlice of the Service lists an address',
        "check the Service's selector, and that its pods have started",
      );
    if (!hasEndpoints && collector && discoveryRoleOf(scrape) === 'endpoints')
      return raise(
        "only EndpointSlices list the Service's addresses, and the collector reads Endpoints",
        'set serviceDiscoveryRole: EndpointSlice on the collector',
      );
  }
  const fix =
    "if the monitor is new, check again in a minute; otherwise look for a missing permission or file in the collector's log, and for dropped targets on its service discovery page";
  return fail(
    DISCOVER['no-targets'](
      'the collector finds no target, though no fault was found in the objects that could be read',
      fix,
    ),
    endpointPlace(scrape),
  );
}

/** The fault of a scrape whose workloads are in the cluster, and have made no pod. */
function withoutPods({ index: { cluster }, reach: { workloads } }: ScrapeContext): Outcome | undefined {
  const [first] = workloads;
  const lacksPods = workloads.every(
    (one) => !one.livePod && one.entry.origin.isLive && cluster.holdsAll(['Pod'], one.namespace),
  );
  if (!first || !lacksPods) return undefined;
  const fitsNoNode = valueAt(givenObject(first.entry), ['status', 'desiredNumberScheduled']) === 0;
  const fix = fitsNoNode
    ? "correct the workload's node selector or tolerations, because no node matches them"
    : "look in the workload's events for the cause, such as a quota";
  return fail(LISTEN['pod-not-running']('the workload has no pod', fix), place(first.entry, 'status'));
}

/** The verdict from the objects, lowered if the collector is stopped, the operator rejects the monitor, or no pod exists. */
export function unobserved(followed: Followed, collector?: Asked, rejection?: Rejection): Followed {
  const { scrape, steps } = followed;
  const stopped = collector && stoppage(scrape, collector);
  if (stopped) return adding(followed, stopped);
  if (hasFailed(stepsOf(followed))) return followed;
  // A Secret that was filled late gets a monitor rejected for a moment, and the event outlasts that.
  const isPassing = !rejection?.isCurrent && /secret|configmap/i.test(rejection?.text ?? '');
  if (rejection && !isPassing) {
    const problem = rejected(
      `the operator ${rejection.isCurrent ? 'rejects' : 'has rejected'} the object, and ${saying(rejection.text)}`,
    );
    return adding(followed, (rejection.isCurrent ? fail : suspect)(problem, place(scrape.job.source, 'spec')));
  }
  if (rejection && steps[0]?.[1].status !== 'pass') {
    const doubt = unknown(
      `the operator has rejected the object, but may have accepted it since; the event ${saying(rejection.text)}`,
    );
    return { ...followed, steps: [...steps, ['accept', doubt]] };
  }
  return withoutPods(scrape) && !isIdle(scrape)
    ? adding(followed, unknown(`${scrape.reach.workloads[0]?.id} has no pod at present`))
    : followed;
}

function stoppage(scrape: ScrapeContext, { id, entry, pods, account, shards }: Asked): Outcome | undefined {
  const raise = SELECT['collector-not-running'];
  const running = new Set(pods.filter(({ halt }) => !halt).map(({ shard }) => shard));
  const halted = pods.find(({ shard }) => !running.has(shard));
  if (halted) {
    const message = `no pod of ${running.size ? 'one shard of ' : ''}${id} is running: the state of this pod is ${halted.halt}`;
    return (running.size ? suspect : fail)(
      raise(message, "find the cause in the pod's events and logs"),
      place(halted.pod, 'status'),
    );
  }
  if (!entry) return undefined;
  if (!pods.length && valueAt(entry.body, ['spec', 'replicas']) === 0)
    return fail(raise('the collector is scaled to zero', 'scale it up'), place(entry, 'spec', 'replicas'));
  if (running.size < shards && scrape.index.cluster.holdsAll(['Pod'], account.namespace))
    return suspect(
      raise(`no pod of ${running.size ? 'one shard of ' : ''}the collector was found`, "read the operator's log"),
      place(entry),
    );
  const stalled = stalledOperatorOf(scrape);
  // The collector goes on with the jobs that it had.
  return stalled && softened(stalled);
}
