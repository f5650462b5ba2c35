/** What the policies on a collector's egress mean for connections that lead to no pod of the input. */

import { place } from '../../../cluster/place';
import { isIpAddress } from '../../../kube/address';
import type { Peer, PolicyPort } from '../../../kube/core-shapes';
import { coversDestination, type TrafficRule } from '../../../kube/network-policy';
import { gather } from '../../../util/collections';
import { type Outcome, PASS, suspect, unknown } from '../../results/outcome';
import type { DiallingScrape } from '../../scrape/scrape-context';
import { policiesOf } from './policies';
import { NO_POD } from './policy';
import { RULES } from './rules';

function egressOf({ index, collector }: DiallingScrape) {
  const applied = collector ? policiesOf(index).onCollector(collector) : [];
  const rulesOf = (isDenial: boolean) =>
    gather(applied, ({ group }) => ((group.first.effect === 'deny') === isDenial ? group.rules : []));
  const isolating = applied.filter(({ group }) => group.first.effect === 'isolate');
  return { applied, isolating: isolating.find(({ isSure }) => isSure) ?? isolating[0], rulesOf };
}

/** The input never shows which addresses a host resolves to, so a policy gives at most a warning. */
function doubted(scrape: DiallingScrape, lack: string, fix: string, mayBeAllowed: boolean): Outcome {
  const { applied, isolating = applied[0] } = egressOf(scrape);
  if (!isolating) return PASS;
  const { entry } = isolating.group.first;
  if (mayBeAllowed || !isolating.isSure)
    return unknown(`${entry.id} limits the collector's egress, and may not let the collector ${lack}`);
  const message = `this policy isolates ${scrape.collector?.id}, and no rule in the input lets the collector ${lack}`;
  return suspect(RULES['network-policy-blocks'](message, fix), place(entry, 'spec', 'egress'));
}

/** A collector that finds its targets by discovery needs no DNS, so its policies may well leave that out. */
export function reachesDns(scrape: DiallingScrape): Outcome {
  const { isolating, rulesOf } = egressOf(scrape);
  // OpenShift's DNS pods listen on 5353.
  const isForDns = ({ port, endPort = 0 }: PolicyPort) =>
    !port || /^(53|5353)$|dns/.test(`${port}`) || (Number(port) < 53 && endPort >= 53);
  const isOpen = !isolating || rulesOf(false).some(({ ports }) => !ports?.length || ports.some(isForDns));
  if (isOpen || isIpAddress(scrape.dialled.host)) return PASS;
  return doubted(scrape, 'resolve DNS names', 'add an egress rule for UDP and TCP 53', false);
}

export function leavesCluster(scrape: DiallingScrape): Outcome {
  const { host, port } = scrape.dialled;
  const { isolating, rulesOf } = egressOf(scrape);
  const covers = (test: (peer: Peer) => unknown) => (rule: TrafficRule) =>
    coversDestination(rule, { port, declared: [] }) && (!rule.peers?.length || rule.peers.some(test));
  const surely = covers(({ ipBlock }) => ipBlock?.cidr === '0.0.0.0/0' && !ipBlock.except?.length);
  // An IP address may be a pod's.
  const possibly = covers((peer) => peer.ipBlock || peer === NO_POD || isIpAddress(host));
  const isAllowed = !isolating || rulesOf(false).some(surely);
  if (isAllowed && !rulesOf(true).some(possibly)) return PASS;
  const fix = `add an egress rule for TCP ${port}, with an ipBlock that contains the address`;
  return doubted(scrape, `reach port ${port} outside the cluster`, fix, isAllowed || rulesOf(false).some(possibly));
}
