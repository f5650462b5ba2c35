/** Some collectors ignore a Secret if the endpoint also names a file for that value. These functions do the same. */

import { own } from '../../util/collections';
import { asWritten, type JobSource, type LocatedEndpoint } from '../job';
import { type MonitorEndpoint, readTls, tlsPathOf } from './settings';

export function preferringTokenFile(endpoint: LocatedEndpoint, source: JobSource): LocatedEndpoint {
  const { secondCredentials, references, pathOf } = endpoint;
  if (secondCredentials !== 'bearerTokenFile' || pathOf('credentials')[0] !== 'bearerTokenSecret') return endpoint;
  const { bearerTokenFile: file = '' } = asWritten<MonitorEndpoint>(source, endpoint.at);
  return {
    ...endpoint,
    credentials: { type: 'token', source: { file } },
    secondCredentials: undefined,
    references: references.filter(({ path }) => path[0] !== 'bearerTokenSecret'),
    pathOf: (field) => (field === 'credentials' ? ['bearerTokenFile'] : pathOf(field)),
  };
}

export function preferringTlsFiles(endpoint: LocatedEndpoint, source: JobSource): LocatedEndpoint {
  const { tlsConfig: given = {} } = asWritten<MonitorEndpoint>(source, endpoint.at);
  const files = { ca: given.caFile, cert: given.certFile, keySecret: given.keyFile };
  const isUnread = (field: unknown) => !!own(files, `${field}`);
  const references = endpoint.references.filter(({ path }) => path[0] !== 'tlsConfig' || !isUnread(path[1]));
  if (references.length === endpoint.references.length) return endpoint;
  const tls = readTls(Object.fromEntries(Object.entries(given).filter(([field]) => !isUnread(field))));
  return { ...endpoint, tls, references, pathOf: (field) => tlsPathOf(tls, field) ?? endpoint.pathOf(field) };
}
