import type { Objection } from '../../prometheus/objection';
import type { Entry } from '../model/entry';
import { place } from '../model/place';
import type { Outcome } from '../outcome';
import { fail, flawed, SETTLE, suspect, unknown } from '../outcome';
import { rules } from '../rules';

/** How the checker reports an objection to a setting of `entry`. */
export function outcomeOfObjection(one: Objection, entry: Entry, collector = ''): Outcome {
  const at = place(entry, ...one.path);
  switch (one.cause) {
    case 'refused':
      return fail(rules.invalidMonitor(one), at);
    case 'skipped':
      return fail(rules.endpointSkipped(one), at);
    case 'invalid-setting':
      return fail(rules.invalidEndpoint(one), at);
    case 'invalid-rule':
      return fail(rules.invalidRelabeling(one), at);
    case 'long-timeout':
      return fail(rules.timeoutExceedsInterval(one), at);
    case 'file-denied':
      return fail(rules.fileAccessDenied({ ...one, collector }), at);
    case 'no-such-class':
      return fail(rules.unknownScrapeClass({ ...one, collector }), at);
    case 'rejected':
      return fail(rules.collectorRejects({ ...one, collector }), at);
    case 'config-refused':
      return fail(rules.configRefused(one), at);
    case 'reconciliation-fails':
      return fail(rules.reconciliationFails(one), at);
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
