import { rule } from '../../results/outcome';

export const portNotFound = rule(
  'port-not-found',
  'port',
  'No selected Service or pod has the port that the endpoint names.',
  (v: { field: string; value: string | number; object: string; ports: string; fix: string }) => [
    `the endpoint asks for ${v.field} ${v.value}, but ${v.object} has ${v.ports || 'no ports'}`,
    v.fix,
  ],
);

export const targetPortNotFound = rule(
  'target-port-not-found',
  'port',
  "The Service's named `targetPort` is not declared on its pods.",
  ({ protocol = 'TCP', ...v }: { name: string; protocol?: string; workload: string; ports: string }) => [
    `targetPort "${v.name}" is not a ${protocol === 'TCP' ? '' : `${protocol} `}container port of ${v.workload}, which has ${v.ports || 'no ports'}`,
    protocol === 'TCP'
      ? `declare a container port named ${v.name}, or set targetPort to the number that serves metrics`
      : 'give this port the protocol TCP, or scrape another',
  ],
);
