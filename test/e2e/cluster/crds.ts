import { expect } from 'vitest';
import { ROOT, readObjects, shared, yamlFiles } from './files';
import { until } from './until';

const PATH = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';

/** For a kind of which the library has no trimmed CRD. */
function schemaless(group, version, kind, plural) {
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = [{ name: version, served: true, storage: true, schema }];
  return {
    metadata: { name: `${plural}.${group}` },
    spec: { group, scope: 'Namespaced', names: { kind, plural }, versions },
  };
}

const crdsIn = (dir) => (dir ? yamlFiles(dir).flatMap((name) => readObjects(`${dir}/${name}`)) : []);

const realCrds = () => ['crds', 'more-crds', 'stacks/crds'].map(shared).flatMap(crdsIn);
const isOperators = ({ spec }) => spec.group === 'monitoring.coreos.com';

/** Those of the Prometheus operator, if they lie beside the checkout. */
export const operatorCrds = () => realCrds().filter(isOperators);

/** Those of Google, Azure, VictoriaMetrics and Grafana, if they lie beside the checkout. */
export const vendorCrds = () => (shared('stacks/crds') ? realCrds().filter((crd) => !isOperators(crd)) : []);

/** Installs our trimmed CRDs, or the real one for each kind that has one beside the checkout. */
export async function installCrds(api, withVendors) {
  const found = [
    schemaless('monitoring.coreos.com', 'v1', 'Prometheus', 'prometheuses'),
    schemaless('monitoring.coreos.com', 'v1alpha1', 'PrometheusAgent', 'prometheusagents'),
    schemaless('grafana.integreatly.org', 'v1beta1', 'GrafanaDashboard', 'grafanadashboards'),
    ...crdsIn(`${ROOT}/crds`),
    ...operatorCrds(),
    ...(withVendors
      ? [schemaless('operator.victoriametrics.com', 'v1beta1', 'VMAgent', 'vmagents'), ...vendorCrds()]
      : []),
  ];
  const crds = [...new Map(found.map((crd) => [crd.metadata.name, crd])).values()];
  for (const crd of crds) await api.send('POST', PATH, crd);
  for (const { spec } of crds) {
    await until(async () => {
      const { resources } = await api.send('GET', `/apis/${spec.group}/${spec.versions[0].name}`);
      expect(resources.map(({ name }) => name)).toContain(spec.names.plural);
    });
  }
}
