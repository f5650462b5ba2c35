import type { Entry } from '../../../cluster/entry';
import { place } from '../../../cluster/place';
import { setField } from '../../../cluster/remedy';
import type { Objection } from '../../../prometheus/objection';
import { fail, flawed, type Outcome, SETTLE, suspect, unknown } from '../../results/outcome';
import { settingMisread } from '../../warnings/rules';
import {
  collectorRejects,
  configRefused,
  endpointSkipped,
  fileAccessDenied,
  invalidEndpoint,
  invalidMonitor,
  invalidRelabeling,
  operatorDependent,
  reconciliationFails,
  timeoutExceedsInterval,
  unknownScrapeClass,
} from './rules';

/** How the checker reports an objection to a setting of `entry`. */
export function outcomeOfObjection(one: Objection, entry: Entry, collector = ''): Outcome {
  const at = place(entry, ...one.path);
  const setting = (field: string, value: string) =>
    setField(field, place(entry, ...one.path.slice(0, -1), field), value);
  const remedy = 'change' in one && one.change && setting(one.change.field, one.change.value);
  switch (one.cause) {
    case 'refused':
      return fail(invalidMonitor(one, remedy), at);
    case 'skipped':
      return fail(endpointSkipped(one), at);
    case 'invalid-setting':
      return fail(invalidEndpoint(one), at);
    case 'invalid-rule':
      return fail(invalidRelabeling(one), at);
    case 'long-timeout':
      return fail(timeoutExceedsInterval(one, setting(one.field, one.interval)), at);
    case 'file-denied':
      return fail(fileAccessDenied({ ...one, collector }), at);
    case 'no-such-class':
      return fail(unknownScrapeClass({ ...one, collector }), at);
    case 'rejected':
      return fail(collectorRejects({ ...one, collector }, remedy), at);
    case 'config-refused':
      return fail(configRefused(one), at);
    case 'reconciliation-fails':
      return fail(reconciliationFails(one, remedy), at);
    case 'version-dependent':
      return suspect(operatorDependent(one), at);
    case 'misread':
      return flawed(settingMisread(one), at);
    case 'needs-collector':
      return unknown(one.text, SETTLE.collector);
    case 'unknown':
      return unknown(one.text, one.fix);
  }
}
