/** Runs the remaining hops for each listed target, once its destination is known. */

import type { PodRoute } from '../../../cluster/routes';
import type { Listener } from '../../../pods/listener';
import { cached, gather } from '../../../util/collections';
import { hasFailed, SETTLE, type Step, softened, unconfirmed, withOutcomes, worst } from '../../results/outcome';
import type { DiallingScrape, ScrapeContext } from '../../scrape/scrape-context';
import type { AnyTarget, Target } from '../../scrape/target';
import { tokenSentBy } from '../auth/credentials';
import { leavesCluster, reachesDns } from '../network/egress';
import { areStored } from '../relabel/relabel';
import { tlsFiles } from '../tls/tls';
import type { Listed } from './destinations';

/** A listed target that was not followed to a pod. */
export interface FollowedAddress {
  readonly address: string;
  readonly target: AnyTarget;
  readonly steps: readonly Step[];
}

type Passed = { readonly listener?: Listener; readonly steps: readonly Step[] };
type ToPod = (scrape: ScrapeContext, target: Target) => Passed;

const OUTSIDE = unconfirmed(
  'the address names no Service of the input, so it is treated as an external host, which cannot be checked',
  `${SETTLE.scrape}, and record the result in the annotation cdk8s-scrape/accept-unknown`,
);

/** `toPod` takes a target through the hops after `relabel`. */
export function followListed(scrape: ScrapeContext, kept: readonly Listed[], toPod: ToPod) {
  const certain = kept.filter(({ mayBeDropped }) => !mayBeDropped);
  const targets = certain.map((one) => podTargetsOf(one)[0] ?? one.target);
  const stored = areStored(scrape, targets);
  // Thousands of targets may ask one prober for the same module.
  const byRoute = new Map<PodRoute, Map<string, Passed>>();
  const once: ToPod = (dialling, target) => {
    const { discovered, scheme, path, rawPath = path, labels } = target;
    const request = `${scheme} ${rawPath} ${labels?.has('__param_target')} ${labels?.get('__param_module')}`;
    const byRequest = cached(byRoute, discovered, () => new Map<string, Passed>());
    return cached(byRequest, request, () => toPod(dialling, target));
  };
  const followed = kept.map((listed) => followOne({ ...listed, outcome: worst([listed.outcome, stored]) }, once));
  // A target that may be dropped cannot bring the scrape down, unless the scrape is down without it too.
  const allFail = followed.flat().every(({ steps }) => hasFailed(steps));
  // The collector's own rules for every target may send it anywhere.
  const isRelabeled = !!scrape.collector?.reads[scrape.job.kind.id]?.unreadRules;
  const all = gather(kept, ({ mayBeDropped, destination }, i) =>
    followed[i]?.map((one) =>
      isRelabeled || destination.isInDoubt || (mayBeDropped && !allFail) ? withOutcomes(one, softened) : one,
    ),
  );
  return {
    targets: all.filter((one): one is ToPodResult => !('address' in one)),
    addresses: all.filter((one) => 'address' in one),
  };
}

type ToPodResult = Passed & { readonly target: Target };

function followOne(listed: Listed, toPod: ToPod): (ToPodResult | FollowedAddress)[] {
  const { target, outcome, destination } = listed;
  const { scrape, isOutside } = destination;
  const steps: readonly Step[] = hasFailed(destination.steps)
    ? destination.steps
    : [...destination.steps, ['relabel', outcome]];
  const goesOn = !hasFailed(steps);
  if (!destination.routes.length) {
    const outside = goesOn && isOutside ? hopsToOutside(scrape) : [];
    return [{ address: scrape.dialled.address, target, steps: [...steps, ...outside] }];
  }
  return podTargetsOf(listed).map((one) => {
    const passed = goesOn ? toPod(scrape, one) : undefined;
    return { target: one, listener: passed?.listener, steps: [...steps, ...(passed?.steps ?? [])] };
  });
}

function podTargetsOf({ target, destination }: Listed): Target[] {
  return destination.routes.map((route) => ({ ...target, discovered: route, route, port: route.port }));
}

/** If a scrape leaves the cluster, only the collector's end can be checked: its network policies and its files. */
function hopsToOutside(scrape: DiallingScrape): Step[] {
  const [files, sent] = [tlsFiles(scrape), tokenSentBy(scrape)];
  const steps: Step[] = [
    ['network', worst([leavesCluster(scrape), reachesDns(scrape)])],
    ['listen', OUTSIDE],
  ];
  if (files.status !== 'pass') steps.push(['tls', files]);
  if (sent.kind === 'unread' && sent.outcome.status === 'fail') steps.push(['auth', sent.outcome]);
  return steps;
}
