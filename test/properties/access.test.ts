/** Judges `fix` by who can reach what before and after it. That account is made here, from the manifests alone. */
import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mendObjects } from '../check/support/mending';
import { clusterOf, clusterPlan, PROGRAMS } from './random-cluster';

const RUNS = { seed: 20_261_231, numRuns: 600 };

const ofKind = (objects, kind) => objects.filter((one) => one.kind === kind);
const idOf = ({ metadata }) => `${metadata.namespace}/${metadata.name}`;
const selects = (wanted, labels) => Object.entries(wanted).every(([key, value]) => labels[key] === value);
const containersOf = (deployment) => deployment.spec.template.spec.containers;

const podsOf = (objects, { metadata, spec }) =>
  ofKind(objects, 'Deployment').filter(
    (one) => one.metadata.namespace === metadata.namespace && selects(spec.selector, one.spec.template.metadata.labels),
  );

/** Each port of each Service, with the pods and the ports of theirs that it leads to. */
function servicePortsOf(objects) {
  return ofKind(objects, 'Service').flatMap((service) =>
    service.spec.ports.map(({ name, port, targetPort }) => {
      const leads = podsOf(objects, service).flatMap((deployment) => {
        const declared = containersOf(deployment).flatMap(({ ports = [] }) => ports);
        const number =
          typeof targetPort === 'number' ? targetPort : declared.find((one) => one.name === targetPort)?.containerPort;
        return number ? { pods: idOf(deployment), number } : [];
      });
      const isPublic = service.spec.type !== 'ClusterIP';
      return { id: `${idOf(service)}:${port}`, isPublic, isForMetrics: name === 'metrics' && !isPublic, leads };
    }),
  );
}

/** The servers that other pods can reach, and whether all that they gain is metrics that nothing was meant to guard. */
function openServersOf(objects) {
  const outside = servicePortsOf(objects).flatMap(({ isPublic, leads }) => (isPublic ? leads : []));
  return ofKind(objects, 'Deployment').flatMap((deployment) => {
    const [{ image, args, ports }, ...others] = containersOf(deployment);
    const { flag, port, hasMetricsAlone } = PROGRAMS.find((one) => one.image === image);
    const address = args.findLast((word) => word.startsWith(flag)).slice(flag.length);
    const isOutside =
      ports.some(({ hostPort }) => hostPort) ||
      outside.some(({ pods, number }) => pods === idOf(deployment) && number === port);
    const isHarmless = hasMetricsAlone && !others.length && !isOutside;
    return /^(0\.0\.0\.0)?:\d+$/.test(address) ? { id: idOf(deployment), isHarmless } : [];
  });
}

/** Each credential, with each workload that the monitor which sends it selects. */
function deliveriesOf(objects) {
  return ofKind(objects, 'ServiceMonitor').flatMap(({ metadata, spec }) => {
    const { bearerTokenFile, authorization, basicAuth } = spec.endpoints[0];
    const credential = bearerTokenFile ?? authorization ?? basicAuth;
    const namespaces = spec.namespaceSelector?.matchNames ?? [metadata.namespace];
    return ofKind(credential ? objects : [], 'Service')
      .filter(
        (one) => namespaces.includes(one.metadata.namespace) && selects(spec.selector.matchLabels, one.metadata.labels),
      )
      .flatMap((service) => podsOf(objects, service).map((pods) => `${JSON.stringify(credential)} to ${idOf(pods)}`));
  });
}

/** A port for metrics that stays in the cluster is there for the scrape, so it may gain the pods that it missed. */
function keepsItsPods(port, later) {
  if (!port.isForMetrics) return isDeepStrictEqual(port.leads, later?.leads);
  return port.leads.every(({ pods }) => later?.leads.some((one) => one.pods === pods));
}

function harmsOf(before, after) {
  const wereOpen = openServersOf(before).map(({ id }) => id);
  const shared = (objects) => [...ofKind(objects, 'Prometheus'), ...ofKind(objects, 'Namespace')];
  const harms = {
    'a server is opened': openServersOf(after).some(({ id, isHarmless }) => !isHarmless && !wereOpen.includes(id)),
    'a credential reaches new pods': deliveriesOf(after).some((one) => !deliveriesOf(before).includes(one)),
    'a collector or a Namespace changes': !isDeepStrictEqual(shared(before), shared(after)),
    "a Service's port leads elsewhere": servicePortsOf(before).some(
      (port) =>
        !keepsItsPods(
          port,
          servicePortsOf(after).find(({ id }) => id === port.id),
        ),
    ),
  };
  return Object.keys(harms).filter((harm) => harms[harm]);
}

test('a default fix gives nobody more than the metrics', () => {
  let changed = 0;
  const property = fc.property(clusterPlan, (plan) => {
    const before = clusterOf(plan);
    const { objects, mended } = mendObjects(before, { complete: true });
    changed += Math.sign(mended.length);
    expect(harmsOf(before, objects), mended.map(({ fix }) => fix).join('\n')).toEqual([]);
  });
  fc.assert(property, RUNS);
  expect(changed).toBeGreaterThan(RUNS.numRuns / 4);
});

test('that account finds each harm among the unsafe fixes, and each comes with a risk', () => {
  const found = new Set();
  for (const before of fc.sample(clusterPlan, { ...RUNS, numRuns: 150 }).map(clusterOf)) {
    const { objects, mended } = mendObjects(before, { complete: true }, true);
    for (const harm of harmsOf(before, objects)) {
      found.add(harm);
      expect(mended.some(({ risk }) => risk)).toBe(true);
    }
  }
  expect(found.size).toBe(4);
});
