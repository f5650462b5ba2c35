/** Whether the API server, and whatever reads monitors for a collector, accept one. A bad endpoint drops them all. */
import { createPrivateKey } from 'node:crypto';
import { DEFAULT_INTERVAL } from '../../collectors/presets';
import { selectorDefect } from '../../kube/selector';
import { parseDuration } from '../../prometheus/duration';
import { type Endpoint, RELABELING_LISTS } from '../../prometheus/operator/shapes';
import { isOlder, relabelingDefect, relabelingDoubt } from '../../prometheus/relabel-defects';
import { gather } from '../../util/collections';
import { type Path, showPath } from '../../util/path';
import { showAccount } from '../model/cluster';
import { objectId } from '../model/entry';
import { endpointPlace } from '../model/monitors';
import { type Place, place } from '../model/place';
import { fail, lacking, type Outcome, PASS, SETTLE, suspect, unknown, worst } from '../outcome';
import { rules } from '../rules';
import type { Pairing } from '../scrape-context';
import { issuance } from '../tls/issuance';
import { parsePem } from '../tls/trust';
import { alloyRejectionOf } from './alloy';
import { type Reference, referencesOf, rejectionsOf } from './rejections';

type At = (...path: Path) => Place;

export function acceptanceOf(pairing: Pairing): Outcome {
  const { entry, kind, spec, requirements, endpoints } = pairing.monitor;
  if (entry.defect) {
    const { path, text, isUnknownField } = entry.defect;
    const field = showPath(path);
    return fail(
      isUnknownField ? rules.unknownField({ field, kind }) : rules.invalidMonitor({ field, text }),
      place(entry, ...path),
    );
  }
  const badSelector = selectorDefect(requirements);
  if (badSelector) {
    return fail(
      rules.invalidEndpoint({ text: `the selector does not parse: ${badSelector}`, fix: 'correct the selector' }),
      place(entry, 'spec', 'selector'),
    );
  }
  if (spec.selectorMechanism === 'RoleSelector' && isOlder(pairing.collector?.spec.version, 2, 17)) {
    return fail(
      rules.invalidEndpoint({ text: 'RoleSelector needs Prometheus 2.17', fix: 'remove selectorMechanism' }),
      place(entry, 'spec', 'selectorMechanism'),
    );
  }
  const each = gather(endpoints.entries(), ([i, endpoint]) =>
    endpointOutcomes(pairing, endpoint, (...path) => endpointPlace(pairing.monitor, i, ...path)),
  );
  return worst([...each, scrapeClass(pairing)]);
}

function endpointOutcomes(pairing: Pairing, endpoint: Endpoint, at: At): Outcome[] {
  const read = pairing.collector?.isAlloy ? readByAlloy : readByOperator;
  return [
    fileAccess(pairing, endpoint, at),
    ...read(pairing, endpoint, at),
    ...referencesOf(endpoint).map((reference) => readable(pairing, endpoint, reference, at(...reference.path))),
  ];
}

function readByOperator(pairing: Pairing, endpoint: Endpoint, at: At): Outcome[] {
  const outcomes = [...rejectionsOf(endpoint)].map((rejection) =>
    rejection.isRecent && pairing.monitor.kind === 'ServiceMonitor'
      ? suspect(rules.operatorDependent(rejection), at(...rejection.path))
      : fail(rules.invalidEndpoint(rejection), at(...rejection.path)),
  );
  outcomes.push(timeout(pairing, endpoint, at));
  const version = pairing.collector?.spec.version;
  for (const list of RELABELING_LISTS) {
    endpoint[list]?.forEach((relabeling, i) => {
      const text = relabelingDefect(relabeling, version);
      if (text) outcomes.push(fail(rules.invalidRelabeling({ field: `${list}[${i}]`, text }), at(list, i)));
      const doubt = relabelingDoubt(relabeling, version);
      if (doubt) outcomes.push(suspect(rules.operatorDependent(doubt), at(list, i)));
    });
  }
  return outcomes;
}

function readByAlloy(pairing: Pairing, endpoint: Endpoint, at: At): Outcome[] {
  const { monitor, collector } = pairing;
  const rejection = alloyRejectionOf(monitor.spec, endpoint);
  if (rejection) {
    const where = rejection.isOnSpec ? place(monitor.entry, 'spec', ...rejection.path) : at(...rejection.path);
    return [fail(rules.collectorRejects({ ...rejection, collector: collector?.id ?? '' }), where)];
  }
  const unchecked = [...rejectionsOf(endpoint)].filter(({ isRecent }) => !isRecent);
  return [
    timeout(pairing, endpoint, at),
    ...unchecked.map(({ text, fix }) => unknown(`${text}, which Alloy lets through to its HTTP client`, fix)),
  ];
}

function fileAccess({ collector }: Pairing, { bearerTokenFile, tlsConfig }: Endpoint, at: At): Outcome {
  const tlsField = (['caFile', 'certFile', 'keyFile'] as const).find((field) => tlsConfig?.[field]);
  const path = bearerTokenFile ? ['bearerTokenFile'] : tlsField && ['tlsConfig', tlsField];
  if (!path) return PASS;
  if (!collector) return unknown(`${showPath(path)} names a file, which some collectors forbid`, SETTLE.collector);
  if (!collector.spec.arbitraryFSAccessThroughSMs?.deny) return PASS;
  return fail(rules.fileAccessDenied({ field: showPath(path), collector: collector.id }), at(...path));
}

function timeout({ collector }: Pairing, { interval, scrapeTimeout }: Endpoint, at: At): Outcome {
  const effective = interval || collector?.spec.scrapeInterval || DEFAULT_INTERVAL;
  if (!scrapeTimeout || (parseDuration(scrapeTimeout) ?? 0) <= (parseDuration(effective) ?? 0)) return PASS;
  if (!interval && !collector)
    return unknown(`scrapeTimeout ${scrapeTimeout} may be longer than the collector's interval`, SETTLE.collector);
  const shown = interval ? `interval ${interval}` : `the collector's interval ${effective}`;
  return fail(rules.timeoutExceedsInterval({ timeout: scrapeTimeout, interval: shown }), at('scrapeTimeout'));
}

function scrapeClass({ monitor, collector, hasUnseenClass }: Pairing): Outcome {
  const name = monitor.spec.scrapeClass ?? '';
  if (!hasUnseenClass) return PASS;
  if (!collector?.hasFixedClasses)
    return unknown(
      `nothing shows that the collector defines scrape class "${name}"`,
      'add the Prometheus object to the input',
    );
  const defined = (collector.spec.scrapeClasses ?? []).map((c) => c.name ?? '');
  return fail(
    rules.unknownScrapeClass({ name, collector: collector.id, defined }),
    place(monitor.entry, 'spec', 'scrapeClass'),
  );
}

function readable({ world, monitor }: Pairing, endpoint: Endpoint, { path, kind, ref }: Reference, at: Place): Outcome {
  const { cluster, stores } = world;
  const { namespace } = monitor.entry;
  const { name = '', key = '' } = ref;
  const field = showPath(path);
  const store = stores.get(kind, namespace, name);
  if (!store)
    return lacking(
      !name || stores.surelyLacks(kind, namespace, name),
      rules.referenceMissing({ field, store: objectId(kind, namespace, name) }),
      at,
    );
  const issued = issuance(world, store);
  if (issued.status !== 'pass') return issued;
  if (!store.has(key))
    return lacking(
      store.has(key) === false,
      rules.referenceMissing({ field, store: store.id, key, keys: [...store.keys] }),
      at,
    );
  if (store.account && cluster.lacksAccount({ namespace, name: store.account })) {
    return fail(
      rules.referenceMissing({ field, store: `the token of ${showAccount({ namespace, name: store.account })}` }),
      at,
    );
  }

  const text = store.text(key);
  const role = path.at(-1);
  if (role !== 'ca' && role !== 'cert') return PASS;
  if (store.certificate || store.servingFor) {
    return key === 'tls.key'
      ? fail(rules.invalidCertificate({ field, store: store.id, text: 'is a private key' }), at)
      : PASS;
  }
  if (!text) return PASS;
  const [certificate] = parsePem(text) ?? [];
  if (!certificate) {
    const problem = rules.invalidCertificate({ field, store: store.id, text: 'is not a PEM certificate' });
    // Manifests that are passed around often hold a stand-in for the real value.
    return cluster.isComplete || text.includes('-----BEGIN')
      ? fail(problem, at)
      : suspect(problem, at, SETTLE.complete);
  }
  const keyRef = role === 'cert' && path.length === 2 ? endpoint.tlsConfig?.keySecret : undefined;
  const keyText = keyRef && stores.get('Secret', namespace, keyRef.name ?? '')?.text(keyRef.key ?? '');
  try {
    if (!keyText || certificate.checkPrivateKey(createPrivateKey(keyText))) return PASS;
  } catch {
    // A key that does not parse does not pair either.
  }
  return fail(rules.invalidCertificate({ field, store: store.id, text: 'does not pair with keySecret' }), at);
}
