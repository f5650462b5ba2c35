/** Lists what a job asks for, so that two forms of it can be compared. */

import { isDeepStrictEqual } from 'node:util';
import { gather } from '../util/collections';
import { COUNT_FIELDS, type EndpointField, type JobEndpoint, type JobField, type ScrapeJob } from './job';
import { parseDuration } from './values';

export type Setting = JobField | EndpointField;

export interface LostSetting {
  readonly field: Setting;
  /** The position of the endpoint, unless it is one of the whole job. */
  readonly endpoint?: number;
}

/** What a collector does where a job says nothing. */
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

/** The settings of `asked` that have no effect in `kept`, or another. */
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

/** The credentials come first, as their loss says the most. */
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
  // Kinds spell a port, a rule or a Secret in ways of their own, so those need only be there.
  const isSpeltAlike = field === 'params' || field === 'namespaces';
  return !Object.keys(asked).length || (isSpeltAlike ? isDeepStrictEqual(asked, kept) : kept !== undefined);
}
