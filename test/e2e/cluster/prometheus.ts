import { request } from './http';

const APPS = { Prometheus: 'prometheus', PrometheusAgent: 'prometheus-agent', VMAgent: 'vmagent' };

/**
 * A client of the real Prometheus or vmagent that runs for a collector, named as in a report. The targets are those of
 * all shards, and the other answers are the first shard's.
 *
 * Beside a vmagent, a VictoriaMetrics server stores the series and answers queries.
 */
export function prometheusClient({ api, kubelet }, id) {
  const [kind, namespace, name] = id.split('/');
  const isOwn = ({ labels = {}, ...pod }) =>
    kind in APPS
      ? labels['app.kubernetes.io/name'] === APPS[kind] && labels['app.kubernetes.io/instance'] === name
      : pod.name === `${name}-0`;
  async function pods() {
    const { items } = await api.send('GET', api.path('pods', { namespace }));
    const own = items.filter(({ metadata }) => isOwn(metadata));
    if (!own.length) throw new Error(`${id} has no pod`);
    return own;
  }
  async function askPod({ spec, status: { podIP } }, path) {
    const [{ name: program, args }] = spec.containers;
    const port = program === 'prometheus' ? 9090 : path === 'targets' ? 8429 : 8428;
    const prefix = /--web\.route-prefix=(\S*?)\/?(\s|$)/.exec(args.join(' '))?.[1] ?? '';
    const { status, body } = await request(`http://${podIP}:${port}${prefix}/api/v1/${path}`);
    if (status !== 200) throw new Error(`${id} answered ${status} ${body}`);
    return JSON.parse(body).data;
  }
  const ask = async (path) => askPod((await pods())[0], path);
  const targetsByShard = async () => Promise.all((await pods()).map((pod) => askPod(pod, 'targets')));
  return {
    log: async () => kubelet.log((await pods())[0]),
    config: () => ask('status/config'),
    targetsByShard,
    async targets() {
      const shards = await targetsByShard();
      const all = (key) => shards.flatMap((shard) => shard[key]);
      return { activeTargets: all('activeTargets'), droppedTargets: all('droppedTargets') };
    },
    /** The labels of each series in the result. */
    query: async (expr) => (await ask(`query?query=${encodeURIComponent(expr)}`)).result.map(({ metric }) => metric),
  };
}
