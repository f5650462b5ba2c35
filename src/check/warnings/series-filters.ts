/** What a monitor's metric relabeling is known to keep. */
import type { Endpoint, Relabeling } from '../../kube/monitor-shapes';
import { Regex } from '../../kube/regex';
import { actionOf } from '../../kube/relabel';

const WORD = String.raw`(?:[\w:-]|\\[-.])+`;
const ALTERNATIVES = new RegExp(String.raw`^\^?(?:\((?:\?:)?)?(${WORD}(?:\|${WORD})*)\)?\$?$`);

function filtersOf({ metricRelabelings = [] }: Endpoint): Relabeling[] {
  return metricRelabelings.filter((rule) => /^(keep|drop)/.test(actionOf(rule)));
}

/** The values that a `keep` rule lists, if its regex is a plain list. */
function listed(rule: Relabeling): string[] | undefined {
  if (actionOf(rule) !== 'keep' || rule.sourceLabels?.length !== 1) return undefined;
  return ALTERNATIVES.exec(rule.regex ?? '')?.[1]
    ?.replaceAll('\\', '')
    .split('|');
}

/** The namespaces whose series alone the endpoint keeps. */
export function tenantsOf(endpoint: Endpoint): string[] {
  return filtersOf(endpoint).flatMap(
    (rule) => (/^(exported_)?namespace$/.test(rule.sourceLabels?.[0] ?? '') && listed(rule)) || [],
  );
}

/** Whether two endpoints are known to keep some series in common. */
export function overlap(a: Endpoint, b: Endpoint): boolean {
  if (JSON.stringify(a.params) !== JSON.stringify(b.params)) return false;
  const [first, second] = [filtersOf(a), filtersOf(b)];
  if (excludes(first, second) || excludes(second, first)) return false;
  const opaque = (filters: Relabeling[]) => JSON.stringify(filters.filter((rule) => !listed(rule)));
  return opaque(first) === '[]' || opaque(second) === '[]' || opaque(first) === opaque(second);
}

/** Whether every value that one of `keeping` lists is dropped by `others`. */
function excludes(keeping: readonly Relabeling[], others: readonly Relabeling[]): boolean {
  return keeping.some((rule) => {
    const sameLabel = others.filter(({ sourceLabels }) => sourceLabels?.join() === rule.sourceLabels?.join());
    const drops = (other: Relabeling, value: string) => {
      const matches = listed(other)?.includes(value) ?? Regex.of(other.regex || '(.*)').test(value);
      return matches === (actionOf(other) === 'drop');
    };
    return listed(rule)?.every((value) => sameLabel.some((other) => drops(other, value)));
  });
}
