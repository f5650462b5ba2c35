import { createHash } from 'node:crypto';
import type { NameRule } from './names';
import { DNS_SUBDOMAIN } from './names';

export function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}

/** `stem + suffix` where `nameRule` allows it. Otherwise the stem is cut, and a hash of all of it keeps it apart. */
export function deriveName(stem: string, suffix: string, nameRule: NameRule = DNS_SUBDOMAIN): string {
  if (nameRule.test(stem + suffix)) return stem + suffix;
  const tail = `-${digest(stem).slice(0, 8)}${suffix}`;
  const head = stem.toLowerCase().replace(/[^a-z0-9]+/g, '-');
  return (/^[a-z]/.test(head) ? head : `x${head}`).slice(0, 63 - tail.length).replace(/-$/, '') + tail;
}
