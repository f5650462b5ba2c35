/** What users depend on, as plain data. Most of it is lists of lines, so that a later release may add to them. */
import { loadAll } from 'js-yaml';

/** One line that does not depend on the order of keys. */
function show(value): string {
  if (typeof value !== 'object' || value === null) return String(value);
  if (Array.isArray(value)) return `[${value.map(show).join(', ')}]`;
  const pairs = Object.entries(value).map(([key, item]) => `${key}: ${show(item)}`);
  return `{${pairs.sort().join(', ')}}`;
}

export const objectsOf = (yaml: string) => loadAll(yaml).filter(Boolean);

const idOf = ({ apiVersion, kind, metadata }) => `${apiVersion} ${kind}/${metadata.namespace ?? ''}/${metadata.name}`;

/** Each object's identity, and each of its selectors whole, since a label added to one changes what it selects. */
export function identities(objects): string[] {
  return objects.flatMap((object) => {
    const { selector, podSelector, namespaceSelector, ingress = [] } = object.spec ?? {};
    const held = { selector, podSelector, namespaceSelector, roleRef: object.roleRef };
    const fields = Object.entries(held).map(([key, value]) => (value ? ` ${key} ${show(value)}` : ''));
    const peers = ingress.flatMap(({ from = [] }) => from);
    return [idOf(object) + fields.join(''), ...peers.map((peer) => `${idOf(object)} from ${show(peer)}`)];
  });
}

/**
 * The released objects that a later build must still write. A right to read metrics may be taken back from someone who
 * no longer needs it, so the binding of such a role may go. One that stays is held like any other object.
 */
export function stillOwed(released, current) {
  const readers = released.filter(({ rules }) => rules?.every((rule) => rule.nonResourceURLs));
  const bindsReader = ({ roleRef }) => readers.some(({ metadata }) => metadata.name === roleRef?.name);
  return released.filter((object) => !bindsReader(object) || current.some((one) => idOf(one) === idOf(object)));
}

/** The types that each field has in some reports, such as `{ 'scrapes[].collector': 'null|string' }`. */
export function fieldTypes(reports: object[]): Record<string, string> {
  const types = new Map<string, Set<string>>();
  const visit = (path: string, value) => {
    const type = value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value;
    types.set(path, (types.get(path) ?? new Set<string>()).add(type));
    if (type === 'array') for (const item of value) visit(`${path}[]`, item);
    if (type === 'object') for (const key in value) visit(`${path}.${key}`, value[key]);
  };
  for (const report of reports) visit('report', report);
  return Object.fromEntries([...types].map(([path, seen]) => [path, [...seen].sort().join('|')]));
}

/** Who scrapes what, and what is said of it. */
export function scrapesOf({ scrapes }): Record<string, string> {
  const entries = scrapes.map(({ monitor, endpoint, collector, verdict, targets }) => {
    const urls = targets.map(({ workload, scheme, port, path }) => `${workload} ${scheme} :${port}${path}`);
    return [`${monitor}[${endpoint}] by ${collector} -> ${urls.sort().join(', ')}`, verdict];
  });
  return Object.fromEntries(entries);
}

/** What the user has waved through: suppressed findings, and accepted scrapes. */
export function waiversOf({ findings, scrapes }): string[] {
  return [
    ...findings.filter(({ suppressed }) => suppressed).map(({ rule, object }) => `${rule} ${object}`),
    ...scrapes.filter(({ accepted }) => accepted).map(({ monitor, accepted }) => `${monitor}: ${accepted}`),
  ];
}
