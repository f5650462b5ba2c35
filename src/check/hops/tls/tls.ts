import { endpointPlace } from '../../../cluster/jobs';
import { type MaybeRemedy, removeField, type Ways } from '../../../cluster/remedy';
import { type Listener, showSign } from '../../../pods/listener';
import { type EndpointField, fieldName, fileOf, pathTo, TLS_SOURCES } from '../../../prometheus/job';
import { fail, goingBy, type Outcome, PASS, SETTLE, suspect, unknown, worst } from '../../results/outcome';
import { collectorPlace } from '../../scrape/collectors';
import { setOnEndpoint } from '../../scrape/endpoint';
import { clientTlsOf, type ScrapeContext, schemeOf } from '../../scrape/scrape-context';
import type { PodTarget } from '../../scrape/target';
import { collectorFile, maskedSecret } from '../auth/credentials';
import { RULES } from './rules';
import { unverifiable, verification } from './verification';

/** Do the scheme, CA and server name agree with what is served? Undefined where the server is not known. */
export function tls(scrape: ScrapeContext, target: PodTarget, listener: Listener | undefined): Outcome | undefined {
  const files = tlsFiles(scrape);
  // A file that the collector lacks fails the scrape, whatever listens.
  if (!listener) return files.status === 'fail' ? files : undefined;
  const handshake =
    sameProtocol(scrape, target, listener) ?? (listener.https?.value ? verification(scrape, listener) : PASS);
  return worst([handshake, files]);
}

/** Prometheus reads these files before the first scrape, even for plain HTTP or with verification off. */
function tlsFiles(scrape: ScrapeContext): Outcome {
  const { endpoint, collector, scrapeClass } = scrape;
  const config = clientTlsOf(scrape);
  const outcomes = TLS_SOURCES.map((source) => {
    const path = fileOf(config[source]);
    if (!path) return PASS;
    const field = `tls.${source}` as const;
    const at = endpoint.tls?.[source]
      ? endpointPlace(scrape, field)
      : collectorPlace(collector, scrapeClass?.location && pathTo(scrapeClass.location, field));
    // A preset's own classes name files that it has.
    const file = at && collectorFile(scrape, path, at);
    return file?.kind === 'unread' ? file.outcome : PASS;
  });
  return worst([...outcomes, maskedSecret(scrape, 'tls.key')]);
}

/** Undefined if both ends speak HTTP, or a common version of TLS. */
function sameProtocol(scrape: ScrapeContext, { scheme, port }: PodTarget, listener: Listener): Outcome | undefined {
  const { https, program } = listener;
  const container = listener.process.name;
  if (!https) {
    const reason = `nothing says whether container ${container} serves HTTP or HTTPS${showSign(listener)}`;
    return unverifiable(scrape, scheme) ?? unknown(reason, SETTLE.dialect);
  }
  const { value: isSecure, isKnown, shownBy } = https;
  const by = shownBy ?? (isKnown ? undefined : `the default of ${program?.name}`);
  const mismatch = (speaks: string, serves: string, field: EndpointField, fix: string, remedy: MaybeRemedy) => {
    const message = `the scrape speaks ${speaks}, but container ${container} serves ${serves} on ${port}${goingBy(by)}`;
    return (isKnown ? fail : suspect)(RULES['scheme-mismatch'](message, fix, remedy), endpointPlace(scrape, field));
  };
  const serves = isSecure ? 'https' : 'http';
  if (isSecure !== (scheme === 'https')) {
    const { choices, remedy } = waysToScheme(scrape, scheme, serves);
    return mismatch(scheme.toUpperCase(), serves.toUpperCase(), 'scheme', choices, remedy);
  }
  const { maxVersion } = clientTlsOf(scrape);
  if (!isSecure || (maxVersion !== 'TLS10' && maxVersion !== 'TLS11')) return undefined;
  const remedy = removeField(fieldName(scrape.endpoint, 'tls.maxVersion'), endpointPlace(scrape, 'tls.maxVersion'));
  return mismatch(`${maxVersion} at most`, 'TLS12 and later', 'tls.maxVersion', 'allow TLS12', remedy);
}

/** To scrape over plain HTTP instead would turn off TLS, which is a person's choice. */
function waysToScheme(scrape: ScrapeContext, speaks: string, serves: string): Ways {
  const isRelabeled = speaks !== schemeOf(scrape);
  const change = isRelabeled
    ? `have relabeling set __scheme__ to ${serves}`
    : `set ${fieldName(scrape.endpoint, 'scheme')}: ${serves}`;
  if (serves === 'http') return { choices: `${change}, which gives up TLS, or have the server use it` };
  return { choices: change, remedy: !isRelabeled && setOnEndpoint(scrape, { scheme: serves }) };
}
