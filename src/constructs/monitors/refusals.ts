/** Throws on a job that the API server or a collector would refuse, and on one that would stop a collector. */

import type { IConstruct } from 'constructs';
import { profileOfCollector } from '../../collectors/stacks/collector';
import type { LocatedJob, ScrapeJob } from '../../prometheus/job';
import type { Objection } from '../../prometheus/objection';
import { formatDuration, parseDuration } from '../../prometheus/values';
import { cached, extended } from '../../util/collections';
import { showPath, startsWith } from '../../util/path';
import { conform, type Defect } from '../../util/shape';
import { misuse, show } from '../props/checks';
import { collectorsAnnotation } from '../props/collectors';
import type { Connection } from './connection';
import { refuseLostOptions } from './option-names';

/** The jobs of each app that have passed. Most monitors of a large app differ in their selector alone. */
const passed = new WeakMap<IConstruct, Set<string>>();

export function refuseFaulty(where: IConstruct, asked: ScrapeJob, connection: Connection): void {
  // The selector is checked where it is given, and may hold a Lazy.
  const job = extended(asked, { discovery: extended(asked.discovery, { selector: {} }) });
  const { kind, namespace, collectors } = connection;
  const key = `${kind.id} ${namespace} ${collectorsAnnotation(collectors)} ${JSON.stringify(job)}`;
  const known = cached(passed, where.node.root, () => new Set<string>());
  if (known.has(key)) return;
  readBack(where, job, connection);
  known.add(key);
}

/** Writes the job, and reads it as the API server and each collector would. */
function readBack(where: IConstruct, job: ScrapeJob, { kind, namespace = '', collectors }: Connection): void {
  const { value: body, defects } = conform(kind.write(job), kind.shape, true);
  const profiles = collectors.map(profileOfCollector);
  for (const written of kind.read({ namespace, name: '', body })) {
    if (kind.waysOut) refuseLostOptions(where, kind, job, written);
    if (defects[0]) throw misuse(where, sayDefect(written, defects[0]));
    // A collector that runs the vendor's own code may select the monitor too, whichever it is written for.
    const readers = profiles.some(({ settings }) => !settings.reader) ? profiles : [undefined, ...profiles];
    for (const collector of readers) {
      const text = kind
        .accept(written, collector?.settings)
        .map((one) => sayObjection(one, collector?.id))
        .find(Boolean);
      if (text) throw misuse(where, text);
    }
  }
}

function sayDefect(job: LocatedJob, { path, text }: Defect): string {
  const { at } = job.endpoints.find((endpoint) => startsWith(path, endpoint.at)) ?? job;
  return `${showPath(path.slice(at.length))} ${text}, so the API server would refuse this monitor; correct or remove it`;
}

/** Gives nothing for an objection that is only a doubt, as the check at synthesis reports those. */
function sayObjection(one: Objection, collector: string | undefined): string | undefined {
  const dropped = 'so the operator would drop this monitor';
  switch (one.cause) {
    case 'refused':
      return `${one.text}, so the API server would refuse this monitor; ${one.fix}`;
    case 'skipped':
      return `${one.text}, so the collector would skip this endpoint; ${one.fix}`;
    case 'invalid-setting':
      return `${one.text}, ${dropped}; ${one.fix}`;
    case 'invalid-rule':
      return `${one.text}, ${dropped}; correct that rule`;
    case 'long-timeout': {
      const interval = `${formatDuration(parseDuration(one.interval) ?? 0)}${one.isInherited ? ` of ${collector}` : ''}`;
      return `timeout ${one.timeout} is longer than interval ${interval}, ${dropped}; lower the timeout or raise the interval`;
    }
    case 'file-denied':
      return `${collector} refuses monitors that name a file; set credentials`;
    case 'no-such-class': {
      const others = one.defined.length ? `use ${one.defined.join(' or ')}, or ` : '';
      return `${collector} has no scrapeClass ${show(one.name)}; ${others}remove it`;
    }
    case 'rejected':
      return `${one.text}, so ${collector} would drop this monitor; ${one.fix}`;
    case 'config-refused':
    case 'reconciliation-fails':
      return `${one.text}, which would stop every scrape of the collector; ${one.fix}`;
    case 'misread':
      return `${one.text}; ${one.fix}`;
    case 'version-dependent':
    case 'needs-collector':
    case 'unknown':
      return undefined;
  }
}
