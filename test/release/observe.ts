/** What users depend on, as plain data. Most of it is lists of lines, so that a later release may add to them. */
import { execFile } from 'node:child_process';
import { resolve } from 'node:path';
import { loadAll } from 'js-yaml';

export const ROOT = resolve(import.meta.dirname, '../..');

/** Runs Node with empty input, whatever its exit status. */
export function node(args: string[]) {
  return new Promise<{ status: number | null; stdout: string; stderr: string }>((done) => {
    const child = execFile(process.execPath, args, { cwd: ROOT }, (_, stdout, stderr) =>
      done({ status: child.exitCode, stdout, stderr }),
    );
    child.stdin.end();
  });
}

/** One line that does not depend on the order of keys. */
function show(value): string {
  if (typeof value !== 'object' || value === null) return String(value);
  if (Array.isArray(value)) return `[${value.map(show).join(', ')}]`;
  const pairs = Object.entries(value).map(([key, item]) => `${key}: ${show(item)}`);
  return `{${pairs.sort().join(', ')}}`;
}

/** Each object's identity, and each of its selectors whole, since a label added to one changes what it selects. */
export function identities(yaml: string): string[] {
  const objects = loadAll(yaml).filter(Boolean);
  return objects.flatMap(({ apiVersion, kind, metadata, spec = {}, roleRef }) => {
    const id = `${apiVersion} ${kind}/${metadata.namespace ?? ''}/${metadata.name}`;
    const { selector, podSelector, namespaceSelector } = spec;
    const peers = (spec.ingress ?? []).flatMap(({ from = [] }) => from);
    const held = { selector, podSelector, namespaceSelector, roleRef };
    const fields = Object.entries(held).map(([key, value]) => (value ? ` ${key} ${show(value)}` : ''));
    return [id + fields.join(''), ...peers.map((peer) => `${id} from ${show(peer)}`)];
  });
}

/** Exported values, their public static methods, and the members of enums. */
export function exported(module: object): string[] {
  return Object.entries(module).flatMap(([name, value]) => {
    if (typeof value !== 'function') return Object.entries(value).map(([key, item]) => `${name}.${key} = ${item}`);
    const isMethod = (key: string) => !key.startsWith('_') && typeof value[key] === 'function';
    const methods = Object.getOwnPropertyNames(value).filter(isMethod);
    return [name, ...methods.map((key) => `${name}.${key}()`)];
  });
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

export function scrapesOf({ scrapes }): string[] {
  const lines = scrapes.map(({ monitor, endpoint, collector, verdict, targets }) => {
    const urls = targets.map(({ workload, scheme, port, path }) => `${workload} ${scheme} :${port}${path}`);
    return `${verdict} ${monitor}[${endpoint}] by ${collector} -> ${urls.sort().join(', ')}`;
  });
  return lines.sort();
}

export function suppressedIn({ findings }): string[] {
  return findings.filter(({ suppressed }) => suppressed).map(({ rule, object }) => `${rule} ${object}`);
}
