/** Reads the JSON of a Grafana dashboard, which may have any shape. */

import { gather, isRecord, objectsWithin } from '../util/collections';
import { valueAt } from '../util/path';

export type Json = Record<string, unknown>;

/** Grafana 12 also accepts a dashboard as a Kubernetes-style resource, with the usual top-level fields in `spec`. */
export function contentOf(dashboard: Json): Json {
  return dashboard.kind === 'Dashboard' && isRecord(dashboard.spec) ? dashboard.spec : dashboard;
}

/** Grafana's HTTP API wraps a dashboard in an object, and a provisioned file must not. */
export function unwrapped(json: Json): Json {
  return !json.title && isRecord(json.dashboard) ? json.dashboard : json;
}

export function isDashboard(json: Json): boolean {
  const { title, panels, rows, schemaVersion } = contentOf(unwrapped(json));
  return typeof title === 'string' && Array.isArray(panels ?? (schemaVersion && rows));
}

export function variablesOf(dashboard: Json): Json[] {
  const list = valueAt(dashboard, ['templating', 'list']);
  return Array.isArray(list) ? list.filter(isRecord) : [];
}

/** A variable in any of Grafana's three spellings. Flux users double the `$`. One of the groups has the name. */
const VARIABLE = /\$\$?(?:(\w+)|\{(\w+)[^{}]{0,200}\})|\[\[(\w+)(?::\w+)?\]\]/g;

/** Replaces a variable whose value is not known. It is a valid name of a series or label. */
export const SOME_VALUE = '__variable__';

const AS_DURATION = new RegExp(String.raw`(\[|\boffset\s)${SOME_VALUE}\w*|(:)${SOME_VALUE}\w{0,2}(?=\])`, 'g');

/** A query with no variables, so that a PromQL parser accepts it. */
export function withoutVariables(query: string, constants?: ReadonlyMap<unknown, string>): string {
  const filled = query.replace(VARIABLE, (_, bare, braced, old) => constants?.get(bare ?? braced ?? old) ?? SOME_VALUE);
  return filled.replace(AS_DURATION, (_, start, colon) => `${start ?? colon}1m`);
}

/** The two functions of a variable's query that take PromQL. */
const IN_VARIABLE = /^\s*(?:label_values\((.+),[^,]*|query_result\((.+))\)\s*$/s;

/** The queries of a dashboard's panels, annotations and variables, with no variables in them. Some may be LogQL. */
export function queriesOf(dashboard: Json): string[] {
  const constants = new Map<unknown, string>();
  for (const { type, name, query } of variablesOf(dashboard)) {
    if (type === 'constant' && typeof query === 'string' && !query.match(VARIABLE)) constants.set(name, query);
  }
  return gather(objectsWithin(dashboard), ({ expr, query, hide }) => {
    const [, ofLabel, ofResult] = (typeof query === 'string' && IN_VARIABLE.exec(query)) || [];
    const text = ofLabel ?? ofResult ?? expr;
    return typeof text === 'string' && hide !== true ? [withoutVariables(text, constants)] : undefined;
  });
}
