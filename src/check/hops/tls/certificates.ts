/** Makes a verified connection work, and never by verifying less. */

import { posix } from 'node:path';
import { type MaybeRemedy, theOnly, together } from '../../../cluster/remedy';
import type { Store } from '../../../cluster/stores';
import { dnsNameCovers } from '../../../kube/address';
import type { Listener } from '../../../pods/listener';
import { passing } from '../../../pods/setting-changes';
import { setOnEndpoint } from '../../scrape/endpoint';
import { clientTlsOf } from '../../scrape/inherited';
import type { ScrapeContext } from '../../scrape/scrape-context';
import { materialOf } from './trust';

/** A monitor can name only the Secrets beside it. `name` is that of the Secret with the server's certificate. */
export function trustingCaOf(scrape: ScrapeContext, served: Store, name: string): MaybeRemedy {
  if (served.namespace !== scrape.job.source.namespace || !served.has('ca.crt')) return false;
  return setOnEndpoint(scrape, { tls: { ca: { store: 'Secret', name, key: 'ca.crt' } } }, 'tls.ca');
}

/** Any of the certificate's names would do. That of the Service is the one that will stay. */
export function expectingOneOf(scrape: ScrapeContext, dnsNames: readonly string[]): MaybeRemedy {
  const ofServices = scrape.reach.services.map(({ name, namespace }) => `${name}.${namespace}.svc`);
  const serverName =
    ofServices.find((host) => dnsNames.some((name) => dnsNameCovers(name, host))) ??
    dnsNames[0]?.replace('*', 'metrics');
  return !!serverName && setOnEndpoint(scrape, { tls: { serverName } });
}

/** For a server that signs its own certificate, though it mounts one with the name that the monitor verifies. */
export function servingMounted(scrape: ScrapeContext, { process, keyPairFlags = {} }: Listener): MaybeRemedy {
  const { serverName } = clientTlsOf(scrape);
  if (!serverName) return false;
  const isMeant = (directory: string) => {
    const file = process.file(posix.join(directory, 'tls.crt'));
    const { dnsNames } = file.kind === 'stored' ? materialOf(process.stores, file.store, file.key) : {};
    return dnsNames?.some((name) => dnsNameCovers(name, serverName));
  };
  const directory = theOnly(
    (process.container.volumeMounts ?? []).map(({ mountPath = '' }) => mountPath).filter(isMeant),
  );
  const { certDir, certFile, keyFile } = keyPairFlags;
  if (!directory) return false;
  if (certDir) return passing(process, certDir, directory);
  const passingFile = (flag: string, file: string) => passing(process, flag, posix.join(directory, file));
  return !!certFile && !!keyFile && together(passingFile(certFile, 'tls.crt'), passingFile(keyFile, 'tls.key'));
}
