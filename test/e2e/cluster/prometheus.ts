import { request } from './http';

/** A client of the real Prometheus that runs for a Prometheus object, named as `Prometheus/namespace/name`. */
export function prometheusClient({ api, kubelet }, id) {
  const [, namespace, name] = id.split('/');
  const pod = () => api.get('pods', namespace, `prometheus-${name}-0`);
  async function ask(path) {
    const { status, body } = await request(`http://${(await pod()).status.podIP}:9090/api/v1/${path}`);
    if (status !== 200) throw new Error(`${id} answered ${status} ${body}`);
    return JSON.parse(body).data;
  }
  return {
    log: async () => kubelet.log(await pod()),
    config: () => ask('status/config'),
    targets: () => ask('targets'),
    /** The labels of each series in the result. */
    query: async (expr) => (await ask(`query?query=${encodeURIComponent(expr)}`)).result.map(({ metric }) => metric),
  };
}
