/** Does for a dashboard what Grafana's import dialog would do, as provisioning skips that step: grafana/grafana#10786. */

import { isRecord, objectsWithin } from '../util/collections';
import { type Json, variablesOf } from './dashboard';

/** The built-in source of expressions is exported as an input too, and its id is the same in every Grafana. */
const EXPRESSIONS = '__expr__';
const PLACEHOLDER = /\$\{([^{}]{1,200})\}/g;

/** A variable from which the viewer chooses a data source. Grafana picks another source if none has that `uid`. */
export function datasourceVariable(name: string, plugin: string, uid?: string): Json {
  const label = name === 'datasource' ? 'Data source' : name;
  return { type: 'datasource', name, label, query: plugin, refresh: 1, ...currentOf(plugin, uid) };
}

function currentOf(plugin: unknown, uid: string | undefined) {
  return uid && plugin === 'prometheus' ? { current: { text: uid, value: uid } } : {};
}

/**
 * Changes a dashboard in place so that it needs no import. `uid` is that of the Prometheus data source, if known.
 *
 * Each unresolved data source becomes a variable, each constant gets its value, and each library panel that was
 * exported with the dashboard is copied in.
 */
export function resolveInputs(dashboard: Json, uid: string | undefined): void {
  const inputs = Array.isArray(dashboard.__inputs) ? dashboard.__inputs.filter(isRecord) : [];
  copyLibraryPanels(dashboard);
  for (const key of ['__inputs', '__elements']) delete dashboard[key];

  // Reset a variable whose current value is an input, or it would end up referring to itself.
  for (const variable of variablesOf(dashboard)) {
    if (variable.type !== 'datasource' || !JSON.stringify(variable.current ?? '').includes('${')) continue;
    Object.assign(variable, { current: {}, options: [] }, currentOf(variable.query, uid));
  }
  const constants = inputs
    .filter(({ type }) => type === 'constant')
    .map(({ name, value }) => [name, value ?? ''] as const);
  const references = declareDatasources(dashboard, openDatasources(dashboard, inputs), uid);
  replacePlaceholders(dashboard, new Map([...references, ...constants]));
}

/** Adds the variables that are missing, and returns the text that takes the place of each input. */
function declareDatasources(dashboard: Json, plugins: ReadonlyMap<string, string>, uid: string | undefined) {
  const variables = new Map(variablesOf(dashboard).map((one) => [one.name, one]));
  const open = [...plugins].filter(([input]) => !variables.has(input));
  // The first input of its type gets the usual variable, which the dashboard may have already.
  const usual = variables.get('datasource') ?? { type: 'datasource', query: 'prometheus' };
  const [main] = open.find(([, plugin]) => usual.type === 'datasource' && usual.query === plugin) ?? [];
  const added: Json[] = [];
  const references = open.map(([input, plugin]): [unknown, unknown] => {
    if (plugin === EXPRESSIONS) return [input, EXPRESSIONS];
    const name = input === main ? 'datasource' : input.replace(/\W/g, '_');
    if (!variables.has(name)) added.push(datasourceVariable(name, plugin, uid));
    return [input, `\${${name}}`];
  });
  if (added.length)
    dashboard.templating = { ...Object(dashboard.templating), list: [...added, ...variablesOf(dashboard)] };
  return references;
}

/** The plugin of each data source that is an input, or that a panel names by a variable. Many files lose `__inputs`. */
function openDatasources(dashboard: Json, inputs: readonly Json[]): Map<string, string> {
  const plugins = new Map<string, string>();
  for (const { type, name, pluginId } of inputs) if (type === 'datasource') plugins.set(String(name), String(pluginId));
  for (const { datasource } of objectsWithin(dashboard)) {
    const { uid, type } = isRecord(datasource) ? datasource : { uid: datasource, type: undefined };
    const name = /^\$\{(DS_[^{}:]+)\}$/.exec(String(uid))?.[1];
    const plugin = type ?? (name?.includes('LOKI') ? 'loki' : 'prometheus');
    if (name && !plugins.has(name)) plugins.set(name, String(plugin));
  }
  return plugins;
}

function replacePlaceholders(value: object, values: ReadonlyMap<unknown, unknown>): void {
  for (const [key, inner] of Object.entries(value)) {
    if (typeof inner === 'object' && inner) replacePlaceholders(inner, values);
    if (typeof inner !== 'string') continue;
    const filled = inner.replace(PLACEHOLDER, (whole, name) => String(values.get(name) ?? whole));
    Reflect.set(value, key, filled);
  }
}

/** An export has the library panels in `__elements`, which is a list before Grafana 9.2 and a map by uid since. */
function copyLibraryPanels(dashboard: Json): void {
  const elements = Object.values(dashboard.__elements ?? {}).filter(isRecord);
  const models = new Map(elements.map(({ uid, model }) => [uid, model]));
  for (const panel of models.size ? objectsWithin(dashboard) : []) {
    const model = isRecord(panel.libraryPanel) && models.get(panel.libraryPanel.uid);
    if (!isRecord(model)) continue;
    Object.assign(panel, structuredClone(model), { id: panel.id, gridPos: panel.gridPos });
    delete panel.libraryPanel;
  }
}
