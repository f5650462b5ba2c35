/** The commands with `--live`: the scope that the flags ask for, and `--wait`. */

import { setTimeout as pause } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { scrapeTitle } from '../check/report/text';
import { activeFindings, isUnsettled } from '../check/results/report';
import { Cluster } from '../cluster/cluster';
import { Directives } from '../cluster/directives';
import type { Input } from '../cluster/entry';
import { reportInTermsOfCluster } from '../live/caveats';
import { type Diagnosis, diagnose } from '../live/diagnose';
import { contextNamespaceOf, Kubectl } from '../live/read/kubectl';
import { namespaceIn, type Scope } from '../live/read/scope';
import { type LiveOptions, snapshotOf } from '../live/snapshot';
import { gather, unique } from '../util/collections';
import { Refusal } from '../util/refusal';
import { type Call, connectionOf, durationOf } from './arguments';
import { Tally } from './read/objects';
import type { Repository } from './repository/repository';
import type { Settings } from './settings/config-file';
import { onlyOf, refuseUnfound } from './settings/only';
import type { EnvVars, Progress } from './terminal';

const SHORTEST_PAUSE = 2000;

interface OpenCluster {
  readonly kubectl: Kubectl;
  readonly options: LiveOptions;
}

/** Connects, runs `use`, and ends whatever calls are left. */
export async function withCluster<T>(
  call: Call,
  settings: Settings,
  context: Context,
  use: (cluster: OpenCluster) => Promise<T>,
) {
  const { env, progress, repository } = context;
  const { units = [], ...found } = repository ?? {};
  // V8 would let the heap grow to four times what is in use, and a large cluster uses hundreds of megabytes.
  setFlagsFromString('--heap-growing-percent=40');
  const tally = new Tally();
  const files = gather(units, (unit) => [...unit.read(tally)]);
  const kubectl = new Kubectl(connectionOf(call, env), (done, total) =>
    progress.show('reading the cluster', done, total),
  );
  try {
    const usual = await contextNamespaceOf(kubectl);
    const namespace = (repository ? settings.namespace : call.namespace) ?? usual;
    const only = onlyOf(call.only, namespace);
    const directives = new Directives(settings.suppressions, settings.dialects);
    const scope = scopeOf(call, only?.ids, repository && files, namespace);
    const onProgress = (done: number, total: number) => progress.show('following monitors', done, total);
    return await use({
      kubectl,
      options: { ...settings, ...found, namespace, directives, onProgress, only, scope, files },
    });
  } finally {
    kubectl.close();
    progress.clear();
  }
}

interface Context {
  readonly env: EnvVars;
  readonly progress: Progress;
  readonly repository?: Repository;
}

/** As for kubectl, the scope is the context's namespace unless something names another. */
function scopeOf(call: Call, only?: ReadonlySet<string>, files?: readonly Input[], namespace?: string): Scope {
  const isAll = call['all-namespaces'];
  if (isAll && !only) return { covers: () => true };
  const ofFiles = files && new Cluster(files, { namespace }).entries().map(({ id }) => id);
  const ids = only ?? (ofFiles && new Set(ofFiles));
  const namespaces = unique([...(ids ?? []), ...(ofFiles ?? [])].flatMap((id) => namespaceIn(id) ?? []));
  if (ids) return { covers: (id) => ids.has(id), namespaces: isAll || !namespaces.length ? undefined : namespaces };
  if (!namespace) throw new Refusal('kubectl has no context that names a namespace; pass -n NAMESPACE, or -A');
  return { covers: (id) => namespaceIn(id) === namespace, namespaces: [namespace] };
}

/** With `--wait`, checks again until every scrape is up or the time is over. `obstacle` says why they are not all up. */
export async function checkCluster(call: Call, { kubectl, options }: OpenCluster, progress: Progress) {
  const wait = durationOf(call, 'wait');
  const deadline = Date.now() + (wait ?? 0);
  for (;;) {
    const start = Date.now();
    const diagnosis = diagnose(await snapshotOf(kubectl, options), options);
    const obstacles = wait === undefined ? [] : obstaclesOf(diagnosis);
    const left = deadline - Date.now();
    if (left <= 0 || obstacles.every(({ isLasting }) => isLasting)) {
      if (wait === undefined) refuseUnfound(options.only, 'the cluster');
      const report = call.paths.length ? diagnosis.report : reportInTermsOfCluster(diagnosis.report);
      return { ...diagnosis, report, obstacle: showObstacles(obstacles) };
    }
    const total = diagnosis.report.scrapes.length;
    progress.show('waiting for scrapes', total - obstacles.length, total);
    // A large cluster is read no more than half of the time.
    await pause(Math.min(left, Math.max(SHORTEST_PAUSE, Date.now() - start)));
  }
}

/** Why a scrape is not up. With `isLasting`, waiting is of no use. */
type Obstacle = { text: string; isLasting?: boolean };

function showObstacles([first, ...others]: readonly Obstacle[]): string | undefined {
  return others.length ? `${first?.text}, and ${others.length} more` : first?.text;
}

function obstaclesOf({ report, awaited, passingGap }: Diagnosis): Obstacle[] {
  const { scrapes, findings } = report;
  if (passingGap || !scrapes.length) return [{ text: passingGap ?? 'no scrape was found' }];
  const errors = activeFindings(findings).filter(({ severity }) => severity === 'error');
  const down = new Set(gather(errors, (error) => error.scrapes));
  return gather(scrapes, (scrape, i) => {
    const text = down.has(i) ? 'the scrape is down' : awaited[i];
    if (text) return [{ text: `${scrapeTitle(scrape)}: ${text}` }];
    const isUnconfirmed = isUnsettled(scrape) && !scrape.observed;
    return isUnconfirmed
      ? [{ text: `${scrapeTitle(scrape)}: no collector can confirm the scrape`, isLasting: true }]
      : undefined;
  });
}
