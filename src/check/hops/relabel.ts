import { splitHostPort } from '../../kube/address';
import { isPort } from '../../kube/names';
import { isKnown, POD_IP, showPlaceholders } from '../../kube/placeholder';
import { actionOf, relabel as applyRules } from '../../kube/relabel';
import { endpointPlace } from '../model/monitors';
import { fail, type Outcome, PASS, type Place, place, suspect, unknown } from '../outcome';
import type { Route } from '../resolve/routes';
import { schemeOf, targetLabels } from '../resolve/target-labels';
import { rules } from '../rules';
import type { Scrape, Target } from '../scrape';
import { nothingLeft } from './port';

export interface Survivor {
  readonly target: Target;
  readonly outcome: Outcome;
  /** Whether relabeling may drop it after all. */
  readonly mayBeDropped?: boolean;
  /** Whether it is known to lead to its own pod, so that the later hops can follow it. */
  readonly isFollowable: boolean;
}

interface Dropped {
  readonly text: string;
  readonly at: Place;
}

/** Does the target survive relabeling, and at what address, scheme and path? */
export function relabel(scrape: Scrape): { outcome: Outcome; survivors: Survivor[] } {
  const running = scrape.routes.filter(({ workload }) => !workload.isScaledToZero);
  const results = (running.length ? running : scrape.routes).map((route) => relabelRoute(scrape, route));
  const survivors = results.filter((result) => 'target' in result);
  const dropped = results[0] as Dropped;
  if (!survivors.length)
    return { outcome: nothingLeft(scrape, rules.relabelDropsTarget(dropped), dropped.at), survivors };
  return { outcome: limits(scrape, survivors), survivors };
}

function relabelRoute(scrape: Scrape, route: Route): Survivor | Dropped {
  const { monitor, endpoint, index, scrapeClass, collector } = scrape;
  const inherited = scrapeClass?.relabelings ?? [];
  const all = [...inherited, ...(endpoint.relabelings ?? [])];
  const proxied =
    endpoint.proxyUrl || endpoint.proxyFromEnvironment ? unknown('the scrape goes through an HTTP proxy') : undefined;
  if (!all.length) {
    const scheme = schemeOf(scrape);
    const target = { route, port: route.port ?? defaultPort(scheme), scheme, path: urlPath(endpoint.path) };
    return { target, outcome: proxied ?? PASS, isFollowable: !proxied };
  }

  const labels = targetLabels(scrape, route);
  const mayHaveAttached = !collector?.entry || !!(monitor.spec.attachMetadata ?? scrapeClass?.attachMetadata)?.node;
  const { kept, rule = 0, input = '' } = applyRules(labels, all, mayHaveAttached);
  const isInherited = rule < inherited.length && collector?.entry;
  const at = isInherited
    ? place(isInherited, 'spec', 'scrapeClasses')
    : endpointPlace(monitor, index, 'relabelings', rule - inherited.length);
  const { sourceLabels = [], regex = '(.*)' } = all[rule] ?? {};
  const what = `${actionOf(all[rule] ?? {})} with regex "${regex}" on ${sourceLabels.join(', ') || 'no label'}`;
  if (kept === false) return { text: `${what} reads "${showPlaceholders(input)}" and drops ${route.workload.id}`, at };

  const address = labels.get('__address__') ?? '';
  const scheme = (labels.get('__scheme__') ?? '').toLowerCase();
  const path = urlPath(labels.get('__metrics_path__') ?? '/');
  const broken = { at: endpointPlace(monitor, index, 'relabelings') };
  if (!address || address.includes('/'))
    return { ...broken, text: `relabeling gives the address "${showPlaceholders(address)}"` };
  if (isKnown(scheme) && scheme !== 'http' && scheme !== 'https')
    return { ...broken, text: `relabeling gives the scheme "${scheme}"` };

  const { host, port: portText } = splitHostPort(address) ?? { host: address, port: `${defaultPort(scheme)}` };
  const port = isPort(Number(portText)) ? Number(portText) : undefined;
  const isFollowable = host === POD_IP && port !== undefined && isKnown(scheme + path) && !proxied;
  const target = { route, port, scheme: showPlaceholders(scheme), path: showPlaceholders(path) };
  const elsewhere = isFollowable
    ? undefined
    : (proxied ?? unknown(`relabeling sends the scrape to ${showPlaceholders(`${scheme}://${address}${path}`)}`));
  const outcome = elsewhere ?? (kept ? PASS : unknown(`${what} depends on a value that only the running cluster has`));
  return { target, outcome, isFollowable, mayBeDropped: !kept };
}

function defaultPort(scheme: string): number {
  return scheme === 'https' ? 443 : 80;
}

/** Go adds the leading slash, and its servers redirect doubled ones. */
function urlPath(path: string | undefined): string {
  return `/${path || 'metrics'}`.replace(/\/+/g, '/');
}

/** The Go client's own collectors give more than this, and the operator's labels come to more than this. */
const FEWEST = { samples: 30, labels: 7, nameLength: 9, valueLength: 16, bytes: 2048 };

function limits({ monitor, endpoint, collector, assumptions }: Scrape, survivors: readonly Survivor[]): Outcome {
  const { spec, entry } = monitor;
  const settings = collector?.spec ?? {};
  const lowest = (own?: number, enforced?: number) => Math.min(own || Infinity, enforced || Infinity);
  const at = (field: string) => place(entry, 'spec', field);

  const targetLimit = lowest(spec.targetLimit ?? settings.targetLimit, settings.enforcedTargetLimit);
  const count = survivors.reduce(
    (sum, { target, mayBeDropped }) => sum + (mayBeDropped ? 0 : target.route.workload.pods),
    0,
  );
  if (count > targetLimit)
    return fail(
      rules.limitTooLow({ field: 'targetLimit', limit: targetLimit, need: `there are ${count} targets` }),
      at('targetLimit'),
    );

  const [, amount, unit] = /^([\d.]+)(K?)i?B$/.exec(spec.bodySizeLimit ?? '') ?? [];
  const isFiltered = !!endpoint.metricRelabelings?.length;
  const checks = [
    [
      'sampleLimit',
      lowest(spec.sampleLimit ?? settings.sampleLimit, settings.enforcedSampleLimit),
      isFiltered ? 0 : FEWEST.samples,
    ],
    ['labelLimit', lowest(spec.labelLimit ?? settings.labelLimit, settings.enforcedLabelLimit), FEWEST.labels],
    ['labelNameLengthLimit', lowest(spec.labelNameLengthLimit), FEWEST.nameLength],
    ['labelValueLengthLimit', lowest(spec.labelValueLengthLimit), FEWEST.valueLength],
    ['bodySizeLimit', lowest(Number(amount) * (unit ? 1024 : 1)), FEWEST.bytes],
  ] as const;
  for (const [field, limit, fewest] of checks) {
    if (limit < fewest)
      return suspect(rules.limitTooLow({ field, limit, need: `a Go program needs ${fewest} or more` }), at(field));
    if (limit < Infinity) assumptions.add(`the endpoint stays within ${field}`);
  }
  return PASS;
}
