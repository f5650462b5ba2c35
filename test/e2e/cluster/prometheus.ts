import { request } from './http';

/**
 * A client of the real Prometheus or vmagent that runs for a collector, named as in a report.
 *
 * Beside a vmagent, a VictoriaMetrics server stores the series and answers queries.
 */
export function prometheusClient({ api, kubelet }, id) {
  const [kind, namespace, name] = id.split('/');
  const pod = () =>
    api.get('pods', namespace, `${{ Prometheus: 'prometheus-', VMAgent: 'vmagent-' }[kind] ?? ''}${name}-0`);
  async function ask(path) {
    const {
      spec,
      status: { podIP },
    } = await pod();
    const port = spec.containers[0].image === 'prometheus' ? 9090 : path === 'targets' ? 8429 : 8428;
    const { status, body } = await request(`http://${podIP}:${port}/api/v1/${path}`);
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
