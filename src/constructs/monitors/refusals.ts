/** Throws on a job that its kind cannot express, or that the API server or a collector would reject. */

import type { IConstruct } from 'constructs';
import { type Collector, profileOfCollector } from '../../collectors/stacks/collector';
import { type ScrapeKind, showKind } from '../../kinds/interfaces/scrape-kind';
import { SHORTEN_TIMEOUT } from '../../prometheus/flaws';
import type { LocatedJob, ScrapeJob } from '../../prometheus/job';
import { lostSettings, type Setting } from '../../prometheus/lost-settings';
import type { Objection } from '../../prometheus/objection';
import { ENDPOINT_SETTING_NAMES, JOB_SETTING_NAMES } from '../../prometheus/operator/settings';
import { formatDuration, parseDuration } from '../../prometheus/values';
import { cached, extended, gather } from '../../util/collections';
import { showPath, startsWith } from '../../util/path';
import { conform, type Defect } from '../../util/shape';
import { misuse, show } from '../props/checks';
import { collectorsAnnotation, type KindChoice } from '../props/collectors';

/** The jobs of each app that have passed. Most monitors of a large app differ in their selector alone. */
const passed = new WeakMap<IConstruct, Set<string>>();

/** Writes the job, and reads it back as the API server and each collector would. */
export function refuseFaulty(where: IConstruct, asked: ScrapeJob, { kind, collectors }: KindChoice, namespace = '') {
  // The selector is checked where it is given, and may hold a Lazy.
  const job = extended(asked, { discovery: extended(asked.discovery, { selector: {} }) });
  const key = `${kind.id} ${namespace} ${collectorsAnnotation(collectors)} ${JSON.stringify(job)}`;
  const known = cached(passed, where.node.root, () => new Set<string>());
  if (known.has(key)) return;

  const { value: body, defects } = conform(kind.write(job), kind.shape, true);
  for (const written of kind.read({ namespace, name: '', body })) {
    const lost = kind.waysOut && lostSettings(job, written)[0];
    if (lost) throw misuse(where, sayLost(kind, lost.field));
    const text = defects[0] ? sayDefect(written, defects[0]) : firstObjection(written, kind, collectors);
    if (text) throw misuse(where, text);
  }
  known.add(key);
}

/** What the user calls a setting of a job, where that is not the setting's own name. */
const SETTING_NAMES: Partial<Record<Setting, string>> = {
  ...ENDPOINT_SETTING_NAMES,
  ...JOB_SETTING_NAMES,
  namespaces: 'a target in another namespace',
  endpoints: 'a second endpoint',
  attachesNodes: 'attachNodeMetadata',
  isSelectedByApi: 'selectorMechanism',
  role: 'serviceDiscoveryRole',
  credentials: 'these credentials',
  'tls.ca': 'this CA',
};

/** Says that a kind would silently drop a setting, and what to do instead. */
export function sayLost(kind: ScrapeKind, field: Setting, what = SETTING_NAMES[field]): string {
  const isOfTls = field.startsWith('tls.');
  const wayOut = kind.waysOut?.[field] ?? (isOfTls ? kind.waysOut?.tls : undefined);
  const usual = `remove it, or give the collectors that need it a ${kind.via === 'probes' ? 'MetricsProbe' : 'Scrape'} of their own`;
  return `${showKind(kind)} cannot express ${what ?? (isOfTls ? 'TLS settings' : field)}; ${wayOut ?? usual}`;
}

function sayDefect(job: LocatedJob, { path, text }: Defect): string {
  const { at } = job.endpoints.find((endpoint) => startsWith(path, endpoint.at)) ?? job;
  return `${showPath(path.slice(at.length))} ${text}, so the API server would refuse this monitor; correct or remove it`;
}

function firstObjection(job: LocatedJob, kind: ScrapeKind, collectors: Collector[]): string | undefined {
  const profiles = collectors.map(profileOfCollector);
  // The kind's operator may select a monitor even if it was written only for collectors with their own readers.
  // `undefined` represents that operator.
  const readers = profiles.some(({ settings }) => !settings.reader) ? profiles : [undefined, ...profiles];
  const texts = gather(readers, (by) => kind.accept(job, by?.settings).map((one) => sayObjection(one, by?.id)));
  return texts.find(Boolean);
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
      return `timeout ${one.timeout} is longer than interval ${interval}, ${dropped}; ${SHORTEN_TIMEOUT}`;
    }
    case 'file-denied':
      return `${collector} refuses monitors that refer to a file; set credentials`;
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
