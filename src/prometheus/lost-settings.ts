/** Compares two forms of a job, to find the settings that a kind or a conversion has lost. */

import { isDeepStrictEqual } from 'node:util';
import { gather } from '../util/collections';
import {
  COUNT_FIELDS,
  type EndpointField,
  fieldName,
  type JobEndpoint,
  type JobField,
  type Located,
  type LocatedJob,
  type ScrapeJob,
  type TargetGroup,
} from './job';
import { flaw, type Objection, objectionsTo } from './objection';
import { parseDuration } from './values';

export type Setting = JobField | EndpointField;

interface LostSetting {
  readonly field: Setting;
  /** The position of the endpoint. It is absent for a setting of the whole job. */
  readonly endpoint?: number;
}

/** The value that a collector uses for a setting that a job leaves out. */
const USUAL: Partial<Record<Setting, unknown>> = {
  ...Object.fromEntries(COUNT_FIELDS.map((field) => [field, 0])),
  isSelectedByApi: false,
  attachesNodes: false,
  honorLabels: false,
  honorTimestamps: true,
  trackTimestampsStaleness: false,
  skipsFinishedPods: true,
  followRedirects: true,
  enableHttp2: true,
  proxyFromEnvironment: false,
  'tls.insecureSkipVerify': false,
};

const REMOVE_FIELD = 'remove the field, or scrape with another collector';

/** The settings of `asked` that `kept` lacks, or holds with another value. */
export function lostSettings(asked: ScrapeJob, kept: ScrapeJob): LostSetting[] {
  const { discovery, endpoints, ...ofJob } = asked;
  const { via, selector, ...ofDiscovery } = discovery;
  const keptOfJob = { ...kept.endpoints[0], ...kept, ...kept.discovery };
  return [
    ...lostFields({ ...ofJob, ...ofDiscovery }, keptOfJob).map((field) => ({ field })),
    ...gather(endpoints, (one, endpoint) => {
      const other = kept.endpoints[endpoint];
      const fields = other ? lostFields(settingsOf(one), settingsOf(other)) : ['endpoints' as const];
      return fields.map((field) => ({ field, endpoint }));
    }),
  ];
}

/** An objection for each setting that a collector ignores. `say` makes the message from the field's name. */
export function objectionsToLoss(asked: LocatedJob, kept: LocatedJob, say: (field: string) => string): Objection[] {
  return gather(lostSettings(asked, kept), ({ field, endpoint = -1 }) => {
    if (field === 'jobName' && asked.endpoints.every(setsJob)) return undefined;
    const part: Located<string> = asked.endpoints[endpoint] ?? asked;
    const fix = field === 'jobName' ? 'set the label job with a relabeling' : REMOVE_FIELD;
    return objectionsTo(part, 'misread', [flaw(part.pathOf(field), say(fieldName(part, field)), fix)]);
  });
}

function setsJob({ targetRules, targetGroups }: JobEndpoint): boolean {
  return !!(
    targetRules?.some(({ targetLabel }) => targetLabel === 'job') || targetGroups?.every(({ labels }) => labels?.job)
  );
}

/** An endpoint's settings in one flat map. The credentials come first, because their loss matters most. */
function settingsOf({ credentials, tls = {}, ...others }: JobEndpoint): object {
  const ofTls = Object.entries(tls).map(([name, value]) => [`tls.${name}`, value]);
  return { credentials, ...Object.fromEntries(ofTls), ...others };
}

function lostFields(asked: object, kept: object): Setting[] {
  const fields = Object.keys(asked) as Setting[];
  return fields.filter((field) => !isKept(field, Reflect.get(asked, field), Reflect.get(kept, field) ?? USUAL[field]));
}

function isKept(field: Setting, asked: unknown, kept: unknown): boolean {
  if (asked === undefined) return true;
  if (field === 'interval' || field === 'timeout') return parseDuration(`${asked}`) === parseDuration(`${kept}`);
  if (typeof asked !== 'object' || !asked) return asked === kept;
  if (field === 'targetGroups') return isDeepStrictEqual(targetsIn(asked), targetsIn(kept));
  // Each kind writes ports, rules and Secrets differently, so we check only that those are present.
  const isSpeltAlike = field === 'params' || field === 'namespaces';
  return !Object.keys(asked).length || (isSpeltAlike ? isDeepStrictEqual(asked, kept) : kept !== undefined);
}

function targetsIn(groups: unknown = []): unknown[] {
  return gather(groups as TargetGroup[], ({ targets, labels }) => targets.map((target) => [target, { ...labels }]));
}
