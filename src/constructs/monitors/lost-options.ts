/** Throws on an option that a kind would drop in silence. */

import type { IConstruct } from 'constructs';
import { type ScrapeKind, showKind } from '../../kinds/interfaces/scrape-kind';
import type { ScrapeJob } from '../../prometheus/job';
import { lostSettings, type Setting } from '../../prometheus/lost-settings';
import { misuse } from '../props/misuse';
import { showSetting } from './option-names';

/** `written` is what the kind reads back from the object that it wrote for `asked`. */
export function refuseLostOptions(where: IConstruct, kind: ScrapeKind, asked: ScrapeJob, written: ScrapeJob): void {
  const [lost] = lostSettings(asked, written);
  if (lost) throw cannotHold(where, kind, showSetting(lost.field), lost.field);
}

export function cannotHold(where: IConstruct, kind: ScrapeKind, what: string, field: Setting): Error {
  const { waysOut } = kind;
  const wayOut = waysOut?.[field] ?? (field.startsWith('tls.') ? waysOut?.tls : undefined);
  const usual = 'remove it, or give the collectors that need it a Scrape of their own';
  return misuse(where, `${showKind(kind)} cannot hold ${what}; ${wayOut ?? usual}`);
}
