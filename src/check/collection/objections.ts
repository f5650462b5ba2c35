import type { Objection } from '../../prometheus/objection';
import type { Entry } from '../model/entry';
import { place } from '../model/place';
import type { Outcome } from '../outcome';
import { fail, flawed, SETTLE, suspect, unknown } from '../outcome';
import { setField } from '../remedies/remedy';
import { rules } from '../rules';

/** How the checker reports an objection to a setting of `entry`. */
export function outcomeOfObjection(one: Objection, entry: Entry, collector = ''): Outcome {
  const at = place(entry, ...one.path);
  const setting = (field: string, value: string) =>
    setField(field, place(entry, ...one.path.slice(0, -1), field), value);
  const remedy = 'change' in one && one.change && setting(one.change.field, one.change.value);
  switch (one.cause) {
    case 'refused':
      return fail(rules.invalidMonitor(one, remedy), at);
    case 'skipped':
      return fail(rules.endpointSkipped(one), at);
    case 'invalid-setting':
      return fail(rules.invalidEndpoint(one), at);
    case 'invalid-rule':
      return fail(rules.invalidRelabeling(one), at);
    case 'long-timeout':
      return fail(rules.timeoutExceedsInterval(one, setting(one.field, one.interval)), at);
    case 'file-denied':
      return fail(rules.fileAccessDenied({ ...one, collector }), at);
    case 'no-such-class':
      return fail(rules.unknownScrapeClass({ ...one, collector }), at);
    case 'rejected':
      return fail(rules.collectorRejects({ ...one, collector }, remedy), at);
    case 'config-refused':
      return fail(rules.configRefused(one), at);
    case 'reconciliation-fails':
      return fail(rules.reconciliationFails(one, remedy), at);
    case 'version-dependent':
      return suspect(rules.operatorDependent(one), at);
    case 'misread':
      return flawed(rules.settingMisread(one), at);
    case 'needs-collector':
      return unknown(one.text, SETTLE.collector);
    case 'unknown':
      return unknown(one.text, one.fix);
  }
}
