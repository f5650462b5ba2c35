import { createPrivateKey } from 'node:crypto';
import { cached, gather } from '../../kube/collections';
import { parseDuration } from '../../kube/duration';
import type { Endpoint } from '../../kube/monitor-shapes';
import { isOlder, relabelingDefect, relabelingDoubt } from '../../kube/relabel-defects';
import { selectorDefect } from '../../kube/selector';
import { type Path, showPath } from '../../kube/shape';
import { DEFAULT_INTERVAL } from '../../profiles/collectors';
import { showAccount } from '../model/cluster';
import { objectId } from '../model/entry';
import { endpointPlace } from '../model/monitors';
import { fail, lacking, type Outcome, PASS, type Place, place, SETTLE, suspect, unknown, worst } from '../outcome';
import { loadFailureOf, type Reference, referencesOf, rejectionsOf } from '../resolve/rejections';
import { parsePem } from '../resolve/trust';
import { rules } from '../rules';
import type { Scrape } from '../scrape';

type At = (...path: Path) => Place;

/** Do the API server and the operator accept the monitor? One bad endpoint drops them all. */
export function accept(scrape: Scrape): Outcome {
  return cached(scrape.acceptance, scrape.collector, () => acceptWhole(scrape));
}

function acceptWhole(scrape: Scrape): Outcome {
  const { entry, kind, spec, requirements, endpoints } = scrape.monitor;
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
  if (spec.selectorMechanism === 'RoleSelector' && isOlder(scrape.collector?.spec.version, 2, 17)) {
    return fail(
      rules.invalidEndpoint({ text: 'RoleSelector needs Prometheus 2.17', fix: 'remove selectorMechanism' }),
      place(entry, 'spec', 'selectorMechanism'),
    );
  }
  const each = gather(endpoints.entries(), ([i, endpoint]) =>
    endpointOutcomes(scrape, endpoint, (...path) => endpointPlace(scrape.monitor, i, ...path)),
  );
  return worst([...each, scrapeClass(scrape)]);
}

function endpointOutcomes(scrape: Scrape, endpoint: Endpoint, at: At): Outcome[] {
  const outcomes = [fileAccess(scrape, endpoint, at)];
  for (const rejection of rejectionsOf(endpoint)) {
    outcomes.push(
      rejection.isRecent && scrape.monitor.kind === 'ServiceMonitor'
        ? suspect(rules.operatorDependent(rejection), at(...rejection.path))
        : fail(rules.invalidEndpoint(rejection), at(...rejection.path)),
    );
  }
  const refused = loadFailureOf(endpoint, scrape.scrapeClass);
  if (refused) outcomes.push(fail(rules.configRefused(refused), at(...refused.path)));
  outcomes.push(timeout(scrape, endpoint, at));
  const version = scrape.collector?.spec.version;
  for (const list of ['relabelings', 'metricRelabelings'] as const) {
    endpoint[list]?.forEach((relabeling, i) => {
      const text = relabelingDefect(relabeling, version);
      if (text) outcomes.push(fail(rules.invalidRelabeling({ field: `${list}[${i}]`, text }), at(list, i)));
      const doubt = relabelingDoubt(relabeling, version);
      if (doubt) outcomes.push(suspect(rules.operatorDependent(doubt), at(list, i)));
    });
  }
  for (const reference of referencesOf(endpoint))
    outcomes.push(readable(scrape, endpoint, reference, at(...reference.path)));
  return outcomes;
}

function fileAccess({ collector }: Scrape, { bearerTokenFile, tlsConfig }: Endpoint, at: At): Outcome {
  const tlsField = (['caFile', 'certFile', 'keyFile'] as const).find((field) => tlsConfig?.[field]);
  const path = bearerTokenFile ? ['bearerTokenFile'] : tlsField && ['tlsConfig', tlsField];
  if (!path) return PASS;
  if (!collector) return unknown(`${showPath(path)} names a file, which some collectors forbid`, SETTLE.collector);
  if (!collector.spec.arbitraryFSAccessThroughSMs?.deny) return PASS;
  return fail(rules.fileAccessDenied({ field: showPath(path), collector: collector.id }), at(...path));
}

function timeout({ collector }: Scrape, { interval, scrapeTimeout }: Endpoint, at: At): Outcome {
  const effective = interval || collector?.spec.scrapeInterval || DEFAULT_INTERVAL;
  if (!scrapeTimeout || (parseDuration(scrapeTimeout) ?? 0) <= (parseDuration(effective) ?? 0)) return PASS;
  if (!interval && !collector)
    return unknown(`scrapeTimeout ${scrapeTimeout} may be longer than the collector's interval`, SETTLE.collector);
  const shown = interval ? `interval ${interval}` : `the collector's interval ${effective}`;
  return fail(rules.timeoutExceedsInterval({ timeout: scrapeTimeout, interval: shown }), at('scrapeTimeout'));
}

function scrapeClass({ monitor, collector, hasUnseenClass }: Scrape): Outcome {
  const name = monitor.spec.scrapeClass ?? '';
  if (!hasUnseenClass) return PASS;
  if (!collector?.hasFixedClasses)
    return unknown(
      `nothing shows that the collector defines scrape class "${name}"`,
      'add the Prometheus object to the input',
    );
  // Alloy reads no scrape classes, and rejects none.
  if (collector.kind === 'Alloy') return unknown(`Alloy ignores scrape class "${name}"`);
  const defined = (collector.spec.scrapeClasses ?? []).map((c) => c.name ?? '');
  return fail(
    rules.unknownScrapeClass({ name, collector: collector.id, defined }),
    place(monitor.entry, 'spec', 'scrapeClass'),
  );
}

function readable({ world, monitor }: Scrape, endpoint: Endpoint, { path, kind, ref }: Reference, at: Place): Outcome {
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
