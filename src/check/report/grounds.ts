/** Lists the evidence behind each hop of a scrape, for `explain`. */

import { showAccount } from '../../cluster/cluster';
import { hasSelector } from '../../cluster/jobs';
import { leadsToPod } from '../../cluster/routes';
import { apiAccountOf } from '../../collectors/profile';
import { showRequirements } from '../../kube/selector';
import type { Listener } from '../../pods/listener';
import { fieldName, isListed } from '../../prometheus/job';
import { gather, unique } from '../../util/collections';
import { firstWordOf } from '../../util/masking';
import type { Followed, FollowedTarget } from '../hops/follow';
import { Evidence } from '../hops/listen/evidence';
import { meshPoliciesOf } from '../hops/network/mesh';
import { policiesOf } from '../hops/network/policies';
import { goingBy } from '../results/outcome';
import type { Hop, ScrapeResult } from '../results/report';
import type { ScrapeContext } from '../scrape/scrape-context';
import { presentable } from './findings';

export type Grounds = Partial<Record<Hop, readonly string[]>>;

/** Gathering the grounds takes time, so a report has them only where the option `explains` is set. */
export interface ExplainedScrape extends ScrapeResult {
  readonly grounds?: Grounds;
  /** Whether its job lists its targets, so that no selector finds pods. */
  readonly isListed?: boolean;
}

export function groundsOf({ scrape, targets }: Followed): Grounds {
  const all = [sharedGrounds(scrape), ...targets.map((target) => targetGrounds(scrape, target))];
  const hops = unique(all.flatMap((grounds) => Object.keys(grounds) as Hop[]));
  return Object.fromEntries(hops.map((hop) => [hop, unique(gather(all, (grounds) => grounds[hop])).map(presentable)]));
}

function sharedGrounds({ job, endpoint, collector, reach, routes }: ScrapeContext): Grounds {
  const known =
    collector && `${collector.id}, ${collector.entry ? 'which is in the input' : 'according to its preset'}`;
  const selected = job.discovery.via === 'pods' ? reach.workloads : reach.services;
  const isList = isListed(job.discovery.via);
  const chosenBy = hasSelector(job) ? `matches ${showRequirements(job.requirements)}` : 'is annotated';
  return {
    accept: [
      job.kind.storedIn === 'object' ? `the schema of ${job.kind.id}, and its collector's validation` : job.kind.id,
    ],
    select: known ? [`the selectors of ${known}`] : [],
    discover:
      collector && (!isList || job.discovery.selector)
        ? [`the permissions of ${showAccount(apiAccountOf(collector))}`]
        : [],
    match: selected.map(({ id }) => `${id} ${isList ? 'is named in the address' : chosenBy}`),
    port: routes.filter(leadsToPod).map(({ service, servicePort, workload, port }) => {
      const via =
        service && servicePort
          ? `port ${servicePort.name ?? servicePort.port} of ${service.id}`
          : `the ${isList ? 'address' : 'endpoint'}`;
      return `${via} leads to ${port ?? 'no declared port'} on ${workload.id}`;
    }),
    relabel: [
      endpoint.targetRules?.length
        ? `the endpoint's ${fieldName(endpoint, 'targetRules')}`
        : 'the endpoint has no relabeling rules of its own',
    ],
  };
}

function targetGrounds(scrape: ScrapeContext, { target, listener }: FollowedTarget): Grounds {
  if (target.port === undefined) return {};
  const { index, collector } = scrape;
  const { workload } = target.discovered;
  const { authentications, authorizations, servers } = meshPoliciesOf(index);
  const applied = [
    ...policiesOf(index).on(workload, 'Ingress'),
    ...(collector ? policiesOf(index).onCollector(collector) : []),
  ];
  const policies = [
    ...applied.map(({ group }) => group.first.entry),
    ...[authentications, authorizations, servers].flatMap((selecting) => [...(selecting.get(workload) ?? [])]),
  ];
  const clues = new Evidence(scrape, { ...target, route: target.discovered, port: target.port }).clues.map(
    ({ name }) => `${name}, on port ${target.port}`,
  );
  return {
    network: policies.length ? policies.map(({ id }) => id) : [`no policy selects ${workload.id} or the collector`],
    listen: listener && !listener.shownBy ? [showAddressSource(listener), ...clues] : clues,
    ...(listener && guardGrounds(listener)),
  };
}

function showAddressSource({ process, setting, certainty, program, port }: Listener): string {
  const name = program?.name ?? `container ${process.name}`;
  if (certainty === 'default' || !setting.value) return `${name} listens on port ${port} by default`;
  return `${setting.name} of container ${process.name} is ${firstWordOf(setting.value)}`;
}

function guardGrounds({ process, program, https, needsToken, demands = [] }: Listener): Grounds {
  const usual =
    program && !program.dialect
      ? `the defaults of ${program.name}`
      : `the flags and defaults of container ${process.name}`;
  const asked = demands.map(({ kind, by }) => `the server requires a ${kind}${goingBy(by)}`);
  if (needsToken?.value)
    asked.push('the server has Kubernetes review the token, so the RBAC permissions of both ServiceAccounts matter');
  return {
    tls: https ? [`${https.value ? 'HTTPS' : 'HTTP'}${goingBy(https.shownBy ?? usual)}`] : [],
    auth:
      asked.length || needsToken === undefined
        ? asked
        : [`no setting of container ${process.name} asks for credentials`],
  };
}
