import { ApiObject, type Chart, JsonPatch } from 'cdk8s';

/** The chart's own Namespace. cdk8s would put it inside itself. */
export function addNamespace(chart: Chart): void {
  const namespace = new ApiObject(chart, 'namespace', {
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name: chart.namespace },
  });
  namespace.addJsonPatch(JsonPatch.remove('/metadata/namespace'));
}
