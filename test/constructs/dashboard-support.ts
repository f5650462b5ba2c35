/** The dashboard in a ConfigMap or a GrafanaDashboard. */
export const dashboardIn = ({ data, spec }) => JSON.parse(spec?.json ?? Object.values(data)[0]);

export const holdsDashboard = ({ kind, data }) =>
  kind === 'GrafanaDashboard' || (kind === 'ConfigMap' && Object.keys(data ?? {}).some((key) => key.endsWith('.json')));

export const graphsOf = ({ panels }) => panels.filter(({ type }) => type !== 'row');

export const rowTitlesOf = ({ panels }) => panels.filter(({ type }) => type === 'row').map(({ title }) => title);

export const queriesOf = (dashboard) => graphsOf(dashboard).map(({ targets: [{ expr }] }) => expr);

/** A query as Grafana sends it, with "All" chosen unless `values` says otherwise. */
export function filledIn(query, values = {}) {
  const all = { job: '.+', instance: '.+', __rate_interval: '1m', ...values };
  return query.replace(/\$(\w+)/g, (_, name) => all[name]);
}
