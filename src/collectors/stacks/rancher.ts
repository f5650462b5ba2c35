import { readingMonitors } from '../operated';
import type { Preset } from '../preset';
import { kubePrometheusStack } from './kube-prometheus-stack';

const NAME = 'rancher-monitoring-prometheus';

/** rancher/ob-team-charts, charts/rancher-monitoring: kube-prometheus-stack, with no labels to select by. */
export const rancher: Preset = {
  name: 'rancher',
  build: () => ({
    ...kubePrometheusStack.build({
      release: 'rancher-monitoring',
      namespace: 'cattle-monitoring-system',
      name: NAME,
      serviceAccountName: NAME,
    }),
    ...readingMonitors({}),
    monitorLabels: {},
    ruleLabels: {},
  }),
};
