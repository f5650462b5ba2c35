/** What a monitor's metric relabeling is known to keep. */
import type { Endpoint, Relabeling } from '../../kube/monitor-shapes';
import { Regex } from '../../kube/regex';
import { actionOf } from '../../kube/relabel';

const WORD = String.raw`(?:[\w:-]|\\[-.])+`;
const ALTERNATIVES = new RegExp(String.raw`^\^?(?:\((?:\?:)?)?(${WORD}(?:\|${WORD})*)\)?\$?$`);

interface Filter {
  readonly rule: Relabeling;
  readonly labels?: string;
  /** The values that a `keep` rule lists, if its regex is a plain list. */
  readonly listed?: readonly string[];
}

/** Which series an endpoint keeps, in a form that is quick to compare with those of a thousand other tenants. */
export interface Selection {
  readonly params?: string;
  readonly filters: readonly Filter[];
  /** The filters that are not plain lists, as text. */
  readonly opaque: string;
}

export function selectionOf({ metricRelabelings = [], params }: Endpoint): Selection {
  const filters = metricRelabelings
    .filter((rule) => /^(keep|drop)/.test(actionOf(rule)))
    .map((rule) => ({ rule, labels: rule.sourceLabels?.join(), listed: listedBy(rule) }));
  const opaque = filters.map(({ rule, listed }) => (listed ? '' : JSON.stringify(rule))).join('');
  return { params: JSON.stringify(params), filters, opaque };
}

function listedBy(rule: Relabeling): string[] | undefined {
  if (actionOf(rule) !== 'keep' || rule.sourceLabels?.length !== 1) return undefined;
  return ALTERNATIVES.exec(rule.regex ?? '')?.[1]
    ?.replaceAll('\\', '')
    .split('|');
}

/** The namespaces whose series alone the endpoint keeps. */
export function tenantsOf(endpoint: Endpoint): string[] {
  return selectionOf(endpoint).filters.flatMap(({ labels = '', listed = [] }) =>
    /^(exported_)?namespace$/.test(labels) ? listed : [],
  );
}

/** Whether two endpoints are known to keep some series in common. */
export function overlap(a: Selection, b: Selection): boolean {
  if (a.params !== b.params || (a.opaque && b.opaque && a.opaque !== b.opaque)) return false;
  return !excludes(a.filters, b.filters) && !excludes(b.filters, a.filters);
}

/** Whether every value that one of `keeping` lists is dropped by `others`. */
function excludes(keeping: readonly Filter[], others: readonly Filter[]): boolean {
  return keeping.some(({ labels, listed }) =>
    listed?.every((value) => others.some((other) => other.labels === labels && drops(other, value))),
  );
}

function drops({ rule, listed }: Filter, value: string): boolean {
  if (listed) return !listed.includes(value);
  return Regex.of(rule.regex || '(.*)').test(value) === (actionOf(rule) === 'drop');
}
