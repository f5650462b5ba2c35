import { expect } from 'vitest';
import { ROOT, readObjects, shared, yamlFiles } from './files';
import { until } from './until';

const PATH = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';

/** The library never writes a Prometheus, so it has no schema for one. */
const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
const PROMETHEUS = {
  metadata: { name: 'prometheuses.monitoring.coreos.com' },
  spec: {
    group: 'monitoring.coreos.com',
    scope: 'Namespaced',
    names: { kind: 'Prometheus', plural: 'prometheuses' },
    versions: [{ name: 'v1', served: true, storage: true, schema }],
  },
};

/** Installs our trimmed CRDs, or the real one for each kind that has one beside the checkout. */
export async function installCrds(api) {
  const dirs = [`${ROOT}/crds`, shared('crds')].filter(Boolean);
  const found = dirs.flatMap((dir) => yamlFiles(dir).flatMap((name) => readObjects(`${dir}/${name}`)));
  const crds = [...new Map([PROMETHEUS, ...found].map((crd) => [crd.metadata.name, crd])).values()];
  for (const crd of crds) await api.send('POST', PATH, crd);
  for (const { spec } of crds) {
    await until(async () => {
      const { resources } = await api.send('GET', `/apis/${spec.group}/${spec.versions[0].name}`);
      expect(resources.map(({ name }) => name)).toContain(spec.names.plural);
    });
  }
}
